#include "protocol/terms.h"

const char *const job_state_names[] = {"queued", "running", "paused", "succeeded", "failed", "cancelled", NULL};

JobState job_state_of(const json_t *job)
{
    JobState state = 0;
    while (state + 1 < JOB_STATES && g_strcmp0(job_state_names[state], json_text_at(job, "state")) != 0)
        state++;
    return state;
}

const char *const role_names[] = {"viewer", "member", "admin", NULL};

const char *const list_orders[] = {"-created", "created", "-name", "name", NULL};
const char *const job_list_orders[] = {"-created", "created", "-name", "name", "-gap",
                                       "gap",      "-state",  "state", NULL};
