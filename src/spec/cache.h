/* Values that are costly to make, shared between threads and kept while there is room. */
#ifndef SPEC_CACHE_H
#define SPEC_CACHE_H

#include "support/problem.h"

typedef struct Cache Cache;
/* Keeps one value alive. */
typedef struct Lease Lease;

typedef struct {
    void *value;
    size_t size;
    GDestroyNotify free;
} Cached;

typedef bool CacheMaker(void *argument, Cached *made, GError **error);

/* Values without a lease are dropped, oldest first, once they take more than the capacity. */
Cache *cache_new(size_t capacity);
void cache_free(Cache *cache);

/* Makes the value if it is absent. If another thread is making it, work that can be requeued is run again later
 * (cost_wait_elsewhere). Other callers block until it is made or the host interrupts. */
Lease *cache_lease(Cache *cache, const char *key, CacheMaker *make, void *argument, const DynpgHost *host,
                   GError **error);

void *lease_value(const Lease *lease);
void lease_release(Lease *lease);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lease, lease_release)

/* Drops the value with this key, unless it has a lease. */
void cache_drop(Cache *cache, const char *key);

#endif
