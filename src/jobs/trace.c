#include "jobs/trace.h"

#include <stdlib.h>

const char *column_name(const DynpgConfig *config, size_t column)
{
    static const char *const names[] = {"steps", "interactions", "epochs", "seconds", "value", "gap", "gap_max"};
    if (column < DYNPG_COLUMNS)
        return names[column];
    return column >= first_watched_column(config)             ? "watch"
           : column == DYNPG_COLUMNS && config->trace.entropy ? "entropy"
                                                              : "optimal_probability";
}

char *column_title(const DynpgConfig *config, size_t column)
{
    return column < first_watched_column(config)
               ? g_strdup(column_name(config, column))
               : g_strdup_printf("watch_%zu", column - first_watched_column(config));
}

static void append_chunk(void *argument, const TraceChunk *chunk)
{
    Trace *trace = argument;
    for (size_t column = 0; column < trace->width; column++)
        g_array_append_vals(trace->columns[column], chunk->data + column * chunk->points, (guint)chunk->points);
}

Trace *trace_load(Snapshot *snapshot, RunKey key, const DynpgConfig *config, GError **error)
{
    g_autoptr(Trace) trace = g_new(Trace, 1);
    trace->width = dynpg_trace_width(config);
    for (size_t column = 0; column < trace->width; column++)
        trace->columns[column] = g_array_new(false, false, sizeof(double));
    return traces_visit(snapshot, (TraceRange){key.job, key.seed, key.seed, trace->width}, append_chunk, trace,
                        error)
               ? g_steal_pointer(&trace)
               : NULL;
}

void trace_free(Trace *trace)
{
    for (size_t column = 0; column < trace->width; column++)
        g_array_unref(trace->columns[column]);
    g_free(trace);
}

const char *const stop_reason_names[] = {
    [DYNPG_STOP_CONVERGED] = "converged", [DYNPG_STOP_EPOCHS] = "epochs",
    [DYNPG_STOP_STEPS] = "steps",         [DYNPG_STOP_INTERACTIONS] = "interactions",
    [DYNPG_STOP_SECONDS] = "seconds",     [DYNPG_STOP_PRECISION] = "precision",
    [DYNPG_STOP_STALLED] = "stalled",     [DYNPG_STOP_CANCELLED] = "cancelled",
};

void trace_store(Store *store, RunKey key, const DynpgConfig *config, uint64_t first_point, const double *rows,
                 size_t count)
{
    size_t width = dynpg_trace_width(config);
    double *columns = g_new(double, count *width);
    for (size_t column = 0; column < width; column++)
        for (size_t i = 0; i < count; i++)
            columns[column * count + i] = rows[i * width + column];
    traces_append(store, &(TraceChunk){key, first_point, count,
                                       (uint64_t)rows[(count - 1) * width + trace_axis(config)], width, columns});
}

static int compare_indices(const void *a, const void *b)
{
    return (*(const size_t *)a > *(const size_t *)b) - (*(const size_t *)a < *(const size_t *)b);
}

static void keep_extremes(GArray *chosen, size_t first, size_t end, const double *const *columns, size_t count)
{
    size_t extremes[2 * MOST_COLUMNS];
    for (size_t c = 0; c < count; c++) {
        size_t lowest = first, highest = first;
        double low = columns[c][first], high = low;
        for (size_t i = first; i < end; i++) {
            lowest = columns[c][i] < low ? i : lowest;
            highest = columns[c][i] > high ? i : highest;
            low = MIN(columns[c][i], low);
            high = MAX(columns[c][i], high);
        }
        extremes[2 * c] = lowest;
        extremes[2 * c + 1] = highest;
    }
    qsort(extremes, 2 * count, sizeof *extremes, compare_indices);
    for (size_t i = 0; i < 2 * count; i++)
        if (i == 0 || extremes[i] != extremes[i - 1])
            g_array_append_val(chosen, extremes[i]);
}

Selection select_points(const double *axis, size_t length, double from, double to, size_t most,
                        const double *const *columns, size_t count)
{
    Selection selection = {0, length};
    while (selection.first < length && axis[selection.first] < from)
        selection.first++;
    while (selection.end > selection.first && axis[selection.end - 1] > to)
        selection.end--;
    if (!most || selection.end - selection.first <= most)
        return selection;
    /* Too few points for every column's extremes go to the first columns. */
    count = MIN(count, (most - 2) / 2);
    size_t inner = selection.end - selection.first - 2, buckets = count ? (most - 2) / (2 * count) : 0,
           last = selection.end - 1;
    selection.chosen = g_array_append_vals(g_array_new(false, false, sizeof(size_t)), &selection.first, 1);
    for (size_t b = 0; b < buckets; b++)
        keep_extremes(selection.chosen, selection.first + 1 + inner * b / buckets,
                      selection.first + 1 + inner * (b + 1) / buckets, columns, count);
    g_array_append_val(selection.chosen, last);
    return selection;
}
