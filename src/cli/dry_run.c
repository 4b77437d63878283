#include "cli/dry_run.h"

#include <string.h>

#include "cli/quantities.h"
#include "cli/results.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "cli/value_lists.h"
#include "spec/fields.h"

enum { MOST_PLANNED_UNASKED = 100 };
static const double long_seconds = 60;

/* An entry among the models may be a sweep over a generator's parameters. */
static double largest_family(const json_t *request)
{
    const json_t *models = json_at_path(request, "sweep.mdp");
    double largest = value_lists_count(json_at_path(request, "base.mdp.sweep"));
    for (size_t i = 0; i < json_array_size(models); i++)
        largest = fmax(largest, value_lists_count(json_member(json_array_get(models, i), "sweep")));
    return largest;
}

bool dry_run_is_cheap(const json_t *request)
{
    const json_t *methods = json_member(request, "methods");
    double specs = (double)json_array_size(json_member(request, "jobs"));
    for (size_t i = 0; i < json_array_size(methods); i++)
        specs += value_lists_count(json_member(json_array_get(methods, i), "sweep"));
    return fmax(specs, 1) * value_lists_count(json_member(request, "sweep")) * largest_family(request) <=
           MOST_PLANNED_UNASKED;
}

/* Infinite if only convergence ends the job. */
static double seconds_of(const json_t *job)
{
    const json_t *seconds = json_at_path(job, "plan.estimate.seconds");
    return seconds ? json_number_value(seconds) : INFINITY;
}

/* Estimates are good within a factor of a few, so a second unit would promise too much. */
static char *roughly(double seconds)
{
    if (seconds < 100)
        return g_strdup_printf("%.0f s", ceil(seconds));
    if (seconds < 6000)
        return g_strdup_printf("%.0f min", seconds / 60);
    if (seconds < 36e4)
        return g_strdup_printf("%.0f h", seconds / 3600);
    if (seconds < 1e8)
        return g_strdup_printf("%.0f days", seconds / 86400);
    return isfinite(seconds) ? g_strdup_printf("%.3g years", seconds / 3.156e7) : g_strdup("no limit");
}

static void print_forecast(FILE *out, const json_t *plans, double least_seconds)
{
    double total = 0, longest = 0;
    size_t bounded = 0;
    for (size_t i = 0; i < json_array_size(plans); i++) {
        double seconds = seconds_of(json_array_get(plans, i));
        if (isfinite(seconds)) {
            bounded++;
            total += seconds;
            longest = MAX(longest, seconds);
        }
    }
    if (!bounded || total < least_seconds)
        return;
    g_autofree char *all = roughly(total), *one = roughly(longest);
    if (json_array_size(plans) == 1)
        print_line(out, "Forecast: about %s, if the job uses up its budget", all);
    else
        print_line(out, "Forecast, if budgets are used up: about %s for %zu job%s in a row, and %s for the longest",
                   all, bounded, bounded == 1 ? "" : "s", one);
    if (bounded < json_array_size(plans))
        print_line(out, "That leaves out %zu that only convergence ends", json_array_size(plans) - bounded);
}

void dry_run_mention_time(const json_t *plans)
{
    if (plans)
        print_forecast(stderr, plans, long_seconds);
    else
        print_line(stderr, "For a forecast of so many jobs, use --dry-run");
}

void dry_run_warn(Notices *notices, const json_t *plans, const json_t *ids)
{
    g_autoptr(json_t) jobs = json_array();
    for (size_t i = 0; i < json_array_size(plans); i++)
        json_array_append_new(jobs, json_pack("{sI sO?}", "id",
                                              ids ? json_integer_value(json_array_get(ids, i)) : (json_int_t)i + 1,
                                              "warnings", json_object_get(json_array_get(plans, i), "warnings")));
    notices_warn(notices, jobs, NULL);
}

static const json_t *value_of(const json_t *plans, size_t job, const char *field)
{
    return json_at_path(json_object_get(json_array_get(plans, job), "spec"), field);
}

static bool differ_in(const json_t *plans, const char *field)
{
    const json_t *first = value_of(plans, 0, field);
    for (size_t i = 1; i < json_array_size(plans); i++)
        if (first != value_of(plans, i, field) && !json_equal(first, value_of(plans, i, field)))
            return true;
    return false;
}

