/* An uploaded file, unpacked as far as is needed to tell its format. */
#ifndef FORMATS_SOURCE_H
#define FORMATS_SOURCE_H

#include <stdio.h>
#include <zip.h>

#include "support/cost.h"
#include "support/json.h"

#define MAX_UPLOAD_BYTES ((size_t)8 << 30)

typedef struct {
    FILE *file; /* without gzip */
    long start; /* of the text, behind a byte order mark */
    char *head; /* the first 64 kB of the text */
    json_t *json;
    GError *json_error; /* if it begins as JSON does, and is none */
    zip_t *zip;
    FILE *unpacked;
    Claim claim; /* for that */
} Source;

/* A source with roles for its members (input.h). */
typedef struct Input Input;

/* Borrows the file. A gzip file is unpacked into the folder. */
Source *source_open(FILE *file, const char *scratch_folder, GError **error);
void source_free(Source *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Source, source_free)

/* About how many lines the text has. Leaves the file anywhere. */
bool source_count_lines(const Source *source, size_t *lines, GError **error);

/* Whether the JSON object has this member, or the zip this array. */
bool source_has(const Source *source, const char *name);

#endif
