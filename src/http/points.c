/* What the client of an external job posts. */
#include "executors/external/intake.h"
#include "http/routes.h"

const Field failure_fields[] = {
    {"error", FIELD_TEXT, 0, "What went wrong.", .max = 20000, .flags = FIELD_REQUIRED},
    {0},
};

static bool check_external(const json_t *row, GError **error)
{
    return job_is_external(row) ||
           fail(error, PROBLEM_CONFLICT,
                "the server computes this job itself; only one whose algorithm is external takes that");
}

static Spec *open_run(const Request *request, RunKey *key, GError **error)
{
    g_auto(Results) results = {0};
    if (!results_open(request, &results, error) || !check_external(results.job->row, error))
        return NULL;
    if (isnan(request->query.seed) && results.job->seeds > 1) {
        (void)invalid_field(error, "seed", "is missing; the job has several runs, so say whose points these are");
        return NULL;
    }
    *key = results.key;
    g_clear_pointer(&results.snapshot, snapshot_release);
    return spec_load(&request->services->job_service.catalog, request->id, error);
}

static void out_scores(GString *out, const char *name, const DynpgScore *scores, size_t count, size_t offset)
{
    out_key(out, name);
    out_open(out, '[');
    for (size_t i = 0; i < count; i++)
        out_number(out, G_STRUCT_MEMBER(double, &scores[i], (glong)offset));
    out_close(out, ']');
}

static bool read_points(const Request *request, const Spec *spec, PostedPoints *points, GError **error)
{
    if (!request->upload)
        return malformed(error,
                         "the body is empty; it must be a JSON object or an .npz, with steps and probabilities");
    g_autoptr(Source) source = source_open(request->upload, store_folder(request->services->store), error);
    return source && posted_points_read(source, spec->mdp->model, points, error);
}

bool post_points(Request *request, GError **error)
{
    RunKey key;
    g_auto(PostedPoints) points = {0};
    g_autoptr(Spec) spec = open_run(request, &key, error);
    g_autofree DynpgScore *scores =
        spec && read_points(request, spec, &points, error)
            ? intake_points(&request->services->job_service, spec, key, &points, request->query.is_last, error)
            : NULL;
    if (!scores)
        return false;
    GString *out = g_string_new("{");
    out_scores(out, "value", scores, points.count, offsetof(DynpgScore, value));
    out_scores(out, "gap", scores, points.count, offsetof(DynpgScore, gap));
    out_scores(out, "gap_max", scores, points.count, offsetof(DynpgScore, gap_max));
    return reply_json_text(request, g_string_append_c(out, '}'));
}

static json_t *read_row(const Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot ? jobs_get_without_spec(snapshot, request->id, error) : NULL;
}

bool fail_job(Request *request, GError **error)
{
    const char *message = NULL;
    g_autoptr(json_t) body = request_json(request, error);
    g_autoptr(json_t) row =
        body && fields_read(failure_fields, body, (void *)&message, error) ? read_row(request, error) : NULL;
    if (!row || !check_external(row, error))
        return false;
    if (has_ended(row) && job_state_of(row) != JOB_FAILED)
        return fail(error, PROBLEM_CONFLICT, "the job has ended as %s", json_text_at(row, "state"));
    return (has_ended(row) || intake_failure(&request->services->job_service, request->id, message, error)) &&
           reply_job(request, request->id, error);
}
