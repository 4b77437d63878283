#include "http/routes.h"

#include <stdlib.h>
#include <string.h>

#define AT(member) offsetof(Query, member)
#define QUERY(...) ((const Field[]){__VA_ARGS__, {0}})
#define CHOICES(...) \
    .choices = (const char *const[]) { __VA_ARGS__, NULL }

/* clang-format off */
#define RUNS {"limit", FIELD_COUNT, AT(page.limit), "The most runs to return. Default: 1000, or as CSV all.", 0, 1e5, \
              .fallback = MAX_COUNT}, QUERY_OFFSET
#define STATES {"limit", FIELD_COUNT, AT(page.limit), "The most states to return. Default: all.", 0, MAX_COUNT, \
                .fallback = MAX_COUNT}, QUERY_OFFSET
#define GAMMA {"gamma", FIELD_NUMBER, AT(gamma), "The discount, in place of the MDP's own.", 0, 1, .fallback = NAN}
#define HORIZON {"horizon", FIELD_COUNT, AT(horizon), "For the problem of so many steps.", 1, .max = 1e6}
#define SEED {"seed", FIELD_NUMBER, AT(seed), "Which run. Default: the job's first.", 0, MAX_COUNT, .fallback = NAN}
#define EPOCH {"epoch", FIELD_NUMBER, AT(epoch), "A kept epoch's policy, from 0.", 0, MAX_COUNT, .fallback = NAN}
#define EVERY {"every", FIELD_COUNT, AT(every), "A row for every so many epochs.", 1, .max = MAX_COUNT}
#define WAIT {"wait", FIELD_NUMBER, AT(wait), "Answers at the end, or after this many seconds.", 0, .max = 3600}
#define DRY_RUN {"dry_run", FIELD_FLAG, AT(is_dry_run), .help = "Validates and plans, and stores nothing."}
#define LAST {"last", FIELD_FLAG, AT(is_last), .help = "Ends the run."}
#define TABLE {"format", FIELD_CHOICE, AT(format), "The form of the answer.", CHOICES("json", "csv")}
#define PRINTED {"format", FIELD_CHOICE, AT(format), "The form of the answer.", CHOICES("json", "csv", "latex")}
#define BY {"by", FIELD_TEXT, AT(by), "The fields, or name, that tell methods apart. Default: algorithm.", .max = 500}
#define FRESH_SEEDS {"seeds", FIELD_COUNT, AT(seeds), "The runs of each job. Default: as many as it had.", 1, .max = 1e7}
#define ARRAYS {"format", FIELD_CHOICE, AT(format), "The form of the answer.", CHOICES("json", "csv", "npz")}
#define AXIS {"axis", FIELD_CHOICE, AT(axis), "The column that x, from and to refer to.", \
              CHOICES("auto", "steps", "interactions", "epochs", "seconds")}
#define WINDOW AXIS, {"from", FIELD_NUMBER, AT(from), "Leaves out what lies before this place.", 0, .max = 1e300}, \
    {"to", FIELD_NUMBER, AT(to), "Leaves out what lies after this place.", 0, 1e300, .fallback = INFINITY}
#define STRICT {"strict", FIELD_FLAG, AT(is_strict), .help = "Never counts a point at a place before it."}
#define ZOOM WINDOW, \
    {"neighbours", FIELD_FLAG, AT(has_neighbours), .help = "Keeps the last point before from and the first after to."}, \
    {"points", FIELD_COUNT, AT(points), "Thins to at most so many, keeping each bucket's extremes.", 2, .max = 1e7}
#define SUCCESS {"epsilon", FIELD_NUMBER, AT(epsilon), "In place of the job's.", 0, 1e300, .fallback = NAN}, \
    {"metric", FIELD_CHOICE, AT(metric), "What must be within epsilon.", CHOICES("gap", "gap_max")}
#define COMPARISON SUCCESS, WINDOW, PRINTED, QUERY_WHERE, \
    {"tag", FIELD_TEXT, AT(filter.tag), "The jobs with this tag.", .max = 200}, \
    {"scale", FIELD_CHOICE, AT(scale), "How the curves' places are spaced.", CHOICES("linear", "log")}, \
    {"baseline", FIELD_COUNT, AT(baseline), "The job to beat. Default: the first.", 1, .max = MAX_COUNT}, \
    {"points", FIELD_COUNT, AT(points), "Adds curves with so many points on a shared axis.", 2, .max = 1e4}
#define PLANE {"x", FIELD_COUNT, AT(x), "The observations' dimension that runs across, from 0.", 0, .max = 1e6}, \
    {"y", FIELD_COUNT, AT(y), "The one that runs up.", 0, 1e6, .fallback = 1}, \
    {"at", FIELD_TEXT, AT(at), "The position of the state through which the other dimensions are sliced, or mean.", .max = 20}
