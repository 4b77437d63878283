/* The native JSON form: {gamma, states, initial, transitions}. */
#ifndef FORMATS_NATIVE_H
#define FORMATS_NATIVE_H

#include "formats/draft.h"

bool native_read(const json_t *document, Draft *draft, GError **error);

/* The name may be NULL. */
void native_write(const Model *model, const char *name, double gamma, GString *out);

#endif
