#include "engine/bellman.h"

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

double bellman_rounding(const DynpgMdp *mdp, double size)
{
    /* A sum of n products errs by n·u·size. An action that is or seems best has |r| ≤ 2·size, which
     * with the product by γ and two additions makes up the other 6. */
    return (mdp->most_outcomes + 6.0) * UNIT_ROUNDOFF * size;
}
