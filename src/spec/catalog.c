#include "spec/catalog.h"

#include <string.h>

#include "dynpg/plan.h"
#include "spec/endless.h"
#include "store/mdps.h"
#include "support/cost.h"
#include "support/json_out.h"
#include "support/number.h"

/* Stored ids never get so far, and a spec's mdp can be twice as much. */
static const int64_t first_proposed_id = INT64_C(1) << 52;

typedef struct {
    Store *store;
    StoredMdp mdp; /* with a model if it is at hand already; the cache then takes it */
} Loading;

static void free_mdp(void *mdp)
{
    model_free(((StoredMdp *)mdp)->model);
    g_free(mdp);
}

static bool read_mdp(Store *store, StoredMdp *mdp, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    g_autoptr(json_t) row = snapshot ? mdps_get(snapshot, mdp->id, error) : NULL;
    g_autoptr(GBytes) transitions = NULL;
    g_autoptr(GBytes) start = NULL;
    mdp->gamma = json_number_at(row, "gamma");
    /* The stored arrays, and those that are derived from them. */
    double bytes = 28 * json_number_at(row, "transition_count") + 20 * json_number_at(row, "pair_count") +
                   (48 + 8 * json_number_at(row, "observation_size")) * json_number_at(row, "state_count");
    return row && claim_shared_memory(bytes, error) && mdps_load(snapshot, mdp->id, &transitions, &start, error) &&
           (mdp->model = model_open(transitions, start, error));
}

static bool load_mdp(void *argument, Cached *made, GError **error)
{
    Loading *loading = argument;
    if (!loading->mdp.model && !read_mdp(loading->store, &loading->mdp, error))
        return false;
    *made = (Cached){g_memdup2(&loading->mdp, sizeof loading->mdp), model_size(loading->mdp.model), free_mdp};
    loading->mdp.model = NULL;
    return true;
}

static Lease *lease_mdp(const Catalog *catalog, StoredMdp mdp, GError **error)
{
    Loading loading = {catalog->store, mdp};
    Lease *lease = cache_lease(catalog->cache, integer_text(mdp.id).text, load_mdp, &loading, NULL, error);
    model_free(loading.mdp.model);
    return lease;
}

int64_t catalog_add(const Catalog *catalog, Upload *upload, const Origin *origin, const Details *details,
                    GError **error)
{
    g_autofree char *facts = json_to_text(upload->facts);
    NewMdp mdp = {*origin,
                  *details,
                  upload->gamma,
                  upload->digest.text,
                  facts,
                  upload->model->transitions,
                  upload->model->start};
    size_t bytes = g_bytes_get_size(mdp.transitions) + g_bytes_get_size(mdp.start);
    int64_t id = cost_may_store((double)bytes, error) ? mdps_insert(catalog->store, &mdp, error) : 0;
    if (id)
        lease_release(lease_mdp(catalog, (StoredMdp){id, g_steal_pointer(&upload->model), upload->gamma}, NULL));
    return id;
}

int64_t catalog_propose(const Catalog *catalog, const Upload *upload, Lease **lease, GError **error)
{
    g_autofree char *content = g_strdup_printf("%s %a", json_text_at(upload->facts, "hash"), upload->gamma);
    int64_t id =
        first_proposed_id + (int64_t)(short_digest(content, strlen(content)) % (uint64_t)first_proposed_id);
    Model *view = claim_memory(NULL, (double)model_size(upload->model), error)
                      ? model_open(upload->model->transitions, upload->model->start, error)
                      : NULL;
    *lease = view ? lease_mdp(catalog, (StoredMdp){id, view, upload->gamma}, error) : NULL;
    return *lease ? id : 0;
}

bool catalog_delete(const Catalog *catalog, int64_t id, GError **error)
{
    if (!mdps_delete(catalog->store, id, error))
        return false;
    cache_drop(catalog->cache, integer_text(id).text);
    return true;
}

/* The cache may still hold one that was deleted while it was in use. */
static bool is_stored(Store *store, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    return snapshot && mdps_exists(snapshot, id, error);
}

