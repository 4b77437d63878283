#include "results/comparison.h"

#include "results/lineup.h"
#include "results/summary.h"
#include "spec/warnings.h"
#include "store/trace.h"

enum { MOST_RESAMPLED = 20000 };
/* Where a seed that never reached ε ranks. A quantile that it enters is not known. */
static const double never = 1e300;

/* Numbers that are gathered for each run. */
enum {
    FINAL_METRIC, /* this and the next three are of the runs that have ended */
    FINAL_GAP,
    FINAL_STEPS,
    FINAL_INTERACTIONS,
    STEPS_TO_EPSILON, /* this and the next are of each trace's first point within ε */
    INTERACTIONS_TO_EPSILON,
    SAMPLES
};

typedef struct {
    const Contender *contender;
    const StoredJob *job; /* the contender's */
    double epsilon;
    size_t metric;
    GArray *samples[SAMPLES];
    json_t *stop_reasons; /* how many runs ended for each */
    uint64_t within, reached, without_value;
    Claim claim;
} Entry;

static void entry_free(void *argument)
{
    Entry *entry = argument;
    for (size_t i = 0; i < SAMPLES; i++)
        g_array_unref(entry->samples[i]);
    json_decref(entry->stop_reasons);
    claim_clear(&entry->claim);
    g_free(entry);
}

static Entry *entry_at(const GPtrArray *entries, size_t index) { return entries->pdata[index]; }

/* For all its samples, and the copies that are sorted. If it fails, so does reading the next row. */
static void claim_for_run(Entry *entry, size_t runs)
{
    claim_memory(&entry->claim, MAX(entry->claim.memory, (double)runs * (SAMPLES + 2) * sizeof(double)), NULL);
}

static void note_result(void *argument, const RunStanding *run)
{
    Entry *entry = argument;
    if (!run->stop_reason)
        return;
    double metric = entry->metric == DYNPG_GAP ? run->gap : run->gap_max;
    const double numbers[] = {missing_as_worst(entry->metric, metric), missing_as_worst(DYNPG_GAP, run->gap),
                              run->steps, run->interactions};
    for (size_t i = FINAL_METRIC; i <= FINAL_INTERACTIONS; i++)
        g_array_append_vals(entry->samples[i], &numbers[i], 1);
    claim_for_run(entry, entry->samples[FINAL_METRIC]->len);
    entry->within += metric <= entry->epsilon;
    entry->without_value += isnan(metric) != 0;
    json_object_set_new(entry->stop_reasons, run->stop_reason,
                        json_integer(json_integer_at(entry->stop_reasons, run->stop_reason) + 1));
}

static void note_first_success(void *argument, const TraceChunk *chunk)
{
    Entry *entry = argument;
    GArray *steps = entry->samples[STEPS_TO_EPSILON], *interactions = entry->samples[INTERACTIONS_TO_EPSILON];
    if (chunk->first_point == 0 || !steps->len) {
        g_array_append_val(steps, never);
        g_array_append_val(interactions, never);
        claim_for_run(entry, steps->len);
    }
    guint run = steps->len - 1;
    for (size_t i = 0; i < chunk->points && doubles(steps)[run] == never; i++)
        if (chunk->data[entry->metric * chunk->points + i] <= entry->epsilon) {
            doubles(steps)[run] = chunk->data[DYNPG_STEPS * chunk->points + i];
            doubles(interactions)[run] = chunk->data[DYNPG_INTERACTIONS * chunk->points + i];
            entry->reached++;
        }
}

static bool load_entry(Snapshot *snapshot, const ComparisonQuestion *question, const Contender *contender,
                       GPtrArray *entries, GError **error)
{
    const StoredJob *job = contender->job;
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){contender, job, isnan(question->epsilon) ? job->epsilon : question->epsilon, question->metric,
                     .stop_reasons = json_object()};
    for (size_t i = 0; i < SAMPLES; i++)
        entry->samples[i] = g_array_new(false, false, sizeof(double));
    g_ptr_array_add(entries, entry);
    return runs_visit(snapshot, job->id, note_result, entry, error) &&
           traces_visit(snapshot, (TraceRange){job->id, 0, INT64_MAX, job->layout.width}, note_first_success, entry,
                        error);
}

