/* Measures what this thread takes from the allocator, in the engine and in KLU. */
#ifndef TESTS_HEAP_H
#define TESTS_HEAP_H

/* Starts from nothing. */
void heap_watch(void);

/* The most bytes that were held at once since then. */
double heap_peak(void);

#endif
