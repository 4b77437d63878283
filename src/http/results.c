/* What a job has measured so far. */
#include "formats/number.h"
#include "http/routes.h"
#include "jobs/decomposition.h"
#include "jobs/summary.h"
#include "jobs/trace.h"
#include "store/jobs.h"

bool list_runs(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autoptr(json_t) job = snapshot ? jobs_get(snapshot, request->id, error) : NULL;
    return job && reply_json(request, MHD_HTTP_OK, runs_list(snapshot, request->id, request->query.page, error));
}

bool results_open(const Request *request, Results *results, GError **error)
{
    if (!(results->spec = spec_load(&request->services->catalog, request->id, error)))
        return false;
    uint64_t first = results->spec->values.first_seed, last = first + results->spec->values.seeds - 1;
    double seed = isnan(request->query.seed) ? (double)first : request->query.seed;
    results->key = (RunKey){request->id, (uint64_t)seed};
    if ((double)results->key.seed != seed || results->key.seed < first || results->key.seed > last)
        return fail(error, PROBLEM_NOT_FOUND,
                    "seed: the job has the seeds %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not %s", first,
                    last, number_text(seed).text);
    return (results->snapshot = snapshot_take(request->services->store, error));
}

void results_close(Results *results)
{
    g_clear_pointer(&results->snapshot, snapshot_release);
    g_clear_pointer(&results->spec, spec_free);
}

/* Comes before each column. The watched ones share a list, which close_columns ends. */
static void open_column(GString *out, const DynpgConfig *config, size_t column)
{
    if (column <= first_watched_column(config))
        out_key(out, column_name(config, column));
    if (column == first_watched_column(config))
        out_open(out, '[');
}

static GString *close_columns(GString *out, const DynpgConfig *config)
{
    return g_string_append(out, config->trace.watched_count ? "]}" : "}");
}

bool get_trace(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    const DynpgConfig *config = results_open(request, &results, error) ? &results.spec->values.config : NULL;
    g_autoptr(Trace) trace = config ? trace_load(results.snapshot, results.key, config, error) : NULL;
    if (!trace)
        return false;
    GString *out = g_string_new("{");
    for (size_t column = 0; column < trace->width; column++) {
        open_column(out, config, column);
        out_numbers(out, doubles(trace->columns[column]), trace->columns[column]->len);
    }
    return reply_json_text(request, close_columns(out, config));
}

static void out_series(GString *out, const char *name, const double *numbers, size_t count)
{
    out_key(out, name);
    out_numbers(out, numbers, count);
}

bool get_summary(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    request->query.seed = NAN;
    g_autoptr(Summary) summary = results_open(request, &results, error)
                                     ? summary_make(results.snapshot, request->id, results.spec, error)
                                     : NULL;
    if (!summary)
        return false;
    const DynpgConfig *config = &results.spec->values.config;
    g_autoptr(json_t) head = json_pack("{ss sI sf}", "axis", column_name(config, trace_axis(config)), "seeds",
                                       (json_int_t)summary->seeds, "epsilon", config->epsilon);
    GString *out = g_string_new("{");
    out_members(out, head);
    for (size_t i = 0; i < SUMMARY_SERIES; i++)
        out_series(out, summary_series_names[i], summary_series(summary, i), summary->length);
    for (size_t column = DYNPG_VALUE; column < dynpg_trace_width(config); column++) {
        open_column(out, config, column);
        out_open(out, '{');
        for (size_t i = 0; i < STATISTICS; i++)
            out_series(out, statistic_names[i], summary_statistic(summary, column, i), summary->length);
        out_close(out, '}');
    }
    return reply_json_text(request, close_columns(out, config));
}

/* One member of each row, by its offset. */
static void out_rows(GString *out, const char *name, const GArray *rows, size_t offset)
{
    out_key(out, name);
    out_open(out, '[');
    for (guint i = 0; i < rows->len; i++)
        out_number(out, G_STRUCT_MEMBER(double, &g_array_index(rows, DecompositionRow, i), (glong)offset));
    out_close(out, ']');
}

static void out_term(GString *out, const char *name, const GArray *rows, size_t measured, size_t bound)
{
    out_key(out, name);
    out_open(out, '{');
    out_rows(out, "measured", rows, measured);
    out_rows(out, "bound", rows, bound);
    out_close(out, '}');
}

bool get_decomposition(Request *request, GError **error)
{
    static const char *const term_names[DYNPG_TERMS] = {"truncation", "optimisation", "value_error", "stationary",
                                                        "overall"};
    g_auto(Results) results = {0};
    if (!results_open(request, &results, error))
        return false;
    g_clear_pointer(&results.snapshot, snapshot_release);
    DynpgHost host = scheduler_host(request->services->scheduler);
    g_autoptr(Decomposition) made = decomposition_make(&request->services->catalog, results.spec, results.key,
                                                       request->query.every, host, error);
    if (!made)
        return false;
    g_autoptr(json_t) head = json_pack("{sI so so?}", "seed", (json_int_t)results.key.seed, "stationary_policy",
                                       score_document(&made->stationary), "looped_policy",
                                       made->has_loop ? score_document(&made->loop) : NULL);
    GString *out = g_string_new("{");
    out_members(out, head);
    out_rows(out, "epochs", made->rows, offsetof(DecompositionRow, epoch));
    out_rows(out, "epoch_error", made->rows, offsetof(DecompositionRow, errors.epoch_error));
    out_term(out, "approximation", made->rows, offsetof(DecompositionRow, approximation),
             offsetof(DecompositionRow, approximation_bound));
    for (size_t term = 0; term < DYNPG_TERMS; term++)
        out_term(out, term_names[term], made->rows,
                 offsetof(DecompositionRow, errors.measured) + term * sizeof(double),
                 offsetof(DecompositionRow, errors.bound) + term * sizeof(double));
    return reply_json_text(request, g_string_append_c(out, '}'));
}
