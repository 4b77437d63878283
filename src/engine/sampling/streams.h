/* Episodes of π_θ that run side by side from μ, and go on from batch to batch. Each starts again when it ends, or
 * after rollout interactions. */
#ifndef ENGINE_SAMPLING_STREAMS_H
#define ENGINE_SAMPLING_STREAMS_H

#include "engine/run/method.h"

/* Room for interactions, by time and stream. */
typedef struct {
    Draw *draws;    /* a term is the error δ = r + γ·V(s′) − V(s) */
    bool *goes_on;  /* whether the stream's next interaction is of the same episode */
    uint32_t *next; /* for a critic that values the states afterwards, so that a term is only r; else NULL */
} Played;

static inline Played played_from(Played played, size_t first)
{
    return (Played){played.draws + first, played.goes_on + first, played.next ? played.next + first : NULL};
}

typedef struct {
    uint32_t state;
    uint32_t left; /* of the episode's interactions; 0 before the first */
} Stream;

/* From the run's arena. */
static inline Stream *streams_allocate(DynpgRun *run)
{
    return arena_state(&run->arena, run->config->streams, sizeof(Stream));
}

/* A Method's prepare. */
void streams_prepare(DynpgStudy *study);

/* Plays one interaction of each stream, so many times. The values have an entry for the end. */
void streams_play(Stream *streams, DynpgRun *run, uint64_t times, const double *values, Played played);

#endif
