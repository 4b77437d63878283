/* Jobs side by side, and an experiment's ranking. */
#include "http/routes.h"
#include "results/comparison.h"
#include "results/latex.h"
#include "results/ranking.h"
#include "scheduler/batch.h"

static bool reply_latex(Request *request, const char *part, GString *table)
{
    return reply_text(request, MHD_HTTP_OK, "text/x-tex; charset=utf-8", table) && reply_name(request, part, "tex");
}

/* Each row has members of its own there, so they share one cell. */
static void fold_member(json_t *row, const char *name)
{
    g_autofree char *text = json_to_text(json_object_get(row, name));
    json_object_set_new(row, name, json_string(text));
}

static bool reply_comparison(Request *request, const int64_t *ids, size_t count, GError **error)
{
    const Query *query = &request->query;
    ComparisonQuestion question = {ids,
                                   count,
                                   (int64_t)query->baseline,
                                   query->epsilon,
                                   DYNPG_GAP + query->metric,
                                   query->format == AS_JSON ? query->points : 0,
                                   query->axis ? query->axis - 1 : DYNPG_COLUMNS,
                                   query->from,
                                   query->to,
                                   .is_logarithmic = query->scale};
    if (count * question.points > 1000000)
        return invalid_field(error, "points", "the curves would have more than a million points together");
    control_settle(&request->services->job_service, ids, count);
    g_autoptr(json_t) comparison = comparison_make(request->services->store, &question, error);
    if (!comparison || query->format == AS_JSON)
        return reply_json(request, MHD_HTTP_OK, g_steal_pointer(&comparison));
    if (query->format == AS_LATEX)
        return reply_latex(request, "comparison", latex_comparison(comparison));
    json_t *rows = json_object_get(comparison, "jobs");
    for (size_t i = 0; i < json_array_size(rows); i++)
        fold_member(json_array_get(rows, i), "stop_reasons");
    return reply_rows_as_csv(request, "comparison", rows);
}

static GArray *selected_jobs(const Request *request, uint64_t most, int64_t *total, GError **error)
{
    Filter filter = {OLDEST_FIRST, .tag = request->query.filter.tag, .experiment = (uint64_t)request->id};
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot ? select_jobs(snapshot, filter, request->query.where, (Page){most}, total, error) : NULL;
}

bool compare_experiment(Request *request, GError **error)
{
    int64_t total;
    g_autoptr(json_t) experiment = experiment_document(request->services, request->id, error);
    g_autoptr(GArray) ids = experiment ? selected_jobs(request, INT64_MAX, &total, error) : NULL;
    return ids && reply_comparison(request, (const int64_t *)(void *)ids->data, ids->len, error);
}

static bool compare_tagged(Request *request, GError **error)
{
    int64_t total;
    g_autoptr(GArray) ids = selected_jobs(request, MAX_BATCH_JOBS, &total, error);
    if (ids && !total)
        return invalid_field(error, "tag", "no job has it%s",
                             request->query.where ? " and meets the conditions" : "");
    if (ids && total > MAX_BATCH_JOBS)
        return invalid_field(error, "tag",
                             "%" G_GINT64_FORMAT " jobs have it, and a comparison takes %d; narrow it with where",
                             total, MAX_BATCH_JOBS);
    return ids && reply_comparison(request, (const int64_t *)(void *)ids->data, ids->len, error);
}

bool compare_jobs(Request *request, GError **error)
{
    if (!request->query.jobs == !request->query.filter.tag)
        return invalid_field(error, "jobs", "give either jobs, which are ids separated by commas, or a tag");
    if (request->query.filter.tag)
        return compare_tagged(request, error);
    if (request->query.where)
        return invalid_field(error, "where", "narrows a tag or an experiment, not a list of jobs");
    g_auto(GStrv) words = g_strsplit(request->query.jobs, ",", -1);
    g_autofree int64_t *ids = g_new(int64_t, g_strv_length(words) + 1);
    for (size_t i = 0; words[i]; i++)
        if (!g_ascii_string_to_signed(g_strstrip(words[i]), 10, 1, INT64_MAX, &ids[i], NULL))
            return invalid_field(error, "jobs", "must be ids separated by commas, and \"%.40s\" is none", words[i]);
    return reply_comparison(request, ids, g_strv_length(words), error);
}

/* A row for each group's best job on each model. */
static bool reply_ranking_as_csv(Request *request, const json_t *ranking, GError **error)
{
    g_autoptr(json_t) rows = json_array();
    size_t i, k;
    json_t *group, *best;
    json_array_foreach (json_object_get(ranking, "groups"), i, group)
        json_array_foreach (json_object_get(group, "best"), k, best) {
            const json_t *model =
                json_array_get(json_object_get(ranking, "models"), (size_t)json_integer_at(best, "model"));
            fold_member(best, "settings");
            json_object_del(best, "model");
            json_t *row =
                json_pack("{sI sO sO sO sO sO}", "rank", (json_int_t)i + 1, "title",
                          json_object_get(group, "title"), "confirmed", json_object_get(ranking, "confirmed"),
                          "closed", json_object_get(group, "closed"), "model", model, "best", best);
            json_array_append_new(rows, row);
        }
    return json_array_size(rows)
               ? reply_rows_as_csv(request, "ranking", rows)
               : fail(error, PROBLEM_CONFLICT, "no job has succeeded yet, so the table has no rows");
}

bool get_ranking(Request *request, GError **error)
{
    g_autoptr(json_t) ranking = ranking_make(request->services->store, request->id, request->query.by, error);
    if (!ranking || request->query.format == AS_JSON)
        return reply_json(request, MHD_HTTP_OK, g_steal_pointer(&ranking));
    return request->query.format == AS_LATEX ? reply_latex(request, "ranking", latex_ranking(ranking))
                                             : reply_ranking_as_csv(request, ranking, error);
}
