libdaemon_a_SOURCES += \
    %D%/labelling.c %D%/labelling.h %D%/query.c %D%/query.h %D%/terms.c %D%/terms.h %D%/token_request.c \
    %D%/token_request.h
