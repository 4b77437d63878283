#include "engine/solve/induction.h"

#include "engine/parallel.h"
#include "engine/solve/bellman.h"
#include "engine/solve/ending.h"

/* A large model is followed for only so long, and the rest is extrapolated. */
enum { MOST_TRANSITIONS_READ = 100000000, FEWEST_SWEEPS = 50 };

static bool is_in_free_loop(const DynpgMdp *mdp, const FreeLoops *loops, uint32_t state)
{
    for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++)
        if (loops->is_inside[pair])
            return !state_is_end(mdp, state);
    return false;
}

/* Only a prize with a price can raise a value above V* and keep it there. */
static bool may_be_misled(const DynpgMdp *mdp, const FreeLoops *loops)
{
    Extent rewards = {0};
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        extent_add(&rewards, mdp->mean_reward[pair]);
    for (uint32_t s = 0; s < mdp->state_count && rewards.least < 0 && rewards.most > 0; s++)
        if (is_in_free_loop(mdp, loops, s))
            return true;
    return false;
}

typedef struct {
    double excess;      /* the largest V_h − V* */
    bool is_halfway;    /* each state's excess is within half of its |V*| */
    double sweeps_left; /* until then, at the last sweep's pace */
} Sweep;

static Sweep sweep(const DynpgMdp *mdp, const double *optimal, double tolerance, const double *before,
                   double *after)
{
    Sweep found = {.is_halfway = true};
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        after[s] = bellman_choose(mdp, 1, before, s).value;
        double beyond = after[s] - optimal[s] - fabs(optimal[s]) / 2 - tolerance;
        found.excess = larger(found.excess, after[s] - optimal[s]);
        found.is_halfway &= beyond <= 0;
        if (beyond > 0 && after[s] < before[s])
            found.sweeps_left = larger(found.sweeps_left, beyond / (before[s] - after[s]));
    }
    return found;
}

DynpgStatus induction_examine(const DynpgMdp *mdp, const FreeLoops *loops, const DynpgHost *host,
                              DynpgSolution *solution)
{
    Arena arena = {0};
    double *values[2];
    for (size_t i = 0; i < 2; i++)
        values[i] = arena_scratch(&arena, (size_t)mdp->state_count + 1, sizeof(double));
    const double size = larger(max_norm(solution->values, mdp->state_count), mdp->largest_reward);
    const double negligible = 1e-6 * size + solution->error_bound;
    const uint64_t most_sweeps = FEWEST_SWEEPS + MOST_TRANSITIONS_READ / (100 + mdp->transition_count);
    const bool is_at_risk = may_be_misled(mdp, loops);
    double halfway = 0; /* the sweeps until then, once they are known */
    DynpgStatus status = arena.failed ? DYNPG_NO_MEMORY : DYNPG_OK;
    for (uint64_t h = 1; status == DYNPG_OK && h <= most_sweeps && !solution->misleads_induction; h++) {
        Sweep found = sweep(mdp, solution->values, 1e-3 * size, values[(h - 1) % 2], values[h % 2]);
        if (halfway == 0 && (found.is_halfway || h == most_sweeps))
            halfway = (double)h + found.sweeps_left;
        /* Values that are nowhere above V* stay so. */
        if (halfway > 0 && (!is_at_risk || found.excess <= negligible))
            break;
        for (uint32_t s = 0; is_at_risk && s < mdp->state_count && !solution->misleads_induction; s++) {
            solution->misleads_induction =
                values[h % 2][s] > solution->values[s] + negligible && is_in_free_loop(mdp, loops, s);
            solution->misled_state = s;
        }
        status = host_interrupted(host) ? DYNPG_INTERRUPTED : DYNPG_OK;
    }
    solution->episode_length = larger(solution->episode_length, smaller(2 * halfway, 1 / (1 - DYNPG_MAX_GAMMA)));
    arena_free(&arena);
    return status;
}
