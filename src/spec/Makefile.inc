libdaemon_a_SOURCES += \
    %D%/budgets.h %D%/cache.c %D%/cache.h %D%/catalog.c %D%/catalog.h %D%/conditions.c %D%/conditions.h %D%/endless.c \
    %D%/endless.h %D%/executor.h %D%/external.c %D%/fields.c %D%/fields.h %D%/forecast.c %D%/forecast.h %D%/kind.h \
    %D%/network.c %D%/network.h %D%/run_limits.c %D%/run_limits.h %D%/spec.c %D%/spec.h %D%/tables.c %D%/trained.c \
    %D%/validity.c %D%/validity.h %D%/warnings.c %D%/warnings.h %D%/where.c %D%/where.h
