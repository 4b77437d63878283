/* Importing a bundle. It is read twice: once to check all of it, and once to store the results. */
#include "formats/generators/generator.h"
#include "formats/grid_facts.h"
#include "results/bundle_reader.h"
#include "support/cost.h"
#include "support/files.h"

typedef struct {
    const JobService *service;
    Origin origin;
    BundleReader *reader;
    json_t *mdp_ids; /* the new ones, by the bundle's */
    Batch *batch;
} Import;

static json_t *labelling_of(const json_t *entry)
{
    return json_pack("{sO? sO? sO?}", "name", json_object_get(entry, "name"), "notes",
                     json_object_get(entry, "notes"), "tags", json_object_get(entry, "tags"));
}

static bool import_mdp(Import *import, const json_t *entry, GError **error)
{
    const char *folder = store_folder(import->service->catalog.store);
    g_autoptr(FILE) file = scratch_file(folder, error);
    uint64_t block[8192];
    for (size_t left = (size_t)json_integer_at(entry, "bytes"), size; file && left; left -= size) {
        size = MIN(left, sizeof block);
        if (!cost_go_on(error) || !npy_words(import->reader->arrays[BUNDLE_MDPS], block, (size + 7) / 8, error))
            return false;
        fwrite(block, 1, size, file);
    }
    Labelling labelling = {0};
    g_autoptr(json_t) given = labelling_of(entry);
    UploadOptions options = {.gamma = NAN,
                             .scratch_folder = folder,
                             .most_transitions = job_service_most_transitions(import->service),
                             .are_terminals_meant = true};
    g_autoptr(Upload) upload = file && labelling_read(labelling_fields, given, &labelling, error)
                                   ? upload_read(file, &options, error)
                                   : NULL;
    if (!upload)
        return false;
    json_object_set_new(upload->facts, "grid",
                        grid_facts_read(json_member(entry, "grid"), upload->model->mdp.state_count));
    generator_facts_copy(entry, upload->facts);
    int64_t id =
        catalog_add(&import->service->catalog, upload, &(Origin){import->origin.owner}, &labelling.details, error);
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

/* A bundle need not have the scale, and then the MDP is solved. Where that fails, the job does without. */
static void record_scale(const Import *import, const json_t *entry, const Spec *spec, int64_t job)
{
    const DynpgConfig *config = &spec->values.config;
    DynpgHost host = scheduler_host(import->service->scheduler);
    DynpgGapScale scale = scale_read(entry);
    if (scale_is_known(&scale) ||
        catalog_scale(&import->service->catalog, spec->mdp, config->gamma, config->horizon, &host, &scale, NULL))
        spec_record_scale(import->service->catalog.store, job, spec, &scale);
}

/* The fields that the job's owner gave, on its new MDP; NULL if the bundle does not say. */
static json_t *posted_of(const json_t *entry, const json_t *spec)
{
    json_t *posted =
        json_is_object(json_object_get(entry, "posted")) ? json_copy(json_object_get(entry, "posted")) : NULL;
    json_object_set(posted, "mdp", json_object_get(spec, "mdp"));
    return posted;
}

static bool read_job(Import *import, const json_t *entry, int64_t job, GError **error)
{
    g_autoptr(json_t) json = spec_of(import, entry);
    g_autoptr(Spec) spec = spec_read(&import->service->catalog, json, error);
    if (!spec)
        return false;
    JobEnd end = {job, job_state_of(entry), json_text_at(entry, "error"),
                  (int)CLAMP(json_integer_at(entry, "numerics"), 1, 1000000)};
    if (end.state <= JOB_PAUSED ||
        (end.state == JOB_SUCCEEDED && (uint64_t)json_integer_at(entry, "runs") != spec->values.seeds))
        return invalid(error, "it has not ended, or lacks runs");
    if (!bundle_has_weights(entry))
        layout_drop_weights(&spec->layout);
    if (!bundle_begin_job(import->reader, entry, spec, error))
        return false;
    double run[RUN_NUMBERS];
    for (json_int_t i = 0; i < json_integer_at(entry, "runs"); i++)
        if (!bundle_next_run(import->reader, run, error) || !bundle_take_run(import->reader, run, job, error))
            return false;
    if (job) {
        record_scale(import, entry, spec, job);
        jobs_record_end(import->service->catalog.store, &end);
        return true;
    }
    json_object_update_new(json, labelling_of(entry));
    g_autoptr(json_t) posted = posted_of(entry, json);
    if (!batch_add_stored_job(import->batch, json, posted, error))
        return false;
    batch_note_tuning(import->batch, json_member(entry, "tuning"));
    GArray *jobs = import->batch->jobs;
    new_job_set_layout(&g_array_index(jobs, NewJob, jobs->len - 1), &spec->layout);
    return true;
}

static bool read_jobs(Import *import, bool stores, GError **error)
{
    const json_t *jobs = json_object_get(import->reader->manifest, "jobs");
    for (size_t i = 0; i < json_array_size(jobs); i++)
        if (!read_job(import, json_array_get(jobs, i),
                      stores ? g_array_index(import->batch->jobs, NewJob, i).id : 0, error))
            return fail_at(error, "jobs[%zu]: ", i);
    return bundle_check_end(import->reader, error);
}

/* Returns the experiment, whose jobs stand as failed until their results are in. */
static int64_t check_and_insert(Import *import, bool *was_repeated, GError **error)
{
    const json_t *mdps = json_object_get(import->reader->manifest, "mdps");
    for (size_t i = 0; i < json_array_size(mdps); i++)
        if (!import_mdp(import, json_array_get(mdps, i), error))
            return fail_at(error, "mdps[%zu]: ", i);
    Labelling labelling = {0};
    const json_t *entry = json_object_get(import->reader->manifest, "experiment");
    g_autoptr(json_t) given = labelling_of(entry);
    json_object_set(given, "view", json_object_get(entry, "view"));
    if (!labelling_read(experiment_labelling_fields, given, &labelling, error) || !read_jobs(import, false, error))
        return 0;
    Submission submission = batch_submission(import->batch, import->origin);
    submission.new_experiment = &labelling.details;
    submission.confirmed_by = json_text_at(entry, "confirmed_by");
    submission.error = "the import was interrupted; delete the experiment and import it again";
    int64_t experiment = jobs_insert(import->service->catalog.store, &submission, error);
    *was_repeated = submission.was_repeated;
    return experiment;
}

int64_t bundle_read(const JobService *service, FILE *file, Origin origin, GError **error)
{
    g_autoptr(BundleReader) reader = bundle_open(service->catalog.store, file, error);
    g_autoptr(json_t) mdp_ids = json_object();
    g_autoptr(Batch) batch = batch_new(service, false);
    batch->is_imported = true;
    Import import = {service, origin, reader, mdp_ids, batch};
    bool was_repeated = false;
    int64_t experiment =
        reader && bundle_declare_costs(reader, error) ? check_and_insert(&import, &was_repeated, error) : 0;
    bool is_whole =
        experiment && (was_repeated || (bundle_rewind(reader, error) && read_jobs(&import, true, error) &&
                                        jobs_flush(service->catalog.store, error)));
    const char *key;
    json_t *id;
    json_object_foreach (mdp_ids, key, id)
        if (!experiment || was_repeated)
            catalog_delete(&service->catalog, json_integer_value(id), NULL);
    return is_whole ? experiment : 0;
}
