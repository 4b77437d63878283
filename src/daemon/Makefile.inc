dynpg_SOURCES += \
    %D%/cgroup.c %D%/cgroup.h %D%/machine.c %D%/machine.h %D%/run.c %D%/scratch_service.c %D%/scratch_service.h \
    %D%/serve.c %D%/settings.c %D%/settings.h %D%/upkeep.c
