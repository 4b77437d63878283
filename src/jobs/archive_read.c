/* Importing a bundle. It is read twice: once to check all of it, and once to store the results. */
#include <string.h>

#include "formats/source.h"
#include "jobs/archive.h"
#include "support/files.h"

typedef struct {
    const Lab *lab;
    Origin origin;
    Source *source;
    Npy *arrays[BUNDLE_ARRAYS];
    json_t *manifest;
    json_t *mdp_ids; /* the new ones, by the bundle's */
    Batch *batch;
} Import;

static void close_arrays(Import *import)
{
    for (size_t i = 0; i < BUNDLE_ARRAYS; i++)
        g_clear_pointer(&import->arrays[i], npy_free);
}

static bool open_arrays(Import *import, GError **error)
{
    close_arrays(import);
    for (size_t i = 0; i < BUNDLE_ARRAYS; i++) {
        if (!import->source->zip || !source_has(import->source, bundle_array_names[i]))
            return invalid(error, "this is not an experiment's bundle");
        if (!(import->arrays[i] = npy_open(import->source->zip, bundle_array_names[i], error)))
            return false;
    }
    return true;
}

static bool read_manifest(Import *import, GError **error)
{
    size_t size = npy_shape(import->arrays[BUNDLE_MANIFEST])->size * sizeof(double);
    if (size > MAX_JSON_BYTES)
        return fail(error, PROBLEM_TOO_LARGE, "the manifest is larger than %zu MiB", MAX_JSON_BYTES >> 20);
    g_autofree char *text = g_malloc(size + 1);
    if (!npy_words(import->arrays[BUNDLE_MANIFEST], text, size / sizeof(double), error) ||
        !(import->manifest = json_parse_object(text, size, error)))
        return false;
    if (json_integer_at(import->manifest, "bundle") != BUNDLE_VERSION)
        return invalid(error, "the bundle is from another release; this one reads version %d", BUNDLE_VERSION);
    return json_array_size(json_object_get(import->manifest, "jobs")) - 1 < 10 * (size_t)MAX_BATCH_JOBS ||
           invalid(error, "the bundle has no jobs, or too many");
}

static json_t *labelling_of(const json_t *entry)
{
    return json_pack("{sO? sO? sO?}", "name", json_object_get(entry, "name"), "notes",
                     json_object_get(entry, "notes"), "tags", json_object_get(entry, "tags"));
}

static bool import_mdp(Import *import, const json_t *entry, GError **error)
{
    const char *folder = store_folder(import->lab->catalog.store);
    g_autoptr(FILE) file = scratch_file(folder, error);
    uint64_t block[8192];
    for (size_t left = (size_t)json_integer_at(entry, "bytes"), size; file && left; left -= size) {
        size = MIN(left, sizeof block);
        if (!npy_words(import->arrays[BUNDLE_MDPS], block, (size + 7) / 8, error))
            return false;
        fwrite(block, 1, size, file);
    }
    Labelling labelling = {0};
    g_autoptr(json_t) given = labelling_of(entry);
    UploadOptions options = {
        .gamma = NAN, .scratch_folder = folder, .most_transitions = lab_most_transitions(import->lab)};
    g_autoptr(Upload) upload = file && labelling_read(labelling_fields, given, &labelling, error)
                                   ? upload_read(file, &options, error)
                                   : NULL;
    if (!upload)
        return false;
    const json_t *grid = json_member(entry, "grid");
    double cells = json_number_at(grid, "rows") * json_number_at(grid, "columns");
    if (cells >= 1 && cells <= upload->model->mdp.state_count)
        json_object_set(upload->facts, "grid", (json_t *)grid);
    int64_t id =
        catalog_add(&import->lab->catalog, upload, &(Origin){import->origin.owner}, &labelling.details, error);
    g_autofree char *key = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_at(entry, "id"));
    return id && json_object_set_new(import->mdp_ids, key, json_integer(id)) == 0;
}

/* The job's spec, on its new MDP. */
static json_t *spec_of(const Import *import, const json_t *entry)
{
    json_t *spec =
        json_is_object(json_object_get(entry, "spec")) ? json_copy(json_object_get(entry, "spec")) : json_object();
    g_autofree char *key = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_at(spec, "mdp"));
    json_object_set_new(spec, "mdp", json_integer(json_integer_at(import->mdp_ids, key)));
    return spec;
}

