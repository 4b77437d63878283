#include "jobs/trace.h"

const char *column_name(const DynpgConfig *config, size_t column)
{
    static const char *const names[] = {"steps", "interactions", "epochs", "seconds", "value", "gap", "gap_max"};
    if (column < DYNPG_COLUMNS)
        return names[column];
    return column >= first_watched_column(config)             ? "watch"
           : column == DYNPG_COLUMNS && config->trace.entropy ? "entropy"
                                                              : "optimal_probability";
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
