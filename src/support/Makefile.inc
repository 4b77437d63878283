libdaemon_a_SOURCES += \
    %D%/child.c %D%/child.h %D%/cost.c %D%/cost.h %D%/descriptors.c %D%/descriptors.h %D%/digest.c %D%/digest.h \
    %D%/embedded.h %D%/field_advice.c %D%/field_advice.h %D%/fields.c %D%/fields.h %D%/files.c %D%/files.h %D%/json.h \
    %D%/json_in.c %D%/json_in.h %D%/json_out.c %D%/json_out.h %D%/log.c %D%/log.h %D%/names.c %D%/names.h %D%/number.c \
    %D%/number.h %D%/problem.c %D%/problem.h %D%/sort.c %D%/sort.h %D%/sync.c %D%/sync.h
