/* Arrays of numbers, from nested JSON lists or from an .npz file, for the formats that can be either. */
#ifndef FORMATS_ARRAY_H
#define FORMATS_ARRAY_H

#include "formats/draft.h"
#include "formats/npy.h"
#include "formats/source.h"

typedef struct {
    const char *name;
    Shape shape;
    Npy *npy;
    double *numbers; /* instead, from JSON; what is not a number is NAN, and null is −∞ */
    size_t position;
    Claim claim; /* for those, and for all that is read from it */
} Array;

Array *array_open(const Source *source, const char *name, GError **error);
void array_free(Array *array);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Array, array_free)

/* The next entries, in the file's order. */
bool array_read(Array *array, double *numbers, size_t count, GError **error);

/* All entries, in the file's order, unless there are more than the builder would take. The caller frees them. */
double *array_read_all(Array *array, const Builder *builder, GError **error);

/* Where the entry at these indices is in the file's order. */
size_t array_place(const Shape *shape, const uint32_t *index);

/* An entry that is not 0. */
typedef struct {
    uint32_t index[MAX_RANK];
    double value, companion;
} Cell;

/* Reads the array to its end. Leaves out the cells of rows (all indices but the last) for which skips says so. */
typedef bool RowFilter(const void *context, const uint32_t *index);
GArray *array_cells(Array *array, const Builder *builder, RowFilter *skips, const void *context, GError **error);

/* Into the order in which an array of this shape lists them. */
bool cells_sort(GArray *cells, const Shape *shape, GError **error);

/* Takes name, initial and the discount, which may have any one of these names. */
bool array_read_common(const Source *source, const char *const *discount_names, Draft *draft, GError **error);

#endif
