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
    /* An arena that only counts answers every request with NULL, and adds it to the bytes. Code that learns a size
     * by filling a region in must then go on with an upper bound. */
    bool only_counts;
    double bytes; /* with the allocator's overhead, and with what was expected */
} Arena;

#define COUNTING_ARENA ((Arena){.only_counts = true})

/* Both give zeroed memory on a cache line's boundary. */
typedef void *Allocator(Arena *arena, size_t count, size_t size);
Allocator arena_scratch, arena_state;

/* Scratch for a struct that points to other regions. An arena that only counts gives it too. */
void *arena_struct(Arena *arena, size_t size);

/* Counts memory that the arena's owner may take elsewhere. */
static inline void arena_expect(Arena *arena, double bytes) { arena->bytes += bytes; }

/* Copy state_size bytes out of and into the state regions. */
void arena_save(const Arena *arena, unsigned char *bytes);
void arena_restore(Arena *arena, const unsigned char *bytes);

void arena_free(Arena *arena);

/* Frees the arena, and returns its bytes. */
double arena_total(Arena *arena);

#endif
