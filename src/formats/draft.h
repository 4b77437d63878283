/* What a reader or a generator leaves behind. */
#ifndef FORMATS_DRAFT_H
#define FORMATS_DRAFT_H

#include "formats/builder.h"
#include "support/cost.h"

enum { MAX_NAME_BYTES = 200 };

typedef struct {
    Builder *builder;
    double gamma;       /* NAN if the file has none */
    double asked_gamma; /* what overrides it, or NAN */
    char *name;
    json_t *initial;             /* as weights_read takes it */
    GArray *initial_by_position; /* of double, instead; without either, the start is uniform */
    json_t *copies;              /* as weights_read takes it, or NULL */
    bool are_terminals_meant;    /* even those that are not declared */
    json_t *facts;               /* an object: what else the user should hear about the model */
    Observations observations;
    Claim start_claim;
} Draft;

/* Makes initial_by_position, of so many zeros, and returns them. */
double *draft_new_start(Draft *draft, size_t count, GError **error);

/* Takes the discount from a JSON member, which may be absent. */
bool draft_read_gamma(Draft *draft, const json_t *object, const char *member, GError **error);

/* Takes "name", "gamma", "initial" and "copies" from a JSON form. */
bool draft_read_common(Draft *draft, const json_t *object, GError **error);

/* Tells the user something about how the file was understood, in whole sentences. */
void draft_note(Draft *draft, const char *format, ...) G_GNUC_PRINTF(2, 3);

#endif
