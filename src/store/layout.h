/* What the numbers of a job's traces and policies are. It is stored with the job, so reading them needs no rule of
 * the engine's, which a later version might have changed. */
#ifndef STORE_LAYOUT_H
#define STORE_LAYOUT_H

#include "dynpg/run.h"
#include "support/json.h"
#include "support/problem.h"

enum { MOST_COLUMNS = DYNPG_COLUMNS + 4 + DYNPG_MAX_WATCHED, MOST_NAME_BYTES = 24 };

/* The columns with which every trace begins. */
extern const char *const column_names[DYNPG_COLUMNS];

/* Of a stored policy, in this order: probabilities by pair, values by state, the probabilities of each kept policy,
 * and the weights of the features or the network. */
typedef enum { PART_PROBABILITIES, PART_VALUES, PART_KEPT, PART_WEIGHTS, POLICY_PARTS } PolicyPart;

typedef struct {
    size_t width;
    char columns[MOST_COLUMNS][MOST_NAME_BYTES];
    size_t first_watched; /* watch_0, watch_1, … come last */
    size_t axis;          /* the column along which points are spaced */
    DynpgGrid grid;
    PolicyPart parts[POLICY_PARTS];
    size_t part_count;
    uint64_t kept_count; /* where all times' policies are trained at once; 0 for one for each completed epoch */
    uint32_t weight_count;
    /* Of a network, else 0. Each layer has weights[inputs][outputs] and then bias[outputs]. */
    uint32_t layers, layer_sizes[DYNPG_MAX_LAYERS + 1];
} Layout;

Layout layout_of(const DynpgConfig *config, const DynpgMdp *mdp);

/* Of an external job, whose points lie on no grid, and which keeps one policy even with a horizon. */
Layout layout_of_posted(const DynpgConfig *config);

/* For results from before weights were kept. What remains is the start of a policy that has them. */
void layout_drop_weights(Layout *layout);

/* {columns, axis, spacing, density, policy}, and kept and weights if those counts are not 0, and a network's
 * layer_sizes. The spacing is null where points lie at the ends of epochs, or where they were posted. */
json_t *layout_write(const Layout *layout);
bool layout_read(const json_t *json, Layout *layout, GError **error);

bool layout_has(const Layout *layout, PolicyPart part);

/* How many policies a run with so many epochs keeps, if it keeps any. */
double layout_kept(const Layout *layout, double epochs);

/* Where a part starts in the policy of a run with so many epochs, in numbers. For POLICY_PARTS, where the last
 * ends. */
double layout_start(const Layout *layout, const DynpgMdp *mdp, double epochs, PolicyPart part);

#endif
