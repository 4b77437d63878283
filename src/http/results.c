/* What a job has measured so far. */
#include "http/routes.h"
#include "results/archive.h"
#include "results/decomposition.h"
#include "results/summary.h"
#include "results/thinner.h"
#include "store/jobs.h"
#include "support/files.h"
#include "support/number.h"

static json_t *page_of_runs(Snapshot *snapshot, const json_t *job, Page page, GError **error)
{
    DynpgGapScale scale = scale_read(job);
    json_t *list = runs_list(snapshot, json_integer_at(job, "id"), page, error),
           *runs = json_object_get(list, "runs");
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *run = json_array_get(runs, i);
        json_object_set_new(run, "closed",
                            json_number_or_null(dynpg_gap_closed(&scale, json_number_or_nan(run, "gap"))));
    }
    return list;
}

bool list_runs(Request *request, GError **error)
{
    enum { USUAL_PAGE = 1000, CSV_PAGE = 20000 };
    Page page = request->query.page;
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autoptr(json_t) job = snapshot ? jobs_get_without_spec(snapshot, request->id, error) : NULL;
    if (!job || request->query.format == AS_JSON) {
        page.limit = page.limit == (uint64_t)MAX_COUNT ? USUAL_PAGE : page.limit;
        return job && reply_json(request, MHD_HTTP_OK, page_of_runs(snapshot, job, page, error));
    }
    g_autoptr(GString) out =
        g_string_new("seed,value,gap,gap_max,steps,interactions,epochs,seconds,stop_reason,closed\n");
    for (size_t done = 0, listed = CSV_PAGE; listed == CSV_PAGE; done += listed) {
        g_autoptr(json_t) list =
            page_of_runs(snapshot, job, (Page){MIN(page.limit - done, CSV_PAGE), page.offset + done}, error);
        if (!list)
            return false;
        listed = json_array_size(json_object_get(list, "runs"));
        csv_rows(request, out, json_object_get(list, "runs"));
    }
    return reply_csv(request, "runs", g_steal_pointer(&out));
}

bool results_open(const Request *request, Results *results, GError **error)
{
    if (!(results->snapshot = snapshot_take(request->services->store, error)) ||
        !(results->job = stored_job_get_abridged(results->snapshot, request->id, error)))
        return false;
    uint64_t first = results->job->first_seed, last = first + results->job->seeds - 1;
    double seed = isnan(request->query.seed) ? (double)first : request->query.seed;
    results->key = (RunKey){request->id, (uint64_t)seed};
    if ((double)results->key.seed != seed || results->key.seed < first || results->key.seed > last)
        return fail_field(error, PROBLEM_NOT_FOUND, "seed",
                          "the job has the seeds %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not %s", first,
                          last, number_text(seed).text);
    return true;
}

bool results_open_with_mdp(const Request *request, Results *results, GError **error)
{
    return results_open(request, results, error) &&
           (results->mdp =
                catalog_mdp(&request->services->job_service.catalog, results->job->mdp, &results->lease, error));
}

void results_close(Results *results)
{
    g_clear_pointer(&results->snapshot, snapshot_release);
    g_clear_pointer(&results->job, stored_job_free);
    g_clear_pointer(&results->lease, lease_release);
}

/* Comes before each column. The watched ones share a list, which close_columns ends. */
static void open_column(GString *out, const Layout *layout, size_t column)
{
    if (column < layout->first_watched)
        out_key(out, layout->columns[column]);
    if (column == layout->first_watched) {
        out_key(out, "watch");
        out_open(out, '[');
    }
}

static GString *close_columns(GString *out, const Layout *layout)
{
    return g_string_append(out, layout->first_watched < layout->width ? "]}" : "}");
}

/* Points with several columns, stored either way round. */
typedef struct {
    const double *numbers;
    size_t length, width, point_stride, column_stride;
} Points;

static Points points_of_rows(GArray *rows)
{
    size_t width = g_array_get_element_size(rows) / sizeof(double);
    return (Points){doubles(rows), rows->len, width, width, 1};
}

static Points points_of_summary(const Summary *summary)
{
    return (Points){summary->numbers, summary->length, summary_width(summary), 1, summary->length};
}

static double number_at(Points points, size_t point, size_t column)
{
    return points.numbers[point * points.point_stride + column * points.column_stride];
}

static void out_column(Request *request, GString *out, Points points, size_t column)
{
    out_open(out, '[');
    for (size_t i = 0; i < points.length && reply_spill(request, out); i++)
        out_number(out, number_at(points, i, column));
    out_close(out, ']');
}

