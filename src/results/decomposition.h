/* Proposition 4.1 for one stored run. Its Λ comes from the store if the job kept it, and else from running the seed
 * again, which gives the same bits. */
#ifndef RESULTS_DECOMPOSITION_H
#define RESULTS_DECOMPOSITION_H

#include "dynpg/analysis.h"
#include "spec/spec.h"
#include "store/runs.h"

typedef struct {
    double epoch;
    DynpgErrors errors;
    double approximation, approximation_bound;
} DecompositionRow;

typedef struct {
    GArray *rows;
    DynpgScore stationary;
    bool has_loop; /* if Λ was kept, and γ is below 1 */
    DynpgScore loop;
} Decomposition;

/* With a row for every so many epochs; 0 chooses. It ends if the job is deleted meanwhile. */
Decomposition *decomposition_make(const Catalog *catalog, const StoredJob *job, const StoredMdp *model, RunKey key,
                                  uint64_t every, DynpgHost host, GError **error);
void decomposition_free(Decomposition *decomposition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decomposition, decomposition_free)

#endif
