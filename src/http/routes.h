/* Every route, and the handlers of the files beside this one. */
#ifndef HTTP_ROUTES_H
#define HTTP_ROUTES_H

#include "dynpg/analysis.h"
#include "http/request.h"
#include "protocol/token_request.h"
#include "store/runs.h"

/* Closed by an entry without a method. */
extern const Route routes[];

/* The route of a method and path, with the path's id. Otherwise an error, and in allowed the path's methods. */
const Route *route_find(const char *method, const char *path, int64_t *id, GString *allowed, GError **error);

/* about.c, openapi.c, metrics.c */
Handler get_health, get_server, get_openapi, get_metrics;
/* team.c */
Handler post_session, delete_session, post_token, list_tokens, delete_token, post_invitation, accept_invitation,
    post_share, list_shares;
/* users.c */
Handler list_users, delete_user;
/* mdps.c */
Handler post_mdp, list_mdps, get_mdp, edit_mdp, delete_mdp, get_definition, list_generators;
/* jobs.c */
Handler post_job, list_jobs, get_job, edit_job, delete_job, cancel_job, pause_job, resume_job, extend_job;
/* many_jobs.c */
Handler cancel_jobs, delete_jobs, move_jobs;
/* points.c */
Handler post_points, fail_job;
/* applying.c */
Handler find_applying_fields;
/* experiments.c */
Handler post_experiment, list_experiments, get_experiment, edit_experiment, delete_experiment, cancel_experiment,
    list_experiment_jobs, get_bundle, import_bundle, reproduce_experiment, confirm_experiment, get_agreement;
/* comparisons.c */
Handler compare_experiment, compare_jobs, get_ranking;
/* results.c */
Handler list_runs, get_trace, get_traces, get_summary, get_decomposition;
/* solutions.c */
Handler get_solution, evaluate_policy;
/* policies.c, weights.c */
Handler get_policy, get_weights;
/* judged_policies.c: get_policy, where the query sorts or filters the states */
Handler get_judged_policy;
/* maps.c */
Handler get_observations, get_mdp_map, get_job_map;
/* events.c */
Handler stream_job, stream_experiment, stream_server;

/* dashboard.c. False if the path is none of its files. */
bool reply_dashboard(Request *request, const char *path);

void metrics_count_request(unsigned status, double seconds);

extern const Field acceptance_fields[], failure_fields[];

/* Stored rows, with the progress that only the scheduler knows. A job's is without its spec. */
json_t *job_document(const Services *services, int64_t id, GError **error);
json_t *experiment_document(const Services *services, int64_t id, GError **error);
void job_add_progress(Scheduler *scheduler, json_t *job);

/* records_page for jobs, with the conditions of a query's where, which may be NULL. */
GArray *select_jobs(Snapshot *snapshot, Filter filter, const char *where, Page page, int64_t *total,
                    GError **error);

bool reply_job(Request *request, int64_t id, GError **error);

/* Applies the body's name, notes, tags and priority to the path's record. */
bool edit_record(Request *request, GError **error);

/* Whether the handler is to return without an answer, because the query's wait goes on. */
bool keeps_waiting(Request *request);

json_t *score_document(const DynpgScore *score);

/* The job of a request with its abridged spec, the run that its seed names, and a view of the store. */
typedef struct {
    StoredJob *job;
    RunKey key;
    Snapshot *snapshot;
    const StoredMdp *mdp; /* after results_open_with_mdp */
    Lease *lease;
} Results;

bool results_open(const Request *request, Results *results, GError **error);
bool results_open_with_mdp(const Request *request, Results *results, GError **error);
void results_close(Results *results);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Results, results_close)

/* tables.c: CSV. Each cell function puts the comma before itself. */
void csv_number(GString *out, double x);
void csv_label(GString *out, Label label);
bool csv_end_row(Request *request, GString *out);
bool reply_csv(Request *request, const char *part, GString *out);

/* Objects with the same members, without or with a header. Inner objects become columns such as gap.mean. */
void csv_rows(Request *request, GString *out, const json_t *rows);
bool reply_rows_as_csv(Request *request, const char *part, const json_t *rows);

#endif
