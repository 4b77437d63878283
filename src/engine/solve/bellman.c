#include "engine/solve/bellman.h"

#include "engine/numeric.h"
#include "engine/parallel.h"

typedef struct {
    const DynpgMdp *mdp;
    double gamma;
    const double *values;
    double *q;
} Backup;

static void back_up_pairs(void *argument, Range range)
{
    const Backup backup = *(const Backup *)argument;
    for (uint32_t pair = range.begin; pair < range.end; pair++)
        backup.q[pair] = pair_value(backup.mdp, backup.gamma, backup.values, pair);
}

void bellman_backup(const DynpgMdp *mdp, double gamma, const double *values, double *q, const DynpgHost *host)
{
    parallel_ranges(host, mdp->pair_count, mdp->transition_count, back_up_pairs, &(Backup){mdp, gamma, values, q});
}

void bellman_ignore_impossible(const DynpgMdp *mdp, const double *values, double *q)
{
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        if (!isnan(q[pair]))
            continue;
        q[pair] = mdp->mean_reward[pair];
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            q[pair] += mdp->probability[t] > 0 ? mdp->probability[t] * values[mdp->next[t]] : 0;
    }
}

double bellman_rounding(const DynpgMdp *mdp, double size)
{
    /* A sum of n products errs by n·u·size. An action that is or seems best has |r| ≤ 2·size, which
     * with the product by γ and two additions makes up the other 6. Below DBL_MIN, errors no longer shrink. */
    return (mdp->most_outcomes + 6.0) * UNIT_ROUNDOFF * (size > 0 ? larger(size, 2 * DBL_MIN) : 0);
}

void bellman_maximum(const DynpgMdp *mdp, const double *q, double *values, uint32_t *greedy)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const double *row = q + mdp->first_pair[s];
        uint32_t best = 0;
        double value = mdp->action_count[s] ? row[0] : 0;
        for (uint32_t a = 1; a < mdp->action_count[s]; a++)
            value = larger(value, row[a]);
        values[s] = value;
        while (greedy && best + 1 < mdp->action_count[s] && row[best] < value)
            best++;
        if (greedy)
            greedy[s] = best;
    }
}

void bellman_average(const DynpgMdp *mdp, const double *q, const double *policy, double *values)
{
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double sum = 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            sum += (policy ? policy[pair] : 1.0 / mdp->action_count[s]) * q[pair];
        values[s] = sum;
    }
}

void uniform_policy(const DynpgMdp *mdp, double *policy)
{
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            policy[pair] = 1.0 / mdp->action_count[s];
}
