#include "cli/job_options.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "formats/generators/generator.h"
#include "protocol/labelling.h"
#include "protocol/query.h"
#include "spec/fields.h"
#include "support/json_out.h"

static const Field spec_file = {
    "spec", FIELD_TEXT,
    .help = "A JSON file with a job's spec or an experiment, as the API takes it. Other options override it."};
static const Field generator_params = {
    "params", FIELD_TEXT,
    .help = "A generator's parameters, as NAME=VALUE,NAME=VALUE or as a JSON object. A list is bins=9,15,21,21."};

static bool is_named(const Field *field, const char *name) { return strcmp(field->name, name) == 0; }

static const char *upload_option(const Field *field) { return is_named(field, "name") ? "mdp-name" : field->name; }

void job_options_add(Options *options)
{
    for (const Field *field = spec_fields; field->name; field++)
        if (!is_named(field, "mdp"))
            options_add_field(options, field, NULL);
    options_add_fields(options, job_labelling_fields);
    options_add_field(options, &spec_file, NULL);
    for (const Field *field = upload_query; field->name; field++)
        if (!is_named(field, "gamma"))
            options_add_field(options, field, upload_option(field));
    options_add_field(options, &generator_params, NULL);
}

static json_t *comma_list(const char *text, json_t *(*read)(const char *))
{
    g_autofree char *bracketed = g_strconcat("[", text, "]", NULL);
    if (g_str_has_prefix(text, "null,{") || (text[0] && strchr("[{", text[0])))
        return json_loads(bracketed, JSON_REJECT_DUPLICATES, NULL);
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    json_t *values = json_array();
    for (size_t i = 0; words[i]; i++)
        json_array_append_new(values, read(g_strstrip(words[i])));
    return values;
}

/* Whether the field applies is left to whoever gets the whole job. */
static bool check_value(const Field *field, const char *option, json_t *value, GError **error)
{
    const Field alone[] = {{option, field->type, 0, NULL, field->min, field->max, field->choices,
                            .flags = field->flags | FIELD_REQUIRED},
                           {0}};
    g_autoptr(json_t) object = json_pack("{sO?}", option, value);
    return fields_read(alone, object, &(max_align_t){0}, error) || fail_at(error, "--");
}

static bool is_number_list(const Field *field)
{
    return g_strv_contains(
        (const char *[]){"schedule.step_sizes", "schedule.epoch_steps", "network.hidden", "init.weights", NULL},
        field->name);
}

/* Commas make a sweep, except that a field which is a list takes what they separate as its entries. */
static json_t *split_values(const Field *field, const char *text)
{
    if (field->type == FIELD_TEXT)
        return json_pack("[s]", text);
    if (is_named(field, "tags") && text[0] != '[')
        return json_pack("[o]", comma_list(text, json_string));
    json_t *values = comma_list(text, option_value);
    bool is_one_list = is_number_list(field) && json_is_number(json_array_get(values, 0));
    return is_one_list ? json_pack("[o]", values) : values;
}

/* No word that a field takes looks like the name of a file. */
static bool names_file(const Field *field, const char *word)
{
    return word && (strchr(word, '/') || g_str_has_suffix(word, ".json") || strcmp(word, "-") == 0 ||
                    (is_number_list(field) && !is_named(field, "network.hidden")));
}

/* Replaces the names of files by what they hold. */
static bool read_files(const Field *field, json_t *values, GError **error)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *word = json_string_value(json_array_get(values, i));
        if (names_file(field, word) && json_array_set_new(values, i, option_file(word, error)) != 0)
            return false;
    }
    return true;
}

/* In a sweep, null makes a job without the field, as in --network null,{}. */
static bool is_left_out(const json_t *values, size_t i)
{
    return json_array_size(values) > 1 && json_is_null(json_array_get(values, i));
}

