libdaemon_a_SOURCES += \
    %D%/cache.c %D%/cache.h %D%/catalog.c %D%/catalog.h %D%/fields.c %D%/forecast.c %D%/forecast.h %D%/labelling.c \
    %D%/labelling.h %D%/run_limits.c %D%/run_limits.h %D%/spec.c %D%/spec.h %D%/tables.c %D%/warnings.c \
    %D%/warnings.h
