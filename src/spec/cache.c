#include "spec/cache.h"

#include "support/cost.h"
#include "support/sync.h"

struct Lease {
    Cache *cache;
    char *key;
    Cached cached; /* without a value while it is being made */
    unsigned holders;
    GList in_idle;
};

struct Cache {
    pthread_mutex_t lock;
    pthread_cond_t was_made;
    GHashTable *entries;
    GQueue idle;
    size_t idle_size, capacity;
};

static void entry_free(void *argument)
{
    Lease *entry = argument;
    if (entry->cached.value)
        entry->cached.free(entry->cached.value);
    g_free(entry->key);
    g_free(entry);
}

Cache *cache_new(size_t capacity)
{
    Cache *cache = g_new0(Cache, 1);
    pthread_mutex_init(&cache->lock, NULL);
    condition_init(&cache->was_made);
    cache->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, entry_free);
    cache->capacity = capacity;
    return cache;
}

void cache_free(Cache *cache)
{
    g_hash_table_unref(cache->entries);
    g_free(cache);
}

/* The entry with one more holder. It has no value if the caller is to make it. NULL if interrupted. */
static Lease *find_or_add(Cache *cache, const char *key, const DynpgHost *host, GError **error)
{
    LOCK(&cache->lock);
    Lease *entry;
    while ((entry = g_hash_table_lookup(cache->entries, key)) && !entry->cached.value) {
        if (cost_wait_elsewhere(error) ||
            (host && host->interrupted(host->context) && !engine_succeeded(DYNPG_INTERRUPTED, error)))
            return NULL;
        wait_until(&cache->was_made, &cache->lock, monotonic_seconds() + 0.02);
    }
    if (!entry) {
        entry = g_new(Lease, 1);
        *entry = (Lease){cache, g_strdup(key), .in_idle.data = entry};
        g_hash_table_insert(cache->entries, entry->key, entry);
    } else if (!entry->holders) {
        g_queue_unlink(&cache->idle, &entry->in_idle);
        cache->idle_size -= entry->cached.size;
    }
    entry->holders++;
    return entry;
}

Lease *cache_lease(Cache *cache, const char *key, CacheMaker *make, void *argument, const DynpgHost *host,
                   GError **error)
{
    Lease *entry = find_or_add(cache, key, host, error);
    if (!entry || entry->cached.value)
        return entry;
    Cached made = {0};
    bool is_made = make(argument, &made, error);
    LOCK(&cache->lock);
    if (is_made)
        entry->cached = (Cached){made.value, made.size + 1024, made.free};
    else
        g_hash_table_remove(cache->entries, key);
    pthread_cond_broadcast(&cache->was_made);
    return is_made ? entry : NULL;
}

void *lease_value(const Lease *lease) { return lease->cached.value; }

static void evict(Cache *cache, Lease *idle)
{
    g_queue_unlink(&cache->idle, &idle->in_idle);
    cache->idle_size -= idle->cached.size;
    g_hash_table_remove(cache->entries, idle->key);
}

void lease_release(Lease *lease)
{
    if (!lease)
        return;
    Cache *cache = lease->cache;
    LOCK(&cache->lock);
    if (--lease->holders)
        return;
    g_queue_push_tail_link(&cache->idle, &lease->in_idle);
    cache->idle_size += lease->cached.size;
    while (cache->idle_size > cache->capacity)
        evict(cache, cache->idle.head->data);
}

void cache_drop(Cache *cache, const char *key)
{
    LOCK(&cache->lock);
    Lease *entry = g_hash_table_lookup(cache->entries, key);
    if (entry && !entry->holders)
        evict(cache, entry);
}
