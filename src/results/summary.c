#include "results/summary.h"

static const double most_sample_bytes = 512 << 20;

const char *const summary_series_names[] = {"x",      "count",      "reached",    "reached_low", "reached_high",
                                            "within", "within_low", "within_high"};

/* What thinning looks at. It is cheap to find at every place, which the whole statistics are not. */
enum { OUTLINE_INDEX, OUTLINE_GAP, OUTLINE_GAP_MAX, OUTLINE_WITHIN, OUTLINE_COUNT, OUTLINE_WIDTH };

typedef struct {
    size_t length;
    double *columns;
} Outline;

static void add_to_outline(void *argument, const Stand *stand)
{
    const Outline *outline = argument;
    const double terms[] = {0, stand->point[DYNPG_GAP], stand->point[DYNPG_GAP_MAX], stand->is_within, 1};
    for (size_t column = OUTLINE_GAP; column < OUTLINE_WIDTH; column++)
        for (size_t place = stand->first; place < stand->end; place++)
            outline->columns[column * outline->length + place] += terms[column];
}

/* Keeps the ends, and the places of the means' extremes. */
static bool thin_places(Snapshot *snapshot, const Runs *runs, GArray *places, size_t most, GError **error)
{
    size_t length = places->len;
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)(length + most) * OUTLINE_WIDTH * sizeof(double), error))
        return false;
    g_autofree double *columns = g_new0(double, OUTLINE_WIDTH *length);
    if (!places_visit(snapshot, runs, place_at(places, 0), length, add_to_outline, &(Outline){length, columns},
                      error))
        return false;
    for (size_t place = 0; place < length; place++) {
        columns[place] = (double)place;
        for (size_t column = OUTLINE_GAP; column < OUTLINE_COUNT; column++)
            columns[column * length + place] /= columns[OUTLINE_COUNT * length + place];
    }
    Thinner *thinner = thinner_new(
        &(Thinning){{.end = length}, most, OUTLINE_COUNT, {OUTLINE_GAP, OUTLINE_GAP_MAX, OUTLINE_WITHIN}, 3});
    thinner_take(thinner, columns, length);
    g_autoptr(GArray) rows = thinner_finish(thinner);
    for (size_t i = 0; i < rows->len; i++)
        *place_at(places, i) = *place_at(places, (size_t)doubles(rows)[i * OUTLINE_COUNT]);
    g_array_set_size(places, rows->len);
    return true;
}

static void cut_to_window(GArray *places, Window window)
{
    window.axis = 0;
    for (size_t i = 0; i < places->len; i++)
        window_measure(&window, &place_at(places, i)->x, 1);
    window_add_neighbours(&window);
    g_array_set_size(places, (guint)MAX(window.first, window.end));
    g_array_remove_range(places, 0, (guint)window.first);
}

/* The runs' values at some of a summary's places. */
typedef struct {
    const Summary *summary;
    size_t first_place;
    double *numbers; /* [places][columns][seeds] */
} Samples;

static double *sample_at(const Samples *samples, size_t place, size_t column)
{
    const Summary *summary = samples->summary;
    size_t columns = summary->end_column - summary->first_column;
    return samples->numbers +
           ((place - samples->first_place) * columns + column - summary->first_column) * summary->seeds;
}

static void add_to_samples(void *argument, const Stand *stand)
{
    const Samples *samples = argument;
    const Summary *summary = samples->summary;
    for (size_t place = samples->first_place + stand->first; place < samples->first_place + stand->end; place++) {
        size_t before = (size_t)summary_series(summary, SUMMARY_COUNT)[place]++;
        for (size_t column = summary->first_column; column < summary->end_column; column++)
            sample_at(samples, place, column)[before] = missing_as_worst(column, stand->point[column]);
        summary_series(summary, SUMMARY_REACHED)[place] += stand->has_reached;
        summary_series(summary, SUMMARY_WITHIN)[place] += stand->is_within;
        summary_series(summary, summary_without_value(summary))[place] += stand->lacks_value;
    }
}

/* From the count of successes to their share, with its interval in the next two series. */
static void share_out(const Summary *summary, size_t series, size_t place)
{
    double count = summary_series(summary, SUMMARY_COUNT)[place];
    Interval interval = wilson_interval(summary_series(summary, series)[place], count);
    summary_series(summary, series)[place] /= count;
    summary_series(summary, series + 1)[place] = interval.low;
    summary_series(summary, series + 2)[place] = interval.high;
}

