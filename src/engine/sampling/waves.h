/* A table's steps at different states do not affect each other. So a block of them can be taken in waves, with the
 * same result: each state's first step, then each state's second, and so on. */
#ifndef ENGINE_SAMPLING_WAVES_H
#define ENGINE_SAMPLING_WAVES_H

#include <stddef.h>
#include <stdint.h>

enum { MOST_STEPS_IN_WAVES = 1024 };

typedef struct {
    size_t count;                            /* of the wave under way */
    uint16_t steps[MOST_STEPS_IN_WAVES + 1]; /* its steps, as indices into the block */
    uint16_t following[MOST_STEPS_IN_WAVES]; /* by step: the next at its state, or 0 */
} Waves;

/* Finds the first wave of a block, from the states of its steps. Without them, all are one wave. */
static inline void waves_begin(Waves *waves, const uint32_t *states, size_t count)
{
    if (!states) {
        for (waves->count = 0; waves->count < count; waves->count++) {
            waves->steps[waves->count] = (uint16_t)waves->count;
            waves->following[waves->count] = 0;
        }
        return;
    }
    /* States that share a place only wait for each other needlessly. */
    enum { PLACES = 2 * MOST_STEPS_IN_WAVES };
    uint16_t first[PLACES] = {0};
    for (size_t i = count; i-- > 0;) {
        waves->following[i] = first[states[i] % PLACES];
        first[states[i] % PLACES] = (uint16_t)i;
    }
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        waves->steps[found] = (uint16_t)i;
        found += first[states[i] % PLACES] == i;
    }
    waves->count = found;
}

/* After the last wave, the count is 0. */
static inline void waves_next(Waves *waves)
{
    size_t found = 0;
    for (size_t i = 0; i < waves->count; i++) {
        uint16_t step = waves->steps[found] = waves->following[waves->steps[i]];
        found += step > 0;
    }
    waves->count = found;
}

#endif
