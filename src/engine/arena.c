#include "engine/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "engine/numeric.h"

enum { CACHE_LINE = 64, MALLOC_HEADER = 32, PAGE = 4096 };

struct Region {
    Region *next;
    unsigned char *data;
    size_t saved_size;
};

static void *take(Arena *arena, size_t count, size_t size, bool is_real)
{
    /* Only large regions are rounded up to whole pages. */
    double bytes = (double)count * (double)size;
    arena->bytes += bytes + sizeof(Region) + CACHE_LINE + MALLOC_HEADER + smaller(bytes / 16, PAGE);
    /* calloc leaves large regions untouched until they are used, which aligned_alloc and memset would not. */
    bool fits = !size || count <= PTRDIFF_MAX / size;
    Region *region = is_real && fits ? calloc(1, sizeof *region + CACHE_LINE + count * size) : NULL;
    if (!region) {
        arena->failed = true;
        return NULL;
    }
    unsigned char *behind = (unsigned char *)(region + 1);
    region->data = behind + (-(uintptr_t)behind % CACHE_LINE);
    region->next = arena->regions;
    arena->regions = region;
    return region->data;
}

void *arena_scratch(Arena *arena, size_t count, size_t size)
{
    return take(arena, count, size, !arena->only_counts);
}

void *arena_struct(Arena *arena, size_t size) { return take(arena, 1, size, true); }

void *arena_state(Arena *arena, size_t count, size_t size)
{
    void *data = arena_scratch(arena, count, size);
    if (data)
        arena->regions->saved_size = count * size;
    arena->state_size += count * size;
    return data;
}

void arena_save(const Arena *arena, unsigned char *bytes)
{
    for (const Region *region = arena->regions; region; region = region->next) {
        memcpy(bytes, region->data, region->saved_size);
        bytes += region->saved_size;
    }
}

void arena_restore(Arena *arena, const unsigned char *bytes)
{
    for (Region *region = arena->regions; region; region = region->next) {
        memcpy(region->data, bytes, region->saved_size);
        bytes += region->saved_size;
    }
}

void arena_free(Arena *arena)
{
    while (arena->regions) {
        Region *region = arena->regions;
        arena->regions = region->next;
        free(region);
    }
    *arena = (Arena){0};
}

double arena_total(Arena *arena)
{
    double bytes = arena->bytes;
    arena_free(arena);
    return bytes;
}