/* On its own or as a part of an object. */
static bool is_swept(const json_t *sweep, const char *field)
{
    size_t length = strcspn(field, ".");
    const json_t *objects = field[length] ? json_object_getn(sweep, field, length) : NULL;
    bool is_found = json_member(sweep, field);
    for (size_t i = 0; i < json_array_size(objects); i++)
        is_found = is_found || json_member(json_array_get(objects, i), field + length + 1);
    return is_found;
}

/* By the sweep, by a method, or by any of a list of jobs. Models differ only where they were given. */
static bool is_given(const json_t *request, const char *field)
{
    const json_t *jobs = json_member(request, "jobs"), *methods = json_member(request, "methods");
    bool is_found = strcmp(field, "mdp") == 0 || is_swept(json_member(request, "sweep"), field);
    for (size_t i = 0; i < json_array_size(jobs); i++)
        is_found = is_found || json_at_path(json_array_get(jobs, i), field);
    for (size_t i = 0; i < json_array_size(methods); i++) {
        const json_t *method = json_array_get(methods, i);
        is_found = is_found || is_swept(json_member(method, "sweep"), field) ||
                   json_at_path(json_member(method, "base"), field);
    }
    return is_found;
}

static void print_shared_fields(const json_t *plans)
{
    g_autoptr(Table) table = table_new();
    table_add(table, json_array_size(plans) > 1 ? "all jobs" : "spec");
    table_add(table, " ");
    for (const Field *field = spec_fields; field->name; field++) {
        const json_t *value = value_of(plans, 0, field->name);
        /* A file's id ends with the dry run. */
        if (strcmp(field->name, "mdp") == 0 || field->flags & FIELD_GROUP || differ_in(plans, field->name) ||
            (!value && strcmp(field->name, "epsilon") != 0))
            continue;
        table_start_row(table);
        table_add(table, "%s", field->name);
        if (value)
            table_add_json(table, value);
        else
            table_add(table, "set once V* is known");
    }
    table_print(table);
}

/* A model that is not stored yet stands as its generator's call. */
static void add_setting(Table *table, const json_t *value)
{
    if (!json_text_at(value, "generator")) {
        table_add_json(table, value);
        return;
    }
    g_autofree char *params = settings_text(json_member(value, "params"), NULL);
    table_add(table, "%s %s", json_text_at(value, "generator"), params);
}

static void print_jobs(const json_t *request, const json_t *plans)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new();
    for (const Field *field = spec_fields; field->name; field++)
        if ((is_given(request, field->name) || is_of_method(field->name)) && differ_in(plans, field->name))
            g_ptr_array_add(fields, (void *)field->name);
    static const char *const headings[] = {"time",           "memory",        "disk",
                                           "planned epochs", "planned steps", "interaction budget"};
    g_autoptr(Table) table = table_new();
    table_add(table, "job");
    for (guint k = 0; k < fields->len; k++)
        table_add(table, "%s", (const char *)fields->pdata[k]);
    for (size_t k = 0; k < G_N_ELEMENTS(headings); k++)
        table_add(table, "%s", headings[k]);
    for (size_t i = 0; i < json_array_size(plans); i++) {
        const json_t *job = json_array_get(plans, i);
        g_autofree char *time = roughly(seconds_of(job));
        table_start_row(table);
        table_add(table, "%zu", i + 1);
        for (guint k = 0; k < fields->len; k++)
            add_setting(table, value_of(plans, i, fields->pdata[k]));
        table_add(table, "%s", time);
        table_add(table, "%s", quantity_bytes(json_at_path(job, "plan.estimate.memory_bytes")).text);
        table_add(table, "%s", quantity_bytes(json_at_path(job, "plan.estimate.storage_bytes")).text);
        table_add(table, "%s", quantity_count(json_at_path(job, "plan.epochs")).text);
        table_add(table, "%s", quantity_count(json_at_path(job, "plan.total_steps")).text);
        table_add(table, "%s", quantity_count(json_at_path(job, "spec.stop.interactions")).text);
    }
    table_print_folded(table, 1);
}

void dry_run_present(const json_t *request, const json_t *plans)
{
    print_shared_fields(plans);
    putchar('\n');
    print_jobs(request, plans);
    putchar('\n');
    print_forecast(stdout, plans, 0);
    print_line(stdout, "This was a dry run, so nothing was stored");
}
