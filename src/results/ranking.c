#include "results/ranking.h"

#include <string.h>

#include "results/aggregate.h"
#include "results/winners.h"
#include "spec/spec.h"
#include "store/experiments.h"
#include "support/cost.h"
#include "support/json_out.h"

enum { MOST_BY = 8 };

typedef struct {
    Snapshot *snapshot;
    char **by;
    GHashTable *model_of_problem; /* its index, plus 1 */
    json_t *models;
    GPtrArray *first_winners; /* by model */
    RankingFacts facts;
} Ranking;

static void ranking_clear(Ranking *ranking)
{
    g_strfreev(ranking->by);
    g_hash_table_unref(ranking->model_of_problem);
    json_decref(ranking->models);
    g_ptr_array_unref(ranking->first_winners);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ranking, ranking_clear)

static void note_budget(Ranking *ranking, size_t model, const Contender *winner)
{
    const Contender *first = contender_at(ranking->first_winners, model);
    if (!first)
        ranking->first_winners->pdata[model] = (void *)winner;
    else if (!contenders_agree(first, winner, "gradient", false) ||
             !contenders_agree(first, winner, "stop.interactions", false) ||
             !contenders_agree(first, winner, "stop.steps", true))
        ranking->facts.has_unequal_budgets = true;
}

static void note_origin(RankingFacts *facts, const StoredJob *winner, const json_t *settings, size_t tried)
{
    bool is_sampled = g_strcmp0(json_text_at(winner->spec, "gradient"), "sampled") == 0;
    facts->has_sampled |= is_sampled;
    facts->may_have_picked |= is_sampled && !earlier_win(winner);
    facts->has_picked |= tried > 1;
    for (size_t i = 0; i < json_array_size(settings); i++)
        if (json_object_get(json_member(winner->tuning, "swept"), json_string_value(json_array_get(settings, i))))
            facts->has_picked = true;
}

/* From one group's jobs on one model. Adds the best to the group, and its runs to the scores. */
static bool add_best(Ranking *ranking, size_t model, const GPtrArray *jobs, const json_t *settings, json_t *group,
                     GPtrArray *scores, GError **error)
{
    g_auto(Score) winner = {0};
    size_t tried = 0;
    if (jobs && !pick_winner(ranking->snapshot, jobs, settings, &winner, &tried, error))
        return false;
    if (!winner.contender)
        return json_array_append_new(json_object_get(group, "missing"), json_integer((json_int_t)model)) == 0;
    const StoredJob *job = winner.contender->job;
    note_origin(&ranking->facts, job, settings, tried);
    json_t *values = contender_values(winner.contender, settings);
    json_object_update(values, json_member(earlier_win(job), "settings"));
    json_int_t best_of = MAX((json_int_t)tried, json_integer_at(earlier_win(job), "tried"));
    json_int_t runs = winner.closed->len, without_value = (json_int_t)winner.without_value;
    json_array_append_new(
        json_object_get(group, "best"),
        json_pack("{sI sI sI so sI sI sI sb so sb sO}", "model", (json_int_t)model, "mdp",
                  json_integer_at(json_array_get(ranking->models, model), "mdp"), "job", (json_int_t)job->id,
                  "closed", json_number_or_null(without_value ? NAN : winner.sum / (double)runs), "runs", runs,
                  "without_value", without_value, "tried", best_of, "external", job_is_external(job->row),
                  "settings", values, "at_edge", json_array_size(winner.edges) > 0, "edges", winner.edges));
    json_object_update_new(group,
                           json_pack("{sI sI}", "runs", json_integer_at(group, "runs") + runs, "without_value",
                                     json_integer_at(group, "without_value") + without_value));
    note_budget(ranking, model, winner.contender);
    g_ptr_array_add(scores, g_steal_pointer(&winner.closed));
    return claim_memory(NULL, (double)runs * sizeof(double), error);
}

static void free_list(void *list)
{
    if (list)
        g_ptr_array_unref(list);
}

static void free_scores(void *scores) { g_array_unref(scores); }

/* NULL for the models on which there are none. */
static GPtrArray *split_by_model(const Ranking *ranking, const GPtrArray *jobs)
{
    GPtrArray *by_model = g_ptr_array_new_with_free_func(free_list);
    g_ptr_array_set_size(by_model, (int)json_array_size(ranking->models));
    for (guint i = 0; i < jobs->len; i++) {
        size_t place =
            GPOINTER_TO_SIZE(g_hash_table_lookup(ranking->model_of_problem, contender_at(jobs, i)->problem));
        if (!place)
            continue;
        if (!by_model->pdata[place - 1])
            by_model->pdata[place - 1] = g_ptr_array_new();
        g_ptr_array_add(by_model->pdata[place - 1], jobs->pdata[i]);
    }
    return by_model;
}

