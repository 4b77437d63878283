/* A policy for each time, as simultaneous PG trains it (Klein, Weissmann and Döring, "Beyond Stationarity"). Values
 * come from the last time backwards, and visits γᵗ·Pr(s_t = s) from μ forwards. Both are in the blocks of
 * unrolled.h. */
#include <string.h>

#include "engine/algorithms/pg_values.h"
#include "engine/parallel.h"
#include "engine/solve/bellman.h"

typedef struct {
    DynpgRun *run;
    const double *policy;
    double *q, *visits;
    double *values[2]; /* [states + 1] each: of one time, and of the next */
    double value, size;
    bool was_interrupted[2];
} Induction;

static void *allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    Induction *own = arena_struct(arena, sizeof *own);
    if (!own)
        return NULL;
    own->run = run;
    own->q = arena_scratch(arena, run->mdp->pair_count, sizeof(double));
    own->visits = arena_scratch(arena, (size_t)run->mdp->state_count + 1, sizeof(double));
    for (size_t i = 0; i < 2; i++)
        own->values[i] = arena_scratch(arena, (size_t)run->study->mdp->state_count + 1, sizeof(double));
    return own;
}

/* Also finds Q, unless that is NULL. False if it was interrupted. */
static bool induct_values(Induction *own, const double *policy, double *q)
{
    const DynpgRun *run = own->run;
    const DynpgMdp mdp = *run->study->mdp;
    double gamma = run->config->gamma, entropy = run->config->entropy, *later = own->values[0],
           *now = own->values[1];
    memset(later, 0, mdp.state_count * sizeof *later);
    uint32_t times = (uint32_t)run->config->horizon,
             stride = poll_stride(times, (uint64_t)times * mdp.transition_count);
    for (uint32_t h = 0; h < times; h++, policy += mdp.pair_count) {
        if (is_interrupted_at(run->host, h, stride))
            return false;
        for (uint32_t s = 0; s < mdp.state_count; s++) {
            double value = entropy > 0 ? entropy * entropy_of(policy + mdp.first_pair[s], mdp.action_count[s]) : 0;
            for (uint32_t pair = mdp.first_pair[s]; pair < mdp.first_pair[s + 1]; pair++) {
                double action_value = pair_value(&mdp, gamma, later, pair);
                value += policy[pair] * action_value;
                if (q)
                    q[(size_t)h * mdp.pair_count + pair] = action_value;
            }
            now[s] = value;
        }
        double *newest = now;
        now = later;
        later = newest;
    }
    own->value = dot(run->study->start, later, mdp.state_count);
    own->size = max_norm(later, mdp.state_count);
    return true;
}

/* False if it was interrupted. */
static bool spread_visits(Induction *own)
{
    const DynpgRun *run = own->run;
    const DynpgMdp mdp = *run->study->mdp;
    size_t states = mdp.state_count;
    uint32_t times = (uint32_t)run->config->horizon,
             stride = poll_stride(times, (uint64_t)times * mdp.transition_count);
    memset(own->visits, 0, (times - 1) * states * sizeof(double));
    memcpy(own->visits + (times - 1) * states, run->study->start, states * sizeof(double));
    for (uint32_t h = times - 1; h > 0; h--) {
        if (is_interrupted_at(run->host, h, stride))
            return false;
        const double *policy = own->policy + (size_t)h * mdp.pair_count;
        double *now = own->visits + h * states, *later = now - states, first = now[0];
        for (uint32_t s = 0; s < states; s++) {
            double visits = run->config->gamma * now[s];
            for (uint32_t pair = mdp.first_pair[s]; pair < mdp.first_pair[s + 1]; pair++) {
                double taken = visits * policy[pair];
                for (uint32_t t = mdp.first_transition[pair]; t < mdp.first_transition[pair + 1]; t++)
                    later[mdp.next[t]] += taken * mdp.probability[t];
            }
        }
        /* Episodes that end were added just beyond the later block. */
        now[0] = first;
    }
    return true;
}

static void induct_parts(void *argument, Range parts)
{
    Induction *own = argument;
    if (parts.begin == 0)
        own->was_interrupted[0] = update_needs_shares(own->run->config) && !spread_visits(own);
    if (parts.end == 2)
        own->was_interrupted[1] = !induct_values(own, own->policy, own->q);
}

static uint64_t pass_work(const DynpgRun *run)
{
    return run->config->horizon * (20 + run->study->mdp->transition_count);
}

static DynpgStatus evaluate(DynpgRun *run, void *state, const double *policy, PolicyValues *found)
{
    Induction *own = state;
    own->policy = policy;
    parallel_ranges(run->host, 2, 2 * pass_work(run), induct_parts, own);
    run->work += 2 * pass_work(run);
    *found = (PolicyValues){own->q, own->visits, own->value,
                            (double)run->config->horizon * bellman_rounding(run->study->mdp, own->size)};
    return own->was_interrupted[0] || own->was_interrupted[1] ? DYNPG_INTERRUPTED : DYNPG_OK;
}

static DynpgStatus try_out(DynpgRun *run, void *state, const double *policy, double *value)
{
    Induction *own = state;
    bool is_whole = induct_values(own, policy, NULL);
    run->work += pass_work(run);
    *value = own->value;
    return is_whole ? DYNPG_OK : DYNPG_INTERRUPTED;
}

const PgEvaluation horizon_evaluation = {allocate, evaluate, try_out};
