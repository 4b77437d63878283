#include "results/decomposition.h"

#include "dynpg/plan.h"
#include "spec/forecast.h"
#include "store/records.h"
#include "support/cost.h"
#include "support/sync.h"

enum { USUAL_ROWS = 2000, REPLAY_WORK = 10000000 };
static const double longest_replay_seconds = 120, look_seconds = 0.1;

/* The caller's host, which is also interrupted once the job is deleted. */
typedef struct {
    DynpgHost host;
    Store *store;
    int64_t job;
    double next_look;
    GError *error;
} Watch;

static void watch_parallel_for(void *watch, size_t count, DynpgTask *task, void *argument)
{
    const DynpgHost *host = &((Watch *)watch)->host;
    host->parallel_for(host->context, count, task, argument);
}

static bool watch_is_interrupted(void *argument)
{
    Watch *watch = argument;
    if (!watch->error && monotonic_seconds() > watch->next_look) {
        g_autoptr(Snapshot) snapshot = snapshot_take(watch->store, &watch->error);
        g_free(snapshot ? records_owner(snapshot, RECORD_JOB, watch->job, &watch->error) : NULL);
        watch->next_look = monotonic_seconds() + look_seconds;
    }
    return watch->error || watch->host.interrupted(watch->host.context);
}

typedef struct {
    DynpgHost host;
    DynpgDecomposition *terms;
    GArray *rows;
    uint64_t epoch, epochs, every;
    DynpgStatus status;
} Walk;

static void take_policy(void *argument, const double *policy)
{
    Walk *walk = argument;
    DecompositionRow row = {(double)walk->epoch};
    bool is_shown = walk->epoch % walk->every == 0 || walk->epoch + 1 >= walk->epochs;
    if (walk->status == DYNPG_OK)
        walk->status = dynpg_decomposition_add(walk->terms, policy, &walk->host, is_shown ? &row.errors : NULL);
    if (is_shown)
        g_array_append_val(walk->rows, row);
    walk->epoch++;
}

static bool walk_is_interrupted(void *walk)
{
    return ((Walk *)walk)->host.interrupted(((Walk *)walk)->host.context);
}

static void replay(Walk *walk, const Spec *spec, const DynpgSolution *solution, uint64_t seed)
{
    DynpgConfig config = spec->values.config;
    config.stop = (DynpgStop){.epochs = walk->epochs};
    config.trace = (DynpgTrace){.every = (uint64_t)MAX_COUNT};
    DynpgStudy *study;
    walk->status = dynpg_study_create(spec_mdp(spec), solution, &config, &study);
    DynpgRun *run = study ? dynpg_run_create(study, seed) : NULL;
    DynpgHost host = {walk, .interrupted = walk_is_interrupted, .epoch_ended = take_policy};
    while (walk->status == DYNPG_OK && walk->epoch < walk->epochs) {
        DynpgStatus status = !run                        ? DYNPG_NO_MEMORY
                             : walk_is_interrupted(walk) ? DYNPG_INTERRUPTED
                                                         : dynpg_run_advance(run, REPLAY_WORK, &host);
        walk->status = walk->status == DYNPG_OK ? status : walk->status;
    }
    dynpg_run_free(run);
    dynpg_study_free(study);
}

/* The tabular softmax comes as near to any policy as one likes. With features or a network, the best over all
 * weights is not known; but it is no worse than any policy that the run has held. */
static void add_approximation(GArray *rows, bool has_weights)
{
    double least = has_weights ? INFINITY : 0;
    for (guint i = 0; i < rows->len; i++) {
        DecompositionRow *row = &g_array_index(rows, DecompositionRow, i);
        row->approximation = has_weights ? NAN : 0;
        row->approximation_bound = least = fmin(least, row->errors.measured[DYNPG_OVERALL]);
    }
}

/* The run's row, and in *kept its Λ if that was stored. */
static json_t *read_run(Store *store, const Layout *layout, const DynpgMdp *mdp, RunKey key, double **kept,
                        GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    g_autoptr(json_t) run = snapshot ? runs_get(snapshot, key, error) : NULL;
    double epochs = json_number_at(run, "epochs");
    size_t count = layout_has(layout, PART_KEPT) ? (size_t)epochs * mdp->pair_count : 0;
    if (run && !claim_memory(NULL, (double)count * sizeof(double), error))
        return NULL;
    if (count && !(*kept = g_try_new(double, count))) {
        engine_succeeded(DYNPG_NO_MEMORY, error);
        return NULL;
    }
    size_t start = (size_t)layout_start(layout, mdp, epochs, PART_KEPT);
    return !count || runs_read_policy(snapshot, key, start, count, *kept, error) ? g_steal_pointer(&run) : NULL;
}

