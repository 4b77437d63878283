libdaemon_a_SOURCES += \
    %D%/agreement.c %D%/agreement.h %D%/archive.h %D%/archive_read.c %D%/archive_write.c %D%/backoff.c \
    %D%/backoff.h %D%/batch.c %D%/batch.h %D%/blame.c %D%/blame.h %D%/bundle_reader.c %D%/bundle_reader.h \
    %D%/cache.c %D%/cache.h %D%/catalog.c %D%/catalog.h %D%/cluster.c %D%/cluster.h %D%/comparison.c \
    %D%/comparison.h %D%/control.c %D%/control.h %D%/decomposition.c %D%/decomposition.h %D%/door.c %D%/door.h \
    %D%/forecast.c %D%/forecast.h %D%/holding.c %D%/holding.h %D%/job_array.c %D%/job_array.h %D%/labelling.c \
    %D%/labelling.h %D%/layout.c %D%/layout.h %D%/ledger.c %D%/ledger.h %D%/live_job.c %D%/live_job.h %D%/queue.c \
    %D%/queue.h %D%/run_limits.c %D%/run_limits.h %D%/runner.c %D%/runner.h %D%/scheduler.c %D%/scheduler.h \
    %D%/shard.c %D%/shard.h %D%/slurm.c %D%/slurm.h %D%/slurm_codes.c %D%/slurm_codes.h %D%/spec.c %D%/spec.h \
    %D%/spec_fields.c %D%/spec_tables.c %D%/statistics.c %D%/statistics.h %D%/stored_job.c %D%/stored_job.h \
    %D%/summary.c %D%/summary.h %D%/summary_places.c %D%/summary_places.h %D%/sweep.c %D%/thinner.c %D%/thinner.h \
    %D%/trace.c %D%/trace.h %D%/turn.c %D%/turn.h %D%/warnings.c %D%/warnings.h %D%/workers.c %D%/workers.h
