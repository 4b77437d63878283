#include "cli/job_options.h"

#include <string.h>

#include "cli/models.h"
#include "cli/value_lists.h"
#include "protocol/labelling.h"
#include "spec/fields.h"

static const Field spec_file = {
    "spec", FIELD_TEXT,
    .help = "A JSON file with a job's spec or an experiment, as the API takes it. Other options override it."};
static const Field method_option = {
    "method", FIELD_TEXT,
    .help = "An algorithm with settings of its own, as in ppo:clip=0.1,0.2,passes=4. Repeat it for each method."};

void job_options_add(Options *options)
{
    for (const Field *field = spec_fields; field->name; field++)
        if (strcmp(field->name, "mdp") != 0)
            options_add_field(options, field, NULL);
    options_add_repeated(options, &method_option);
    options_add_fields(options, job_labelling_fields);
    options_add_field(options, &spec_file, NULL);
    models_add_options(options);
}

/* Puts it among the fields with one value, or among those with several. */
static bool read_field(const Field *field, const char *text, json_t *single, json_t *sweep, GError **error)
{
    g_autoptr(json_t) values = value_list_read(field, text, error);
    if (value_list_only(values))
        json_object_set(single, field->name, value_list_only(values));
    else if (values)
        json_object_set(sweep, field->name, values);
    return values;
}

static bool read_given(const Options *options, const Field *fields, json_t *single, json_t *sweep, GError **error)
{
    for (const Field *field = fields; field->name; field++)
        if (options_text(options, field) && !read_field(field, options_text(options, field), single, sweep, error))
            return false;
    return true;
}

/* By its own name or by its option's. */
static const Field *find_setting(const char *name, GError **error)
{
    g_autofree char *option = option_name(name), *of_kind = g_strconcat(option, "-kind", NULL);
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (const Field *field = spec_fields; field->name; field++) {
        g_autofree char *own = option_name(field->name);
        if (strcmp(own, option) == 0 || strcmp(own, of_kind) == 0)
            return field;
        g_ptr_array_add(known, (void *)field->name);
    }
    g_ptr_array_add(known, NULL);
    if (!field_named(job_labelling_fields, name))
        refuse_unknown("field", name, (const char *const *)known->pdata, error);
    return field_named(job_labelling_fields, name);
}

/* ALGORITHM[:FIELD=VALUES,…] as an entry of an experiment's methods. */
static json_t *read_method(const char *text, GError **error)
{
    g_autofree char *algorithm = g_strndup(text, strcspn(text, ":"));
    g_autoptr(json_t) settings = value_lists_split(strchr(text, ':') ? strchr(text, ':') + 1 : "");
    g_autoptr(json_t) single = json_object();
    g_autoptr(json_t) method = json_pack("{s{} s{}}", "base", "sweep");
    json_t *sweep = json_object_get(method, "sweep"), *value;
    const char *name;
    if (!settings)
        (void)invalid(error, "must be ALGORITHM:FIELD=VALUES,FIELD=VALUES, with each field once");
    if (!settings || !read_field(field_named(spec_fields, "algorithm"), algorithm, single, sweep, error))
        return NULL;
    json_object_foreach (settings, name, value) {
        const Field *field = find_setting(name, error);
        if (!field || !read_field(field, json_string_value(value), single, sweep, error))
            return NULL;
    }
    json_object_foreach (single, name, value)
        json_set_path(json_object_get(method, "base"), name, json_incref(value));
    return g_steal_pointer(&method);
}

/* Beside --method, each of --algorithm is a method without settings of its own. */
static bool read_methods(const Options *options, json_t *methods, json_t *single, json_t *sweep, GError **error)
{
    const char *const *texts = options_repeated(options, &method_option);
    const char *plain = options_text(options, field_named(spec_fields, "algorithm"));
    if (texts && plain) {
        json_array_append_new(methods, read_method(plain, error));
        json_object_del(single, "algorithm");
        json_object_del(sweep, "algorithm");
    }
    for (; texts && *texts && !*error; texts++)
        if (json_array_append_new(methods, read_method(*texts, error)) != 0)
            return fail_at(error, "--method %.*s: ", (int)strcspn(*texts, ":"), *texts);
    return !*error;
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
    return json_member(request, "jobs") || json_member(request, "base") || json_member(request, "sweep") ||
           json_member(request, "methods");
}

