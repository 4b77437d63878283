#include "jobs/comparison.h"

#include "jobs/summary.h"
#include "jobs/trace.h"

enum { MOST_RESAMPLED = 20000 };
/* Where a seed that never reached ε ranks. A quantile that it enters is not known. */
static const double never = 1e300;

typedef struct {
    Spec *spec;
    double epsilon;
    size_t metric;
    GArray *gaps;                 /* final, of the runs that have ended */
    GArray *steps, *interactions; /* at each trace's first point within ε */
    uint64_t reached;
} Entry;

static void entry_free(void *argument)
{
    Entry *entry = argument;
    spec_free(entry->spec);
    g_array_unref(entry->gaps);
    g_array_unref(entry->steps);
    g_array_unref(entry->interactions);
    g_free(entry);
}

static void note_gap(void *argument, const RunStanding *run)
{
    Entry *entry = argument;
    if (run->has_ended)
        g_array_append_vals(entry->gaps, entry->metric == DYNPG_GAP ? &run->gap : &run->gap_max, 1);
}

static void note_first_success(void *argument, const TraceChunk *chunk)
{
    Entry *entry = argument;
    if (chunk->first_point == 0 || !entry->steps->len) {
        g_array_append_val(entry->steps, never);
        g_array_append_val(entry->interactions, never);
    }
    guint run = entry->steps->len - 1;
    for (size_t i = 0; i < chunk->points && doubles(entry->steps)[run] == never; i++)
        if (chunk->data[entry->metric * chunk->points + i] <= entry->epsilon) {
            doubles(entry->steps)[run] = chunk->data[DYNPG_STEPS * chunk->points + i];
            doubles(entry->interactions)[run] = chunk->data[DYNPG_INTERACTIONS * chunk->points + i];
            entry->reached++;
        }
}

static bool load_entry(const Catalog *catalog, Snapshot *snapshot, const ComparisonQuestion *question, int64_t job,
                       GPtrArray *entries, GError **error)
{
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){spec_load(catalog, job, error),
                     question->epsilon,
                     question->metric,
                     g_array_new(false, false, sizeof(double)),
                     g_array_new(false, false, sizeof(double)),
                     g_array_new(false, false, sizeof(double))};
    g_ptr_array_add(entries, entry);
    if (!entry->spec)
        return false;
    const DynpgConfig *config = &entry->spec->values.config;
    entry->epsilon = isnan(entry->epsilon) ? config->epsilon : entry->epsilon;
    return runs_visit(snapshot, job, note_gap, entry, error) &&
           traces_visit(snapshot, (TraceRange){job, 0, INT64_MAX, dynpg_trace_width(config)}, note_first_success,
                        entry, error);
}

static json_t *differing_fields(const GPtrArray *entries)
{
    json_t *names = json_array();
    for (const Field *field = spec_fields; field->name; field++)
        for (guint i = 1; i < entries->len; i++) {
            const json_t *first = json_at_path(((Entry *)entries->pdata[0])->spec->json, field->name),
                         *other = json_at_path(((Entry *)entries->pdata[i])->spec->json, field->name);
            if (first != other && !json_equal(first, other)) {
                json_array_append_new(names, json_string(field->name));
                break;
            }
        }
    return names;
}

static json_t *gap_document(GArray *gaps)
{
    /* From so many seeds on, Student's interval is as good. */
    bool is_resampled = gaps->len > 1 && gaps->len <= MOST_RESAMPLED;
    Interval interval = is_resampled ? bootstrap_interval(doubles(gaps), gaps->len) : (Interval){0};
    double s[STATISTICS];
    g_autofree double *sample = g_memdup2(gaps->data, gaps->len * sizeof(double));
    statistics_of(sample, gaps->len, s);
    return json_pack("{so so so so so}", "mean", json_number_or_null(s[MEAN]), "ci_low",
                     json_number_or_null(is_resampled ? interval.low : s[CI_LOW]), "ci_high",
                     json_number_or_null(is_resampled ? interval.high : s[CI_HIGH]), "median",
                     json_number_or_null(s[MEDIAN]), "iqm", json_number_or_null(s[IQM]));
}

static json_t *cost_document(GArray *costs)
{
    double s[STATISTICS];
    statistics_of(doubles(costs), costs->len, s);
    json_t *document = json_object();
    for (size_t i = MEDIAN; i <= Q75; i++)
        json_object_set_new(document, statistic_names[i], json_number_or_null(s[i] < 1e200 ? s[i] : NAN));
    return document;
}

