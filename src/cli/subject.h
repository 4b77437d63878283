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

/* The comparison of its jobs; an empty object if it has none. */
json_t *subject_results(Client *client, const Subject *subject, const json_t *document, GError **error);

/* Prints the results, which may be NULL, and the dashboard's link. For --json, they are added to the document. */
void subject_present(const Client *client, const Subject *subject, json_t *document, json_t *results,
                     const json_t *sweep);

/* Says its state first. */
void subject_announce(const Client *client, const Subject *subject, json_t *document);

#endif
