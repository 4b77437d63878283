#include <string.h>
#include <sys/utsname.h>

#include "results/archive.h"
#include "store/experiments.h"
#include "store/mdps.h"
#include "support/cost.h"
#include "support/files.h"
#include "support/json_out.h"

const char *const bundle_array_names[] = {"manifest", "mdps", "runs", "policies", "traces"};

/* Arrays of 8-byte items, gathered in scratch files since their lengths are known only at the end. */
typedef struct {
    FILE *files[MOST_COLUMNS + 1];
    size_t count;
} Spool;

static void spool_clear(Spool *spool)
{
    for (size_t i = 0; i < spool->count; i++)
        g_clear_pointer(&spool->files[i], fclose);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Spool, spool_clear)

static bool spool_open(Spool *spool, const Catalog *catalog, size_t count, GError **error)
{
    while (spool->count < count)
        if (!(spool->files[spool->count++] = scratch_file(store_folder(catalog->store), error)))
            return false;
    return true;
}

static void fill_from_file(void *file, void *item)
{
    if (fread(item, sizeof(double), 1, file) != 1)
        memset(item, 0, sizeof(double)); /* the caller finds the stream's error */
}

static bool spool_is_sound(const Spool *spool, GError **error)
{
    for (size_t i = 0; i < spool->count; i++)
        if (fflush(spool->files[i]) != 0 || ferror(spool->files[i]))
            return fail_io(error, "write the answer");
    return true;
}

/* The first arrays hold bytes, and the others float64. */
static bool spool_write(const Spool *spool, const char *const *names, size_t byte_arrays, FILE *out, GError **error)
{
    if (!spool_is_sound(spool, error))
        return false;
    NpyMember members[MOST_COLUMNS + 1];
    for (size_t i = 0; i < spool->count; i++) {
        size_t length = (size_t)ftell(spool->files[i]) / sizeof(double);
        rewind(spool->files[i]);
        members[i] = (NpyMember){names[i],       i < byte_arrays ? "<u8" : "<f8",
                                 sizeof(double), {1, {length}, length},
                                 fill_from_file, spool->files[i]};
    }
    return npz_write(members, spool->count, out, error) && spool_is_sound(spool, error);
}

typedef struct {
    Spool *spool;
    Snapshot *snapshot;
} TraceSpooling;

static void spool_chunk(void *argument, const TraceChunk *chunk)
{
    const TraceSpooling *spooling = argument;
    const Spool *spool = spooling->spool;
    bool lacks_seconds = chunk->data[(DYNPG_SECONDS + 1) * chunk->points - 1] == 0 &&
                         runs_lack_seconds(spooling->snapshot, chunk->key.job, chunk->key.seed, chunk->key.seed);
    for (size_t column = 0; column < chunk->columns; column++)
        if (column != DYNPG_SECONDS || !lacks_seconds)
            fwrite(chunk->data + column * chunk->points, sizeof(double), chunk->points, spool->files[column]);
    for (size_t i = 0; lacks_seconds && i < chunk->points; i++)
        fwrite_unlocked(&(double){NAN}, sizeof(double), 1, spool->files[DYNPG_SECONDS]);
    for (size_t i = 0; i < chunk->points; i++)
        fwrite_unlocked(&(double){(double)chunk->key.seed}, sizeof(double), 1, spool->files[chunk->columns]);
}

bool traces_write_npz(const Catalog *catalog, Snapshot *snapshot, TraceRange range, const Layout *layout,
                      FILE *file, GError **error)
{
    const char *names[MOST_COLUMNS + 1];
    for (size_t column = 0; column < layout->width; column++)
        names[column] = layout->columns[column];
    names[layout->width] = "seed";
    g_auto(Spool) spool = {0};
    return spool_open(&spool, catalog, layout->width + 1, error) &&
           traces_visit(snapshot, range, spool_chunk, &(TraceSpooling){&spool, snapshot}, error) &&
           spool_write(&spool, names, 0, file, error);
}

