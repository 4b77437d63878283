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

/* Splits [0, count) into as many ranges as the work (in nanoseconds) justifies, runs the task on each, and returns
 * their number. The split depends on count and work alone. A long loop calls host_offer_turn. */
size_t parallel_ranges(const DynpgHost *host, uint32_t count, uint64_t work, RangeTask *task, void *argument);

static inline bool host_interrupted(const DynpgHost *host)
{
    return host && host->interrupted && host->interrupted(host->context);
}

/* A host may wait in its poll while others work. Code that cannot stop halfway polls for that alone; it learns of
 * an interruption at its next real poll. */
static inline void host_offer_turn(const DynpgHost *host) { (void)host_interrupted(host); }

/* How many of a loop's items to process between polls: a power of two that takes at most a millisecond, or 1. */
uint32_t poll_stride(uint32_t count, uint64_t work);

/* Polls at the first item of each stride. */
static inline bool is_interrupted_at(const DynpgHost *host, uint32_t item, uint32_t stride)
{
    return (item & (stride - 1)) == 0 && host_interrupted(host);
}

/* Offers a turn at the last item of each stride, so never in a short loop. */
static inline void offer_turn_at(const DynpgHost *host, uint32_t item, uint32_t stride)
{
    if ((item & (stride - 1)) == stride - 1)
        host_offer_turn(host);
}

#endif
