/* MDPs that the server makes itself. A generator is one file with one descriptor, and a line in generators.c. */
#ifndef FORMATS_GENERATOR_H
#define FORMATS_GENERATOR_H

#include "formats/draft.h"
#include "formats/fields.h"

typedef struct {
    const char *name, *description;
    double gamma;
    const Field *params;
    size_t params_size;
    bool (*generate)(const void *params, Draft *draft, GError **error);
} Generator;

extern const Generator committal_generator;

/* From {generator, params, gamma, name}. */
bool generator_read(const json_t *call, Draft *draft, GError **error);

/* A list of {name, description, gamma, params}. */
json_t *generators_describe(void);

#endif
