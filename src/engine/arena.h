/* Workspace that is taken up front and freed on one path. Regions marked as state are what a saved run holds. */
#ifndef ENGINE_ARENA_H
#define ENGINE_ARENA_H

#include <stdbool.h>
#include <stddef.h>

typedef struct Region Region;

typedef struct {
    Region *regions;
    size_t state_size;
    bool failed; /* some request was answered with NULL */
} Arena;

/* Both give zeroed memory on a cache line's boundary. */
void *arena_scratch(Arena *arena, size_t count, size_t size);
void *arena_state(Arena *arena, size_t count, size_t size);

/* Copy state_size bytes out of and into the state regions. */
void arena_save(const Arena *arena, unsigned char *bytes);
void arena_restore(Arena *arena, const unsigned char *bytes);

void arena_free(Arena *arena);

#endif
