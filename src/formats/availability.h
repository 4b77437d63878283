/* Actions that a file lists, and that cannot be taken: those with a reward of −∞, and perhaps those whose
 * probabilities are all 0. */
#ifndef FORMATS_AVAILABILITY_H
#define FORMATS_AVAILABILITY_H

#include "formats/builder.h"

typedef enum { ZERO_ROWS_REFUSED, ZERO_ROWS_FORBIDDEN, ZERO_ROWS_END } ZeroRows;

/* For FIELD_CHOICE. */
extern const char *const zero_rows_names[];

/* Starts zeroed but for zero_rows. */
typedef struct {
    ZeroRows zero_rows;
    GHashTable *marks; /* by pair, for those in doubt */
    uint32_t forbidden_count, zero_count;
    Claim claim;
} Availability;

void availability_clear(Availability *availability);

/* Before a transition goes to the builder. One with a reward of −∞ becomes a placeholder without probability. */
bool availability_note(Availability *availability, Transition *transition, GError **error);

/* Once the builder has all: takes those actions out or makes them end, and counts them. A state that is left
 * without any because of −∞ is refused. It is the worst place to be, and as a terminal one it might be the best. */
bool availability_finish(Availability *availability, Builder *builder, GError **error);

/* That refusal. Always false. */
bool refuse_dead_end(const Builder *builder, uint32_t state, GError **error);

#endif
