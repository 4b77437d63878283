libdaemon_a_SOURCES += \
    %D%/abridged.c %D%/abridged.h %D%/blobs.c %D%/blobs.h %D%/db.c %D%/db.h %D%/experiments.c %D%/experiments.h \
    %D%/folder_lock.c %D%/folder_lock.h %D%/garbage.c %D%/garbage.h %D%/internal.h %D%/jobs.c %D%/jobs.h %D%/layout.c \
    %D%/layout.h %D%/mdps.c %D%/mdps.h %D%/migrate.c %D%/migrate.h %D%/points.c %D%/points.h %D%/readers.c \
    %D%/readers.h %D%/records.c %D%/records.h %D%/runs.c %D%/runs.h %D%/search.c %D%/search.h %D%/sessions.c \
    %D%/sessions.h %D%/space.c %D%/space.h %D%/store.c %D%/store.h %D%/stored_job.c %D%/stored_job.h %D%/tokens.c \
    %D%/tokens.h %D%/trace.c %D%/trace.h %D%/upkeep.c %D%/upkeep.h %D%/users.c %D%/users.h %D%/writer.c %D%/writer.h \
    %D%/writes.h
