/* The starts of a block of steps. A step's words do not depend on where the blocks begin. */
#ifndef ENGINE_SAMPLING_STARTS_H
#define ENGINE_SAMPLING_STARTS_H

#include "engine/run/method.h"
#include "engine/sampling/waves.h"

/* Each step's state from μ, and a word for what follows. */
typedef struct {
    uint32_t states[MOST_STEPS_IN_WAVES];
    uint64_t words[MOST_STEPS_IN_WAVES];
} Starts;

static inline void starts_draw(Starts *starts, DynpgRun *run, size_t count)
{
    const Alias *table = run->study->simulator.starts;
    const uint32_t state_count = run->mdp->state_count;
    for (size_t i = 0, end; i < count;) {
        end = i + fewer(count - i, random_left(run->random, 2) / 2);
        for (const uint64_t *words = random_take(run->random, 2 * (end - i)); i < end; i++) {
            starts->states[i] = alias_draw(table, state_count, words[2 * (end - i - 1)]);
            starts->words[i] = words[2 * (end - i) - 1];
        }
    }
}

#endif
