#include "store/trace.h"

const char *const stop_reason_names[] = {
    [DYNPG_STOP_CONVERGED] = "converged", [DYNPG_STOP_EPOCHS] = "epochs",
    [DYNPG_STOP_STEPS] = "steps",         [DYNPG_STOP_INTERACTIONS] = "interactions",
    [DYNPG_STOP_SECONDS] = "seconds",     [DYNPG_STOP_PRECISION] = "precision",
    [DYNPG_STOP_STALLED] = "stalled",     [DYNPG_STOP_CANCELLED] = "cancelled",
    [STOP_FINISHED] = "finished",
};

TraceChunk trace_chunk_of(RunKey key, const Layout *layout, uint64_t first_point, const double *rows, size_t count)
{
    size_t width = layout->width;
    double *columns = g_new(double, count *width);
    for (size_t column = 0; column < width; column++)
        for (size_t i = 0; i < count; i++)
            columns[column * count + i] = rows[i * width + column];
    return (TraceChunk){key,   first_point, count, (uint64_t)rows[(count - 1) * width + layout->axis],
                        width, columns};
}

void trace_store(Store *store, RunKey key, const Layout *layout, uint64_t first_point, const double *rows,
                 size_t count)
{
    TraceChunk chunk = trace_chunk_of(key, layout, first_point, rows, count);
    traces_append(store, &chunk);
}
