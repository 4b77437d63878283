libdaemon_a_SOURCES += \
    %D%/child.c %D%/child.h %D%/cost.c %D%/cost.h %D%/digest.c %D%/digest.h %D%/embedded.h %D%/files.c \
    %D%/files.h %D%/json.h %D%/log.c %D%/log.h %D%/problem.c %D%/problem.h %D%/sync.c %D%/sync.h \
    %D%/descriptors.c %D%/descriptors.h %D%/sort.c %D%/sort.h
