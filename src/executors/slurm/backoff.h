/* Limits how many tasks are offered to sbatch, and how soon, after transient refusals. Slurm's limits apply to the
 * daemon's user, so all arrays share one Backoff. */
#ifndef EXECUTORS_SLURM_BACKOFF_H
#define EXECUTORS_SLURM_BACKOFF_H

#include <stdint.h>

/* It starts zeroed. */
typedef struct {
    uint64_t most_tasks; /* 0 until the first refusal */
    unsigned polls, polls_left;
    char *refusal; /* the last, until tasks are accepted again */
} Backoff;

/* The most tasks to offer now; 0 while it waits. */
uint64_t backoff_allowance(const Backoff *backoff);

void backoff_note_accepted(Backoff *backoff, uint64_t tasks);
void backoff_note_refused(Backoff *backoff, uint64_t tasks, const char *refusal);
void backoff_note_poll(Backoff *backoff);

void backoff_clear(Backoff *backoff);

#endif
