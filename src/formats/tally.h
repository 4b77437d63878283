/* Estimates probabilities from how often each outcome was drawn. */
#ifndef FORMATS_TALLY_H
#define FORMATS_TALLY_H

#include "formats/builder.h"

typedef struct OutcomeTally OutcomeTally;

OutcomeTally *tally_new(void);
void tally_free(OutcomeTally *tally);

/* Takes a transition with its count in place of a probability. Only an outcome that is new goes on to the builder,
 * which must get none from elsewhere. */
bool tally_add(OutcomeTally *tally, Builder *builder, Transition transition, GError **error);

/* Of the pairs that were drawn at all. */
typedef struct {
    uint32_t pairs;
    double draws, fewest;
    uint32_t rarest_state, rarest_action;
} Draws;

/* Gives the builder's transitions their frequencies. */
bool tally_finish(OutcomeTally *tally, Builder *builder, Draws *draws, GError **error);

#endif
