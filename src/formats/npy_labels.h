/* Labels as the items of an .npy array: integers if all are, and else texts of the longest one's length. */
#ifndef FORMATS_NPY_LABELS_H
#define FORMATS_NPY_LABELS_H

#include "formats/npy.h"

typedef struct {
    char name[16];
    size_t item_size;
} NpyType;

NpyType npy_text_type(size_t letters);
NpyType npy_label_type(const Labels *labels);

/* Into a zeroed item of that type. */
void npy_put_text(const char *text, char *item);
void npy_put_label(const Labels *labels, Label label, char *item);

/* A fill function whose context points to a pointer to texts that follow one another. */
void npy_fill_text(void *context, void *item);

#endif
