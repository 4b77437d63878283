#include "engine/solve/jump_chain.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/solve/ending.h"

/* Far above rounding, and far below 1/MOST_MOVES. */
static const double leak = 1e-12;
/* Of the steps or the reward that one move stands for. The sum over an episode must stay finite. */
static const double largest_move = 1e280;
/* Moves whose residuals are within this are right to within this share. */
static const double rough = 0.1;

JumpChain *jump_chain_allocate(const MatrixPattern *pattern, double *entries, Arena *arena)
{
    size_t states = pattern->mdp->state_count;
    JumpChain *chain = arena_struct(arena, sizeof *chain);
    if (!chain)
        return NULL;
    *chain = (JumpChain){pattern, entries, .is_lost = arena_scratch(arena, states, sizeof(bool))};
    double **vectors[] = {&chain->leaving, &chain->ending, &chain->right, &chain->solution};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++)
        *vectors[i] = arena_scratch(arena, states, sizeof(double));
    chain->components = components_allocate(states, arena);
    return chain;
}

static void clear_row(const JumpChain *chain, uint32_t state)
{
    const int32_t *start = chain->pattern->start + state;
    memset(chain->entries + start[0], 0, (size_t)(start[1] - start[0]) * sizeof(double));
}

typedef struct {
    double leaving, ending, reward;
} Step;

static void add_pair(const JumpChain *chain, uint32_t state, uint32_t pair, double share, Step *step)
{
    const DynpgMdp *mdp = chain->pattern->mdp;
    step->reward += share * net_reward(mdp, pair);
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++) {
        if (mdp->next[t] == state || mdp->probability[t] == 0)
            continue;
        /* A move stays possible even if the product underflows. */
        double chance = larger(share * mdp->probability[t], DBL_TRUE_MIN);
        step->leaving += chance;
        if (chain->pattern->entry[t] == NO_ENTRY)
            step->ending += chance;
        else
            chain->entries[chain->pattern->entry[t]] -= chance;
    }
}

typedef struct {
    const JumpChain *chain;
    const double *policy;
    double *rewards;
} Filling;

static void fill_rows(void *argument, Range range)
{
    const Filling *filling = argument;
    const JumpChain *chain = filling->chain;
    const MatrixPattern *pattern = chain->pattern;
    for (uint32_t s = range.begin; s < range.end; s++) {
        Step step = {0};
        clear_row(chain, s);
        uint32_t first, end = pattern_pairs(pattern, s, &first);
        for (uint32_t pair = first; pair < end; pair++)
            if (!filling->policy || filling->policy[pair] > 0)
                add_pair(chain, s, pair, filling->policy ? filling->policy[pair] : 1, &step);
        if (step.leaving == 0 && state_is_end(pattern->mdp, s))
            step = (Step){.leaving = 1, .ending = 1};
        if (step.leaving * largest_move < larger(1, fabs(step.reward))) {
            clear_row(chain, s);
            step = (Step){.leaving = 1};
        }
        for (int32_t e = pattern->start[s] + 1; e < pattern->start[s + 1]; e++)
            chain->entries[e] /= step.leaving;
        chain->leaving[s] = step.leaving;
        chain->ending[s] = step.ending / step.leaving;
        filling->rewards[s] = step.reward;
    }
}

static void mark_ancestors(const JumpChain *chain, double faint, bool *is_marked, const DynpgHost *host)
{
    const MatrixPattern *pattern = chain->pattern;
    Graph graph = {pattern->mdp->state_count, (const uint32_t *)pattern->start, (const uint32_t *)pattern->column,
                   chain->entries, faint};
    graph_mark_ancestors(&graph, &chain->components, is_marked, host);
}

/* However unlikely the way to a lost state is, its value could make up for that. */
static void spread_losses(JumpChain *chain, double diagonal, const DynpgHost *host)
{
    uint32_t states = chain->pattern->mdp->state_count;
    if (memchr(chain->is_lost, true, states))
        mark_ancestors(chain, 0, chain->is_lost, host);
    chain->lost_count = 0;
    for (uint32_t s = 0; s < states; s++) {
        if (chain->is_lost[s])
            clear_row(chain, s);
        chain->entries[chain->pattern->start[s]] = diagonal;
        chain->lost_count += chain->is_lost[s];
    }
}

void jump_chain_pose(JumpChain *chain, const double *policy, double *rewards, const DynpgHost *host)
{
    const DynpgMdp *mdp = chain->pattern->mdp;
    parallel_ranges(host, mdp->state_count, mdp->transition_count, fill_rows, &(Filling){chain, policy, rewards});
    /* A state that needs a move rarer than the leak is lost without a solve. */
    bool *can_end = chain->is_lost;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        can_end[s] = chain->ending[s] > leak;
    mark_ancestors(chain, leak, can_end, host);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        chain->is_lost[s] = !can_end[s];
        chain->right[s] = 1;
        chain->solution[s] = 0;
    }
    spread_losses(chain, 1 + leak, host);
}

void jump_chain_settle(JumpChain *chain, const double *residuals, const DynpgHost *host)
{
    uint32_t states = chain->pattern->mdp->state_count;
    const double *moves = chain->solution;
    for (uint32_t s = 0; s < states; s++)
        chain->is_lost[s] |= !(moves[s] <= MOST_MOVES && fabs(residuals[s]) <= rough);
    spread_losses(chain, 1, host);
    double most = 1;
    for (uint32_t s = 0; s < states; s++)
        most = chain->is_lost[s] ? most : larger(most, moves[s]);
    chain->longest = most / (1 - rough - leak * MOST_MOVES);
}

bool jump_chain_residuals(const JumpChain *chain, const double *rewards, const double *values, double share,
                          double floor)
{
    const MatrixPattern *pattern = chain->pattern;
    bool is_any_left = false;
    for (uint32_t s = 0; s < pattern->mdp->state_count; s++) {
        /* From differences of values, which round far less than the values do. */
        double residual = rewards[s] / chain->leaving[s] - chain->ending[s] * values[s], size = fabs(values[s]);
        for (int32_t e = pattern->start[s] + 1; e < pattern->start[s + 1]; e++) {
            residual += chain->entries[e] * (values[s] - values[pattern->column[e]]);
            size += fabs(chain->entries[e] * values[pattern->column[e]]);
        }
        bool is_left = !chain->is_lost[s] && fabs(residual) > share * larger(size, floor);
        chain->right[s] = is_left ? residual : 0;
        is_any_left |= is_left;
    }
    return is_any_left;
}