static void summarise_place(const Samples *samples, size_t place)
{
    const Summary *summary = samples->summary;
    double count = summary_series(summary, SUMMARY_COUNT)[place], statistics[STATISTICS];
    for (size_t column = summary->first_column; column < summary->end_column; column++) {
        statistics_of(sample_at(samples, place, column), (size_t)count, statistics);
        for (size_t i = 0; i < STATISTICS; i++)
            summary_statistic(summary, column, i)[place] = statistics[i];
    }
    share_out(summary, SUMMARY_REACHED, place);
    share_out(summary, SUMMARY_WITHIN, place);
}

/* In several passes over the traces, if the samples of all places would take too much memory. */
static bool summarise(Snapshot *snapshot, const Runs *runs, const GArray *places, const Summary *summary,
                      GError **error)
{
    size_t per_place = MAX(summary->seeds, 1) * (summary->end_column - summary->first_column);
    double room = MIN(most_sample_bytes, cost_most_memory() / 4);
    size_t at_once = MIN((size_t)(room / sizeof(double)) / per_place + 1, places->len);
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)at_once * (double)per_place * sizeof(double), error))
        return false;
    g_autofree double *numbers = g_new(double, at_once *per_place);
    for (size_t first = 0; first < places->len; first += at_once) {
        Samples samples = {summary, first, numbers};
        size_t count = MIN(at_once, places->len - first);
        if (!places_visit(snapshot, runs, place_at(places, first), count, add_to_samples, &samples, error))
            return false;
        for (size_t place = first; place < first + count; place++) {
            if (!cost_go_on(error))
                return false;
            summary_series(summary, SUMMARY_X)[place] = place_at(places, place)->x;
            summarise_place(&samples, place);
        }
    }
    return true;
}

static GArray *choose_places(Snapshot *snapshot, const Runs *runs, const SummaryQuestion *question,
                             const TraceExtent *extent, GError **error)
{
    g_autoptr(GArray) places = question->places
                                   ? g_array_copy(question->places)
                                   : places_of_job(snapshot, runs->job, extent, question->is_strict, error);
    if (places && question->window)
        cut_to_window(places, *question->window);
    bool are_few = !places || !question->most_points || places->len <= question->most_points;
    return are_few || thin_places(snapshot, runs, places, question->most_points, error) ? g_steal_pointer(&places)
                                                                                        : NULL;
}

/* No run counts anywhere. */
static void blank(Summary *summary)
{
    for (size_t series = SUMMARY_COUNT; series < summary_width(summary); series++)
        for (size_t place = 0; place < summary->length; place++)
            summary_series(summary, series)[place] =
                series == SUMMARY_COUNT || series == summary_without_value(summary) ? 0 : NAN;
}

Summary *summary_make(Snapshot *snapshot, const StoredJob *job, const SummaryQuestion *question, GError **error)
{
    TraceExtent extent;
    g_autofree uint8_t *has_ended =
        traces_extent(snapshot, job->id, &extent, error) ? runs_that_ended(snapshot, job, error) : NULL;
    Runs runs = {job, has_ended, question->axis, question->metric, question->epsilon};
    g_autoptr(GArray) places = has_ended ? choose_places(snapshot, &runs, question, &extent, error) : NULL;
    if (!places)
        return NULL;
    g_autoptr(Summary) summary = g_new(Summary, 1);
    *summary = (Summary){extent.runs, places->len, question->is_only_metric ? question->metric : DYNPG_VALUE,
                         question->is_only_metric ? question->metric + 1 : job->layout.width};
    size_t numbers = places->len * summary_width(summary) + 1;
    if (!claim_memory(&summary->claim, (double)numbers * sizeof(double), error))
        return NULL;
    summary->numbers = g_new0(double, numbers);
    if (!summarise(snapshot, &runs, places, summary, error))
        return NULL;
    /* Otherwise an external run that has sent no seconds would seem to have taken none. */
    if (question->axis == DYNPG_SECONDS && runs_lack_seconds(snapshot, job->id, 0, INT64_MAX))
        blank(summary);
    return g_steal_pointer(&summary);
}

void summary_free(Summary *summary)
{
    claim_clear(&summary->claim);
    g_free(summary->numbers);
    g_free(summary);
}
