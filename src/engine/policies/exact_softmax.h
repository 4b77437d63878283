/* A tabular softmax policy that is trained by exact gradients: given Q, each state is a bandit. */
#ifndef ENGINE_POLICIES_EXACT_SOFTMAX_H
#define ENGINE_POLICIES_EXACT_SOFTMAX_H

#include "dynpg/mdp.h"
#include "engine/arena.h"
#include "engine/kernels/kernels.h"

/* The non-terminal states, eight to a block, in order of their numbers of actions so that little is padded. */
typedef struct {
    const DynpgMdp *mdp;
    uint32_t block_count;
    size_t row_count;
    uint32_t *states;    /* [blocks · BLOCK]; state_count in an unused lane */
    uint32_t *first_row; /* [blocks + 1] */
} BlockLayout;

typedef struct {
    const BlockLayout *layout;
    BanditBlock *blocks;
    BanditRow *rows;
} ExactSoftmax;

/* Check arena->failed after each. */
void exact_softmax_lay_out(BlockLayout *layout, const DynpgMdp *mdp, Arena *arena);
void exact_softmax_allocate(ExactSoftmax *softmax, const BlockLayout *layout, Arena *arena);

/* The logits are by pair, and NULL sets all to 0. Returns false if they are not finite. */
bool exact_softmax_set_logits(ExactSoftmax *softmax, const double *logits, const DynpgHost *host);

/* Sets the objective Σ_s share(s)·Σ_a π(a|s)·Q(s,a), and the step size. Without shares, each is 1. */
void exact_softmax_pose(ExactSoftmax *softmax, const double *q, const double *shares, double step_size,
                        const DynpgHost *host);

BanditOutcome exact_softmax_ascend(ExactSoftmax *softmax, BanditRule rule, uint64_t steps, const DynpgHost *host);

/* The same with the kernel for any other step than a multiple of the gradient. */
BanditOutcome exact_softmax_step(ExactSoftmax *softmax, const Stepwise *how, uint64_t steps, const DynpgHost *host);

/* A RegionKernel's pass over all states. */
double exact_softmax_region(ExactSoftmax *softmax, const RegionStep *step, const DynpgHost *host);

/* Sets the probabilities, by pair, and leaves θ behind. Returns whether any has changed. */
bool exact_softmax_set_policy(ExactSoftmax *softmax, const double *policy, const DynpgHost *host);

/* Probabilities by pair. */
void exact_softmax_policy(const ExactSoftmax *softmax, double *policy, const DynpgHost *host);
void exact_softmax_log_policy(const ExactSoftmax *softmax, double *logs, const DynpgHost *host);

/* The largest optimisation error, max_a Q − Σ_a π·Q, of a state with a share in the objective. */
double exact_softmax_error(const ExactSoftmax *softmax);

void exact_softmax_copy(ExactSoftmax *to, const ExactSoftmax *from);

/* The blocks from first to end. */
static inline BanditSpan exact_softmax_span(const ExactSoftmax *softmax, uint32_t first, uint32_t end)
{
    return (BanditSpan){softmax->blocks + first, softmax->layout->first_row + first, softmax->rows, end - first};
}

/* The work of one step. */
uint64_t exact_softmax_step_work(const BlockLayout *layout);

#endif