static bool is_same_method(const Entry *first, const Entry *second, const json_t *swept, bool as_posted)
{
    for (size_t i = 0; i < json_array_size(swept); i++) {
        const char *field = json_string_value(json_array_get(swept, i));
        if (!is_field_of_problem(field) && !contenders_agree(first->contender, second->contender, field, as_posted))
            return false;
    }
    return true;
}

/* For each problem that has one, its baseline: the chosen job, or the same method on that problem. */
static GHashTable *find_baselines(const GPtrArray *entries, Entry *chosen, const json_t *swept, bool as_posted)
{
    GHashTable *baselines = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_insert(baselines, chosen->contender->problem, chosen);
    for (guint i = 0; i < entries->len; i++) {
        Entry *entry = entry_at(entries, i);
        char *problem = entry->contender->problem;
        if (!g_hash_table_contains(baselines, problem) && is_same_method(entry, chosen, swept, as_posted))
            g_hash_table_insert(baselines, problem, entry);
    }
    return baselines;
}

static void gap_statistics(const GArray *gaps, double s[STATISTICS])
{
    g_autofree double *sample = g_memdup2(gaps->data, gaps->len * sizeof(double));
    statistics_of(sample, gaps->len, s);
    /* From so many seeds on, Student's interval is as good. */
    if (gaps->len > 1 && gaps->len <= MOST_RESAMPLED && isfinite(s[MEAN])) {
        Interval interval = bootstrap_interval(doubles(gaps), gaps->len);
        s[CI_LOW] = interval.low;
        s[CI_HIGH] = interval.high;
    }
}

static json_t *statistics_document(const double s[STATISTICS])
{
    const size_t shown[] = {MEAN, CI_LOW, CI_HIGH, MEDIAN, IQM, STD};
    json_t *document = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(shown); i++)
        json_object_set_new(document, statistic_names[shown[i]], json_number_or_null(s[shown[i]]));
    return document;
}

/* The share falls as the gap grows, so the interval's ends change places. */
static json_t *closed_document(const DynpgGapScale *scale, const double gap[STATISTICS])
{
    double closed[STATISTICS];
    for (size_t i = 0; i < STATISTICS; i++) {
        double mirrored = gap[i == CI_LOW ? CI_HIGH : i == CI_HIGH ? CI_LOW : i];
        closed[i] = isfinite(mirrored) ? dynpg_gap_closed(scale, mirrored) : NAN;
    }
    closed[STD] = isfinite(gap[STD]) && scale->uniform_gap == 0 ? 0 : gap[STD] / scale->uniform_gap;
    return statistics_document(closed);
}

static json_t *cost_document(const GArray *costs, bool is_counted)
{
    double s[STATISTICS];
    statistics_of(doubles(costs), is_counted ? costs->len : 0, s);
    json_t *document = json_object();
    for (size_t i = MEDIAN; i <= Q75; i++)
        json_object_set_new(document, statistic_names[i], json_number_or_null(s[i] < 1e200 ? s[i] : NAN));
    return document;
}

static json_t *median_of(const GArray *sample, bool is_counted)
{
    double s[STATISTICS];
    statistics_of(doubles(sample), is_counted ? sample->len : 0, s);
    return json_number_or_null(s[MEDIAN]);
}

/* A copy, because resampling takes the gaps in the order of their seeds. What is mere rounding is 0 in it. */
static GArray *resolved_gaps(const Entry *entry, double resolution)
{
    GArray *gaps = g_array_copy(entry->samples[FINAL_METRIC]);
    for (guint i = 0; i < gaps->len; i++)
        if (doubles(gaps)[i] <= resolution)
            doubles(gaps)[i] = 0;
    return gaps;
}

static json_t *chance_to_beat(const Entry *entry, const Entry *baseline)
{
    if (!baseline)
        return json_null();
    double resolution = fmax(entry->job->scale.resolution, baseline->job->scale.resolution);
    g_autoptr(GArray) ours = resolved_gaps(entry, resolution);
    g_autoptr(GArray) theirs = resolved_gaps(baseline, resolution);
    return json_number_or_null(chance_of_less(doubles(ours), ours->len, doubles(theirs), theirs->len));
}

