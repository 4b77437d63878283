#include "scheduler/generated.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/generators/generator.h"
#include "scheduler/grids.h"
#include "store/mdps.h"
#include "support/files.h"
#include "support/json_out.h"

/* A call's own sweep names parameters, or gamma. */
static const char *parameter_in(const char *path)
{
    path += g_str_has_prefix(path, "mdp.") ? strlen("mdp.") : 0;
    return path + (g_str_has_prefix(path, "params.") ? strlen("params.") : 0);
}

static void add_parameters(json_t *to, const json_t *sweep)
{
    const char *path;
    json_t *values;
    json_object_foreach ((json_t *)sweep, path, values)
        json_object_set(to, parameter_in(path), values);
}

/* "chain states=20". The values that tell it from the sweep's other models come last. */
static json_t *name_of(const json_t *call, const json_t *chosen)
{
    g_autoptr(GString) name = g_string_new(json_text_at(call, json_text_at(call, "name") ? "name" : "generator"));
    g_autoptr(json_t) shown = json_object();
    const char *key;
    json_t *value;
    json_object_foreach (json_text_at(call, "name") ? NULL : json_member(call, "params"), key, value)
        if (!json_object_get(chosen, key) && (json_is_number(value) || json_is_boolean(value)))
            json_object_set(shown, key, value);
    json_object_update(shown, (json_t *)chosen);
    json_object_foreach (shown, key, value) {
        g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value)) : json_to_text(value);
        g_string_append_printf(name, " %s=%s", key, g_strdelimit(text, "\n", '/'));
    }
    const char *end;
    g_utf8_validate(name->str, (gssize)MIN(name->len, MAX_NAME_BYTES), &end);
    return json_stringn(name->str, (size_t)(end - name->str));
}

static json_t *call_with(const json_t *call, const json_t *chosen)
{
    json_t *one = json_copy((json_t *)call), *value;
    json_object_del(one, "sweep");
    json_object_set_new(one, "params",
                        json_member(call, "params") ? json_copy(json_member(call, "params")) : json_object());
    const char *key;
    json_object_foreach ((json_t *)chosen, key, value)
        json_object_set(strcmp(key, "gamma") == 0 ? one : json_object_get(one, "params"), key, value);
    json_object_set_new(one, "name", name_of(call, chosen));
    return one;
}

static bool add_calls(json_t *models, const json_t *call, const json_t *shared_sweep, GError **error)
{
    const Generator *generator = generator_find(json_member(call, "generator"), error);
    if (!generator)
        return false;
    if (json_member(call, "sweep") && !json_is_object(json_member(call, "sweep")))
        return invalid_field(error, "sweep", "must be an object with a list of values for each parameter");
    g_autoptr(json_t) sweep = json_object();
    add_parameters(sweep, shared_sweep);
    add_parameters(sweep, json_member(call, "sweep"));
    size_t count;
    if (!sweep_expand(sweep, generator->params, error) || !sweep_count(sweep, &count, error))
        return false;
    if (json_array_size(models) + count > MAX_BATCH_JOBS)
        return invalid_field(error, "sweep", "it has more than %d models, which is the limit", MAX_BATCH_JOBS);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(json_t) chosen = sweep_combination(sweep, count, i);
        json_array_append_new(models, call_with(call, chosen));
    }
    return true;
}

/* Moves the fields such as mdp.params.seed out of the sweep. */
static json_t *take_model_fields(json_t *sweep)
{
    json_t *taken = json_object(), *values;
    const char *path;
    json_object_foreach (sweep, path, values)
        if (g_str_has_prefix(path, "mdp."))
            json_object_set(taken, path, values);
    json_object_foreach (taken, path, values)
        json_object_del(sweep, path);
    return taken;
}

bool grid_list_models(json_t *grid, GError **error)
{
    json_t *base = json_object_get(grid, "base"), *sweep = json_object_get(grid, "sweep"), *entry;
    g_autoptr(json_t) shared = take_model_fields(sweep);
    json_t *swept = json_member(sweep, "mdp");
    /* A single call needs no list around it. */
    g_autoptr(json_t) given = !swept                            ? json_pack("[O?]", json_member(base, "mdp"))
                              : json_member(swept, "generator") ? json_pack("[O]", swept)
                                                                : json_incref(swept);
    g_autoptr(json_t) models = json_array();
    size_t i, calls = 0;
    json_array_foreach (given, i, entry) {
        calls += json_is_object(entry);
        if (!json_is_object(entry))
            json_array_append(models, entry);
        else if (!add_calls(models, entry, shared, error))
            return fail_within(error, "mdp");
    }
    if (!calls)
        return !json_object_size(shared) ||
               invalid_field(
                   error, json_object_iter_key(json_object_iter(shared)),
                   "can be swept only where mdp is a generator's call, such as {\"generator\": \"garnet\"}");
    json_t *with_models = swept ? json_copy(sweep) : json_pack("{sn}", "mdp");
    json_object_update(with_models, sweep);
    json_object_set(with_models, "mdp", models);
    json_object_del(base, "mdp");
    return json_object_set_new(grid, "sweep", with_models) == 0;
}