#define JOB_IDS {"jobs", FIELD_TEXT, AT(jobs), "Ids, separated by commas.", .max = 1e4}
#define ENDED_ONLY {"ended_only", FIELD_FLAG, AT(wants_ended_only), .help = "Leaves out the jobs that have not ended."}
#define JUDGED {"sort", FIELD_CHOICE, AT(state_order), "By position, or with the largest loss first.", \
                CHOICES("state", "loss"), .fallback = -1}, \
    {"wrong", FIELD_FLAG, AT(wants_wrong_only), .help = "Only the states in which the policy is wrong."}, \
    {"text", FIELD_TEXT, AT(filter.text), "Only the states with this in their label, in any case.", .max = 200}
#define EXPORT {"format", FIELD_CHOICE, AT(format), "The format to write.", .choices = writable_format_names}

#define NONE no_query
#define MDP API "/mdps/{id}"
#define JOB API "/jobs/{id}"
#define GROUP API "/experiments/{id}"

const Route routes[] = {
    {"GET", "/healthz", get_health, NEED_NOTHING, "Whether the server answers", NULL, "Health", NONE, ROUTE_QUICK},
    {"GET", API "/server", get_server, NEED_ANY_TOKEN, "The version, who is asking, and the fields of a spec",
     NULL, "Server", NONE, ROUTE_QUICK},
    {"GET", API "/openapi.json", get_openapi, NEED_VIEWER, "This description", NULL, "Object", NONE, 0},
    {"GET", API "/metrics", get_metrics, NEED_VIEWER, "Metrics for Prometheus", NULL, "text/plain", NONE, ROUTE_QUICK},
    {"GET", API "/events", stream_server, NEED_VIEWER, "An event whenever anything changes",
     NULL, "text/event-stream", NONE, ROUTE_QUICK},
    {"GET", API "/generators", list_generators, NEED_VIEWER, "The built-in models", NULL, "Generators", NONE, ROUTE_QUICK},

    {"POST", API "/mdps", post_mdp, NEED_MEMBER, "Store an MDP", "File", "*Mdp", upload_query, ROUTE_TAKES_FILE},
    {"GET", API "/mdps", list_mdps, NEED_VIEWER, "List MDPs", NULL, "Mdps", list_query, 0},
    {"GET", MDP, get_mdp, NEED_SHARE, "An MDP", NULL, "Mdp", NONE, ROUTE_QUICK},
    {"PATCH", MDP, edit_mdp, NEED_OWNER, "Edit its name, notes or tags", "Labelling", "Mdp", NONE, ROUTE_CONTROL},
    {"DELETE", MDP, delete_mdp, NEED_OWNER, "Delete an MDP that no job uses", NULL, NULL, NONE, ROUTE_CONTROL},
    {"GET", MDP "/definition", get_definition, NEED_SHARE, "The model", NULL, "Definition", QUERY(EXPORT), 0},
    {"GET", MDP "/solution", get_solution, NEED_SHARE, "The optimal values and actions",
     NULL, "Solution", QUERY(GAMMA, HORIZON, STATES), 0},
    {"GET", MDP "/observations", get_observations, NEED_SHARE, "What a network sees of each state",
     NULL, "Observations", QUERY(STATES), 0},
    {"GET", MDP "/map", get_mdp_map, NEED_SHARE, "The optimum over two dimensions of the observations",
     NULL, "Map", QUERY(PLANE, GAMMA, HORIZON), 0},
    {"POST", MDP "/evaluate", evaluate_policy, NEED_VIEWER, "Score any policy",
     "GivenPolicy", "Evaluation", QUERY(GAMMA, HORIZON, STATES), 0},

    {"POST", API "/jobs", post_job, NEED_MEMBER, "Queue a job", "NewJob", "*Job", QUERY(DRY_RUN), 0},
    {"POST", API "/jobs/fields", find_applying_fields, NEED_MEMBER, "The fields that apply to a draft of a sweep",
     "Draft", "ApplyingFields", NONE, 0},
    {"GET", API "/jobs", list_jobs, NEED_VIEWER, "List jobs", NULL, "Jobs", job_list_query, 0},
    {"POST", API "/jobs/cancel", cancel_jobs, NEED_MEMBER, "Cancel many jobs", "ManyJobs", "Outcome", NONE, ROUTE_CONTROL},
    {"POST", API "/jobs/delete", delete_jobs, NEED_MEMBER, "Delete many jobs", "ManyJobs", "Outcome", NONE, ROUTE_CONTROL},
    {"POST", API "/jobs/move", move_jobs, NEED_MEMBER, "Move jobs into an experiment, or out of theirs",
     "Move", "Outcome", NONE, 0},
    {"GET", JOB, get_job, NEED_SHARE, "A job", NULL, "Job", QUERY(WAIT), ROUTE_QUICK},
    {"PATCH", JOB, edit_job, NEED_OWNER, "Edit its name, notes, tags or priority", "JobLabelling", "Job", NONE, ROUTE_CONTROL},
    {"DELETE", JOB, delete_job, NEED_OWNER, "Delete a job and its results", NULL, NULL, NONE, ROUTE_CONTROL},
    {"POST", JOB "/cancel", cancel_job, NEED_OWNER, "End a job, keeping its results so far", NULL, "Job", NONE, ROUTE_CONTROL},
    {"POST", JOB "/pause", pause_job, NEED_OWNER, "Pause a job", NULL, "Job", NONE, ROUTE_CONTROL},
    {"POST", JOB "/resume", resume_job, NEED_OWNER, "Go on with a paused job", NULL, "Job", NONE, ROUTE_CONTROL},
    {"POST", JOB "/extend", extend_job, NEED_OWNER, "Run longer, or more seeds", "Extension", "Job", NONE, 0},
    {"POST", JOB "/points", post_points, NEED_OWNER, "Score and store policies of an external job, from JSON or an .npz",
     "Points", "Scores", QUERY(SEED, LAST), ROUTE_TAKES_FILE},
    {"POST", JOB "/fail", fail_job, NEED_OWNER, "End an external job as failed", "Failure", "Job", NONE, ROUTE_CONTROL},
    {"GET", JOB "/events", stream_job, NEED_SHARE, "Its progress and state", NULL, "text/event-stream", NONE, ROUTE_QUICK},
    {"GET", JOB "/runs", list_runs, NEED_SHARE, "Each seed's result", NULL, "Runs", QUERY(RUNS, TABLE), ROUTE_RESULTS},
    {"GET", JOB "/policy", get_policy, NEED_SHARE, "A run's policy",
     NULL, "Policy", QUERY(SEED, EPOCH, STATES, JUDGED, TABLE), ROUTE_RESULTS},
    {"GET", JOB "/weights", get_weights, NEED_SHARE, "The weights of a run's features or network",
     NULL, "Weights", QUERY(SEED, ARRAYS), ROUTE_RESULTS},
    {"GET", JOB "/map", get_job_map, NEED_SHARE, "A run's policy over two dimensions of the observations",
     NULL, "Map", QUERY(PLANE, SEED, EPOCH), ROUTE_RESULTS},
    {"GET", JOB "/trace", get_trace, NEED_SHARE, "A run's trace",
     NULL, "Trace", QUERY(SEED, ZOOM, ARRAYS), ROUTE_RESULTS},
    {"GET", JOB "/traces", get_traces, NEED_SHARE, "All seeds' traces as .npz",
     NULL, "application/zip", NONE, ROUTE_RESULTS},
    {"GET", JOB "/summary", get_summary, NEED_SHARE, "Curves over the seeds",
     NULL, "Summary", QUERY(SUCCESS, STRICT, ZOOM, TABLE), ROUTE_RESULTS},
    {"GET", JOB "/decomposition", get_decomposition, NEED_SHARE, "Proposition 4.1, measured",
     NULL, "Decomposition", QUERY(SEED, EVERY), ROUTE_RESULTS},
    {"GET", API "/comparison", compare_jobs, NEED_VIEWER, "Any jobs side by side",
     NULL, "Comparison", QUERY(JOB_IDS, COMPARISON), 0},

    {"POST", API "/experiments", post_experiment, NEED_MEMBER, "Queue a list or a sweep of jobs",
     "NewExperiment", "*Experiment", QUERY(DRY_RUN), 0},
    {"POST", API "/experiments/import", import_bundle, NEED_MEMBER, "Import a bundle",
     "File", "*Experiment", NONE, ROUTE_TAKES_FILE},
    {"GET", API "/experiments", list_experiments, NEED_VIEWER, "List experiments",
     NULL, "Experiments", list_query, 0},
    {"GET", GROUP, get_experiment, NEED_SHARE, "An experiment", NULL, "Experiment", QUERY(WAIT), ROUTE_QUICK},
    {"PATCH", GROUP, edit_experiment, NEED_OWNER, "Edit its name, notes, tags or view",
     "ExperimentLabelling", "Experiment", NONE, ROUTE_CONTROL},
    {"DELETE", GROUP, delete_experiment, NEED_OWNER, "Delete it with its jobs", NULL, NULL, NONE, ROUTE_CONTROL},
    {"POST", GROUP "/cancel", cancel_experiment, NEED_OWNER, "Cancel its jobs", NULL, "Experiment", NONE, ROUTE_CONTROL},
    {"POST", GROUP "/jobs", post_experiment, NEED_OWNER, "Add jobs", "MoreJobs", "*Experiment", QUERY(DRY_RUN), 0},
    {"GET", GROUP "/jobs", list_experiment_jobs, NEED_SHARE, "List its jobs", NULL, "Jobs", experiment_job_list_query, 0},
    {"GET", GROUP "/events", stream_experiment, NEED_SHARE, "Its progress and state",
     NULL, "text/event-stream", NONE, ROUTE_QUICK},
    {"GET", GROUP "/comparison", compare_experiment, NEED_SHARE, "Its jobs side by side",
     NULL, "Comparison", QUERY(COMPARISON), 0},
    {"GET", GROUP "/ranking", get_ranking, NEED_SHARE, "Which method won, each with its best settings",
     NULL, "Ranking", QUERY(BY, PRINTED), 0},
    {"POST", GROUP "/confirm", confirm_experiment, NEED_MEMBER, "Run the winners on fresh seeds, as a new experiment",
     NULL, "*Experiment", QUERY(BY, FRESH_SEEDS, DRY_RUN), 0},
    {"GET", GROUP "/bundle", get_bundle, NEED_SHARE, "All of it in one file",
     NULL, "application/zip", QUERY(ENDED_ONLY), 0},
    {"POST", GROUP "/reproduce", reproduce_experiment, NEED_MEMBER, "Run its jobs again, as a new experiment",
     NULL, "*Experiment", NONE, 0},
    {"GET", GROUP "/agreement", get_agreement, NEED_VIEWER, "Whether a reproduction has its original's bits",
     NULL, "Agreement", NONE, 0},
    {"POST", GROUP "/shares", post_share, NEED_OWNER, "Make a link that reads it", "NewShare", "*Secret", NONE, ROUTE_CONTROL},
    {"GET", GROUP "/shares", list_shares, NEED_OWNER, "List its share links", NULL, "Shares", page_query, ROUTE_CONTROL},

    {"GET", API "/users", list_users, NEED_ADMIN, "List users, with what they run and store", NULL, "Users",
     QUERY(QUERY_PAGE, {"name", FIELD_TEXT, AT(filter.owner), "Only the user with this name.", .max = MAX_USER_BYTES}),
     ROUTE_CONTROL},
    {"DELETE", API "/users/{id}", delete_user, NEED_ADMIN, "End a user's access and jobs, keeping their results",
     NULL, "Removal", NONE, ROUTE_CONTROL},
    {"POST", API "/tokens", post_token, NEED_ADMIN, "Make a token", "NewToken", "*Secret", NONE, ROUTE_CONTROL},
    {"GET", API "/tokens", list_tokens, NEED_VIEWER, "List one's own tokens and links; for an admin, all",
     NULL, "Tokens", page_query, ROUTE_CONTROL},
    {"DELETE", API "/tokens/{id}", delete_token, NEED_VIEWER, "Revoke one of those", NULL, NULL, NONE, ROUTE_CONTROL},
    {"POST", API "/invitations", post_invitation, NEED_ADMIN, "Make a link that gives a token once",
     "NewToken", "*Secret", NONE, ROUTE_CONTROL},
    {"POST", API "/invitations/accept", accept_invitation, NEED_INVITATION, "Trade an invitation for a token",
     "Acceptance", "*Secret", NONE, ROUTE_CONTROL},
    {"POST", API "/session", post_session, NEED_VIEWER, "Open a session, with a cookie", NULL, NULL, NONE, ROUTE_CONTROL},
    {"DELETE", API "/session", delete_session, NEED_VIEWER, "End the cookie's session", NULL, NULL, NONE, ROUTE_CONTROL},
    {0},
};
/* clang-format on */

static bool matches(const char *pattern, const char *path, int64_t *id)
{
    size_t fixed = strcspn(pattern, "{");
    *id = 0;
    if (strncmp(pattern, path, fixed) != 0)
        return false;
    if (!pattern[fixed])
        return !path[fixed];
    size_t digits = strspn(path + fixed, "0123456789");
    *id = strtoll(path + fixed, NULL, 10);
    return digits < 19 && *id > 0 && digits && strcmp(pattern + fixed + strlen("{id}"), path + fixed + digits) == 0;
}

const Route *route_find(const char *method, const char *path, int64_t *id, GString *allowed, GError **error)
{
    for (const Route *route = routes; route->method; route++) {
        if (!matches(route->path, path, id))
            continue;
        if (strcmp(route->method, method) == 0)
            return route;
        g_string_append_printf(allowed, "%s%s", allowed->len ? ", " : "", route->method);
    }
    *id = 0;
    if (allowed->len)
        (void)fail(error, PROBLEM_WRONG_METHOD, "%.200s takes %s, not %.20s", path, allowed->str, method);
    else
        (void)fail(error, PROBLEM_NOT_FOUND, "there is nothing at %.200s", path);
    return NULL;
}