static json_t *row_of(const Entry *entry, const Entry *baseline, const json_t *fields)
{
    const StoredJob *job = entry->job;
    GArray *const *samples = entry->samples;
    json_t *row = json_object();
    double metric[STATISTICS], gap[STATISTICS];
    gap_statistics(samples[FINAL_METRIC], metric);
    if (entry->metric != DYNPG_GAP)
        gap_statistics(samples[FINAL_GAP], gap);
    /* An exact job has the model instead of interactions, which is not the same as needing none. */
    bool interacts = job->layout.axis == DYNPG_INTERACTIONS;
    job_add_verdict(job->row);
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"job", json_integer(job->id)},
        {"name", json_incref(json_object_get(job->row, "name"))},
        {"state", json_string(job_state_names[job->state])},
        {"differs", contender_values(entry->contender, fields)},
        {"seeds", json_integer(samples[FINAL_METRIC]->len)},
        {"epsilon", json_number_or_null(entry->epsilon)},
        {"gap", statistics_document(metric)},
        {"reached", json_integer((json_int_t)entry->reached)},
        {"unreached", json_integer((json_int_t)(samples[STEPS_TO_EPSILON]->len - entry->reached))},
        {"steps_to_epsilon", cost_document(samples[STEPS_TO_EPSILON], true)},
        {"interactions_to_epsilon", cost_document(samples[INTERACTIONS_TO_EPSILON], interacts)},
        {"beats_baseline", chance_to_beat(entry, baseline)},
        {"baseline", baseline ? json_integer(baseline->job->id) : json_null()},
        {"within", json_integer((json_int_t)entry->within)},
        {"closed", closed_document(&job->scale, entry->metric == DYNPG_GAP ? metric : gap)},
        {"optimal_value", json_number_or_null(job->scale.optimal_value)},
        {"uniform_gap", json_number_or_null(job->scale.uniform_gap)},
        {"steps_used", median_of(samples[FINAL_STEPS], true)},
        {"interactions_used", median_of(samples[FINAL_INTERACTIONS], interacts)},
        {"stop_reasons", json_incref(entry->stop_reasons)},
        {"warnings", json_incref(json_object_get(job->row, "warnings"))},
        {"resolution", json_number_or_null(job->scale.resolution)},
        {"without_value", json_integer((json_int_t)entry->without_value)},
        {"method", json_pack("s?", json_text_at(job->spec, "method"))},
        {"mdp", json_incref(json_object_get(entry->contender->mdp, "id"))},
        {"mdp_name", json_incref(json_object_get(entry->contender->mdp, "name"))},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(members); i++)
        json_object_set_new(row, members[i].name, members[i].value);
    return row;
}

static bool add_curves(Snapshot *snapshot, const ComparisonQuestion *question, const GPtrArray *entries,
                       json_t *comparison, GError **error)
{
    size_t axis = question->axis < DYNPG_COLUMNS ? question->axis : DYNPG_INTERACTIONS;
    for (guint i = 0; i < entries->len && question->axis == DYNPG_COLUMNS; i++)
        axis = MIN(axis, entry_at(entries, i)->job->layout.axis);
    double end = 0;
    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(json_t) furthest = runs_furthest(snapshot, entry_at(entries, i)->job->id, NULL);
        end = MAX(end, json_number_at(furthest, column_names[axis]));
    }
    /* A logarithmic axis cannot start at 0. Counts start at 1, and a run takes some microseconds. */
    double least = question->is_logarithmic ? (axis == DYNPG_SECONDS ? 1e-6 : 1) : 0;
    g_autoptr(GArray) places = places_even(question->from > 0 ? question->from : least, MIN(end, question->to),
                                           question->points, question->is_logarithmic);
    json_object_set_new(comparison, "axis", json_string(column_names[axis]));
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entry_at(entries, i);
        SummaryQuestion curve = {entry->epsilon, entry->metric, axis, places, .is_only_metric = true};
        g_autoptr(Summary) s = summary_make(snapshot, entry->job, &curve, error);
        if (!s)
            return false;
        if (i == 0)
            json_object_set_new(comparison, "x", json_list_of(summary_series(s, SUMMARY_X), s->length));
        json_t *curves =
            json_pack("{so so}", "reached", json_list_of(summary_series(s, SUMMARY_REACHED), s->length), "within",
                      json_list_of(summary_series(s, SUMMARY_WITHIN), s->length));
        json_object_set_new(curves, "without_value",
                            json_list_of(summary_series(s, summary_without_value(s)), s->length));
        const size_t shown[] = {MEAN, MEDIAN, Q25, Q75, STD};
        for (size_t k = 0; k < G_N_ELEMENTS(shown); k++)
            json_object_set_new(curves, statistic_names[shown[k]],
                                json_list_of(summary_statistic(s, entry->metric, shown[k]), s->length));
        json_object_set_new(json_array_get(json_object_get(comparison, "jobs"), i), "curves", curves);
    }
    return true;
}

