#include "jobs/summary.h"

#include "jobs/trace.h"

enum {
    MOST_PLACES = 1 << 21,
    SAMPLE_BYTES = 512 << 20, /* more than this is summarised in several passes */
};

const char *const summary_series_names[] = {"x",      "count",      "reached",    "reached_low", "reached_high",
                                            "within", "within_low", "within_high"};

/* The places of a summary: the marks of the trace's grid, closed by the longest run's end. */
static GArray *find_places(Snapshot *snapshot, int64_t job, const Spec *spec, const TraceExtent *extent,
                           GError **error)
{
    const DynpgConfig *config = &spec->values.config;
    DynpgGrid grid = dynpg_trace_grid(config, spec_mdp(spec));
    if (grid.counts_epochs) {
        g_autoptr(Trace) longest = trace_load(snapshot, (RunKey){job, extent->longest_seed}, config, error);
        return longest ? g_array_ref(longest->columns[trace_axis(config)]) : NULL;
    }
    while (config->trace.every && extent->last_place / grid.spacing > MOST_PLACES)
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
    const Spec *spec;
    const SummaryQuestion *question;
    const uint8_t *has_ended; /* by index */
    const Summary *summary;
    size_t metrics, first_place, end_place;
    double *samples; /* [places][metrics][seeds] */

    /* Of the run that is being read. */
    bool has_run, has_reached;
    uint64_t seed;
    size_t next_place;
    double last[MOST_COLUMNS];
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
    while (pass->has_run && pass->has_ended[pass->seed - pass->spec->values.first_seed] &&
           pass->next_place < pass->end_place)
        count_run(pass);
    pass->has_reached = false;
    pass->next_place = pass->first_place;
}

static void count_up_to(Pass *pass, double x)
{
    while (pass->next_place < pass->end_place && summary_series(pass->summary, SUMMARY_X)[pass->next_place] <= x)
        count_run(pass);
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
    const double *axis =
        chunk->data + (question->places ? question->axis : trace_axis(&pass->spec->values.config)) * chunk->points;
    for (size_t i = 0; i < chunk->points && pass->next_place < pass->end_place; i++) {
        if (question->places && chunk->first_point + i)
            count_up_to(pass, nextafter(axis[i], -INFINITY));
        for (size_t metric = 0; metric < pass->metrics; metric++)
            pass->last[metric] = chunk->data[(DYNPG_VALUE + metric) * chunk->points + i];
        pass->has_reached |= is_within(pass);
        if (!question->places)
            count_up_to(pass, axis[i]);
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

static bool summarise(Snapshot *snapshot, int64_t job, Pass pass, GError **error)
{
    const SpecValues *values = &pass.spec->values;
    TraceRange range = {job, values->first_seed, values->first_seed + values->seeds - 1,
                        DYNPG_VALUE + pass.metrics};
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
    const SpecValues *values;
    uint8_t *has_ended;
} Endings;

static void note_ending(void *argument, const RunStanding *run)
{
    const Endings *endings = argument;
    uint64_t seed = run->seed;
    if (seed - endings->values->first_seed < endings->values->seeds)
        endings->has_ended[seed - endings->values->first_seed] = run->has_ended;
}

GArray *even_places(double start, double end, size_t count)
{
    GArray *places = g_array_new(false, false, sizeof(double));
    for (size_t i = 0; end > start && i + 1 < count; i++)
        g_array_append_vals(places, &(double){start + (end - start) * ((double)i / (double)(count - 1))}, 1);
    return g_array_append_val(places, end);
}

Summary *summary_make(Snapshot *snapshot, int64_t job, const Spec *spec, const SummaryQuestion *question,
                      GError **error)
{
    TraceExtent extent;
    g_autofree uint8_t *has_ended = g_new0(uint8_t, spec->values.seeds);
    if (!traces_extent(snapshot, job, &extent, error) ||
        !runs_visit(snapshot, job, note_ending, &(Endings){&spec->values, has_ended}, error))
        return NULL;
    g_autoptr(GArray) places = question->places ? g_array_ref((GArray *)question->places)
                                                : find_places(snapshot, job, spec, &extent, error);
    if (!places)
        return NULL;
    g_autoptr(Summary) summary = g_new(Summary, 1);
    size_t metrics = dynpg_trace_width(&spec->values.config) - DYNPG_VALUE;
    *summary = (Summary){extent.runs, places->len,
                         g_new0(double, places->len *(SUMMARY_SERIES + metrics * STATISTICS) + 1)};
    for (size_t place = 0; place < places->len; place++)
        summary_series(summary, SUMMARY_X)[place] = doubles(places)[place];

    size_t at_once = MIN(SAMPLE_BYTES / (MAX(extent.runs, 1) * metrics * sizeof(double)) + 1, places->len);
    g_autofree double *samples = g_new(double, at_once *metrics *extent.runs);
    for (size_t first = 0; first < places->len; first += at_once) {
        Pass pass = {spec,
                     question,
                     has_ended,
                     summary,
                     metrics,
                     first,
                     MIN(first + at_once, places->len),
                     .samples = samples};
        if (!summarise(snapshot, job, pass, error))
            return NULL;
    }
    return g_steal_pointer(&summary);
}

void summary_free(Summary *summary)
{
    g_free(summary->numbers);
    g_free(summary);
}
