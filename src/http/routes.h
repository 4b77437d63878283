/* Every route, and the handlers of the files beside this one. */
#ifndef HTTP_ROUTES_H
#define HTTP_ROUTES_H

#include "dynpg/analysis.h"
#include "http/request.h"
#include "store/runs.h"

#define API "/api/v1"

/* Closed by an entry without a method. */
extern const Route routes[];

/* The route of a method and path, with the path's id. Otherwise an error, and in allowed the path's methods. */
const Route *route_find(const char *method, const char *path, int64_t *id, GString *allowed, GError **error);

/* about.c */
Handler get_health, get_server, post_session, delete_session;
/* mdps.c */
Handler post_mdp, list_mdps, get_mdp, delete_mdp, get_definition, list_generators;
/* jobs.c */
Handler post_job, list_jobs, get_job, cancel_job;
/* results.c */
Handler list_runs, get_trace, get_summary, get_decomposition;
/* policies.c */
Handler get_solution, evaluate_policy, get_policy;
/* events.c */
Handler stream_job;

/* dashboard.c. False if the path is none of its files. */
bool reply_dashboard(Request *request, const char *path);

/* A job as the API shows it: the stored row, with the progress that only the scheduler knows. */
json_t *job_document(const Services *services, int64_t id, GError **error);
bool job_has_ended(const json_t *job);

json_t *score_document(const DynpgScore *score);

/* The job of a request, the run that its seed names, and a view of the store. */
typedef struct {
    Spec *spec;
    RunKey key;
    Snapshot *snapshot;
} Results;

bool results_open(const Request *request, Results *results, GError **error);
void results_close(Results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_close)

#endif