/* A link to a comparison outlives some of its jobs. Those that never existed stay in, to be refused. */
static GArray *without_deleted(Snapshot *snapshot, const ComparisonQuestion *question, json_t *missing)
{
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    bool has_baseline = !question->baseline;
    for (size_t i = 0; i < question->count; i++) {
        has_baseline |= question->jobs[i] == question->baseline;
        if (jobs_was_deleted(snapshot, question->jobs[i]))
            json_array_append_new(missing, json_integer(question->jobs[i]));
        else
            g_array_append_val(ids, question->jobs[i]);
    }
    if (!has_baseline && jobs_was_deleted(snapshot, question->baseline))
        json_array_append_new(missing, json_integer(question->baseline));
    return ids;
}

static bool choose_baseline(Snapshot *snapshot, const ComparisonQuestion *question, const GArray *ids, size_t *base,
                            GError **error)
{
    if (!question->count)
        return invalid(error, "there are no jobs to compare");
    if (!ids->len)
        return fail(error, PROBLEM_NOT_FOUND, "there is no job %" G_GINT64_FORMAT "%s any more", question->jobs[0],
                    question->count > 1 ? ", nor any of the others," : "");
    for (*base = 0; *base < ids->len; ++*base)
        if (g_array_index(ids, int64_t, *base) == question->baseline)
            return true;
    *base = 0;
    return !question->baseline || jobs_was_deleted(snapshot, question->baseline) ||
           invalid_field(error, "baseline", "must be one of the jobs that are compared");
}

json_t *comparison_make(Store *store, const ComparisonQuestion *question, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    g_autoptr(json_t) missing = json_array();
    g_autoptr(GArray) ids = snapshot ? without_deleted(snapshot, question, missing) : NULL;
    g_auto(Lineup) lineup = {0};
    size_t base;
    if (!ids || !choose_baseline(snapshot, question, ids, &base, error) ||
        !lineup_load(snapshot, &g_array_index(ids, int64_t, 0), ids->len, &lineup, error))
        return NULL;
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    for (size_t i = 0; i < ids->len; i++)
        if (!load_entry(snapshot, question, contender_at(lineup.contenders, i), entries, error))
            return NULL;
    bool as_posted = contenders_know_requests(lineup.contenders);
    json_t *fields = contenders_differences(lineup.contenders, false),
           *swept = contenders_differences(lineup.contenders, as_posted), *rows = json_array();
    g_autoptr(json_t) comparison = json_pack(
        "{sI ss so so sO so}", "baseline", (json_int_t)entry_at(entries, base)->job->id, "metric",
        column_names[question->metric], "fields", fields, "swept", swept, "missing", missing, "jobs", rows);
    g_autoptr(GHashTable) baselines = find_baselines(entries, entry_at(entries, base), swept, as_posted);
    for (size_t i = 0; i < entries->len; i++) {
        const Entry *entry = entry_at(entries, i);
        json_array_append_new(rows,
                              row_of(entry, g_hash_table_lookup(baselines, entry->contender->problem), fields));
        if (!cost_go_on(error))
            return NULL;
    }
    return !question->points || add_curves(snapshot, question, entries, comparison, error)
               ? g_steal_pointer(&comparison)
               : NULL;
}
