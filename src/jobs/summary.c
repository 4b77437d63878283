#include "jobs/summary.h"

#include "formats/fields.h"
#include "jobs/trace.h"

enum {
    MOST_PLACES = 1 << 21,
    SAMPLE_BYTES = 512 << 20, /* more than this is summarised in several passes */
};

const char *const summary_series_names[] = {"x",      "count",      "reached",    "reached_low", "reached_high",
                                            "within", "within_low", "within_high"};

/* The places of a summary: the marks of the trace's grid, closed by the longest run's end. */
static GArray *find_places(Snapshot *snapshot, const StoredJob *job, const TraceExtent *extent, GError **error)
{
    DynpgGrid grid = job->layout.grid;
    if (grid.counts_epochs) {
        g_autoptr(Trace) longest =
            trace_load(snapshot, (RunKey){job->id, extent->longest_seed}, &job->layout, error);
        return longest ? g_array_ref(longest->columns[job->layout.axis]) : NULL;
    }
    while (json_at_path(job->spec, "trace.every") && extent->last_place / grid.spacing > MOST_PLACES)
        grid.spacing *= 10;
    GArray *places = g_array_new(false, false, sizeof(double));
    for (uint64_t mark = 0; extent->runs; mark = dynpg_grid_next(&grid, mark)) {
        double x = (double)MIN(mark, extent->last_place);
        g_array_append_val(places, x);
        if (mark >= extent->last_place)
            break;
    }
    return places;
}

/* One pass over all traces, which gathers the samples at some of the places. */
typedef struct {
    const StoredJob *job;
    const SummaryQuestion *question;
    const uint8_t *has_ended; /* by index */
    const Summary *summary;
    size_t metrics, first_place, end_place;
    double *samples; /* [places][metrics][seeds] */

    /* Of the run that is being read. */
    bool has_run, has_reached;
    uint64_t seed;
    size_t next_place;
    double last_position, last[MOST_COLUMNS];
} Pass;

static double *sample_at(const Pass *pass, size_t place, size_t metric)
{
    return pass->samples + ((place - pass->first_place) * pass->metrics + metric) * pass->summary->seeds;
}

static bool is_within(const Pass *pass)
{
    return pass->last[pass->question->metric - DYNPG_VALUE] <= pass->question->epsilon;
}

static void count_run(Pass *pass)
{
    size_t place = pass->next_place++, before = (size_t)summary_series(pass->summary, SUMMARY_COUNT)[place]++;
    for (size_t metric = 0; metric < pass->metrics; metric++)
        sample_at(pass, place, metric)[before] = pass->last[metric];
    summary_series(pass->summary, SUMMARY_REACHED)[place] += pass->has_reached;
    summary_series(pass->summary, SUMMARY_WITHIN)[place] += is_within(pass);
}

static void close_run(Pass *pass)
{
    const double *x = summary_series(pass->summary, SUMMARY_X);
    while (pass->has_run && pass->next_place < pass->end_place &&
           (pass->has_ended[pass->seed - pass->job->first_seed] || x[pass->next_place] <= pass->last_position))
        count_run(pass);
    pass->has_reached = false;
    pass->next_place = pass->first_place;
}

/* Whether a point at this position does not count at the place yet. Halfway between two, it takes the later. */
static bool lies_beyond(const Pass *pass, double position, size_t place)
{
    const double *x = summary_series(pass->summary, SUMMARY_X);
    if (pass->question->is_strict || place + 1 == pass->summary->length)
        return position > x[place];
    return position - x[place] >= x[place + 1] - position;
}