static bool check_applies(const StoredJob *job, GError **error)
{
    if (!dynpg_algorithm_has(spec_named_algorithm(job->spec), DYNPG_LOOKS_BY_EPOCHS))
        return invalid(
            error, "Proposition 4.1 is about epochs that each add a step to the horizon, which %s does not have",
            json_text_at(job->spec, "algorithm"));
    return !job->horizon || invalid(error, "Proposition 4.1 is about the infinite horizon; with a finite one, "
                                           "the gap is the optimisation error alone");
}

static Spec *spec_to_replay(const Catalog *catalog, const StoredJob *job, const json_t *run, GError **error)
{
    double seconds = json_number_at(run, "seconds");
    g_autoptr(Spec) spec = spec_load(catalog, job->id, error);
    if (spec && !spec_has_own_numerics(spec))
        (void)fail(error, PROBLEM_CONFLICT,
                   "the job did not keep its policies, and this version's numerics differ; run it again with "
                   "keep_policies");
    else if (spec && seconds > longest_replay_seconds)
        (void)fail(error, PROBLEM_CONFLICT,
                   "the job did not keep its policies, and its run of %.0f s is too long to repeat; run it with "
                   "keep_policies",
                   seconds);
    else
        return g_steal_pointer(&spec);
    return NULL;
}

static double walk_bytes(const DynpgMdp *mdp, const Spec *replayed, uint64_t rows)
{
    JobCost cost = replayed ? forecast_cost(replayed) : (JobCost){0};
    return dynpg_estimate_evaluation_bytes(mdp) + cost.study_bytes + cost.run_bytes +
           (double)rows * sizeof(DecompositionRow);
}

static Decomposition *decompose(const Catalog *catalog, const StoredJob *job, const StoredMdp *model, RunKey key,
                                uint64_t every, DynpgHost host, GError **error)
{
    const DynpgMdp *mdp = &model->model->mdp;
    g_autofree double *kept = NULL;
    g_autoptr(Lease) lease = NULL;
    g_autoptr(json_t) run =
        check_applies(job, error) ? read_run(catalog->store, &job->layout, mdp, key, &kept, error) : NULL;
    g_autoptr(Spec) spec = run && !kept ? spec_to_replay(catalog, job, run, error) : NULL;
    const DynpgSolution *solution =
        run && (kept || spec) ? catalog_solution(catalog, model, job->gamma, 0, &host, &lease, error) : NULL;
    uint64_t epochs = (uint64_t)json_integer_at(run, "epochs");
    every = every ? every : epochs / USUAL_ROWS + 1;
    if (!solution || !claim_memory(NULL, walk_bytes(mdp, spec, epochs / every), error))
        return NULL;
    g_autoptr(Decomposition) made = g_new(Decomposition, 1);
    *made = (Decomposition){
        g_array_new(false, false, sizeof(DecompositionRow)),
        {json_number_or_nan(run, "value"), json_number_or_nan(run, "gap"), json_number_or_nan(run, "gap_max")},
        .has_loop = kept && job->gamma < 1};
    Walk walk = {host, dynpg_decomposition_create(mdp, solution), made->rows, 0, epochs, every};
    walk.status = walk.terms ? DYNPG_OK : DYNPG_NO_MEMORY;
    while (kept && walk.status == DYNPG_OK && walk.epoch < epochs)
        take_policy(&walk, kept + walk.epoch * mdp->pair_count);
    if (walk.status == DYNPG_OK && spec && epochs)
        replay(&walk, spec, solution, key.seed);
    take_policy(&walk, NULL);
    dynpg_decomposition_free(walk.terms);
    if (made->has_loop && walk.status == DYNPG_OK)
        walk.status = dynpg_evaluate_loop(mdp, solution, kept, epochs, &host, &made->loop);
    add_approximation(made->rows, stored_job_has_weights(job));
    return engine_succeeded(walk.status, error) ? g_steal_pointer(&made) : NULL;
}

Decomposition *decomposition_make(const Catalog *catalog, const StoredJob *job, const StoredMdp *model, RunKey key,
                                  uint64_t every, DynpgHost host, GError **error)
{
    Watch watch = {host, catalog->store, job->id};
    Decomposition *made = decompose(catalog, job, model, key, every,
                                    (DynpgHost){&watch, watch_parallel_for, watch_is_interrupted}, error);
    if (!made && watch.error) {
        g_clear_error(error);
        g_propagate_error(error, g_steal_pointer(&watch.error));
    }
    g_clear_error(&watch.error);
    return made;
}

void decomposition_free(Decomposition *decomposition)
{
    g_array_unref(decomposition->rows);
    g_free(decomposition);
}