static json_t *row_of(Snapshot *snapshot, int64_t job, Entry *entry, const json_t *fields, GError **error)
{
    g_autoptr(json_t) stored = jobs_get(snapshot, job, error);
    if (!stored)
        return NULL;
    json_t *differs = json_object();
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *name = json_string_value(json_array_get(fields, i));
        json_t *value = json_at_path(entry->spec->json, name);
        json_object_set(differs, name, value ? value : json_null());
    }
    return json_pack("{sI sO sO so si sf so sI sI so so}", "job", (json_int_t)job, "name",
                     json_object_get(stored, "name"), "state", json_object_get(stored, "state"), "differs", differs,
                     "seeds", entry->gaps->len, "epsilon", entry->epsilon, "gap", gap_document(entry->gaps),
                     "reached", (json_int_t)entry->reached, "unreached",
                     (json_int_t)(entry->steps->len - entry->reached), "steps_to_epsilon",
                     cost_document(entry->steps), "interactions_to_epsilon", cost_document(entry->interactions));
}

static json_t *list_of(const double *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_number_or_null(numbers[i]));
    return list;
}

static bool add_curves(Snapshot *snapshot, const ComparisonQuestion *question, const GPtrArray *entries,
                       json_t *comparison, GError **error)
{
    size_t axis = question->axis < DYNPG_COLUMNS ? question->axis : DYNPG_INTERACTIONS;
    for (guint i = 0; i < entries->len && question->axis == DYNPG_COLUMNS; i++)
        axis = MIN(axis, trace_axis(&((Entry *)entries->pdata[i])->spec->values.config));
    double end = 0;
    for (guint i = 0; i < entries->len; i++) {
        g_autoptr(json_t) furthest = runs_furthest(snapshot, question->jobs[i], NULL);
        end = MAX(end, json_number_at(furthest, column_name(NULL, axis)));
    }
    g_autoptr(GArray) places = even_places(0, end, question->points);
    json_object_set_new(comparison, "axis", json_string(column_name(NULL, axis)));
    json_object_set_new(comparison, "x", list_of(doubles(places), places->len));
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = entries->pdata[i];
        g_autoptr(Summary) s = summary_make(snapshot, question->jobs[i], entry->spec,
                                            &(SummaryQuestion){entry->epsilon, entry->metric, places, axis}, error);
        if (!s)
            return false;
        json_t *curves = json_pack("{so so}", "reached", list_of(summary_series(s, SUMMARY_REACHED), s->length),
                                   "within", list_of(summary_series(s, SUMMARY_WITHIN), s->length));
        for (size_t k = MEAN; k <= Q75; k++)
            json_object_set_new(curves, statistic_names[k],
                                list_of(summary_statistic(s, entry->metric, k), s->length));
        json_object_set_new(json_array_get(json_object_get(comparison, "jobs"), i), "curves", curves);
    }
    return true;
}

json_t *comparison_make(const Catalog *catalog, const ComparisonQuestion *question, GError **error)
{
    size_t base = 0;
    while (question->baseline && base < question->count && question->jobs[base] != question->baseline)
        base++;
    if (base == question->count) {
        (void)invalid(error, question->count ? "baseline: must be one of the jobs that are compared"
                                             : "there are no jobs to compare");
        return NULL;
    }
    g_autoptr(GPtrArray) entries = g_ptr_array_new_with_free_func(entry_free);
    g_autoptr(Snapshot) snapshot = snapshot_take(catalog->store, error);
    for (size_t i = 0; i < question->count; i++)
        if (!snapshot || !load_entry(catalog, snapshot, question, question->jobs[i], entries, error))
            return NULL;
    g_autoptr(json_t) comparison =
        json_pack("{sI ss so s[]}", "baseline", (json_int_t)question->jobs[base], "metric",
                  column_name(NULL, question->metric), "fields", differing_fields(entries), "jobs");
    json_t *rows = json_object_get(comparison, "jobs");
    for (size_t i = 0; i < question->count; i++)
        if (json_array_append_new(rows, row_of(snapshot, question->jobs[i], entries->pdata[i],
                                               json_object_get(comparison, "fields"), error)) != 0)
            return NULL;
    /* Last, because it sorts the gaps, and resampling takes them in the order of their seeds. */
    const GArray *theirs = ((Entry *)entries->pdata[base])->gaps;
    for (size_t i = 0; i < question->count; i++) {
        const GArray *ours = ((Entry *)entries->pdata[i])->gaps;
        json_object_set_new(
            json_array_get(rows, i), "beats_baseline",
            json_number_or_null(chance_of_less(doubles(ours), ours->len, doubles(theirs), theirs->len)));
    }
    return !question->points || add_curves(snapshot, question, entries, comparison, error)
               ? g_steal_pointer(&comparison)
               : NULL;
}