/* What takes in the stored runs: each one's entry and policy, and then its trace, some rows at a time. */
typedef struct {
    void (*take_run)(void *argument, double *entry, GBytes *policy);
    void (*take_rows)(void *argument, double *rows, size_t count, size_t width);
    void *argument;
} ResultSink;

static void pour_chunk(void *argument, const TraceChunk *chunk)
{
    const ResultSink *sink = argument;
    g_autofree double *rows = g_new(double, chunk->points * chunk->columns);
    for (size_t column = 0; column < chunk->columns; column++)
        for (size_t i = 0; i < chunk->points; i++)
            rows[i * chunk->columns + column] = chunk->data[column * chunk->points + i];
    sink->take_rows(sink->argument, rows, chunk->points, chunk->columns);
}

static bool pour_run(Snapshot *snapshot, const StoredJob *job, uint64_t seed, ResultSink sink, GError **error)
{
    RunKey key = {job->id, seed};
    TraceRange range = {job->id, seed, seed, job->layout.width};
    size_t points;
    g_autoptr(json_t) run = runs_get(snapshot, key, error);
    g_autoptr(GBytes) policy = run ? runs_whole_policy(snapshot, key, error) : NULL;
    if (!policy || !traces_length(snapshot, range, &points, error))
        return false;
    double entry[RUN_NUMBERS] = {[RUN_SEED] = (double)seed,
                                 DYNPG_STOP_CANCELLED,
                                 (double)g_bytes_get_size(policy) / sizeof(double),
                                 (double)points};
    for (size_t column = 0; column < DYNPG_COLUMNS; column++)
        entry[column] = json_number_or_nan(run, column_names[column]);
    /* A bundle has what is stored, which is 0 where an external run has sent none. */
    entry[DYNPG_SECONDS] = json_number_at(run, "seconds");
    for (size_t reason = 1; reason < G_N_ELEMENTS(stop_reason_names); reason++)
        if (g_strcmp0(stop_reason_names[reason], json_text_at(run, "stop_reason")) == 0)
            entry[RUN_STOP_REASON] = (double)reason;
    sink.take_run(sink.argument, entry, policy);
    return traces_visit(snapshot, range, pour_chunk, &sink, error);
}

static void note_seed(void *seeds, const RunStanding *run)
{
    guint count = g_array_append_val((GArray *)seeds, run->seed)->len;
    claim_shared_memory((double)count * sizeof run->seed, NULL);
}

static bool pour_results(Snapshot *snapshot, const StoredJob *job, uint64_t count, ResultSink sink, GError **error)
{
    g_autoptr(GArray) seeds = g_array_new(false, false, sizeof(uint64_t));
    if (!runs_visit(snapshot, job->id, note_seed, seeds, error))
        return false;
    for (guint i = 0; i < seeds->len && g_array_index(seeds, uint64_t, i) - job->first_seed < count; i++)
        if (!pour_run(snapshot, job, g_array_index(seeds, uint64_t, i), sink, error))
            return false;
    return true;
}

typedef struct {
    Digester digester;
    size_t left_out; /* the numbers at the end of each policy */
} Digesting;

static void digest_rows(void *argument, double *rows, size_t count, size_t width)
{
    Digesting *digesting = argument;
    for (size_t i = 0; i < count; i++)
        rows[i * width + DYNPG_SECONDS] = 0;
    digester_add(&digesting->digester, rows, count * width * sizeof *rows);
}

static void digest_run(void *argument, double *entry, GBytes *policy)
{
    Digesting *digesting = argument;
    size_t size = g_bytes_get_size(policy), left_out = MIN(digesting->left_out * sizeof(double), size);
    entry[RUN_POLICY_SIZE] -= (double)digesting->left_out;
    digest_rows(digesting, entry, 1, RUN_NUMBERS);
    digester_add(&digesting->digester, g_bytes_get_data(policy, NULL), size - left_out);
}

