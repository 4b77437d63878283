libdaemon_a_SOURCES += \
    %D%/runner.c %D%/runner.h \
    %D%/slurm/backoff.c %D%/slurm/backoff.h %D%/slurm/cluster.c %D%/slurm/cluster.h %D%/slurm/codes.c \
    %D%/slurm/codes.h %D%/slurm/commands.c %D%/slurm/commands.h %D%/slurm/job_array.c %D%/slurm/job_array.h \
    %D%/slurm/shard.c %D%/slurm/shard.h