static bool read_finite(Npy *array, double *numbers, size_t count, GError **error)
{
    if (!npy_numbers(array, numbers, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return invalid(error, "a result is not a finite number");
    return true;
}

static bool is_count(double x, double least, double most) { return x >= least && x <= most && x == floor(x); }

static bool entry_is_sound(const double *entry, const Spec *spec, double least_seed, size_t policies_size)
{
    const DynpgConfig *config = &spec->values.config;
    const DynpgMdp *mdp = spec_mdp(spec);
    double kept = config->keep_policies || config->horizon ? entry[DYNPG_EPOCHS] : 0;
    for (size_t column = 0; column < DYNPG_SECONDS; column++)
        if (!is_count(entry[column], 0, MAX_COUNT))
            return false;
    return is_count(entry[RUN_SEED], least_seed, (double)(spec->values.first_seed + spec->values.seeds - 1)) &&
           is_count(entry[RUN_STOP_REASON], 1, DYNPG_STOP_CANCELLED) && is_count(entry[RUN_POINTS], 0, 1e8) &&
           entry[RUN_POLICY_SIZE] == mdp->state_count + (kept + 1) * mdp->pair_count &&
           entry[RUN_POLICY_SIZE] <= (double)policies_size;
}

/* With a job's id it stores what it reads. */
static bool read_trace(Import *import, const Spec *spec, RunKey key, uint64_t points, GError **error)
{
    const DynpgConfig *config = &spec->values.config;
    size_t width = dynpg_trace_width(config);
    g_autofree double *rows = g_new(double, MIN(points, CHUNK_POINTS) * width + 1);
    double place = 0;
    for (uint64_t first = 0, count; first < points; first += count) {
        count = MIN(points - first, CHUNK_POINTS);
        if (!read_finite(import->arrays[BUNDLE_TRACES], rows, count * width, error))
            return false;
        for (size_t i = 0; i < count; i++) {
            double next = rows[i * width + trace_axis(config)];
            if (!is_count(next, place, MAX_COUNT))
                return invalid(error, "a trace runs backwards");
            place = next;
        }
        if (key.job)
            trace_store(import->lab->catalog.store, key, config, first, rows, count);
    }
    return true;
}

static bool read_run(Import *import, const Spec *spec, int64_t job, double *least_seed, GError **error)
{
    double entry[RUN_NUMBERS];
    if (!read_finite(import->arrays[BUNDLE_RUNS], entry, RUN_NUMBERS, error))
        return false;
    if (!entry_is_sound(entry, spec, *least_seed, npy_shape(import->arrays[BUNDLE_POLICIES])->size))
        return invalid(error, "a run does not fit the spec");
    *least_seed = entry[RUN_SEED] + 1;
    RunRecord record = {{job, (uint64_t)entry[RUN_SEED]},
                        .stop_reason = stop_reason_names[(size_t)entry[RUN_STOP_REASON]]};
    size_t count = (size_t)entry[RUN_POLICY_SIZE];
    g_autofree double *policy = g_try_new(double, count);
    if (!(policy ? read_finite(import->arrays[BUNDLE_POLICIES], policy, count, error)
                 : engine_succeeded(DYNPG_NO_MEMORY, error)) ||
        !read_trace(import, spec, record.key, (uint64_t)entry[RUN_POINTS], error))
        return false;
    memcpy(record.point, entry, sizeof record.point);
    if (job) {
        record.policy = g_bytes_new_take(g_steal_pointer(&policy), count * sizeof(double));
        runs_record(import->lab->catalog.store, &record);
    }
    return true;
}

static bool read_job(Import *import, const json_t *entry, int64_t job, GError **error)
{
    g_autoptr(json_t) json = spec_of(import, entry);
    g_autoptr(Spec) spec = spec_read(&import->lab->catalog, json, error);
    if (!spec)
        return false;
    JobEnd end = {job, job_state_of(entry), json_text_at(entry, "error"),
                  (int)CLAMP(json_integer_at(entry, "numerics"), 1, 1000000)};
    if (end.state <= JOB_PAUSED ||
        (end.state == JOB_SUCCEEDED && (uint64_t)json_integer_at(entry, "runs") != spec->values.seeds))
        return invalid(error, "it has not ended, or lacks runs");
    double least_seed = (double)spec->values.first_seed;
    for (json_int_t i = 0; i < json_integer_at(entry, "runs"); i++)
        if (!read_run(import, spec, job, &least_seed, error))
            return false;
    if (job) {
        jobs_record_end(import->lab->catalog.store, &end);
        return true;
    }
    json_object_update_new(json, labelling_of(entry));
    return batch_add_job(import->batch, json, error);
}

static bool read_jobs(Import *import, bool stores, GError **error)
{
    const json_t *jobs = json_object_get(import->manifest, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!read_job(import, json_array_get(jobs, i),
                      stores ? g_array_index(import->batch->jobs, NewJob, i).id : 0, error))
            return fail_at(error, "jobs[%zu]: ", i);
    return true;
}

/* Returns the experiment, whose jobs stand as failed until their results are in. */
static int64_t check_and_insert(Import *import, bool *was_repeated, GError **error)
{
    if (!open_arrays(import, error) || !read_manifest(import, error))
        return 0;
    const json_t *mdps = json_object_get(import->manifest, "mdps");
    for (size_t i = 0; i < json_array_size(mdps); i++)
        if (!import_mdp(import, json_array_get(mdps, i), error))
            return fail_at(error, "mdps[%zu]: ", i);
    Labelling labelling = {0};
    g_autoptr(json_t) given = labelling_of(json_object_get(import->manifest, "experiment"));
    if (!labelling_read(labelling_fields, given, &labelling, error) || !read_jobs(import, false, error))
        return 0;
    Submission submission = batch_submission(import->batch, import->origin);
    submission.new_experiment = &labelling.details;
    submission.error = "the import was interrupted; delete the experiment and import it again";
    int64_t experiment = jobs_insert(import->lab->catalog.store, &submission, error);
    *was_repeated = submission.was_repeated;
    return experiment;
}

int64_t bundle_read(const Lab *lab, FILE *file, Origin origin, GError **error)
{
    g_autoptr(Source) source = source_open(file, store_folder(lab->catalog.store), error);
    g_autoptr(json_t) mdp_ids = json_object();
    g_autoptr(Batch) batch = batch_new(lab, false);
    Import import = {lab, origin, source, .mdp_ids = mdp_ids, batch};
    bool was_repeated = false;
    int64_t experiment = source ? check_and_insert(&import, &was_repeated, error) : 0;
    bool is_whole =
        experiment && (was_repeated || (open_arrays(&import, error) && read_jobs(&import, true, error) &&
                                        jobs_flush(lab->catalog.store, error)));
    const char *key;
    json_t *id;
    json_object_foreach (mdp_ids, key, id)
        if (!experiment || was_repeated)
            catalog_delete(&lab->catalog, json_integer_value(id), NULL);
    close_arrays(&import);
    json_decref(import.manifest);
    return is_whole ? experiment : 0;
}
