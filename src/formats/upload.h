/* From the bytes that a user sent to a valid model. */
#ifndef FORMATS_UPLOAD_H
#define FORMATS_UPLOAD_H

#include "formats/format.h"
#include "support/digest.h"

/* What was said beside the file. It overrides the file. */
typedef struct {
    unsigned format; /* an index into readable_format_names */
    double gamma;    /* NAN if absent */
    const char *name;
    const char *initial; /* a state's label, or a distribution as JSON */
    const char *grid;    /* ROWSxCOLUMNS */
    const char *rename;  /* FROM:TO,FROM: */
    const char *axes;    /* of a dense P */
    ZeroRows zero_rows;
    bool estimates;        /* each row is one observed step */
    json_t *refusal;       /* NULL, or an object that is told which names were refused (naming.h) */
    const char *file_name; /* the name if there is no other */
    const char *scratch_folder;
    uint32_t most_transitions; /* 0 for the engine's limit */
    bool are_terminals_meant;  /* the file was written from a stored model, so no label in it is a slip */
} UploadOptions;

typedef struct {
    Model *model;
    char *name; /* may be NULL */
    double gamma;
    Digest digest; /* of the transitions */
    json_t *facts; /* counts, the hash, and what was read */
    Claim claim;   /* for the model */
} Upload;

/* Reads the file from its start. */
Upload *upload_read(FILE *file, const UploadOptions *options, GError **error);

void upload_free(Upload *upload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Upload, upload_free)

#endif
