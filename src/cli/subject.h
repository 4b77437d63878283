/* What a command is about: a job, an experiment or an MDP on the server. */
#ifndef CLI_SUBJECT_H
#define CLI_SUBJECT_H

#include "cli/client.h"

typedef enum { SUBJECT_JOB, SUBJECT_EXPERIMENT, SUBJECT_MDP } SubjectKind;

typedef struct {
    SubjectKind kind;
    int64_t id;
    char name[40]; /* "job 7" */
    char path[40]; /* "/jobs/7", in the API and in the dashboard */
} Subject;

Subject subject_of(SubjectKind kind, int64_t id);

/* From the arguments "[KIND] ID" after the command's name, with a kind up to the last. An id alone is a job's. */
bool subject_read(Subject *subject, int argc, char **argv, SubjectKind last, GError **error);

/* The same for what only an experiment can be, such as "reproduced". */
bool subject_read_experiment(Subject *subject, int argc, char **argv, const char *done, GError **error);

/* For an experiment that the server made of another, whose notes say which jobs it left out. */
void subject_mention_notes(const json_t *document);

/* The documents of all of an experiment's jobs, in their order. */
json_t *subject_jobs(Client *client, const Subject *experiment, GError **error);

/* The comparison of its jobs with the points for a chart. NULL for --json, for too many jobs, and on any failure.
 */
json_t *subject_curves(Client *client, const Subject *subject, const json_t *document);

/* The same, or else the plain comparison; for a reproduction with its `agreement`. An empty object if it has none.
 */
json_t *subject_results(Client *client, const Subject *subject, const json_t *document, GError **error);

/* Says the warnings of the results, which may be NULL, and of the document. */
void subject_warn(const Client *client, json_t *document, const json_t *results, Bars *bars);

/* The same for an experiment without its results, which take longer to get. A failure is only reported. */
void subject_warn_of_jobs(Client *client, const Subject *experiment);

/* If it is queued, says what for. */
void subject_explain_waiting(Client *client, const Subject *subject, json_t *document, Bars *bars);

/* Prints the results, which may be NULL, the dashboard's link and the warnings. For --json, the first two are added
 * to the document. */
void subject_present(const Client *client, const Subject *subject, json_t *document, json_t *results);

/* Says its state first. */
void subject_announce(const Client *client, const Subject *subject, json_t *document);

#endif
