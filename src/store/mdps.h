#ifndef STORE_MDPS_H
#define STORE_MDPS_H

#include "store/records.h"

typedef struct {
    Origin origin;
    Details details;
    double gamma;
    const char *digest, *facts;
    GBytes *transitions, *start;
} NewMdp;

/* Returns its id once it is on disk, or 0. Transitions with a known digest are not stored again. */
int64_t mdps_insert(Store *store, const NewMdp *mdp, GError **error);

/* The row, with its facts. */
json_t *mdps_get(Snapshot *snapshot, int64_t id, GError **error);
json_t *mdps_list(Snapshot *snapshot, const Filter *filter, Page page, GError **error);

/* Sets *id to the owner's oldest MDP with the same model, start and discount, or to 0. */
bool mdps_find_equal(Snapshot *snapshot, const char *owner, const char *digest, const char *hash, double gamma,
                     int64_t *id, GError **error);

/* The caller releases both. */
bool mdps_load(Snapshot *snapshot, int64_t id, GBytes **transitions, GBytes **start, GError **error);

/* Refused, with their ids, while jobs use it. */
bool mdps_delete(Store *store, int64_t id, GError **error);

/* {total, others, jobs: [{id, name, owner, experiment, yours}]}: the jobs that use it, as this user sees them. The
 * list has the first 100, and starts with those of others. */
json_t *mdps_users(Snapshot *snapshot, int64_t id, const char *user, GError **error);

bool mdps_exists(Snapshot *snapshot, int64_t id, GError **error);

#endif
