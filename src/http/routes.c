#include "http/routes.h"

#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(Query, member)
#define QUERY(...) ((const Field[]){__VA_ARGS__, {0}})

/* clang-format off */
#define OFFSET {"offset", FIELD_COUNT, AT(page.offset), "How many entries to skip.", 0, .max = MAX_COUNT}
#define PAGE {"limit", FIELD_COUNT, AT(page.limit), "The most entries to return.", 0, 1e5, .fallback = 1000}, OFFSET
#define STATES {"limit", FIELD_COUNT, AT(page.limit), "The most states to return. Default: all.", 0, MAX_COUNT, \
                .fallback = MAX_COUNT}, OFFSET
#define GAMMA {"gamma", FIELD_NUMBER, AT(gamma), "The discount, in place of the MDP's own.", 0, 1, .fallback = NAN}
#define HORIZON {"horizon", FIELD_COUNT, AT(horizon), "For the problem of so many steps.", 1, .max = 1e6}
#define SEED {"seed", FIELD_NUMBER, AT(seed), "Which run. Default: the job's first.", 0, MAX_COUNT, .fallback = NAN}
#define EPOCH {"epoch", FIELD_NUMBER, AT(epoch), "A kept epoch's policy, from 0.", 0, MAX_COUNT, .fallback = NAN}
#define EVERY {"every", FIELD_COUNT, AT(every), "A row for every so many epochs.", 1, .max = MAX_COUNT}
#define WAIT {"wait", FIELD_NUMBER, AT(wait), "Answers at the end, or after this many seconds.", 0, .max = 3600}
#define DRY_RUN {"dry_run", FIELD_FLAG, AT(is_dry_run), .help = "Validates and plans, and stores nothing."}
/* clang-format on */

static const Field no_query[] = {{0}};
static const Field upload_query[] = {
    {"format", FIELD_CHOICE, AT(upload.format), "The file's format. Default: what its own marks say.",
     .choices = readable_format_names},
    {"gamma", FIELD_NUMBER, AT(upload.gamma), "The discount, in place of the file's.", 0, 1, .fallback = NAN},
    {"name", FIELD_TEXT, AT(upload.name), "The MDP's name, in place of the file's.", .max = MAX_NAME_BYTES},
    {"initial", FIELD_TEXT, AT(upload.initial), "Where episodes start: a state, or a distribution as JSON.",
     .max = 1e9},
    {"grid", FIELD_TEXT, AT(upload.grid), "ROWSxCOLUMNS, if the states are the cells of a grid, row by row.",
     .max = 40},
    {0},
};
static const Field definition_query[] = {
    {"format", FIELD_CHOICE, AT(format), "The format to write.", .choices = writable_format_names},
    {0},
};

const Route routes[] = {
    {"GET", "/healthz", get_health, no_query, ROUTE_QUICK | ROUTE_PUBLIC},
    {"GET", API "/server", get_server, no_query, ROUTE_QUICK},
    {"POST", API "/session", post_session, no_query, ROUTE_QUICK},
    {"DELETE", API "/session", delete_session, no_query, ROUTE_QUICK},
    {"GET", API "/generators", list_generators, no_query, ROUTE_QUICK},
    {"POST", API "/mdps", post_mdp, upload_query, ROUTE_TAKES_FILE},
    {"GET", API "/mdps", list_mdps, QUERY(PAGE), 0},
    {"GET", API "/mdps/{id}", get_mdp, no_query, ROUTE_QUICK},
    {"DELETE", API "/mdps/{id}", delete_mdp, no_query, 0},
    {"GET", API "/mdps/{id}/definition", get_definition, definition_query, 0},
    {"GET", API "/mdps/{id}/solution", get_solution, QUERY(GAMMA, HORIZON, STATES), 0},
    {"POST", API "/mdps/{id}/evaluate", evaluate_policy, QUERY(GAMMA, STATES), 0},
    {"POST", API "/jobs", post_job, QUERY(DRY_RUN), 0},
    {"GET", API "/jobs", list_jobs, QUERY(PAGE), 0},
    {"GET", API "/jobs/{id}", get_job, QUERY(WAIT), ROUTE_QUICK},
    {"POST", API "/jobs/{id}/cancel", cancel_job, no_query, ROUTE_QUICK},
    {"GET", API "/jobs/{id}/events", stream_job, no_query, ROUTE_QUICK},
    {"GET", API "/jobs/{id}/runs", list_runs, QUERY(PAGE), 0},
    {"GET", API "/jobs/{id}/policy", get_policy, QUERY(SEED, EPOCH, STATES), 0},
    {"GET", API "/jobs/{id}/trace", get_trace, QUERY(SEED), 0},
    {"GET", API "/jobs/{id}/summary", get_summary, no_query, 0},
    {"GET", API "/jobs/{id}/decomposition", get_decomposition, QUERY(SEED, EVERY), 0},
    {0},
};

static bool matches(const char *pattern, const char *path, int64_t *id)
{
    size_t fixed = strcspn(pattern, "{");
    if (strncmp(pattern, path, fixed) != 0)
        return false;
    if (!pattern[fixed])
        return !path[fixed];
    size_t digits = strspn(path + fixed, "0123456789");
    *id = strtoll(path + fixed, NULL, 10);
    return digits > 0 && digits < 19 && strcmp(pattern + fixed + strlen("{id}"), path + fixed + digits) == 0;
}

const Route *route_find(const char *method, const char *path, int64_t *id, GString *allowed, GError **error)
{
    for (const Route *route = routes; route->method; route++) {
        if (!matches(route->path, path, id))
            continue;
        if (strcmp(route->method, method) == 0)
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    *id = 0;
    if (allowed->len)
        (void)fail(error, PROBLEM_WRONG_METHOD, "%.200s takes %s, not %.20s", path, allowed->str, method);
    else
        (void)fail(error, PROBLEM_NOT_FOUND, "there is nothing at %.200s", path);
    return NULL;
}
