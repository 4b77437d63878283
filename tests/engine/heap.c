/* The linker's --wrap sends the program's calls here, and names the functions. */
#include "engine/heap.h"

#include <malloc.h>
#include <stdlib.h>
#include <suitesparse/SuiteSparse_config.h>

void *real_malloc(size_t size) __asm__("__real_malloc");
void *real_calloc(size_t count, size_t size) __asm__("__real_calloc");
void *real_realloc(void *block, size_t size) __asm__("__real_realloc");
void real_free(void *block) __asm__("__real_free");
void *watched_malloc(size_t size) __asm__("__wrap_malloc");
void *watched_calloc(size_t count, size_t size) __asm__("__wrap_calloc");
void *watched_realloc(void *block, size_t size) __asm__("__wrap_realloc");
void watched_free(void *block) __asm__("__wrap_free");

static _Thread_local double held, peak;

static void *count_in(void *block)
{
    held += (double)malloc_usable_size(block);
    peak = held > peak ? held : peak;
    return block;
}

void *watched_malloc(size_t size) { return count_in(real_malloc(size)); }

void *watched_calloc(size_t count, size_t size) { return count_in(real_calloc(count, size)); }

void *watched_realloc(void *block, size_t size)
{
    held -= (double)malloc_usable_size(block);
    return count_in(real_realloc(block, size));
}

void watched_free(void *block)
{
    held -= (double)malloc_usable_size(block);
    real_free(block);
}

void heap_watch(void)
{
#if SUITESPARSE_MAIN_VERSION >= 7
    SuiteSparse_config_malloc_func_set(watched_malloc);
    SuiteSparse_config_calloc_func_set(watched_calloc);
    SuiteSparse_config_realloc_func_set(watched_realloc);
    SuiteSparse_config_free_func_set(watched_free);
#else
    SuiteSparse_config.malloc_func = watched_malloc;
    SuiteSparse_config.calloc_func = watched_calloc;
    SuiteSparse_config.realloc_func = watched_realloc;
    SuiteSparse_config.free_func = watched_free;
#endif
    held = peak = 0;
}

double heap_peak(void) { return peak; }