/* The header's cells are in out. */
static bool reply_points_as_csv(Request *request, const char *part, GString *out, Points points)
{
    for (size_t i = 0; csv_end_row(request, out) && i < points.length; i++)
        for (size_t column = 0; column < points.width; column++)
            csv_number(out, number_at(points, i, column));
    return reply_csv(request, part, out);
}

static void csv_title(GString *out, const Layout *layout, size_t column, const char *statistic)
{
    g_autofree char *whole = g_strjoin(".", layout->columns[column], statistic, NULL);
    csv_label(out, (Label){.text = whole});
}

static bool reply_npz(Request *request, const Results *results, uint64_t last_seed, GError **error)
{
    const Layout *layout = &results->job->layout;
    TraceRange range = {request->id, results->key.seed, last_seed, layout->width};
    size_t points;
    g_autoptr(FILE) file =
        traces_length(results->snapshot, range, &points, error)
            ? reply_scratch(request, 2 * (double)points * (double)(layout->width + 1) * sizeof(double), error)
            : NULL;
    return file &&
           traces_write_npz(&request->services->job_service.catalog, results->snapshot, range, layout, file,
                            error) &&
           reply_file(request, "application/zip", file) && reply_name(request, "traces", "npz");
}

bool get_traces(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    request->query.seed = NAN;
    return results_open(request, &results, error) && reply_npz(request, &results, INT64_MAX, error);
}

static size_t chosen_axis(const Query *query, const Layout *layout)
{
    return query->axis ? query->axis - 1 : layout->axis;
}

bool get_trace(Request *request, GError **error)
{
    const Query *query = &request->query;
    g_auto(Results) results = {0};
    if (query->format == AS_NPZ && (query->points || query->from > 0 || isfinite(query->to)))
        return invalid_field(error, "format", "an .npz holds the whole trace, so it takes no points, from or to");
    const Layout *layout = results_open(request, &results, error) ? &results.job->layout : NULL;
    if (layout && query->format == AS_NPZ)
        return reply_npz(request, &results, isnan(query->seed) ? INT64_MAX : results.key.seed, error);
    if (!layout)
        return false;
    Thinning thinning = {
        {chosen_axis(query, layout), query->from, query->to, query->has_neighbours}, query->points, layout->width};
    /* The value's extremes are the gap's. */
    for (size_t column = DYNPG_GAP; column < thinning.width; column++)
        thinning.spiky[thinning.spiky_count++] = column;
    g_autoptr(GArray) rows = thin_trace(results.snapshot, results.key, thinning, error);
    if (!rows)
        return false;
    if (runs_lack_seconds(results.snapshot, results.key.job, results.key.seed, results.key.seed))
        for (size_t i = 0; i < rows->len; i++)
            ((double *)(void *)rows->data)[i * layout->width + DYNPG_SECONDS] = NAN;
    GString *out = g_string_new(query->format == AS_CSV ? NULL : "{");
    for (size_t column = 0; column < thinning.width; column++) {
        if (query->format == AS_CSV) {
            csv_title(out, layout, column, NULL);
        } else {
            open_column(out, layout, column);
            out_column(request, out, points_of_rows(rows), column);
        }
    }
    return query->format == AS_CSV ? reply_points_as_csv(request, "trace", out, points_of_rows(rows))
                                   : reply_json_text(request, close_columns(out, layout));
}

static double chosen_epsilon(const Query *query, const StoredJob *job)
{
    return isnan(query->epsilon) ? job->epsilon : query->epsilon;
}

static Summary *summarise(const Request *request, const Results *results, GError **error)
{
    enum { USUAL_PLACES = 200, MOST_PLACES = 10000 };
    const Query *query = &request->query;
    const Layout *layout = &results->job->layout;
    size_t axis = chosen_axis(query, layout);
    g_autoptr(json_t) furthest = axis != layout->axis ? runs_furthest(results->snapshot, request->id, NULL) : NULL;
    double end = MIN(json_number_at(furthest, column_names[axis]), query->to);
    g_autoptr(GArray) places =
        furthest
            ? places_even(query->from, end, query->points ? MIN(query->points, MOST_PLACES) : USUAL_PLACES, false)
            : NULL;
    SummaryQuestion question = {chosen_epsilon(query, results->job),
                                DYNPG_GAP + query->metric,
                                axis,
                                places,
                                query->is_strict,
                                .window = &(Window){axis, query->from, query->to, query->has_neighbours},
                                query->points};
    return summary_make(results->snapshot, results->job, &question, error);
}