/* The values that were given for the field, one for each job of a sweep. */
static json_t *read_values(const Field *field, const char *text, GError **error)
{
    g_autofree char *option = option_name(field->name);
    if (!g_utf8_validate(text, -1, NULL)) {
        (void)invalid(error, "--%s: must be UTF-8", option);
        return NULL;
    }
    g_autoptr(json_t) values = split_values(field, text);
    if (!json_array_size(values)) {
        (void)invalid(error, text[0] ? "--%s: is not valid JSON" : "--%s: needs a value", option);
        return NULL;
    }
    if (field->type == FIELD_JSON && !read_files(field, values, error)) {
        (void)fail_at(error, "--%s: ", option);
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(values); i++)
        if (!is_left_out(values, i) && !check_value(field, option, json_array_get(values, i), error))
            return NULL;
    return g_steal_pointer(&values);
}

/* Sorts what was given into fields with one value, and fields with several. */
static bool read_given(const Options *options, const Field *fields, json_t *single, json_t *sweep, GError **error)
{
    for (const Field *field = fields; field->name; field++) {
        const char *text = options_text(options, field);
        g_autoptr(json_t) values = text ? read_values(field, text, error) : NULL;
        if (text && !values)
            return false;
        if (json_array_size(values) > 1)
            json_object_set(sweep, field->name, values);
        else if (values)
            json_object_set(single, field->name, json_array_get(values, 0));
    }
    return true;
}

static json_t *read_spec_file(const char *path, GError **error)
{
    g_autoptr(json_t) spec = path ? option_file(path, error) : json_object();
    if (spec && (json_is_object(spec) || invalid(error, "must hold a JSON object")))
        return g_steal_pointer(&spec);
    (void)fail_at(error, "--spec: ");
    return NULL;
}

bool job_request_is_experiment(const json_t *request)
{
    return json_member(request, "jobs") || json_member(request, "base") || json_member(request, "sweep");
}

/* Sets the field in every job, or in the experiment if it is a label. */
static void override(json_t *request, const char *path, json_t *value)
{
    const Field *label = labelling_fields;
    while (label->name && !is_named(label, path))
        label++;
    json_t *jobs = json_member(request, "jobs");
    if (label->name || !job_request_is_experiment(request)) {
        json_set_path(request, path, json_incref(value));
    } else if (jobs) {
        for (size_t i = 0; i < json_array_size(jobs); i++)
            if (json_is_object(json_array_get(jobs, i)))
                json_set_path(json_array_get(jobs, i), path, json_incref(value));
    } else {
        g_autofree char *in_base = g_strconcat("base.", path, NULL);
        json_set_path(request, in_base, json_incref(value));
        json_object_del(json_object_get(request, "sweep"), path);
    }
}

void job_request_set_mdp(json_t *request, int64_t mdp)
{
    g_autoptr(json_t) id = json_integer(mdp);
    override(request, "mdp", id);
}

const json_t *job_request_first(const json_t *request, const char *name)
{
    const json_t *swept = json_member(json_member(request, "sweep"), name), *jobs = json_member(request, "jobs"),
                 *base = json_member(request, "base");
    return swept ? json_array_get(swept, 0)
                 : json_member(jobs   ? json_array_get(jobs, 0)
                               : base ? base
                                      : request,
                               name);
}

json_t *job_options_request(const Options *options, bool wants_experiment, GError **error)
{
    g_autoptr(json_t) single = json_object();
    g_autoptr(json_t) sweep = json_object();
    g_autoptr(json_t) request = read_spec_file(options_text(options, &spec_file), error);
    if (!request || !read_given(options, spec_fields, single, sweep, error) ||
        !read_given(options, job_labelling_fields, single, sweep, error))
        return NULL;
    if (json_object_size(sweep) && json_member(request, "jobs")) {
        (void)invalid(error, "--spec: it has a list of jobs, which comma lists cannot multiply");
        return NULL;
    }
    if ((wants_experiment || json_object_size(sweep)) && !job_request_is_experiment(request))
        request = json_pack("{so}", "base", request);
    const char *path;
    json_t *value;
    json_object_foreach (single, path, value)
        override(request, path, value);
    if (json_object_size(sweep) && json_object_update(json_member(request, "sweep"), sweep) != 0)
        json_object_set(request, "sweep", sweep);
    if (job_request_first(request, "algorithm"))
        return g_steal_pointer(&request);
    g_autofree char *choices = join_choices(dynpg_algorithm_names);
    (void)invalid(error, "--algorithm: is missing; it must be %s", choices);
    return NULL;
}