/* The sweep is an experiment's or one of its methods'. */
static void leave_out(json_t *sweep, const char *path)
{
    json_t *base = json_object_get(sweep, "base");
    const char *dot = strchr(path, '.');
    json_object_del(json_object_get(sweep, "sweep"), path);
    json_object_del(dot ? json_object_getn(base, path, (size_t)(dot - path)) : base, dot ? dot + 1 : path);
}

static void leave_out_of_methods(json_t *request, const char *path)
{
    const json_t *methods = json_member(request, "methods");
    for (size_t i = 0; i < json_array_size(methods); i++)
        leave_out(json_array_get(methods, i), path);
}

void job_request_set(json_t *request, const char *path, json_t *value)
{
    json_t *jobs = json_member(request, "jobs");
    if (field_named(labelling_fields, path) || !job_request_is_experiment(request)) {
        json_set_path(request, path, json_incref(value));
    } else if (jobs) {
        for (size_t i = 0; i < json_array_size(jobs); i++)
            if (json_is_object(json_array_get(jobs, i)))
                json_set_path(json_array_get(jobs, i), path, json_incref(value));
    } else {
        g_autofree char *in_base = g_strconcat("base.", path, NULL);
        json_set_path(request, in_base, json_incref(value));
        json_object_del(json_object_get(request, "sweep"), path);
        leave_out_of_methods(request, path);
    }
}

bool job_request_sweep(json_t *request, const char *path, json_t *values, GError **error)
{
    if (json_member(request, "jobs"))
        return invalid(error, "--spec: it has a list of jobs, which several values of %s cannot multiply", path);
    if (!json_is_object(json_member(request, "sweep")))
        json_object_set_new(request, "sweep", json_object());
    json_object_set(json_member(request, "sweep"), path, values);
    leave_out_of_methods(request, path);
    return true;
}

static const json_t *first_in_sweep(const json_t *sweep, const char *name)
{
    const json_t *swept = json_member(json_member(sweep, "sweep"), name);
    return swept ? value_list_first(swept) : json_member(json_member(sweep, "base"), name);
}

const json_t *job_request_first(const json_t *request, const char *name)
{
    const json_t *jobs = json_member(request, "jobs");
    if (jobs || !job_request_is_experiment(request))
        return json_member(jobs ? json_array_get(jobs, 0) : request, name);
    const json_t *own = first_in_sweep(json_array_get(json_member(request, "methods"), 0), name);
    return own ? own : first_in_sweep(request, name);
}

static bool add_methods(json_t *request, json_t *methods, GError **error)
{
    if (!json_array_size(methods))
        return true;
    if (json_member(request, "jobs"))
        return invalid(error, "--spec: it has a list of jobs, to which --method cannot add");
    json_object_set(request, "methods", methods);
    return true;
}

json_t *job_options_request(const Options *options, bool wants_experiment, GError **error)
{
    g_autoptr(json_t) single = json_object();
    g_autoptr(json_t) sweep = json_object();
    g_autoptr(json_t) methods = json_array();
    g_autoptr(json_t) request = read_spec_file(options_text(options, &spec_file), error);
    if (!request || !read_given(options, spec_fields, single, sweep, error) ||
        !read_given(options, job_labelling_fields, single, sweep, error) ||
        !read_methods(options, methods, single, sweep, error))
        return NULL;
    if ((wants_experiment || json_object_size(sweep) || json_array_size(methods)) &&
        !job_request_is_experiment(request))
        request = json_pack("{so}", "base", request);
    const char *path;
    json_t *value;
    json_object_foreach (single, path, value)
        job_request_set(request, path, value);
    json_object_foreach (sweep, path, value)
        if (!job_request_sweep(request, path, value, error))
            return NULL;
    if (!add_methods(request, methods, error))
        return NULL;
    if (job_request_first(request, "algorithm"))
        return g_steal_pointer(&request);
    g_autofree char *choices = join_choices(dynpg_algorithm_names);
    (void)invalid(error, "--algorithm: is missing; it must be %s", choices);
    return NULL;
}
