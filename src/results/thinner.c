#include "results/thinner.h"

#include <math.h>
#include <stdlib.h>

#include "results/statistics.h"
#include "support/cost.h"

void window_measure(Window *window, const double *columns, size_t points)
{
    const double *axis = columns + window->axis * points;
    for (size_t i = 0; i < points; i++) {
        window->first += axis[i] < window->from;
        window->end += axis[i] <= window->to;
    }
    window->total += points;
}

void window_add_neighbours(Window *window)
{
    window->first -= window->has_neighbours && window->first > 0;
    window->end += window->has_neighbours && window->end < window->total;
}

/* The lowest or highest point so far in the bucket. */
typedef struct {
    size_t index;
    double *row;
} Extreme;

struct Thinner {
    Thinning thinning;
    bool keeps_all;
    size_t buckets, bucket, seen;
    GArray *rows;
    double *room; /* for the extremes' rows */
    Extreme extremes[2 * MOST_COLUMNS];
};

Thinner *thinner_new(const Thinning *thinning)
{
    Thinner *thinner = g_new0(Thinner, 1);
    size_t most = thinning->most, width = thinning->width, *count = &thinner->thinning.spiky_count;
    thinner->thinning = *thinning;
    const Window *window = &thinning->window;
    thinner->keeps_all = !most || window->end <= window->first + most;
    /* Where the points do not suffice for every column's extremes, the first columns get them. */
    *count = thinner->keeps_all ? 0 : MIN(*count, (most - 2) / 2);
    thinner->buckets = *count ? (most - 2) / (2 * *count) : 0;
    thinner->rows = g_array_new(false, false, (guint)(width * sizeof(double)));
    thinner->room = g_new(double, 2 * *count * width);
    for (size_t i = 0; i < 2 * *count; i++)
        thinner->extremes[i].row = thinner->room + i * width;
    return thinner;
}

typedef struct {
    const double *columns;
    size_t points, first_point;
} Chunk;

static void copy_row(const Thinner *thinner, Chunk chunk, size_t point, double *row)
{
    for (size_t column = 0; column < thinner->thinning.width; column++)
        row[column] = chunk.columns[column * chunk.points + point - chunk.first_point];
}

static void keep_point(Thinner *thinner, Chunk chunk, size_t point)
{
    g_array_set_size(thinner->rows, thinner->rows->len + 1);
    copy_row(thinner, chunk, point, doubles(thinner->rows) + (thinner->rows->len - 1) * thinner->thinning.width);
}

static size_t bucket_start(const Thinner *thinner, size_t bucket)
{
    Window window = thinner->thinning.window;
    return window.first + 1 + (window.end - window.first - 2) * bucket / thinner->buckets;
}

/* A stretch of one bucket. */
static void note_extremes(Thinner *thinner, Chunk chunk, size_t first, size_t end)
{
    bool opens_bucket = first == bucket_start(thinner, thinner->bucket);
    for (size_t c = 0; c < thinner->thinning.spiky_count; c++) {
        size_t column = thinner->thinning.spiky[c], found[2] = {0};
        const double *x = chunk.columns + column * chunk.points + (first - chunk.first_point);
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < end - first; i++) {
            double measure = missing_as_worst(column, x[i]);
            found[0] = measure < low ? i : found[0];
            found[1] = measure > high ? i : found[1];
            low = MIN(measure, low);
            high = MAX(measure, high);
        }
        for (size_t is_high = 0; is_high <= 1; is_high++) {
            Extreme *extreme = &thinner->extremes[2 * c + is_high];
            double kept = opens_bucket ? 0 : missing_as_worst(column, extreme->row[column]);
            if (opens_bucket || (is_high ? high > kept : low < kept))
                copy_row(thinner, chunk, extreme->index = first + found[is_high], extreme->row);
        }
    }
}

static int compare_extremes(const void *a, const void *b)
{
    size_t first = ((const Extreme *)a)->index, second = ((const Extreme *)b)->index;
    return (first > second) - (first < second);
}

static void close_bucket(Thinner *thinner)
{
    Extreme *extremes = thinner->extremes;
    size_t count = 2 * thinner->thinning.spiky_count;
    qsort(extremes, count, sizeof *extremes, compare_extremes);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || extremes[i].index != extremes[i - 1].index)
            g_array_append_vals(thinner->rows, extremes[i].row, 1);
    thinner->bucket++;
}

void thinner_take(Thinner *thinner, const double *columns, size_t points)
{
    Window window = thinner->thinning.window;
    Chunk chunk = {columns, points, thinner->seen};
    thinner->seen += points;
    for (size_t at = MAX(chunk.first_point, window.first), end = MIN(thinner->seen, window.end); at < end;) {
        if (thinner->keeps_all || at == window.first || at == window.end - 1) {
            keep_point(thinner, chunk, at++);
        } else if (!thinner->buckets) {
            at = window.end - 1;
        } else {
            size_t bucket_end = bucket_start(thinner, thinner->bucket + 1);
            note_extremes(thinner, chunk, at, MIN(bucket_end, end));
            if ((at = MIN(bucket_end, end)) == bucket_end)
                close_bucket(thinner);
        }
    }
}

GArray *thinner_finish(Thinner *thinner)
{
    GArray *rows = thinner->rows;
    g_free(thinner->room);
    g_free(thinner);
    return rows;
}

static void measure_chunk(void *window, const TraceChunk *chunk)
{
    window_measure(window, chunk->data, chunk->points);
}

static void take_chunk(void *thinner, const TraceChunk *chunk)
{
    thinner_take(thinner, chunk->data, chunk->points);
}

GArray *thin_trace(Snapshot *snapshot, RunKey key, Thinning thinning, GError **error)
{
    TraceRange range = {key.job, key.seed, key.seed, thinning.width};
    bool is_whole = thinning.window.from <= 0 && thinning.window.to == INFINITY;
    if (is_whole ? !traces_length(snapshot, range, &thinning.window.end, error)
                 : !traces_visit(snapshot, range, measure_chunk, &thinning.window, error))
        return NULL;
    window_add_neighbours(&thinning.window);
    size_t inside = MAX(thinning.window.end, thinning.window.first) - thinning.window.first;
    size_t kept = thinning.most ? MIN(thinning.most, inside) : inside;
    if (!claim_memory(NULL, (double)kept * (double)thinning.width * sizeof(double), error))
        return NULL;
    Thinner *thinner = thinner_new(&thinning);
    bool is_read = traces_visit(snapshot, range, take_chunk, thinner, error);
    g_autoptr(GArray) rows = thinner_finish(thinner);
    return is_read ? g_steal_pointer(&rows) : NULL;
}