/* An external job goes by its method's name. */
static json_t *value_by(const Contender *contender, const char *field)
{
    const StoredJob *job = contender->job;
    bool is_method = strcmp(field, "algorithm") == 0 && job_is_external(job->row);
    json_t *value = strcmp(field, "name") == 0 ? json_object_get(job->row, "name")
                                               : json_at_path(job->spec, is_method ? "method" : field);
    return value ? value : json_null();
}

static char *title_by(const Contender *contender, const char *field)
{
    const json_t *value = value_by(contender, field);
    if (strcmp(field, "algorithm") == 0)
        return g_strdup(spec_method_title(contender->job->spec));
    if (json_is_string(value))
        return g_strdup(json_string_value(value));
    g_autofree char *text = json_to_text(value);
    return json_is_null(value) ? g_strconcat("no ", field, NULL) : g_strconcat(field, " = ", text, NULL);
}

/* {group, title}. The title keeps an external method apart from an algorithm of the same name. */
static json_t *group_of(const Ranking *ranking, const Contender *contender)
{
    g_autoptr(json_t) values = json_array();
    g_autoptr(GString) title = g_string_new(NULL);
    for (char **field = ranking->by; *field; field++) {
        g_autofree char *part = title_by(contender, *field);
        g_string_append_printf(title, "%s%s", field == ranking->by ? "" : ", ", part);
        json_array_append(values, value_by(contender, *field));
    }
    return json_pack("{sO ss}", "group", ranking->by[1] ? values : json_array_get(values, 0), "title", title->str);
}

static char *group_key(const Ranking *ranking, const Contender *contender)
{
    g_autoptr(json_t) group = group_of(ranking, contender);
    return json_to_text(group);
}

/* Adds nothing if none of the jobs takes part. */
static bool add_group(Ranking *ranking, const GPtrArray *jobs, GPtrArray *groups, GError **error)
{
    g_autoptr(json_t) group = group_of(ranking, contender_at(jobs, 0));
    json_object_update_new(group, json_pack("{s[] s[]}", "best", "missing"));
    g_autoptr(json_t) settings = settings_among(jobs, ranking->by);
    g_autoptr(GPtrArray) by_model = split_by_model(ranking, jobs);
    g_autoptr(GPtrArray) scores = g_ptr_array_new_with_free_func(free_scores);
    for (guint model = 0; model < by_model->len; model++)
        if (!add_best(ranking, model, by_model->pdata[model], settings, group, scores, error))
            return false;
    if (!scores->len)
        return true;
    Aggregate all;
    if (!aggregate_scores(scores, &all, error))
        return false;
    json_object_update_new(group,
                           json_pack("{s{so so so so so} so so so}", "closed", "iqm", json_number_or_null(all.iqm),
                                     "ci_low", json_number_or_null(all.iqm_interval.low), "ci_high",
                                     json_number_or_null(all.iqm_interval.high), "mean",
                                     json_number_or_null(all.mean), "median", json_number_or_null(all.median),
                                     "profile", json_list_of(all.profile, PROFILE_LEVELS), "profile_low",
                                     json_list_of(all.profile_low, PROFILE_LEVELS), "profile_high",
                                     json_list_of(all.profile_high, PROFILE_LEVELS)));
    g_ptr_array_add(groups, g_steal_pointer(&group));
    return true;
}

enum { CRITERIA = 4 };

/* The higher the better. A group that lacks a model may have been spared the hardest. */
static void find_standing(const json_t *group, double standing[CRITERIA])
{
    const json_t *closed = json_object_get(group, "closed");
    standing[0] = -(double)json_array_size(json_object_get(group, "missing"));
    standing[1] = fmax(json_number_or_nan(closed, "iqm"), -INFINITY);
    standing[2] = -json_number_at(group, "without_value") / json_number_at(group, "runs");
    standing[3] = fmax(json_number_or_nan(closed, "mean"), -INFINITY);
}

static int compare_groups(const void *a, const void *b)
{
    double first[CRITERIA], second[CRITERIA];
    find_standing(*(json_t *const *)a, first);
    find_standing(*(json_t *const *)b, second);
    for (size_t i = 0; i < CRITERIA; i++)
        if (first[i] != second[i])
            return first[i] > second[i] ? -1 : 1;
    return 0;
}

/* Each group's jobs, in the order of their first ones. */
static GPtrArray *split_by_group(const Ranking *ranking, const GPtrArray *jobs)
{
    GPtrArray *groups = g_ptr_array_new_with_free_func(free_list);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < jobs->len && cost_go_on(NULL); i++) {
        g_autofree char *key = group_key(ranking, contender_at(jobs, i));
        GPtrArray *members = g_hash_table_lookup(by_key, key);
        if (!members) {
            g_ptr_array_add(groups, members = g_ptr_array_new());
            g_hash_table_insert(by_key, g_steal_pointer(&key), members);
        }
        g_ptr_array_add(members, jobs->pdata[i]);
    }
    return groups;
}