typedef struct {
    int64_t id, stored_id; /* as it is proposed; and once it is stored, or found among the owner's */
    bool is_new;
    json_t *call;
    Upload *upload;
    Lease *lease;
} Proposal;

struct Generated {
    const JobService *service;
    json_t *id_of_call;    /* by its text */
    GHashTable *proposals; /* by id */
};

static void proposal_free(void *argument)
{
    Proposal *proposal = argument;
    json_decref(proposal->call);
    upload_free(proposal->upload);
    lease_release(proposal->lease);
    g_free(proposal);
}

Generated *generated_new(const JobService *service)
{
    Generated *generated = g_new(Generated, 1);
    *generated = (Generated){service, json_object(),
                             g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, proposal_free)};
    return generated;
}

void generated_free(Generated *generated)
{
    json_decref(generated->id_of_call);
    g_hash_table_unref(generated->proposals);
    g_free(generated);
}

/* It takes the way of any upload. */
static Upload *generate(const JobService *service, const char *call, GError **error)
{
    UploadOptions options = {.gamma = NAN,
                             .scratch_folder = store_folder(service->catalog.store),
                             .most_transitions = job_service_most_transitions(service)};
    /* Readers map their file, so it needs a descriptor. */
    int descriptor = memfd_create("call", MFD_CLOEXEC);
    g_autoptr(FILE) file = descriptor < 0 ? NULL : fdopen(descriptor, "w+");
    if (file && fputs(call, file) >= 0)
        return upload_read(file, &options, error);
    fail_io(error, "hold the generator's call");
    if (!file && descriptor >= 0)
        close(descriptor);
    return NULL;
}

/* Returns the model's id, or 0. */
static int64_t propose(Generated *generated, json_t *call, GError **error)
{
    g_autofree char *text = json_to_text(call);
    int64_t id = json_integer_at(generated->id_of_call, text);
    if (id)
        return id;
    g_autoptr(Upload) upload = generate(generated->service, text, error);
    g_autoptr(Lease) lease = NULL;
    id = upload ? catalog_propose(&generated->service->catalog, upload, &lease, error) : 0;
    if (!id)
        return 0;
    json_object_set_new(generated->id_of_call, text, json_integer(id));
    if (!g_hash_table_contains(generated->proposals, &id)) {
        Proposal *proposal = g_new(Proposal, 1);
        *proposal = (Proposal){id, .call = json_incref(call), g_steal_pointer(&upload), g_steal_pointer(&lease)};
        g_hash_table_insert(generated->proposals, &proposal->id, proposal);
    }
    return id;
}

bool generated_propose(Generated *generated, json_t *grid, GError **error)
{
    json_t *models = json_at_path(grid, "sweep.mdp"), *model;
    size_t i;
    json_array_foreach (models, i, model) {
        if (!json_is_object(model))
            continue;
        int64_t id = propose(generated, model, error);
        if (!id)
            return fail_within(error, "mdp") || fail_at(error, "the model \"%s\": ", json_text_at(model, "name"));
        json_array_set_new(models, i, json_integer(id));
    }
    return true;
}

void generated_show_call(const Generated *generated, json_t *object)
{
    const Proposal *proposal =
        g_hash_table_lookup(generated->proposals, &(int64_t){json_integer_at(object, "mdp")});
    if (proposal)
        json_object_set(object, "mdp", proposal->call);
}

static bool store_model(const Catalog *catalog, Proposal *proposal, const char *owner, GError **error)
{
    Upload *upload = proposal->upload;
    Snapshot *snapshot = snapshot_take(catalog->store, error);
    if (!snapshot)
        return false;
    bool is_read = mdps_find_equal(snapshot, owner, upload->digest.text, json_text_at(upload->facts, "hash"),
                                   upload->gamma, &proposal->stored_id, error);
    snapshot_release(snapshot);
    if (!is_read || proposal->stored_id)
        return is_read;
    proposal->stored_id = catalog_add(catalog, upload, &(Origin){owner}, &(Details){upload->name}, error);
    return (proposal->is_new = proposal->stored_id);
}

static void rewrite_mdp(char **text, int64_t id)
{
    g_autoptr(json_t) json = *text ? json_loads(*text, 0, NULL) : NULL;
    if (!json)
        return;
    json_object_set_new(json, "mdp", json_integer(id));
    g_free(*text);
    *text = json_to_text(json);
}

bool generated_store(Generated *generated, Submission *submission, GError **error)
{
    for (NewJob *job = submission->jobs; job < submission->jobs + submission->count; job++) {
        Proposal *proposal = g_hash_table_lookup(generated->proposals, &job->mdp);
        if (!proposal)
            continue;
        if (!proposal->stored_id &&
            !store_model(&generated->service->catalog, proposal, submission->origin.owner, error))
            return false;
        job->mdp = proposal->stored_id;
        rewrite_mdp(&job->spec, job->mdp);
        rewrite_mdp(&job->posted, job->mdp);
        rewrite_mdp(&job->abridged, job->mdp);
    }
    return true;
}

void generated_take_back(Generated *generated)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, generated->proposals);
    for (void *value; g_hash_table_iter_next(&each, NULL, &value);)
        if (((Proposal *)value)->is_new)
            catalog_delete(&generated->service->catalog, ((Proposal *)value)->stored_id, NULL);
}
