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
} BanditLayout;

typedef struct {
    const BanditLayout *layout;
    BanditBlock *blocks;
    BanditRow *rows;
} Bandits;

/* Check arena->failed after each. */
void bandits_lay_out(BanditLayout *layout, const DynpgMdp *mdp, Arena *arena);
void bandits_allocate(Bandits *bandits, const BanditLayout *layout, Arena *arena);

/* By pair; NULL for 0. False if they are not finite. */
bool bandits_set_logits(Bandits *bandits, const double *logits, const DynpgHost *host);

/* Sets the objective Σ_s share(s)·Σ_a π(a|s)·Q(s,a), and the step size. Without shares, each is 1. */
void bandits_pose(Bandits *bandits, const double *q, const double *shares, double step_size, const DynpgHost *host);

BanditOutcome bandits_ascend(Bandits *bandits, BanditRule rule, uint64_t steps, const DynpgHost *host);

/* Probabilities by pair. */
void bandits_policy(const Bandits *bandits, double *policy, const DynpgHost *host);
void bandits_log_policy(const Bandits *bandits, double *logs, const DynpgHost *host);

/* The largest optimisation error, max_a Q − Σ_a π·Q, of a state with a share in the objective. */
double bandits_error(const Bandits *bandits);

void bandits_copy(Bandits *to, const Bandits *from);

/* The blocks from first to end. */
static inline BanditSpan bandits_span(const Bandits *bandits, uint32_t first, uint32_t end)
{
    return (BanditSpan){bandits->blocks + first, bandits->layout->first_row + first, bandits->rows, end - first};
}

/* The work of one step. */
uint64_t bandits_step_work(const BanditLayout *layout);

#endif