bool results_digest(Snapshot *snapshot, const StoredJob *job, const StoredJob *other, Digest *digest,
                    GError **error)
{
    Digesting digesting = {.left_out = other->layout.weight_count ? 0 : job->layout.weight_count};
    digester_start(&digesting.digester);
    bool is_read = pour_results(snapshot, job, MIN(job->seeds, other->seeds),
                                (ResultSink){digest_run, digest_rows, &digesting}, error);
    *digest = digester_finish(&digesting.digester);
    return is_read;
}

static void spool_run(void *spool, double *entry, GBytes *policy)
{
    FILE *const *files = ((const Spool *)spool)->files;
    fwrite(entry, sizeof *entry, RUN_NUMBERS, files[BUNDLE_RUNS]);
    fwrite(g_bytes_get_data(policy, NULL), 1, g_bytes_get_size(policy), files[BUNDLE_POLICIES]);
}

static void spool_rows(void *spool, double *rows, size_t count, size_t width)
{
    fwrite(rows, width * sizeof *rows, count, ((const Spool *)spool)->files[BUNDLE_TRACES]);
}

/* Returns the length before the padding. */
static size_t pad(FILE *file, long start)
{
    size_t size = (size_t)(ftell(file) - start);
    fprintf(file, "%*s", (int)(-size % sizeof(double)), "");
    return size;
}

static json_t *pick(const json_t *object, const char *const *names)
{
    json_t *picked = json_object();
    for (size_t i = 0; names[i]; i++)
        json_object_set(picked, names[i], json_object_get(object, names[i]));
    return picked;
}

static bool add_mdp(const Catalog *catalog, Snapshot *snapshot, int64_t id, Spool *spool, json_t *mdps,
                    GError **error)
{
    for (size_t i = 0; i < json_array_size(mdps); i++)
        if (json_integer_at(json_array_get(mdps, i), "id") == id)
            return true;
    g_autoptr(Lease) lease = NULL;
    const StoredMdp *mdp = catalog_mdp(catalog, id, &lease, error);
    g_autoptr(json_t) row = mdp ? mdps_get(snapshot, id, error) : NULL;
    g_autoptr(FILE) file = row ? scratch_file(store_folder(catalog->store), error) : NULL;
    if (!file || !npz_format.write(&(Export){mdp->model, NULL, mdp->gamma}, file, error))
        return false;
    long start = ftell(spool->files[BUNDLE_MDPS]);
    rewind(file);
    copy_stream(file, spool->files[BUNDLE_MDPS]);
    json_t *entry = pick(row, (const char *[]){"id", "name", "notes", "tags", "grid", "generator", "params", NULL});
    json_object_set_new(entry, "fingerprint", json_string(model_fingerprint(mdp->model).text));
    json_object_set_new(entry, "bytes", json_integer((json_int_t)pad(spool->files[BUNDLE_MDPS], start)));
    return json_array_append_new(mdps, entry) == 0;
}

static bool add_job(const Catalog *catalog, Snapshot *snapshot, int64_t id, Spool *spool, json_t *mdps,
                    GError **error)
{
    g_autoptr(StoredJob) job = stored_job_get(snapshot, id, error);
    long before = ftell(spool->files[BUNDLE_RUNS]);
    if (!job || !add_mdp(catalog, snapshot, job->mdp, spool, mdps, error) ||
        !pour_results(snapshot, job, job->seeds, (ResultSink){spool_run, spool_rows, spool}, error))
        return false;
    g_autoptr(json_t) entry = pick(job->row, (const char *[]){"name", "notes", "tags", "state", "error", "numerics",
                                                              "optimal_value", "uniform_gap", "resolution", NULL});
    json_object_update_new(entry, json_pack("{sO sO? sO* so}", "spec", job->spec, "posted", job->posted, "tuning",
                                            job->tuning, "layout", layout_write(&job->layout)));
    json_object_set_new(
        entry, "runs",
        json_integer((ftell(spool->files[BUNDLE_RUNS]) - before) / (long)(RUN_NUMBERS * sizeof(double))));
    g_autofree char *text = json_to_text(entry);
    fputs(text, spool->files[BUNDLE_MANIFEST]);
    return true;
}