const StoredMdp *catalog_mdp(const Catalog *catalog, int64_t id, Lease **lease, GError **error)
{
    *lease = id >= first_proposed_id || is_stored(catalog->store, id, error)
                 ? lease_mdp(catalog, (StoredMdp){.id = id}, error)
                 : NULL;
    return *lease ? lease_value(*lease) : NULL;
}

bool check_precision(double gamma, uint64_t horizon, GError **error)
{
    return horizon || gamma <= DYNPG_MAX_GAMMA || gamma == 1 ||
           invalid_field(error, "gamma", "%s", dynpg_status_text(DYNPG_IMPRECISE));
}

typedef struct {
    const Catalog *catalog;
    const StoredMdp *mdp;
    double gamma;
    uint64_t horizon;
    const DynpgHost *host;
} Solving;

static Lease *lease_solved(const char *kind, CacheMaker *make, Solving solving, GError **error)
{
    g_autofree char *key = g_strdup_printf("%s of %" G_GINT64_FORMAT " at %a to %" G_GUINT64_FORMAT, kind,
                                           solving.mdp->id, solving.gamma, solving.horizon);
    return check_precision(solving.gamma, solving.horizon, error)
               ? cache_lease(solving.catalog->cache, key, make, &solving, solving.host, error)
               : NULL;
}

static void free_solution(void *solution) { dynpg_solution_free(solution); }

static bool solve(void *argument, Cached *made, GError **error)
{
    const Solving *solving = argument;
    const DynpgMdp *mdp = &solving->mdp->model->mdp;
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, dynpg_estimate_solve(mdp, solving->gamma, solving->horizon).bytes, error))
        return false;
    DynpgSolution *solution;
    DynpgStatus status = dynpg_solve(mdp, solving->gamma, solving->horizon, solving->host, &solution);
    *made = (Cached){solution, mdp->state_count * (sizeof(double) + sizeof(uint32_t)), free_solution};
    if (status == DYNPG_ENDLESS)
        return refuse_endless(solving->mdp->model, solving->host, error);
    if (status == DYNPG_IMPRECISE && solving->gamma == 1)
        return refuse_long_episodes(error);
    if (status == DYNPG_DIVERGED)
        return invalid_field(error, "gamma", "is too close to 1 for float64 to solve this MDP");
    return engine_succeeded(status, error);
}

const DynpgSolution *catalog_solution(const Catalog *catalog, const StoredMdp *mdp, double gamma, uint64_t horizon,
                                      const DynpgHost *host, Lease **lease, GError **error)
{
    *lease = lease_solved("solution", solve, (Solving){catalog, mdp, gamma, horizon, host}, error);
    return *lease ? lease_value(*lease) : NULL;
}

double catalog_scale_bytes(const DynpgMdp *mdp, double gamma, uint64_t horizon)
{
    return horizon ? dynpg_estimate_solve(mdp, gamma, horizon).bytes : dynpg_estimate_evaluation_bytes(mdp);
}

static bool find_scale(void *argument, Cached *made, GError **error)
{
    const Solving *solving = argument;
    g_autoptr(Lease) solution = lease_solved("solution", solve, *solving, error);
    const DynpgMdp *mdp = &solving->mdp->model->mdp;
    g_auto(Claim) claim = {0};
    DynpgGapScale scale;
    if (!solution || !claim_memory(&claim, catalog_scale_bytes(mdp, solving->gamma, solving->horizon), error) ||
        !engine_succeeded(dynpg_gap_scale(mdp, lease_value(solution), solving->horizon, solving->host, &scale),
                          error))
        return false;
    *made = (Cached){g_memdup2(&scale, sizeof scale), sizeof scale, g_free};
    return true;
}

bool catalog_scale(const Catalog *catalog, const StoredMdp *mdp, double gamma, uint64_t horizon,
                   const DynpgHost *host, DynpgGapScale *scale, GError **error)
{
    g_autoptr(Lease) lease =
        lease_solved("scale", find_scale, (Solving){catalog, mdp, gamma, horizon, host}, error);
    if (lease)
        *scale = *(const DynpgGapScale *)lease_value(lease);
    return lease;
}
