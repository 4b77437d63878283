/* What a job has computed so far. */
#include "formats/number.h"
#include "http/routes.h"
#include "jobs/summary.h"
#include "jobs/trace.h"
#include "store/jobs.h"

bool list_runs(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    g_autoptr(json_t) job = snapshot ? jobs_get(snapshot, request->id, error) : NULL;
    return job && reply_json(request, MHD_HTTP_OK, runs_list(snapshot, request->id, request->query.page, error));
}

static bool choose_run(const Request *request, const Spec *spec, RunKey *key, GError **error)
{
    uint64_t first = spec->values.first_seed, last = first + spec->values.seeds - 1;
    double seed = isnan(request->query.seed) ? (double)first : request->query.seed;
    *key = (RunKey){request->id, (uint64_t)seed};
    return ((double)key->seed == seed && key->seed >= first && key->seed <= last) ||
           fail(error, PROBLEM_NOT_FOUND,
                "seed: the job has the seeds %" G_GUINT64_FORMAT " to %" G_GUINT64_FORMAT ", not %s", first, last,
                number_text(seed).text);
}

/* The probabilities start at the span's first pair. */
static void write_policy(GString *out, const Model *model, Span span, const double *probabilities)
{
    const uint32_t *first_pair = model->mdp.first_pair, *actions = model->mdp.action_count;
    out_key(out, "states");
    out_labels(out, &model->states, span.begin, span.end);
    out_key(out, "actions");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_open(out, '[');
        for (uint32_t pair = first_pair[s]; pair < first_pair[s + 1]; pair++)
            out_label(out, model_action(model, pair));
        out_close(out, ']');
    }
    out_close(out, ']');
    out_key(out, "probabilities");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++)
        out_numbers(out, probabilities + (first_pair[s] - first_pair[span.begin]), actions[s]);
    out_close(out, ']');
    out_key(out, "greedy");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        const double *row = probabilities + (first_pair[s] - first_pair[span.begin]);
        uint32_t likeliest = 0;
        for (uint32_t a = 1; a < actions[s]; a++)
            likeliest = row[a] > row[likeliest] ? a : likeliest;
        if (actions[s])
            out_label(out, model_action(model, first_pair[s] + likeliest));
        else
            out_null(out);
    }
    out_close(out, ']');
}

bool get_policy(Request *request, GError **error)
{
    RunKey key;
    g_autoptr(Spec) spec = spec_load(&request->services->catalog, request->id, error);
    g_autoptr(Snapshot) snapshot =
        spec && choose_run(request, spec, &key, error) ? snapshot_take(request->services->store, error) : NULL;
    if (!snapshot)
        return false;
    const DynpgMdp *mdp = spec_mdp(spec);
    Span span = request_span(request, mdp->state_count);
    size_t first_pair = mdp->first_pair[span.begin], pairs = mdp->first_pair[span.end] - first_pair,
           states = span.end - span.begin;
    g_autofree double *numbers = g_new(double, pairs + states + 1);
    if (!runs_read_policy(snapshot, key, first_pair, pairs, numbers, error) ||
        !runs_read_policy(snapshot, key, (size_t)mdp->pair_count + span.begin, states, numbers + pairs, error))
        return false;

    g_autoptr(json_t) head = json_pack("{sI si}", "seed", (json_int_t)key.seed, "total", mdp->state_count);
    GString *out = g_string_new("{");
    out_members(out, head);
    write_policy(out, spec->mdp->model, span, numbers);
    out_key(out, "values");
    out_numbers(out, numbers + pairs, states);
    return reply_json_text(request, g_string_append_c(out, '}'));
}

bool get_trace(Request *request, GError **error)
{
    RunKey key;
    g_autoptr(Spec) spec = spec_load(&request->services->catalog, request->id, error);
    g_autoptr(Snapshot) snapshot =
        spec && choose_run(request, spec, &key, error) ? snapshot_take(request->services->store, error) : NULL;
    g_autoptr(Trace) trace = snapshot ? trace_load(snapshot, key, error) : NULL;
    if (!trace)
        return false;
    GString *out = g_string_new("{");
    for (size_t column = 0; column < DYNPG_COLUMNS; column++) {
        out_key(out, column_names[column]);
        out_numbers(out, doubles(trace->columns[column]), trace->columns[column]->len);
    }
    return reply_json_text(request, g_string_append_c(out, '}'));
}

/* One member of each point, found by its place in the first. */
static void write_series(GString *out, const char *name, const Summary *summary, size_t offset)
{
    out_key(out, name);
    out_open(out, '[');
    for (size_t i = 0; i < summary->length; i++)
        out_number(out, G_STRUCT_MEMBER(double, &summary->points[i], (glong)offset));
    out_close(out, ']');
}

bool get_summary(Request *request, GError **error)
{
    g_autoptr(Spec) spec = spec_load(&request->services->catalog, request->id, error);
    g_autoptr(Snapshot) snapshot = spec ? snapshot_take(request->services->store, error) : NULL;
    g_autoptr(Summary) summary = snapshot ? summary_make(snapshot, request->id, spec, error) : NULL;
    if (!summary)
        return false;
    const DynpgConfig *config = &spec->values.config;
    g_autoptr(json_t) head = json_pack("{ss sI sf}", "axis", column_names[trace_axis(config)], "seeds",
                                       (json_int_t)summary->seeds, "epsilon", config->epsilon);
    GString *out = g_string_new("{");
    out_members(out, head);
    write_series(out, "x", summary, offsetof(SummaryPoint, x));
    write_series(out, "count", summary, offsetof(SummaryPoint, count));
    write_series(out, "reached", summary, offsetof(SummaryPoint, reached));
    write_series(out, "within", summary, offsetof(SummaryPoint, within));
    for (size_t metric = 0; metric < METRICS; metric++) {
        out_key(out, column_names[DYNPG_VALUE + metric]);
        out_open(out, '{');
        for (size_t i = 0; i < STATISTICS; i++)
            write_series(out, statistic_names[i], summary,
                         offsetof(SummaryPoint, metrics) + (metric * STATISTICS + i) * sizeof(double));
        out_close(out, '}');
    }
    return reply_json_text(request, g_string_append_c(out, '}'));
}
