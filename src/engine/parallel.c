#include "engine/parallel.h"

#include "engine/numeric.h"

enum { WORK_PER_RANGE = 8192 };

typedef struct {
    RangeTask *task;
    void *argument;
    uint64_t count, ranges;
} Split;

static void run_range(void *argument, size_t index)
{
    const Split *split = argument;
    uint64_t begin = split->count * index / split->ranges, end = split->count * (index + 1) / split->ranges;
    split->task(split->argument, (Range){(uint32_t)begin, (uint32_t)end, index});
}

size_t parallel_ranges(const DynpgHost *host, uint32_t count, uint64_t work, RangeTask *task, void *argument)
{
    Split split = {task, argument, count, fewer(fewer(work / WORK_PER_RANGE, count), MOST_RANGES)};
    if (split.ranges < 2) {
        task(argument, (Range){0, count, 0});
        return 1;
    }
    if (host && host->parallel_for)
        host->parallel_for(host->context, split.ranges, run_range, &split);
    else
        for (size_t i = 0; i < split.ranges; i++)
            run_range(&split, i);
    return split.ranges;
}
