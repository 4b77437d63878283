/* What would work, for a request that misnames a field of a table or one of its choices. */
#ifndef SUPPORT_FIELD_ADVICE_H
#define SUPPORT_FIELD_ADVICE_H

#include "support/fields.h"

/* Refuses a member that the table lacks, by its dotted name. Always false. */
bool refuse_unknown_field(const Field *fields, const char *name, GError **error);

/* The same for a query parameter. */
bool refuse_unknown_parameter(const Field *fields, const char *name, GError **error);

/* For a value that the field, or the object of this name, does not take: "; " and advice, or an empty text. The
 * caller frees it. */
char *advice_on_value(const Field *fields, const char *name, const json_t *value);

#endif
