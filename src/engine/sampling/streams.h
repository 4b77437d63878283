/* Episodes of π_θ that run side by side from μ, and go on from batch to batch. Each starts again when it ends, or
 * after rollout interactions. */
#ifndef ENGINE_SAMPLING_STREAMS_H
#define ENGINE_SAMPLING_STREAMS_H

#include "engine/run/method.h"

typedef struct {
    uint32_t state, slot;
    uint32_t next;    /* the state that it led to, or the number of states for the end */
    uint32_t goes_on; /* whether the stream's next interaction is of the same episode */
    double reward;
} Interaction;

typedef struct {
    uint32_t state;
    uint32_t left; /* of the episode's interactions; 0 before the first */
} Stream;

/* From the run's arena. */
static inline Stream *streams_allocate(DynpgRun *run)
{
    return arena_state(&run->arena, run->config->streams, sizeof(Stream));
}

/* Plays one interaction of each stream, so many times, and writes them in that order. */
void streams_play(Stream *streams, DynpgRun *run, uint64_t times, Interaction *played);

#endif