const char *bundle_architecture(void)
{
    struct utsname system;
    return g_intern_string(uname(&system) == 0 ? system.machine : "unknown");
}

static bool keep_ended(json_t *jobs, json_t *experiment, bool may_leave_out, GError **error)
{
    size_t all = json_array_size(jobs);
    int64_t first_open = 0;
    for (size_t i = all; i-- > 0;)
        if (!has_ended(json_array_get(jobs, i))) {
            first_open = json_integer_at(json_array_get(jobs, i), "id");
            json_array_remove(jobs, i);
        }
    size_t ended = json_array_size(jobs);
    if (ended == all)
        return true;
    if (!may_leave_out || !ended)
        return fail(error, PROBLEM_CONFLICT,
                    "job %" G_GINT64_FORMAT
                    " has not ended, and %zu of the experiment's %zu have; wait for the rest%s",
                    first_open, ended, all, ended ? ", cancel them, or leave them out" : ", or cancel them");
    const char *notes = json_text_at(experiment, "notes");
    g_autoptr(json_t) longer = json_sprintf("%s%sThis bundle leaves out %zu of %zu jobs, which had not ended.",
                                            notes ? notes : "", notes ? "\n\n" : "", all - ended, all);
    if (json_string_length(longer) <= MAX_NOTES_BYTES)
        json_object_set(experiment, "notes", longer);
    return true;
}

static bool write_bundle(const Catalog *catalog, int64_t experiment, bool may_leave_out, FILE *file, GError **error)
{
    g_auto(Spool) spool = {0};
    g_autoptr(Snapshot) snapshot = snapshot_take(catalog->store, error);
    g_autoptr(json_t) row = snapshot ? experiments_get(snapshot, experiment, error) : NULL;
    g_autoptr(json_t) jobs = row ? experiments_jobs(snapshot, experiment, error) : NULL;
    if (!jobs || !keep_ended(jobs, row, may_leave_out, error) || !spool_open(&spool, catalog, BUNDLE_ARRAYS, error))
        return false;
    /* The jobs are written as they come, since their specs may be large. The other members follow them. */
    FILE *manifest = spool.files[BUNDLE_MANIFEST];
    g_autoptr(json_t) rest =
        json_pack("{si ss si ss so s[]}", "bundle", BUNDLE_VERSION, "version", PACKAGE_VERSION, "numerics",
                  DYNPG_NUMERICS_VERSION, "architecture", bundle_architecture(), "experiment",
                  pick(row, (const char *[]){"name", "notes", "tags", "view", "confirmed_by", NULL}), "mdps");
    fputs("{\"jobs\":[", manifest);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        fputs(i ? "," : "", manifest);
        if (!add_job(catalog, snapshot, json_integer_at(json_array_get(jobs, i), "id"), &spool,
                     json_object_get(rest, "mdps"), error))
            return false;
    }
    g_autoptr(GString) text = g_string_new("]");
    out_members(text, rest);
    fprintf(manifest, "%s}", text->str);
    pad(spool.files[BUNDLE_MANIFEST], 0);
    return spool_write(&spool, bundle_array_names, BUNDLE_RUNS, file, error);
}

bool bundle_write(const Catalog *catalog, int64_t experiment, FILE *file, GError **error)
{
    return write_bundle(catalog, experiment, false, file, error);
}

bool bundle_write_ended(const Catalog *catalog, int64_t experiment, FILE *file, GError **error)
{
    return write_bundle(catalog, experiment, true, file, error);
}
