/* From the bytes that a user sent to a valid model. */
#ifndef FORMATS_UPLOAD_H
#define FORMATS_UPLOAD_H

#include <stdio.h>

#include "formats/draft.h"

#define MAX_UPLOAD_BYTES ((size_t)256 << 20)

/* What the user said beside the file. It overrides the file. */
typedef struct {
    double gamma; /* NAN if absent */
    const char *name;
} UploadOptions;

typedef struct {
    Model *model;
    char *name; /* may be NULL */
    double gamma;
    char *digest;  /* of the transitions */
    json_t *facts; /* counts, the hash, and what was read */
} Upload;

/* Reads the file from its start. */
Upload *upload_read(FILE *file, const UploadOptions *options, GError **error);

void upload_free(Upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)

#endif
