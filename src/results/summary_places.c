#include "results/summary_places.h"

#include "support/cost.h"
#include "support/fields.h"

enum { MOST_PLACES = 1 << 21 };

static void add_place(GArray *places, double x) { g_array_append_val(places, ((SummaryPlace){x, x})); }

GArray *places_even(double start, double end, size_t count, bool is_logarithmic)
{
    GArray *places = g_array_new(false, false, sizeof(SummaryPlace));
    for (size_t i = 0; end > start && i + 1 < count; i++) {
        double share = (double)i / (double)(count - 1);
        /* Dividing last keeps a whole place whole, so that a point which lies on it counts there. */
        double along = (end - start) * (double)i / (double)(count - 1);
        add_place(places, is_logarithmic ? start * pow(end / start, share) : start + along);
    }
    add_place(places, end);
    return places;
}

typedef struct {
    GArray *places;
    size_t axis;
} Gathering;

static void add_points(void *argument, const TraceChunk *chunk)
{
    const Gathering *gathering = argument;
    for (size_t i = 0; i < chunk->points; i++)
        add_place(gathering->places, chunk->data[gathering->axis * chunk->points + i]);
}

/* Where epochs end, or a client posts, is known only from a run. */
static bool add_epoch_ends(Snapshot *snapshot, const StoredJob *job, uint64_t seed, GArray *places, GError **error)
{
    TraceRange range = {job->id, seed, seed, job->layout.width};
    size_t points;
    return traces_length(snapshot, range, &points, error) &&
           claim_memory(NULL, (double)points * sizeof(SummaryPlace), error) &&
           traces_visit(snapshot, range, add_points, &(Gathering){places, job->layout.axis}, error);
}

static bool add_marks(const StoredJob *job, uint64_t last, GArray *places, GError **error)
{
    DynpgGrid grid = job->layout.grid;
    bool is_even = json_at_path(job->spec, "trace.every");
    while (is_even && last / grid.spacing > MOST_PLACES)
        grid.spacing *= 10;
    if (is_even && !claim_memory(NULL, (double)last / (double)grid.spacing * sizeof(SummaryPlace), error))
        return false;
    for (uint64_t mark = 0; mark < last; mark = dynpg_grid_next(&grid, mark))
        add_place(places, (double)mark);
    add_place(places, (double)last);
    return true;
}

GArray *places_of_job(Snapshot *snapshot, const StoredJob *job, const TraceExtent *extent, bool is_strict,
                      GError **error)
{
    g_autoptr(GArray) places = g_array_new(false, false, sizeof(SummaryPlace));
    if (extent->runs &&
        !(job->layout.grid.counts_epochs ? add_epoch_ends(snapshot, job, extent->longest_seed, places, error)
                                         : add_marks(job, extent->last_place, places, error)))
        return NULL;
    for (size_t i = 1; i < places->len && !is_strict; i++)
        place_at(places, i - 1)->next = place_at(places, i)->x;
    return g_steal_pointer(&places);
}

typedef struct {
    const StoredJob *job;
    uint8_t *has_ended;
} Endings;

static void note_ending(void *argument, const RunStanding *run)
{
    const Endings *endings = argument;
    uint64_t index = run->seed - endings->job->first_seed;
    if (index < endings->job->seeds)
        endings->has_ended[index] = run->stop_reason != NULL;
}

uint8_t *runs_that_ended(Snapshot *snapshot, const StoredJob *job, GError **error)
{
    if (!claim_shared_memory((double)job->seeds, error))
        return NULL;
    g_autofree uint8_t *has_ended = g_new0(uint8_t, job->seeds);
    return runs_visit(snapshot, job->id, note_ending, &(Endings){job, has_ended}, error)
               ? g_steal_pointer(&has_ended)
               : NULL;
}

typedef struct {
    const Runs *runs;
    const SummaryPlace *places;
    size_t count;
    StandVisitor *visit;
    void *argument;

    /* Of the run that is being read. */
    bool has_run;
    uint64_t seed;
    Stand stand;
    double point[MOST_COLUMNS];
} Pass;

static void tell_stand(Pass *pass)
{
    if (pass->stand.end > pass->stand.first)
        pass->visit(pass->argument, &pass->stand);
    pass->stand.first = pass->stand.end;
}

static void close_run(Pass *pass)
{
    const Runs *runs = pass->runs;
    Stand *stand = &pass->stand;
    if (pass->has_run && runs->has_ended[pass->seed - runs->job->first_seed])
        stand->end = pass->count;
    while (pass->has_run && stand->end < pass->count && pass->places[stand->end].x <= pass->point[runs->axis])
        stand->end++;
    tell_stand(pass);
    *stand = (Stand){.point = pass->point};
}

/* Whether a point at this position does not count at the place yet. Halfway between two, it takes the later. */
static bool lies_beyond(double position, SummaryPlace place)
{
    return position > place.x && position - place.x >= place.next - position;
}

/* An external run need not begin at 0, and nothing is known of it before it does. */
static void skip_places_before(Pass *pass, double position)
{
    Stand *stand = &pass->stand;
    while (stand->end < pass->count && lies_beyond(position, pass->places[stand->end]))
        stand->first = ++stand->end;
}

static void read_chunk(void *argument, const TraceChunk *chunk)
{
    Pass *pass = argument;
    const Runs *runs = pass->runs;
    Stand *stand = &pass->stand;
    if (chunk->first_point == 0) {
        close_run(pass);
        pass->has_run = true;
        pass->seed = chunk->key.seed;
    }
    const double *axis = chunk->data + runs->axis * chunk->points;
    for (size_t i = 0; i < chunk->points && stand->end < pass->count; i++) {
        while (chunk->first_point + i && stand->end < pass->count && lies_beyond(axis[i], pass->places[stand->end]))
            stand->end++;
        if (!(chunk->first_point + i) && job_is_external(runs->job->row))
            skip_places_before(pass, axis[i]);
        tell_stand(pass);
        pass->point[runs->axis] = axis[i];
        for (size_t column = DYNPG_VALUE; column < chunk->columns; column++)
            pass->point[column] = chunk->data[column * chunk->points + i];
        stand->is_within = pass->point[runs->metric] <= runs->epsilon;
        stand->lacks_value = isnan(pass->point[runs->metric]);
        stand->has_reached |= stand->is_within;
    }
}

bool places_visit(Snapshot *snapshot, const Runs *runs, const SummaryPlace *places, size_t count,
                  StandVisitor *visit, void *argument, GError **error)
{
    const StoredJob *job = runs->job;
    Pass pass = {runs, places, count, visit, argument};
    TraceRange range = {job->id, job->first_seed, job->first_seed + job->seeds - 1, job->layout.width};
    if (!traces_visit(snapshot, range, read_chunk, &pass, error))
        return false;
    close_run(&pass);
    return true;
}
