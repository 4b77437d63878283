/* Labels, numbers and flags as Python and R write them into JSON. */
#ifndef FORMATS_JSON_VALUES_H
#define FORMATS_JSON_VALUES_H

#include "formats/labels.h"

/* Beside what label_from_json takes, a list is the tuple that Python prints, (0, 1), and null the empty label.
 * The label may borrow the text. */
bool json_as_label(const json_t *value, TupleText *tuple, Label *label, GError **error);

/* Also a text such as "1/3", "30%" or "-Inf". */
bool json_as_number(const json_t *value, double *number, GError **error);

/* Also 0 and 1. */
bool json_as_flag(const json_t *value, bool *flag, GError **error);

/* Parses a document in which -Infinity and Infinity may stand, as in Python's. They become numbers beyond every
 * limit, which json_as_number turns back. A list at the top, or one value a line, becomes the member "transitions".
 * Changes the text. */
json_t *json_parse_model(char *text, size_t size, GError **error);

#endif
