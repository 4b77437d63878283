#include "protocol/terms.h"

#include "dynpg/algorithm.h"

const char *const job_state_names[] = {"queued", "running", "paused", "succeeded", "failed", "cancelled", NULL};

JobState job_state_of(const json_t *job)
{
    JobState state = 0;
    while (state + 1 < JOB_STATES && g_strcmp0(job_state_names[state], json_text_at(job, "state")) != 0)
        state++;
    return state;
}

enum { MOST_ALGORITHMS = 62 };
const char *job_algorithm_names[MOST_ALGORITHMS + 2];

__attribute__((constructor)) static void list_job_algorithms(void)
{
    size_t count = 0;
    for (; count < MOST_ALGORITHMS && dynpg_algorithm_names[count]; count++)
        job_algorithm_names[count] = dynpg_algorithm_names[count];
    job_algorithm_names[count] = EXTERNAL;
}

const char *const role_names[] = {"viewer", "member", "admin", NULL};

const char *const list_orders[] = {"-created", "created", "-name", "name", NULL};
const char *const job_list_orders[] = {"-created", "created", "-name", "name", "-gap",
                                       "gap",      "-state",  "state", NULL};
