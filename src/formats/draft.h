/* What a reader or a generator leaves behind. */
#ifndef FORMATS_DRAFT_H
#define FORMATS_DRAFT_H

#include "formats/builder.h"

enum { MAX_NAME_BYTES = 200 };

typedef struct {
    Builder *builder;
    double gamma; /* NAN if the file has none */
    char *name;
    json_t *initial; /* as weights_read takes it; NULL for uniform */
    json_t *facts;   /* an object: what else the user should hear about the model */
} Draft;

/* Takes the discount from a JSON member, which may be absent. */
bool draft_read_gamma(Draft *draft, const json_t *object, const char *member, GError **error);

/* The same for the member "name". */
bool draft_read_name(Draft *draft, const json_t *object, GError **error);

#endif
