#include "executors/slurm/backoff.h"

#include <glib.h>

enum { MOST_POLLS = 16 };

uint64_t backoff_allowance(const Backoff *backoff)
{
    if (backoff->polls_left)
        return 0;
    return backoff->most_tasks ? backoff->most_tasks : UINT64_MAX;
}

void backoff_note_accepted(Backoff *backoff, uint64_t tasks)
{
    if (backoff->most_tasks)
        backoff->most_tasks = MAX(backoff->most_tasks, 2 * tasks);
    backoff->polls = 0;
    g_clear_pointer(&backoff->refusal, g_free);
}

/* An array is refused whole, and one that is larger than the limit would be refused for ever. So the offer shrinks
 * first, and the wait grows once a single task is too much. */
void backoff_note_refused(Backoff *backoff, uint64_t tasks, const char *refusal)
{
    backoff->most_tasks = MAX(tasks / 2, 1);
    backoff->polls = tasks > 1 ? 1 : CLAMP(2 * backoff->polls, 1, MOST_POLLS);
    backoff->polls_left = backoff->polls;
    g_free(backoff->refusal);
    backoff->refusal = g_strdup(refusal);
}

void backoff_note_poll(Backoff *backoff)
{
    if (backoff->polls_left)
        backoff->polls_left--;
}

void backoff_clear(Backoff *backoff) { g_clear_pointer(&backoff->refusal, g_free); }
