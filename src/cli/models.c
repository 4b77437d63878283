#include "cli/models.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "cli/job_options.h"
#include "cli/value_lists.h"
#include "formats/generators/generator.h"
#include "protocol/query.h"
#include "support/files.h"
#include "support/json_out.h"

/* Where a model comes from: the server, a generator or a file. */
typedef struct {
    int64_t id;
    json_t *call; /* {generator, params, gamma, sweep} */
    FILE *file;
    char *file_name; /* NULL for standard input */
} NamedModel;

struct Models {
    const Options *options;
    size_t count;
    NamedModel *each;
    bool has_files, has_generators;
};

static const Field generator_params = {
    "params", FIELD_TEXT,
    .help = "The parameters of all generators that are named, as NAME=VALUES,NAME=VALUES or as a JSON object. "
            "Several values make several models, except that bins=9,15,21,21 is one list."};

static const char *upload_option(const char *name) { return strcmp(name, "name") == 0 ? "mdp-name" : name; }

void models_add_options(Options *options)
{
    for (const Field *field = upload_query; field->name; field++)
        if (strcmp(field->name, "gamma") != 0)
            options_add_field(options, field, upload_option(field->name));
    options_add_field(options, &generator_params, NULL);
}

static const json_t *find_named(const json_t *descriptions, const char *name)
{
    for (size_t i = 0; i < json_array_size(descriptions); i++)
        if (g_strcmp0(json_text_at(json_array_get(descriptions, i), "name"), name) == 0)
            return json_array_get(descriptions, i);
    return NULL;
}

static bool takes_list(const json_t *generator, const char *name)
{
    return g_strcmp0(json_text_at(find_named(json_member(generator, "params"), name), "type"), "json") == 0;
}

static void set_param(json_t *call, const char *name, json_t *values)
{
    json_t *fixed = strcmp(name, "gamma") == 0 ? call : json_object_get(call, "params");
    json_t *sweep = json_object_get(call, "sweep");
    json_object_del(fixed, name);
    json_object_del(sweep, name);
    if (value_list_only(values))
        json_object_set(fixed, name, value_list_only(values));
    else
        json_object_set(sweep, name, values);
}

/* False if the text is malformed. */
static bool add_params(json_t *call, const json_t *generator, const char *text)
{
    g_autoptr(json_t) given =
        text[0] == '{' ? json_loads(text, JSON_REJECT_DUPLICATES, NULL) : value_lists_split(text);
    const char *name;
    json_t *value;
    json_object_foreach (given, name, value) {
        g_autoptr(json_t) values = text[0] == '{'
                                       ? json_pack("[O]", value)
                                       : value_list_of_param(json_string_value(value), takes_list(generator, name));
        if (!values)
            return false;
        set_param(call, name, values);
    }
    return given;
}

/* Its own parameters count before the shared ones. */
static bool read_call(NamedModel *model, const json_t *generator, const char *shared, const char *own,
                      GError **error)
{
    const char *name = json_text_at(generator, "name");
    model->call = json_pack("{ss s{} s{}}", "generator", name, "params", "sweep");
    if (!add_params(model->call, generator, shared ? shared : "") ||
        !add_params(model->call, generator, own ? own + 1 : ""))
        return invalid(error,
                       "%s: its parameters must be NAME=VALUES,NAME=VALUES or a JSON object, and a range "
                       "log:LOW:HIGH:COUNT, linear:LOW:HIGH:COUNT or FIRST..LAST",
                       name);
    if (!json_object_size(json_object_get(model->call, "sweep")))
        json_object_del(model->call, "sweep");
    return true;
}

static bool read_model(NamedModel *model, const char *argument, const char *params, GError **error)
{
    g_autoptr(json_t) generators = generators_describe();
    g_autofree char *name = g_strndup(argument, strcspn(argument, ":"));
    const json_t *generator = find_named(generators, name);
    bool is_stdin = strcmp(argument, "-") == 0, is_folder = g_file_test(argument, G_FILE_TEST_IS_DIR);
    if (generator && (is_folder || !g_file_test(argument, G_FILE_TEST_EXISTS)))
        return read_call(model, generator, params, strchr(argument, ':'), error);
    errno = EISDIR;
    model->file = is_stdin ? fdopen(dup(STDIN_FILENO), "r") : is_folder ? NULL : fopen(argument, "re");
    if (!model->file)
        return invalid(error, "%s: %s%s", argument, g_strerror(errno),
                       strpbrk(name, "./") ? "" : ", and no generator has this name");
    model->file_name = is_stdin ? NULL : g_filename_display_basename(argument);
    return true;
}

