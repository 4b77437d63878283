dynpg_SOURCES += \
    %D%/browse.c %D%/bulk.c %D%/chart.c %D%/chart.h %D%/client.c %D%/client.h %D%/commands.h %D%/compare.c \
    %D%/display.c %D%/display.h %D%/download.c %D%/download.h %D%/dry_run.c %D%/dry_run.h %D%/evaluate.c %D%/export.c \
    %D%/figure.c %D%/figure.h %D%/help.c %D%/help.h %D%/interrupt.c %D%/interrupt.h %D%/job_options.c \
    %D%/job_options.h %D%/local.c %D%/local.h %D%/login.c %D%/main.c %D%/manage.c %D%/models.c %D%/models.h \
    %D%/notices.c %D%/notices.h %D%/options.c %D%/options.h %D%/output.c %D%/output.h %D%/quantities.c \
    %D%/quantities.h %D%/ranking.c %D%/ranking.h %D%/report.c %D%/results.c %D%/results.h %D%/selection.c \
    %D%/selection.h %D%/subject.c %D%/subject.h %D%/submit.c %D%/submit.h %D%/table.c %D%/table.h %D%/target.c \
    %D%/target.h %D%/team.c %D%/terminal.c %D%/terminal.h %D%/tune.c %D%/value_lists.c %D%/value_lists.h %D%/watch.c \
    %D%/watch.h
