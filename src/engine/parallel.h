/* Spreads a loop over the host's threads. */
#ifndef ENGINE_PARALLEL_H
#define ENGINE_PARALLEL_H

#include <stdint.h>

#include "dynpg/host.h"

enum { MOST_RANGES = 256 };

typedef struct {
    uint32_t begin, end;
    size_t index; /* below MOST_RANGES: where this range leaves a partial result */
} Range;

typedef void RangeTask(void *argument, Range range);

/* Covers 0 to count by as many ranges as the work (in nanoseconds) pays for, and returns their number.
 * The cuts depend on count and work alone. */
size_t parallel_ranges(const DynpgHost *host, uint32_t count, uint64_t work, RangeTask *task, void *argument);

static inline bool host_interrupted(const DynpgHost *host)
{
    return host && host->interrupted && host->interrupted(host->context);
}

#endif
