/* Whole episodes of π_θ. Each move waits for the one before, so several episodes are played side by side: those of
 * one batch, and those of other runs. An episode is a function of its start, its key and its policy, so it does not
 * matter which others are played with it. */
#ifndef ENGINE_SAMPLING_PG_EPISODES_H
#define ENGINE_SAMPLING_PG_EPISODES_H

#include "engine/run/method.h"

enum { MOST_EPISODES_OF_RUN = 16, MOST_PG_EPISODES = MOST_EPISODES_OF_RUN * DYNPG_MOST_RUNS_IN_STEP };

typedef struct {
    uint32_t state, action; /* with a horizon, the state is that of the move's time (run/unrolled.h) */
    double reward;
} Move;

typedef struct {
    DynpgRun *run;
    const double *cdf; /* of the run's softmax */
    uint64_t key;
    uint32_t state;
    uint64_t length;
    Move *moves; /* room for a rollout */
} PgEpisode;

/* A Method's prepare. */
void pg_episodes_prepare(DynpgStudy *study);

/* From two random words: its start from μ, and its key. */
static inline PgEpisode pg_episode_of(DynpgRun *run, const uint64_t *words, Move *moves)
{
    uint32_t state = simulator_start(&run->study->simulator, words[0]);
    return (PgEpisode){run, run->actor.sampled.softmaxes.cdf, words[1], state, run->config->rollout, moves};
}

/* A lone episode of a large model would wait for memory at every move, and one of a function for its outputs. So a
 * run's next few are played together as drafts, and each is used as far as the policy, by its turn, still draws the
 * same actions. */
typedef struct PgDrafts PgDrafts;

bool pg_drafts_help(const DynpgStudy *study);

/* A workspace from the run's arena. */
PgDrafts *pg_drafts_allocate(DynpgRun *run);

/* Plays them to their ends. Their runs are of one study, and with a network there is only one run. The drafts are
 * those of the first episode's run. */
void pg_episodes_play(PgEpisode *episodes, size_t count, PgDrafts *drafts);

#endif
