#include "jobs/trace.h"

const char *const column_names[] = {"steps", "interactions", "epochs", "seconds", "value", "gap", "gap_max"};

static void append_chunk(void *argument, const TraceChunk *chunk)
{
    Trace *trace = argument;
    for (size_t column = 0; column < DYNPG_COLUMNS; column++)
        g_array_append_vals(trace->columns[column], chunk->data + column * chunk->points, (guint)chunk->points);
}

Trace *trace_load(Snapshot *snapshot, RunKey key, GError **error)
{
    g_autoptr(Trace) trace = g_new(Trace, 1);
    for (size_t column = 0; column < DYNPG_COLUMNS; column++)
        trace->columns[column] = g_array_new(false, false, sizeof(double));
    return traces_visit(snapshot, key.job, key.seed, key.seed, append_chunk, trace, error) ? g_steal_pointer(&trace)
                                                                                           : NULL;
}

void trace_free(Trace *trace)
{
    for (size_t column = 0; column < DYNPG_COLUMNS; column++)
        g_array_unref(trace->columns[column]);
    g_free(trace);
}
