/* The sampled gradient of softmaxes: ∂log π(a|s)/∂θ(s,b) = 1{a = b} − π(b|s). */
#include "engine/kernels/vector.h"

typedef int64_t QuadMask __attribute__((vector_size(sizeof(Quad))));

ALWAYS_INLINE void find_gradients(Softmaxes all, const uint32_t *states, uint32_t count, const ClippedSums *given,
                                  double *terms, uint32_t width)
{
    const ClippedSums sums = given ? *given : (ClippedSums){0};
    /* Two passes, so that no state's sum waits for its own terms to be stored. */
    for (const uint32_t *state = states; given && state < states + count; state++) {
        size_t first = all.first_slot[*state],
               slots = width == HALF_BLOCK ? HALF_BLOCK : all.first_slot[*state + 1] - first;
        double scale = all.cdf[((size_t)*state + 1) * width - 1];
        for (size_t a = 0, slot = first; a < slots; a += HALF_BLOCK, slot += HALF_BLOCK) {
            Quad ratio = scale * QUAD_AT(all.weight[slot]) * QUAD_AT(sums.inverses[slot]);
            QUAD_AT(terms[slot]) =
                ratio * ((Quad)((QuadMask)QUAD_AT(sums.positive[slot]) & (ratio < 1 + sums.clip)) +
                         (Quad)((QuadMask)QUAD_AT(sums.negative[slot]) & (ratio > 1 - sums.clip)));
            QUAD_AT(sums.positive[slot]) = QUAD_AT(sums.negative[slot]) = (Quad){0};
        }
    }
    for (const uint32_t *state = states; state < states + count; state++) {
        size_t first = all.first_slot[*state],
               slots = width == HALF_BLOCK ? HALF_BLOCK : all.first_slot[*state + 1] - first;
        double total = 0;
        for (size_t a = 0, slot = first; a < slots; a += HALF_BLOCK, slot += HALF_BLOCK)
            total = total + terms[slot] + terms[slot + 1] + terms[slot + 2] + terms[slot + 3];
        total *= all.cdf[((size_t)*state + 1) * width - 1];
        for (size_t a = 0, slot = first; a < slots; a += HALF_BLOCK, slot += HALF_BLOCK)
            QUAD_AT(terms[slot]) -= total * QUAD_AT(all.weight[slot]);
    }
}

void KERNEL(gradient)(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count, const ClippedSums *sums,
                      double *terms)
{
    if (softmaxes->width == HALF_BLOCK)
        find_gradients(*softmaxes, states, count, sums, terms, HALF_BLOCK);
    else
        find_gradients(*softmaxes, states, count, sums, terms, BLOCK);
}