static void free_json(void *json) { json_decref(json); }

static json_t *rank_groups(Ranking *ranking, const GPtrArray *jobs, GError **error)
{
    g_autoptr(GPtrArray) by_group = split_by_group(ranking, jobs);
    g_autoptr(GPtrArray) groups = g_ptr_array_new_with_free_func(free_json);
    for (guint i = 0; i < by_group->len; i++)
        if (!add_group(ranking, by_group->pdata[i], groups, error))
            return NULL;
    g_ptr_array_sort(groups, compare_groups);
    json_t *list = json_array();
    for (guint i = 0; i < groups->len; i++)
        json_array_append(list, groups->pdata[i]);
    return list;
}

/* Returns the jobs that take no part. */
static json_t *find_models(Ranking *ranking, const GPtrArray *jobs)
{
    json_t *left_out = json_array();
    for (guint i = 0; i < jobs->len; i++) {
        const Contender *contender = contender_at(jobs, i);
        const StoredJob *job = contender->job;
        ranking->facts.has_confirming |= earlier_win(job) != NULL;
        ranking->facts.other_jobs += takes_part(job) && !earlier_win(job);
        if (!takes_part(job)) {
            json_array_append_new(left_out,
                                  json_pack("{sI ss sb}", "job", (json_int_t)job->id, "state",
                                            job_state_names[job->state], "external", job_is_external(job->row)));
        } else if (!g_hash_table_contains(ranking->model_of_problem, contender->problem)) {
            json_array_append_new(ranking->models,
                                  json_pack("{sO sO sf sO?}", "mdp", json_object_get(contender->mdp, "id"), "name",
                                            json_object_get(contender->mdp, "name"), "gamma", job->gamma, "horizon",
                                            json_object_get(job->spec, "horizon")));
            g_hash_table_insert(ranking->model_of_problem, contender->problem,
                                GSIZE_TO_POINTER(json_array_size(ranking->models)));
            g_ptr_array_add(ranking->first_winners, NULL);
            ranking->facts.trivial_models += job->scale.uniform_gap == 0;
        }
    }
    return left_out;
}

static bool check_by(char **by, GError **error)
{
    if (!by[0] || g_strv_length(by) > MOST_BY)
        return invalid_field(error, "by", "must be 1 to %d fields of a spec, or name, with commas between them",
                             MOST_BY);
    for (; *by; by++)
        if (strcmp(g_strstrip(*by), "name") != 0 && !spec_check_field_name(*by, error))
            return fail_in(error, "by");
    return true;
}

static bool load_jobs(Snapshot *snapshot, int64_t experiment, Lineup *lineup, GError **error)
{
    int64_t total;
    Filter filter = {OLDEST_FIRST, .experiment = (uint64_t)experiment};
    g_autoptr(GArray) ids = records_page(snapshot, RECORD_JOB, &filter, (Page){INT64_MAX}, &total, error);
    return ids && lineup_load(snapshot, (const int64_t *)(void *)ids->data, ids->len, lineup, error);
}

static json_t *levels_document(void)
{
    json_t *levels = json_array();
    for (size_t level = 0; level < PROFILE_LEVELS; level++)
        json_array_append_new(levels, json_real(profile_level(level)));
    return levels;
}

json_t *ranking_make(Store *store, int64_t experiment, const char *by, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    g_autoptr(json_t) row = snapshot ? experiments_get(snapshot, experiment, error) : NULL;
    if (!by)
        by = json_member(row, "confirmed_by") ? json_text_at(row, "confirmed_by") : "algorithm";
    g_auto(Lineup) lineup = {0};
    g_auto(Ranking) ranking = {snapshot,     g_strsplit(by, ",", -1), g_hash_table_new(g_str_hash, g_str_equal),
                               json_array(), g_ptr_array_new(),       {json_integer_at(row, "confirms")}};
    if (!row || !check_by(ranking.by, error) || !load_jobs(snapshot, experiment, &lineup, error))
        return NULL;
    g_autoptr(json_t) left_out = find_models(&ranking, lineup.contenders);
    g_autoptr(json_t) groups = rank_groups(&ranking, lineup.contenders, error);
    if (!groups || !cost_go_on(error))
        return NULL;
    bool is_confirmed = ranking_is_confirmed(ranking.facts);
    json_t *answer = json_pack("{ss sb sb sn sO so sO sO}", "by", by, "confirmed", is_confirmed, "fresh_seeds",
                               is_confirmed && ranking.facts.has_sampled, "notes", "models", ranking.models,
                               "levels", levels_document(), "left_out", left_out, "groups", groups);
    json_object_set_new(answer, "notes", ranking_notes(answer, ranking.facts));
    return answer;
}
