/* What the numbers of a job's traces and policies are. It is stored with the job, so reading them needs no rule of
 * the engine's, which a later version might have changed. */
#ifndef STORE_LAYOUT_H
#define STORE_LAYOUT_H

#include "dynpg/run.h"
#include "support/json.h"
#include "support/problem.h"

enum { MOST_COLUMNS = DYNPG_COLUMNS + 2 + DYNPG_MAX_WATCHED, MOST_NAME_BYTES = 24 };

/* The columns with which every trace begins. */
extern const char *const column_names[DYNPG_COLUMNS];

/* Of a stored policy: probabilities by pair, values by state, and the probabilities of each completed epoch. */
typedef enum { PART_PROBABILITIES, PART_VALUES, PART_KEPT, POLICY_PARTS } PolicyPart;

typedef struct {
    size_t width;
    char columns[MOST_COLUMNS][MOST_NAME_BYTES];
    size_t first_watched; /* watch_0, watch_1, … come last */
    size_t axis;          /* the column along which points are spaced */
    DynpgGrid grid;
    PolicyPart parts[POLICY_PARTS];
    size_t part_count;
} Layout;

Layout layout_of(const DynpgConfig *config, const DynpgMdp *mdp);

/* {columns, axis, spacing, density, policy}. The spacing is null where points lie at the ends of epochs. */
json_t *layout_write(const Layout *layout);
bool layout_read(const json_t *json, Layout *layout, GError **error);

bool layout_has(const Layout *layout, PolicyPart part);

/* Where a part starts in the policy of a run with so many epochs, in numbers. For POLICY_PARTS, where the last
 * ends. */
double layout_start(const Layout *layout, const DynpgMdp *mdp, double epochs, PolicyPart part);

#endif
