/* The MDPs that a command line names, and how they get into a request. */
#ifndef CLI_MODELS_H
#define CLI_MODELS_H

#include "cli/options.h"
#include "formats/upload.h"

/* For a command's help. */
#define MODELS_HELP \
    "Each MDP is a file, - for standard input, or a generator, which may have parameters: " \
    "garnet:states=20,seed=1..50 " \
    "is 50 models."

typedef struct Models Models;

void models_add_options(Options *options);

/* Opens the files. A number is a stored MDP's id if there are such, and otherwise a file's name. The options must
 * outlive the result. */
Models *models_read(const Options *options, int count, char **arguments, bool takes_ids, GError **error);
void models_free(Models *models);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Models, models_free)

/* Whether they are several, so that the request must be an experiment. */
bool models_make_sweep(const Models *models);

/* For a reader that must seek in its file. */
bool models_buffer_pipes(Models *models, GError **error);

typedef struct {
    FILE *file;           /* it may be a pipe */
    UploadOptions upload; /* for upload_read, once it has a scratch_folder */
    json_t *texts;        /* the same as the parameters of POST /mdps */
    const char *file_name;
} MdpInput;

/* Returns the new MDP's id, or 0. */
typedef int64_t MdpStorer(void *context, MdpInput *input, GError **error);

/* Has the new ones stored, with the request's first gamma, and names all in the request. In a sweep, generators go
 * there as calls, which the server names by their parameters. */
bool models_provide(Models *models, json_t *request, MdpStorer *store, void *context, GError **error);

#endif
