/* A file format is one file with one descriptor, and a line in formats.c. */
#ifndef FORMATS_FORMAT_H
#define FORMATS_FORMAT_H

#include "formats/draft.h"
#include "formats/source.h"

typedef struct {
    const Model *model;
    const char *name; /* may be NULL */
    double gamma;
    const json_t *grid; /* likewise; only the native form keeps it */
} Export;

/* What a format's files can be, and which of the user's options apply to it. */
enum { IN_TEXT = 1, IN_JSON = 2, IN_ZIP = 4, CAN_ESTIMATE = 8, HAS_AXES = 16 };

typedef struct {
    const char *name;
    unsigned traits;
    /* Whether the input has this format's marks. */
    bool (*fits)(const Input *input);
    /* Whether it has the format's shape under other names, so that read can ask for them. May be NULL. */
    bool (*resembles)(const Input *input);
    bool (*read)(Input *input, Draft *draft, GError **error);
    /* The rest is NULL for a format that is only read. */
    /* At least as many bytes as write makes, and not many more. */
    double (*size)(const Export *export);
    bool (*write)(const Export *export, FILE *file, GError **error);
    const char *media_type, *extension;
} Format;

/* Those that other code names. All are in the table of formats.c. */
extern const Format csv_format, npz_format;

/* For FIELD_CHOICE. The first readable name, "auto", stands for the format whose marks a source has. */
extern const char *const readable_format_names[], *const writable_format_names[];

/* By an index into those lists. */
const Format *format_to_read(unsigned choice, const Input *input, GError **error);
const Format *format_to_write(unsigned choice);

#endif
