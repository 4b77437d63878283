#include <Random123/threefry.h>

#include "engine/kernels/vector.h"

/* Threefry-4x64 passes BigCrush from 12 rounds on. It only adds, rotates and xors, so the loop vectorises. */
enum { ROUNDS = 16, COUNTERS = RANDOM_WORDS / 4 };

void KERNEL(random)(uint64_t seed, uint64_t page, uint64_t *words)
{
    const threefry4x64_key_t key = {{seed, 0, 0, 0}};
    for (uint64_t i = 0; i < COUNTERS; i++) {
        threefry4x64_ctr_t block = threefry4x64_R(ROUNDS, (threefry4x64_ctr_t){{i, page, 0, 0}}, key);
#pragma GCC unroll 4
        for (size_t k = 0; k < 4; k++)
            words[k * COUNTERS + i] = block.v[k];
    }
}
