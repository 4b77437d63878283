/* Exact DynPG with the greedy update, which is PSDP (Bagnell, Kakade, Ng and Schneider, 2003). An epoch is one pass
 * over the states, in which most look only at the action that they had. */
#include <string.h>

#include "engine/algorithms/defaults.h"
#include "engine/algorithms/epoch.h"
#include "engine/algorithms/value_tables.h"
#include "engine/parallel.h"
#include "engine/solve/bellman.h"
#include "engine/updates/greedy.h"

/* Hastings' test: two actions' values move apart by at most γ times the span of the states' moves. So a state's
 * only best action stays so until those spans add up to its lead. This saves time and changes no result, so it is
 * not saved. */
typedef struct {
    double until;
    uint32_t first, count; /* of the copies of its transitions */
    double reward;
} Lead;

typedef struct {
    DynpgRun *run;
    double *values, *next_values; /* [states + 1] */
    double *q;
    Lead *leads;
    uint32_t *next; /* this and the next hold those copies side by side, so that they stay in cache */
    double *probability;
    double drift, size; /* the sum of those spans, and the largest value */
    uint64_t looked_at; /* about so many transitions in the last pass */
    Progress parts[MOST_RANGES];
    uint32_t choices[MOST_RANGES];
} Psdp;

static void allocate(DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    size_t states = mdp->state_count;
    Psdp *psdp = run->own = arena_struct(&run->arena, sizeof *psdp);
    if (!psdp)
        return;
    psdp->run = run;
    psdp->values = arena_state(&run->arena, states + 1, sizeof(double));
    psdp->next_values = arena_scratch(&run->arena, states + 1, sizeof(double));
    psdp->q = arena_scratch(&run->arena, run->mdp->pair_count, sizeof(double));
    psdp->leads = arena_scratch(&run->arena, states, sizeof(Lead));
    psdp->looked_at = mdp->transition_count;
    size_t copies = fewer(mdp->transition_count, states * mdp->most_outcomes);
    psdp->next = arena_scratch(&run->arena, copies, sizeof(uint32_t));
    psdp->probability = arena_scratch(&run->arena, copies, sizeof(double));
    for (uint32_t s = 0, first = 0; !run->arena.failed && s < states; s++) {
        psdp->leads[s].first = first;
        first += (uint32_t)fewer(mdp->first_transition[mdp->first_pair[s + 1]] -
                                     mdp->first_transition[mdp->first_pair[s]],
                                 mdp->most_outcomes);
    }
}

/* Sets π_h(·|state), and returns the largest Q. */
static double choose(const Psdp *psdp, uint32_t state, double *value)
{
    const DynpgMdp *mdp = psdp->run->mdp;
    uint32_t first = mdp->first_pair[state], actions = mdp->action_count[state], leader = first;
    double *q = psdp->q + first, *policy = psdp->run->returned + first, runner_up = -INFINITY;
    for (uint32_t pair = first; pair < first + actions; pair++) {
        psdp->q[pair] = pair_value(mdp, psdp->run->config->gamma, psdp->values, pair);
        runner_up = pair == first ? runner_up : larger(runner_up, smaller(psdp->q[pair], psdp->q[leader]));
        leader = psdp->q[pair] > psdp->q[leader] ? pair : leader;
    }
    share_among_best(q, actions, least_tie_size(psdp->run->config, mdp), policy);
    StateRegret found = state_regret(mdp, psdp->run->returned, psdp->q, state);
    *value = found.best - found.regret;
    uint32_t from = mdp->first_transition[leader];
    Lead *lead = psdp->leads + state;
    *lead = (Lead){psdp->drift + (found.best - runner_up), lead->first, mdp->first_transition[leader + 1] - from,
                   mdp->mean_reward[leader]};
    memcpy(psdp->next + lead->first, mdp->next + from, lead->count * sizeof(uint32_t));
    memcpy(psdp->probability + lead->first, mdp->probability + from, lead->count * sizeof(double));
    return found.best;
}

static void improve_states(void *argument, Range range)
{
    Psdp *psdp = argument;
    const DynpgMdp mdp = *psdp->run->mdp;
    const double gamma = psdp->run->config->gamma, *values = psdp->values;
    /* A lead must also exceed a tie. */
    const double needed = psdp->drift + 2 * GREEDY_TIE * (mdp.largest_reward + psdp->size);
    Progress progress = {no_extent, no_extent};
    uint32_t choices = 0;
    for (uint32_t s = range.begin; s < range.end; s++) {
        Lead lead = psdp->leads[s];
        double value, best;
        if (lead.until > needed) {
            best = value = lead.reward + gamma * sparse_dot(psdp->probability + lead.first, psdp->next + lead.first,
                                                            lead.count, values);
        } else if (mdp.action_count[s]) {
            best = choose(psdp, s, &value);
            choices++;
        } else {
            continue;
        }
        progress_add(&progress, values[s], psdp->next_values[s] = value, best);
    }
    psdp->parts[range.index] = progress;
    psdp->choices[range.index] = choices;
}

/* π_h is greedy for Q = r + γ·P·V_h, and V_{h+1} = Σ_a π_h·Q. */
static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    (void)allowance;
    Psdp *psdp = run->own;
    const DynpgMdp *mdp = run->mdp;
    run->work += psdp->looked_at;
    size_t ranges = parallel_ranges(run->host, mdp->state_count, psdp->looked_at, improve_states, psdp);
    memcpy(psdp->values, psdp->next_values, mdp->state_count * sizeof(double));
    run->at->steps++;
    DynpgStatus status = epoch_count(run);
    Progress all = progress_take(run, psdp->parts, ranges);
    psdp->size = all.size;
    psdp->drift += run->config->gamma * (all.rise.most - all.rise.least) +
                   8 * bellman_rounding(mdp, all.size + mdp->largest_reward + psdp->drift);
    psdp->looked_at = (uint64_t)mdp->state_count * mdp->transition_count / mdp->pair_count;
    for (size_t i = 0; i < ranges; i++)
        psdp->looked_at += 2 * (uint64_t)psdp->choices[i] * mdp->transition_count / mdp->state_count;
    return status;
}

static void policy(DynpgRun *run, double *probabilities)
{
    memcpy(probabilities, run->returned, run->mdp->pair_count * sizeof *probabilities);
}

const Method greedy_dynpg_method = {
    .numerics = 2,
    .actor = &(const ActorKind){.policy = policy},
    .complete = complete_exact_epochs,
    .cost = exact_epoch_cost,
    .allocate = allocate,
    .train = train,
    .proves_gap = value_tables_are_true,
};
