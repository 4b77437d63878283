/* The episodes of equation (9) for several first actions of a state, which race. After its first action each
 * follows the frozen policies, the newest first. Each move waits for the one before, so a heat plays many races
 * side by side.
 */
#ifndef ENGINE_SAMPLING_ACTION_RETURNS_H
#define ENGINE_SAMPLING_ACTION_RETURNS_H

#include "engine/sampling/outcome_table.h"
#include "engine/sampling/walk.h"

/* A heat takes races until it has so many episodes. */
enum { FULL_HEAT = 256 };

typedef struct {
    uint32_t state;
    uint32_t first, count; /* its episodes in the heat */
    uint32_t unmet;        /* how many of them follow no other */
    uint64_t interactions;
} Race;

typedef struct {
    uint64_t key; /* paired episodes have their race's */
    uint64_t race;
} Entrant;

typedef struct {
    Race *races;
    uint32_t *pairs; /* by episode: its first action */
    Walk walk;       /* its returns are right up to a constant that those of a race share */
    Entrant *entrants;
    OutcomePick *picks;
} Heat;

/* A Method's prepare. */
void heat_prepare(DynpgStudy *study);

/* From the run's arena. The races, pairs and returns are part of its state. */
void heat_allocate(Heat *heat, DynpgRun *run);

/* Plays so many races, whose episodes follow each other from 0. Either all have a single episode, or none has. */
void heat_play(Heat *heat, DynpgRun *run, uint32_t races);

#endif
