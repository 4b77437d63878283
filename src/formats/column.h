/* A list of labels or numbers, from JSON or from an .npz file, which is read entry by entry. */
#ifndef FORMATS_COLUMN_H
#define FORMATS_COLUMN_H

#include "formats/input.h"
#include "formats/npy.h"

typedef struct {
    const char *name;
    Shape shape; /* of JSON, only the outer list counts */
    Npy *npy;
    const json_t *json; /* instead */
    size_t position;
    TupleText tuple;
} Column;

Column *column_open(const Input *input, NameRole role, GError **error);
void column_free(Column *column);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Column, column_free)

/* The next entry. Messages start with the name. A label is valid until the next call, and empty for null or NaN. */
bool column_label(Column *column, Label *label, GError **error);
bool column_number(Column *column, double *number, GError **error);
bool column_flag(Column *column, bool *flag, GError **error);

#endif
