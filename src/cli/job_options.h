/* From the command line to a job or an experiment, and to its MDP. The options come from the spec's description. */
#ifndef CLI_JOB_OPTIONS_H
#define CLI_JOB_OPTIONS_H

#include "cli/options.h"
#include "formats/upload.h"
#include "support/files.h"

/* For a command's help. */
#define JOB_OPTIONS_HELP \
    "A comma list as an option's value makes an experiment, with a job for each combination. An option that is " \
    "a list of numbers takes 1,0.5 as one list, and [1,0.5],[2] as a sweep over two. In place of JSON, an option " \
    "takes the name of a file that ends in .json or has a slash."

/* Adds every field of a spec and its labelling, --spec, and what can be said about an MDP. */
void job_options_add(Options *options);

/* The body for POST /jobs. With a comma list, with an experiment in --spec or if it is asked for, the body for
 * POST /experiments. It has an mdp only if --spec names one. */
json_t *job_options_request(const Options *options, bool wants_experiment, GError **error);

bool job_request_is_experiment(const json_t *request);
/* The first job's value of a field, or NULL. */
const json_t *job_request_first(const json_t *request, const char *name);
void job_request_set_mdp(json_t *request, int64_t mdp);

typedef struct {
    FILE *file;
    UploadOptions upload; /* for upload_read, once it has a scratch_folder */
    json_t *texts;        /* the same as the parameters of POST /mdps */
    char *file_name;
} MdpInput;

/* The argument is a file, "-" or a generator's name. The file may be a pipe. The request's first gamma is the
 * MDP's. */
MdpInput *job_options_mdp(const Options *options, const char *argument, const json_t *request, GError **error);
void mdp_input_free(MdpInput *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MdpInput, mdp_input_free)

/* For an MDP that is stored already: refuses the options that could only apply to a new one. */
bool job_options_lack_mdp(const Options *options, GError **error);

#endif
