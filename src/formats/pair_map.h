/* Hash tables whose keys are pairs of a state and an action, or any two numbers, which need no memory of their own.
 */
#ifndef FORMATS_PAIR_MAP_H
#define FORMATS_PAIR_MAP_H

#include <glib.h>
#include <stdint.h>

G_STATIC_ASSERT(sizeof(void *) == sizeof(uint64_t));

static inline void *pair_key(uint32_t state, uint32_t action)
{
    return GSIZE_TO_POINTER((size_t)state << 32 | action);
}

static inline uint32_t pair_key_state(const void *key) { return (uint32_t)(GPOINTER_TO_SIZE(key) >> 32); }

/* GLib's own hash of a pointer sees only the action. */
static inline guint pair_hash(const void *key)
{
    return (guint)(GPOINTER_TO_SIZE(key) * 0x9E3779B97F4A7C15U >> 32);
}

static inline GHashTable *pair_map_new(GDestroyNotify free_value)
{
    return g_hash_table_new_full(pair_hash, NULL, NULL, free_value);
}

#endif