static void read_chunk(void *argument, const TraceChunk *chunk)
{
    Pass *pass = argument;
    const SummaryQuestion *question = pass->question;
    if (chunk->first_point == 0) {
        close_run(pass);
        pass->has_run = true;
        pass->seed = chunk->key.seed;
    }
    const double *axis = chunk->data + question->axis * chunk->points;
    for (size_t i = 0; i < chunk->points && pass->next_place < pass->end_place; i++) {
        while (chunk->first_point + i && pass->next_place < pass->end_place &&
               lies_beyond(pass, axis[i], pass->next_place))
            count_run(pass);
        for (size_t metric = 0; metric < pass->metrics; metric++)
            pass->last[metric] = chunk->data[(DYNPG_VALUE + metric) * chunk->points + i];
        pass->last_position = axis[i];
        pass->has_reached |= is_within(pass);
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

static bool summarise(Snapshot *snapshot, Pass pass, GError **error)
{
    const StoredJob *job = pass.job;
    TraceRange range = {job->id, job->first_seed, job->first_seed + job->seeds - 1, job->layout.width};
    if (!traces_visit(snapshot, range, read_chunk, &pass, error))
        return false;
    close_run(&pass);
    for (size_t place = pass.first_place; place < pass.end_place; place++) {
        double count = summary_series(pass.summary, SUMMARY_COUNT)[place], statistics[STATISTICS];
        for (size_t metric = 0; metric < pass.metrics; metric++) {
            statistics_of(sample_at(&pass, place, metric), (size_t)count, statistics);
            for (size_t i = 0; i < STATISTICS; i++)
                summary_statistic(pass.summary, DYNPG_VALUE + metric, i)[place] = statistics[i];
        }
        share_out(pass.summary, SUMMARY_REACHED, place);
        share_out(pass.summary, SUMMARY_WITHIN, place);
    }
    return true;
}

typedef struct {
    const StoredJob *job;
    uint8_t *has_ended;
} Endings;

static void note_ending(void *argument, const RunStanding *run)
{
    const Endings *endings = argument;
    uint64_t seed = run->seed;
    if (seed - endings->job->first_seed < endings->job->seeds)
        endings->has_ended[seed - endings->job->first_seed] = run->stop_reason != NULL;
}

GArray *even_places(double start, double end, size_t count, bool is_logarithmic)
{
    GArray *places = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; end > start && i + 1 < count; i++) {
        double share = (double)i / (double)(count - 1);
        double x = is_logarithmic ? start * pow(end / start, share) : start + (end - start) * share;
        g_array_append_val(places, x);
    }
    return g_array_append_val(places, end);
}

Summary *summary_make(Snapshot *snapshot, const StoredJob *job, const SummaryQuestion *question, GError **error)
{
    TraceExtent extent;
    g_autofree uint8_t *has_ended = g_new0(uint8_t, job->seeds);
    if (!traces_extent(snapshot, job->id, &extent, error) ||
        !runs_visit(snapshot, job->id, note_ending, &(Endings){job, has_ended}, error))
        return NULL;
    g_autoptr(GArray) places =
        question->places ? g_array_ref((GArray *)question->places) : find_places(snapshot, job, &extent, error);
    if (!places)
        return NULL;
    g_autoptr(Summary) summary = g_new(Summary, 1);
    size_t metrics = job->layout.width - DYNPG_VALUE;
    *summary = (Summary){extent.runs, places->len,
                         g_new0(double, places->len *(SUMMARY_SERIES + metrics * STATISTICS) + 1)};
    for (size_t place = 0; place < places->len; place++)
        summary_series(summary, SUMMARY_X)[place] = doubles(places)[place];

    size_t at_once = MIN(SAMPLE_BYTES / (MAX(extent.runs, 1) * metrics * sizeof(double)) + 1, places->len);
    g_autofree double *samples = g_new(double, at_once *metrics *extent.runs);
    for (size_t first = 0; first < places->len; first += at_once) {
        Pass pass = {job,
                     question,
                     has_ended,
                     summary,
                     metrics,
                     first,
                     MIN(first + at_once, places->len),
                     .samples = samples};
        if (!summarise(snapshot, pass, error))
            return NULL;
    }
    return g_steal_pointer(&summary);
}

void summary_free(Summary *summary)
{
    g_free(summary->numbers);
    g_free(summary);
}
