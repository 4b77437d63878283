libdaemon_a_SOURCES += \
    %D%/about.c %D%/access.c %D%/access.h %D%/applying.c %D%/body.c %D%/body.h %D%/by_state.c %D%/by_state.h \
    %D%/comparisons.c %D%/connections.c %D%/connections.h %D%/dashboard.c %D%/events.c %D%/experiments.c %D%/form.c \
    %D%/form.h %D%/headers.c %D%/headers.h %D%/holds.c %D%/jobs.c %D%/judged_policies.c %D%/last_uses.c \
    %D%/last_uses.h %D%/listen.c %D%/listen.h %D%/many_jobs.c %D%/maps.c %D%/mdps.c %D%/metrics.c %D%/openapi.c \
    %D%/parking.c %D%/parking.h %D%/points.c %D%/policies.c %D%/reply.c %D%/request.c %D%/request.h %D%/results.c \
    %D%/routes.c %D%/routes.h %D%/run_policy.c %D%/run_policy.h %D%/server.c %D%/server.h %D%/solutions.c %D%/tables.c \
    %D%/team.c %D%/users.c %D%/weights.c
