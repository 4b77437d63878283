/* Arrays of numbers, from nested JSON lists or from an .npz file, for the formats that can be either. */
#ifndef FORMATS_ARRAY_H
#define FORMATS_ARRAY_H

#include "formats/builder.h"
#include "formats/input.h"
#include "formats/npy.h"

typedef struct {
    const char *name;
    Shape shape;
    Npy *npy;
    double *numbers;   /* instead, from JSON; what is not a number is NAN */
    double null_value; /* the worst: −∞, or among costs ∞ */
    size_t position;
    Claim claim; /* for those, and for all that is read from it */
} Array;

Array *array_open(const Input *input, NameRole role, GError **error);
/* The rewards, or else the costs. */
Array *array_open_rewards(const Input *input, bool *are_costs, GError **error);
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

/* By these axes of the shape, of which the last runs fastest. */
bool cells_sort(GArray *cells, const Shape *shape, const size_t *order, GError **error);

#endif
