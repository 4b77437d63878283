/* The .npy members of an .npz file. They are streamed, so no array is ever whole in memory. */
#ifndef FORMATS_NPY_H
#define FORMATS_NPY_H

#include <stdio.h>
#include <zip.h>

#include "formats/labels.h"

enum { MAX_RANK = 3 };
#define MAX_ARRAY_BYTES ((size_t)8 << 30)

typedef struct {
    size_t rank, extent[MAX_RANK], size;
    bool is_fortran; /* the first index runs fastest */
} Shape;

/* For messages: "[3][4]". */
LabelName shape_name(const Shape *shape);

typedef struct Npy Npy;

/* The array of this name. All messages start with it. */
Npy *npy_open(zip_t *zip, const char *name, GError **error);
void npy_free(Npy *npy);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Npy, npy_free)

const Shape *npy_shape(const Npy *npy);
bool npy_is_boolean(const Npy *npy);

/* The next entries, in the file's order. A label's text is valid until the next call. */
bool npy_numbers(Npy *npy, double *numbers, size_t count, GError **error);
bool npy_label(Npy *npy, Label *label, GError **error);
/* As they are, from an array of 8-byte items. */
bool npy_words(Npy *npy, void *words, size_t count, GError **error);

/* The array's only entry, which may not be UTF-8. It is valid as long as the array. */
const char *npy_text(Npy *npy, GError **error);

/* An array to write. */
typedef struct {
    const char *name;
    const char *type; /* "<f8", "<i8", "|b1" or "<U…" */
    size_t item_size;
    Shape shape;
    /* Sets the next item, which is zeroed. */
    void (*fill)(void *context, void *item);
    void *context;
} NpyMember;

/* A fill function whose context points to a pointer to the next double. */
void npy_fill_number(void *context, void *item);

/* Writes the zip of these members, one after the other. */
bool npz_write(const NpyMember *members, size_t count, FILE *file, GError **error);

#endif
