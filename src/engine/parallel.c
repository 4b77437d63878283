#include "engine/parallel.h"

#include "engine/numeric.h"

enum { WORK_PER_RANGE = 8192, WORK_BETWEEN_POLLS = 1 << 19 };

typedef struct {
    RangeTask *task;
    void *argument;
    uint64_t count, ranges;
    const DynpgHost *host;
    uint32_t stride; /* of the ranges */
} Split;

static void run_range(void *argument, size_t index)
{
    const Split *split = argument;
    uint64_t begin = split->count * index / split->ranges, end = split->count * (index + 1) / split->ranges;
    split->task(split->argument, (Range){(uint32_t)begin, (uint32_t)end, index});
    offer_turn_at(split->host, (uint32_t)index, split->stride);
}

uint32_t poll_stride(uint32_t count, uint64_t work)
{
    uint64_t items = fewer((uint64_t)count * WORK_BETWEEN_POLLS / (work + 1), UINT32_MAX);
    return UINT32_C(1) << (63 - __builtin_clzll(items | 1));
}

size_t parallel_ranges(const DynpgHost *host, uint32_t count, uint64_t work, RangeTask *task, void *argument)
{
    Split split = {task, argument, count, fewer(fewer(work / WORK_PER_RANGE, count), MOST_RANGES), host};
    if (split.ranges < 2) {
        task(argument, (Range){0, count, 0});
        return 1;
    }
    split.stride = poll_stride((uint32_t)split.ranges, work);
    if (host && host->parallel_for)
        host->parallel_for(host->context, split.ranges, run_range, &split);
    else
        for (size_t i = 0; i < split.ranges; i++)
            run_range(&split, i);
    return split.ranges;
}
