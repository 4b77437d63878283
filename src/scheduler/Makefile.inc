libdaemon_a_SOURCES += \
    %D%/batch.c %D%/batch.h %D%/blame.c %D%/blame.h %D%/control.c %D%/control.h %D%/door.c %D%/door.h %D%/generated.c \
    %D%/generated.h %D%/grids.c %D%/grids.h %D%/holding.c %D%/holding.h %D%/ledger.c %D%/ledger.h %D%/live_job.c \
    %D%/live_job.h %D%/plan.c %D%/plan.h %D%/queue.c %D%/queue.h %D%/repeats.c %D%/scheduler.c %D%/scheduler.h \
    %D%/sweep.c %D%/turn.c %D%/turn.h %D%/workers.c %D%/workers.h
