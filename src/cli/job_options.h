/* From the command line to a job or an experiment. The options come from the spec's description. */
#ifndef CLI_JOB_OPTIONS_H
#define CLI_JOB_OPTIONS_H

#include "cli/options.h"

/* For a command's help. */
#define JOB_OPTIONS_HELP \
    "A comma list as an option's value makes an experiment, with a job for each combination. So does a range: " \
    "log:LOW:HIGH:COUNT, linear:LOW:HIGH:COUNT, or FIRST..LAST for whole numbers. An option that is " \
    "a list of numbers takes 1,0.5 as one list, and [1,0.5],[2] as a sweep over two. In place of JSON, an option " \
    "takes the name of a file that ends in .json or has a slash."

/* Adds every field of a spec and its labelling, --method, --spec, and what can be said about an MDP. */
void job_options_add(Options *options);

/* The body for POST /jobs. With several values or methods, with an experiment in --spec or if it is asked for, the
 * body for POST /experiments. It has an mdp only if --spec names one. */
json_t *job_options_request(const Options *options, bool wants_experiment, GError **error);

bool job_request_is_experiment(const json_t *request);
/* The first job's value of a field, or NULL. */
const json_t *job_request_first(const json_t *request, const char *name);
/* Sets the field in every job, or in the experiment if it is a label. */
void job_request_set(json_t *request, const char *path, json_t *value);
/* Gives an experiment a job for each of the values. */
bool job_request_sweep(json_t *request, const char *path, json_t *values, GError **error);

#endif