static bool is_generator(const char *name)
{
    g_autoptr(json_t) generators = generators_describe();
    for (size_t i = 0; i < json_array_size(generators); i++)
        if (strcmp(json_text_at(json_array_get(generators, i), "name"), name) == 0)
            return true;
    return false;
}

static json_t *read_param(const char *text)
{
    if (text[0] == '[' || text[0] == '"' || !strchr(text, ','))
        return option_value(text);
    g_autofree char *bracketed = g_strconcat("[", text, "]", NULL);
    return json_loads(bracketed, 0, NULL);
}

static json_t *read_params(const char *text)
{
    if (text[0] == '{')
        return json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    /* Only a comma before NAME= begins the next pair. Others separate a list's entries. */
    g_auto(GStrv) pairs = g_regex_split_simple(",(?=[^,]*=)", text, G_REGEX_RAW, 0);
    g_autoptr(json_t) params = json_object();
    for (size_t i = 0; pairs[i]; i++) {
        g_auto(GStrv) sides = g_strsplit(pairs[i], "=", 2);
        if (g_strv_length(sides) != 2 ||
            json_object_set_new(params, g_strstrip(sides[0]), read_param(sides[1])) != 0)
            return NULL;
    }
    return g_steal_pointer(&params);
}

static bool open_generator(MdpInput *input, const char *name, const char *params, GError **error)
{
    g_autoptr(json_t) call = json_pack("{ss so}", "generator", name, "params", read_params(params ? params : ""));
    if (!call)
        return invalid(error, "--params: must be NAME=VALUE,NAME=VALUE or a JSON object");
    g_autofree char *text = json_to_text(call);
    input->file = tmpfile();
    return (input->file && fputs(text, input->file) >= 0 && fseek(input->file, 0, SEEK_SET) == 0) ||
           fail_io(error, "write a temporary file");
}

static bool open_mdp(MdpInput *input, const char *argument, const char *params, GError **error)
{
    bool is_stdin = strcmp(argument, "-") == 0, is_folder = g_file_test(argument, G_FILE_TEST_IS_DIR);
    if ((is_folder || !g_file_test(argument, G_FILE_TEST_EXISTS)) && is_generator(argument))
        return open_generator(input, argument, params, error);
    errno = EISDIR;
    input->file = is_stdin ? fdopen(dup(STDIN_FILENO), "r") : is_folder ? NULL : fopen(argument, "re");
    if (!input->file)
        return invalid(error, "%s: %s%s", argument, g_strerror(errno),
                       strpbrk(argument, "./") ? "" : ", and no generator has this name");
    input->upload.file_name = input->file_name = is_stdin ? NULL : g_filename_display_basename(argument);
    return !params || invalid(error, "--params: only a generator has them, and %s is a file", argument);
}

MdpInput *job_options_mdp(const Options *options, const char *argument, const json_t *request, GError **error)
{
    g_autoptr(MdpInput) input = g_new0(MdpInput, 1);
    const json_t *gamma = job_request_first(request, "gamma");
    g_autofree char *gamma_text = gamma ? json_to_text(gamma) : NULL;
    Query query = {0};
    input->texts = options_texts(options, upload_query);
    if (gamma)
        json_object_set_new(input->texts, "gamma", json_string(gamma_text));
    if (!fields_read_query(upload_query, input->texts, &query, error))
        return NULL;
    input->upload = query.upload;
    return open_mdp(input, argument, options_text(options, &generator_params), error) ? g_steal_pointer(&input)
                                                                                      : NULL;
}

void mdp_input_free(MdpInput *input)
{
    g_clear_pointer(&input->file, fclose);
    json_decref(input->texts);
    g_free(input->file_name);
    g_free(input);
}

bool job_options_lack_mdp(const Options *options, GError **error)
{
    const char *option = options_text(options, &generator_params) ? generator_params.name : NULL;
    for (const Field *field = upload_query; field->name; field++)
        option = options_text(options, field) ? upload_option(field) : option;
    return !option || invalid(error, "--%s: a stored MDP cannot be changed", option);
}
