/* Where in its file each transition stands, for faults that show only once all are read. */
#ifndef FORMATS_PLACES_H
#define FORMATS_PLACES_H

#include "support/problem.h"

/* Such as {"line ", 7, ""} or {"transitions[", 0, "]"}. The texts are literals, and the same throughout a file. */
typedef struct {
    const char *before;
    size_t number;
    const char *after;
} Place;

/* Starts zeroed. Most transitions are one place behind the one before, so only the jumps take memory. */
typedef struct {
    const char *before, *after;
    GArray *jumps;
} Places;

/* Transitions come in rising order. */
void places_add(Places *places, uint32_t transition, Place place);
void places_clear(Places *places);

/* The bytes that they take. */
size_t places_size(const Places *places);

/* False if the transition has none. */
bool places_find(const Places *places, uint32_t transition, Place *place);

/* Puts the transition's place, if it has one, before the error's message. Returns false. */
bool places_fail_at(const Places *places, uint32_t transition, GError **error);

#endif
