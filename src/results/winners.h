/* The best of one method's jobs on one model, and where it lies in its grid. */
#ifndef RESULTS_WINNERS_H
#define RESULTS_WINNERS_H

#include "results/lineup.h"

/* A job's runs, scored. */
typedef struct {
    const Contender *contender;
    GArray *closed; /* by seed; −∞ without a value */
    size_t without_value;
    double sum;    /* of the others */
    json_t *edges; /* the settings in which a wider sweep could go beyond it */
} Score;

void score_clear(Score *score);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Score, score_clear)

/* A job that has not succeeded has only some of its runs, or short ones. closed needs the uniform policy's gap. */
bool takes_part(const StoredJob *job);

/* How the job won the sweep that it confirms; NULL if it confirms none. */
static inline json_t *earlier_win(const StoredJob *job) { return json_member(job->tuning, "won"); }

/* The fields that were swept among one group's jobs, also if the other values' jobs are gone. Those that only say
 * which group, problem or seeds are left out. */
json_t *settings_among(const GPtrArray *jobs, char **by);

/* Leaves the winner without a contender if none takes part. */
bool pick_winner(Snapshot *snapshot, const GPtrArray *jobs, const json_t *settings, Score *winner, size_t *tried,
                 GError **error);

#endif