/* Refuses the options that apply to none of them. */
static bool check_options(const Models *models, GError **error)
{
    const char *option = options_text(models->options, &generator_params) ? generator_params.name : NULL;
    if (option && models->has_files && !models->has_generators)
        return invalid(error, "--params: only a generator has them, and a file has none");
    for (const Field *field = upload_query; field->name; field++)
        option = options_text(models->options, field) ? upload_option(field->name) : option;
    return !option || models->has_generators || models->has_files ||
           invalid(error, "--%s: a stored MDP cannot be changed", option);
}

Models *models_read(const Options *options, int count, char **arguments, bool takes_ids, GError **error)
{
    g_autoptr(Models) models = g_new(Models, 1);
    *models = (Models){options, (size_t)count, g_new0(NamedModel, (size_t)count)};
    for (int i = 0; i < count; i++) {
        NamedModel *model = &models->each[i];
        bool is_stored = takes_ids && g_ascii_string_to_signed(arguments[i], 10, 1, INT64_MAX, &model->id, NULL);
        if (!is_stored && !read_model(model, arguments[i], options_text(options, &generator_params), error))
            return NULL;
        models->has_files = models->has_files || model->file;
        models->has_generators = models->has_generators || model->call;
    }
    return check_options(models, error) ? g_steal_pointer(&models) : NULL;
}

void models_free(Models *models)
{
    for (NamedModel *model = models->each; model < models->each + models->count; model++) {
        g_clear_pointer(&model->file, fclose);
        json_decref(model->call);
        g_free(model->file_name);
    }
    g_free(models->each);
    g_free(models);
}

bool models_make_sweep(const Models *models)
{
    return models->count > 1 || (models->count && json_member(models->each[0].call, "sweep"));
}

bool models_buffer_pipes(Models *models, GError **error)
{
    for (NamedModel *model = models->each; model < models->each + models->count; model++) {
        if (!model->file || ftell(model->file) >= 0)
            continue;
        g_autoptr(FILE) pipe = model->file;
        if (!(model->file = scratch_file(g_get_tmp_dir(), error)))
            return false;
        copy_stream(pipe, model->file);
    }
    return true;
}

/* Of an upload's options it takes only these; the others are for the files beside it. */
static json_t *call_in_sweep(json_t *call, json_t *texts, bool has_files, GError **error)
{
    const char *name;
    json_t *text;
    json_object_foreach (texts, name, text) {
        if (strcmp(name, "name") == 0) {
            json_object_set(call, name, text);
        } else if (strcmp(name, "gamma") == 0 || strcmp(name, "initial") == 0) {
            json_object_set_new(call, name, option_value(json_string_value(text)));
        } else if (!has_files) {
            (void)invalid(error, "--%s: does not apply to the generators of a sweep", upload_option(name));
            return NULL;
        }
    }
    return json_incref(call);
}

static bool write_call(NamedModel *model, GError **error)
{
    g_autofree char *text = json_to_text(model->call);
    model->file = tmpfile();
    return (model->file && fputs(text, model->file) >= 0 && fseek(model->file, 0, SEEK_SET) == 0) ||
           fail_io(error, "write a temporary file");
}

/* Its id. */
static json_t *provide(NamedModel *model, json_t *texts, MdpStorer *store, void *context, GError **error)
{
    if (model->id)
        return json_integer(model->id);
    Query query = {0};
    if (!fields_read_query(upload_query, texts, &query, error) || (model->call && !write_call(model, error)))
        return NULL;
    query.upload.file_name = model->file_name;
    int64_t id = store(context, &(MdpInput){model->file, query.upload, texts, model->file_name}, error);
    return id ? json_integer(id) : NULL;
}

bool models_provide(Models *models, json_t *request, MdpStorer *store, void *context, GError **error)
{
    g_autoptr(json_t) texts = options_texts(models->options, upload_query);
    g_autoptr(json_t) provided = json_array();
    const json_t *gamma = job_request_first(request, "gamma");
    g_autofree char *gamma_text = gamma ? json_to_text(gamma) : NULL;
    if (gamma)
        json_object_set_new(texts, "gamma", json_string(gamma_text));
    for (NamedModel *model = models->each; model < models->each + models->count; model++) {
        json_t *entry = model->call && models_make_sweep(models)
                            ? call_in_sweep(model->call, texts, models->has_files, error)
                            : provide(model, texts, store, context, error);
        if (json_array_append_new(provided, entry) != 0)
            return models->count > 1 && model->file_name && fail_at(error, "%s: ", model->file_name);
    }
    if (models_make_sweep(models))
        return job_request_sweep(request, "mdp", provided, error);
    if (models->count)
        job_request_set(request, "mdp", json_array_get(provided, 0));
    return true;
}
