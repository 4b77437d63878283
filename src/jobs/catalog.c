#include "jobs/catalog.h"

#include "formats/json_out.h"
#include "formats/number.h"
#include "store/mdps.h"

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
    return row && mdps_load(snapshot, mdp->id, &transitions, &start, error) &&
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
    int64_t id = mdps_insert(catalog->store, &mdp, error);
    if (id)
        lease_release(lease_mdp(catalog, (StoredMdp){id, g_steal_pointer(&upload->model), upload->gamma}, NULL));
    return id;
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
    *lease = is_stored(catalog->store, id, error) ? lease_mdp(catalog, (StoredMdp){.id = id}, error) : NULL;
    return *lease ? lease_value(*lease) : NULL;
}

typedef struct {
    const DynpgMdp *mdp;
    double gamma;
    uint64_t horizon;
    const DynpgHost *host;
} Solving;

static void free_solution(void *solution) { dynpg_solution_free(solution); }

static bool solve(void *argument, Cached *made, GError **error)
{
    const Solving *solving = argument;
    DynpgSolution *solution;
    DynpgStatus status = dynpg_solve(solving->mdp, solving->gamma, solving->horizon, solving->host, &solution);
    *made = (Cached){solution, solving->mdp->state_count * (sizeof(double) + sizeof(uint32_t)), free_solution};
    if (status == DYNPG_INVALID)
        return invalid(error, "gamma: 1 needs a finite horizon");
    if (status == DYNPG_DIVERGED)
        return invalid(error, "gamma is too close to 1 for float64 to solve this MDP");
    return engine_succeeded(status, error);
}

const DynpgSolution *catalog_solution(const Catalog *catalog, const StoredMdp *mdp, double gamma, uint64_t horizon,
                                      const DynpgHost *host, Lease **lease, GError **error)
{
    g_autofree char *key =
        g_strdup_printf("%" G_GINT64_FORMAT " at %a to %" G_GUINT64_FORMAT, mdp->id, gamma, horizon);
    *lease =
        cache_lease(catalog->cache, key, solve, &(Solving){&mdp->model->mdp, gamma, horizon, host}, host, error);
    return *lease ? lease_value(*lease) : NULL;
}