static bool reply_summary_as_csv(Request *request, const Layout *layout, size_t axis, Points points)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < SUMMARY_SERIES; i++)
        csv_label(out, (Label){.text = i == SUMMARY_X ? column_names[axis] : summary_series_names[i]});
    for (size_t column = DYNPG_VALUE; column < layout->width; column++)
        for (size_t i = 0; i < STATISTICS; i++)
            csv_title(out, layout, column, statistic_names[i]);
    csv_label(out, (Label){.text = "without_value"});
    return reply_points_as_csv(request, "summary", out, points);
}

bool get_summary(Request *request, GError **error)
{
    const Query *query = &request->query;
    g_auto(Results) results = {0};
    request->query.seed = NAN;
    g_autoptr(Summary) summary =
        results_open(request, &results, error) ? summarise(request, &results, error) : NULL;
    if (!summary)
        return false;
    const Layout *layout = &results.job->layout;
    Points points = points_of_summary(summary);
    size_t axis = chosen_axis(query, layout);
    if (query->format == AS_CSV)
        return reply_summary_as_csv(request, layout, axis, points);
    g_autoptr(json_t) head = json_pack(
        "{ss sI so ss so so}", "axis", column_names[axis], "seeds", (json_int_t)summary->seeds, "epsilon",
        json_number_or_null(chosen_epsilon(query, results.job)), "metric", column_names[DYNPG_GAP + query->metric],
        "optimal_value", json_number_or_null(results.job->scale.optimal_value), "uniform_gap",
        json_number_or_null(results.job->scale.uniform_gap));
    GString *out = g_string_new("{");
    out_members(out, head);
    for (size_t i = 0; i < SUMMARY_SERIES; i++) {
        out_key(out, summary_series_names[i]);
        out_column(request, out, points, i);
    }
    out_key(out, "without_value");
    out_column(request, out, points, summary_without_value(summary));
    for (size_t column = DYNPG_VALUE; column < layout->width; column++) {
        open_column(out, layout, column);
        out_open(out, '{');
        for (size_t i = 0; i < STATISTICS; i++) {
            out_key(out, statistic_names[i]);
            out_column(request, out, points, summary_position(summary, column, i));
        }
        out_close(out, '}');
    }
    return reply_json_text(request, close_columns(out, layout));
}

/* One member of each row, by its offset. */
static void out_rows(Request *request, GString *out, const char *name, GArray *rows, size_t offset)
{
    out_key(out, name);
    out_column(request, out, points_of_rows(rows), offset / sizeof(double));
}

static void out_term(Request *request, GString *out, const char *name, GArray *rows, size_t measured, size_t bound)
{
    out_key(out, name);
    out_open(out, '{');
    out_rows(request, out, "measured", rows, measured);
    out_rows(request, out, "bound", rows, bound);
    out_close(out, '}');
}

bool get_decomposition(Request *request, GError **error)
{
    static const char *const term_names[DYNPG_TERMS] = {"truncation", "optimisation", "value_error", "stationary",
                                                        "overall"};
    g_auto(Results) results = {0};
    if (!results_open_with_mdp(request, &results, error))
        return false;
    g_clear_pointer(&results.snapshot, snapshot_release);
    DynpgHost host = scheduler_host(request->services->job_service.scheduler);
    g_autoptr(Decomposition) made = decomposition_make(&request->services->job_service.catalog, results.job,
                                                       results.mdp, results.key, request->query.every, host, error);
    if (!made)
        return false;
    g_autoptr(json_t) head = json_pack("{sI so so?}", "seed", (json_int_t)results.key.seed, "stationary_policy",
                                       score_document(&made->stationary), "looped_policy",
                                       made->has_loop ? score_document(&made->loop) : NULL);
    if (results.job->gamma == 1)
        json_object_set_new(head, "no_bounds",
                            json_string("Proposition 4.1's bounds and the value of the looped policy need a "
                                        "discount below 1, since they divide by 1 − γ."));
    GString *out = g_string_new("{");
    out_members(out, head);
    out_rows(request, out, "epochs", made->rows, offsetof(DecompositionRow, epoch));
    out_rows(request, out, "epoch_error", made->rows, offsetof(DecompositionRow, errors.epoch_error));
    out_term(request, out, "approximation", made->rows, offsetof(DecompositionRow, approximation),
             offsetof(DecompositionRow, approximation_bound));
    for (size_t term = 0; term < DYNPG_TERMS; term++)
        out_term(request, out, term_names[term], made->rows,
                 offsetof(DecompositionRow, errors.measured) + term * sizeof(double),
                 offsetof(DecompositionRow, errors.bound) + term * sizeof(double));
    return reply_json_text(request, g_string_append_c(out, '}'));
}
