/* The server's sentences about jobs and MDPs, on standard error. What several jobs share is said once, with their
 * ids. Jobs are a list of jobs' documents, or of a comparison's rows. */
#ifndef CLI_NOTICES_H
#define CLI_NOTICES_H

#include <stdbool.h>

#include "cli/display.h"

/* Remembers what it has said of each job, and does not say it again. */
typedef struct Notices Notices;

Notices *notices_new(void);
void notices_free(Notices *notices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Notices, notices_free)

/* The bars, which may be NULL, are erased if there is something to say. */
void notices_warn(Notices *notices, const json_t *jobs, Bars *bars);
void notices_explain_waiting(Notices *notices, const json_t *jobs, Bars *bars);

/* A list of ids as "jobs 3-5, 9", cut short if it is long. The caller frees it. */
char *jobs_text(const json_t *ids);

/* How a file was understood, and the remarks on it, so that users see that it is their model. The facts are an
 * MDP's document or an upload's. */
void describe_mdp(const char *opening, const json_t *facts, double gamma);

#endif
