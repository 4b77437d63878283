libdaemon_a_SOURCES += \
    %D%/executors.c %D%/local.c %D%/runner.c %D%/runner.h \
    %D%/external/executor.c %D%/external/intake.c %D%/external/intake.h %D%/external/silence.c %D%/external/silence.h \
    %D%/slurm/backoff.c %D%/slurm/backoff.h %D%/slurm/cluster.c %D%/slurm/cluster.h %D%/slurm/codes.c \
    %D%/slurm/codes.h %D%/slurm/commands.c %D%/slurm/commands.h %D%/slurm/job_array.c %D%/slurm/job_array.h \
    %D%/slurm/shard.c %D%/slurm/shard.h
