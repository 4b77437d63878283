/* A run's policy, and the weights of its features. */
#include "formats/npy.h"
#include "http/by_state.h"
#include "http/routes.h"
#include "support/files.h"

enum { MOST_NUMBERS = 50000000 };

/* A part of a run's stored policies. */
typedef struct {
    const Results *results;
    const DynpgMdp *mdp;
    Span span;
    size_t pairs;
    uint64_t epochs, kept;
    double *probabilities;
} Reading;

static size_t part_start(const Reading *reading, PolicyPart part)
{
    return (size_t)layout_start(&reading->results->job->layout, reading->mdp, (double)reading->epochs, part);
}

/* Of one kept epoch, or with a negative one, the returned policy. */
static bool read_probabilities(const Reading *reading, double epoch, GError **error)
{
    const DynpgMdp *mdp = reading->mdp;
    size_t first = epoch < 0 ? part_start(reading, PART_PROBABILITIES)
                             : part_start(reading, PART_KEPT) + (size_t)epoch * mdp->pair_count;
    return runs_read_policy(reading->results->snapshot, reading->results->key,
                            first + mdp->first_pair[reading->span.begin], reading->pairs, reading->probabilities,
                            error);
}

static void fill_uniform(const Reading *reading)
{
    const DynpgMdp *mdp = reading->mdp;
    for (uint32_t s = reading->span.begin, i = 0; s < reading->span.end; s++)
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            reading->probabilities[i++] = 1.0 / mdp->action_count[s];
}

/* By time, so the last epoch comes first. Steps that were not trained yet are uniform. */
static bool out_sequence(Request *request, GString *out, const Reading *reading, GError **error)
{
    const DynpgMdp *mdp = reading->mdp;
    uint64_t horizon = reading->results->job->horizon;
    if (horizon * MAX(reading->pairs, reading->span.end - reading->span.begin) > MOST_NUMBERS)
        return invalid(error,
                       "the sequence has more than %d probabilities; ask for some states with limit, or for one "
                       "step with epoch",
                       MOST_NUMBERS);
    fill_uniform(reading);
    out_key(out, "sequence");
    out_open(out, '[');
    for (uint64_t h = horizon; h-- > 0;) {
        if (!cost_go_on(error) || (h < reading->kept && !read_probabilities(reading, (double)h, error)))
            return false;
        out_by_state(request, out, mdp, reading->span, reading->probabilities);
    }
    out_close(out, ']');
    return true;
}

static void out_probabilities(Request *request, GString *out, const Reading *reading)
{
    const Model *model = reading->results->mdp->model;
    Span span = reading->span;
    g_autofree uint32_t *likeliest = g_new0(uint32_t, span.end - span.begin + 1);
    for (uint32_t s = span.begin; s < span.end; s++) {
        const double *row = reading->probabilities + (model->mdp.first_pair[s] - model->mdp.first_pair[span.begin]);
        for (uint32_t a = 1; a < model->mdp.action_count[s]; a++)
            likeliest[s - span.begin] = row[a] > row[likeliest[s - span.begin]] ? a : likeliest[s - span.begin];
    }
    out_actions(request, out, model, span);
    out_key(out, "probabilities");
    out_by_state(request, out, &model->mdp, span, reading->probabilities);
    out_greedy(request, out, model, span, likeliest);
}

/* A row for each state and action. Without values, that column is empty. */
static bool reply_policy_as_csv(Request *request, const Reading *reading, const double *values)
{
    const Model *model = reading->results->mdp->model;
    GString *out = g_string_new("state,action,probability,value\n");
    for (uint32_t s = reading->span.begin, i = 0; s < reading->span.end; s++)
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++) {
            csv_label(out, labels_at(&model->states, s));
            csv_label(out, model_action(model, pair));
            csv_number(out, reading->probabilities[i++]);
            csv_number(out, values ? values[s - reading->span.begin] : NAN);
            csv_end_row(request, out);
        }
    return reply_csv(request, "policy", out);
}

static bool check_epoch(const Layout *layout, double epoch, uint64_t kept, GError **error)
{
    if (!layout_has(layout, PART_KEPT))
        return fail_field(error, PROBLEM_CONFLICT, "epoch",
                          "the job did not keep its policies; run it with keep_policies");
    if (epoch == floor(epoch) && epoch < (double)kept)
        return true;
    if (layout->kept_count)
        return fail_field(error, PROBLEM_NOT_FOUND, "epoch",
                          "the run has %" G_GUINT64_FORMAT " policies, which count from 0 for the last step", kept);
    return fail_field(error, PROBLEM_NOT_FOUND, "epoch",
                      "the run has completed %" G_GUINT64_FORMAT " epochs, which count from 0", kept);
}

bool get_policy(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    g_autoptr(json_t) run =
        results_open_with_mdp(request, &results, error) ? runs_get(results.snapshot, results.key, error) : NULL;
    double epoch = isnan(request->query.epoch) ? -1 : request->query.epoch;
    if (!run)
        return false;
    uint64_t epochs = (uint64_t)json_integer_at(run, "epochs"),
             kept = (uint64_t)layout_kept(&results.job->layout, (double)epochs);
    if (epoch >= 0 && !check_epoch(&results.job->layout, epoch, kept, error))
        return false;
    const DynpgMdp *mdp = &results.mdp->model->mdp;
    Span span = request_span(request, mdp->state_count);
    size_t pairs = mdp->first_pair[span.end] - mdp->first_pair[span.begin], states = span.end - span.begin;
    if (!claim_memory(NULL, table_bytes(pairs, states), error))
        return false;
    g_autofree double *probabilities = g_new(double, pairs + 1), *values = g_new(double, states + 1);
    Reading reading = {&results, mdp, span, pairs, epochs, kept, probabilities};
    if (!read_probabilities(&reading, epoch, error) ||
        !runs_read_policy(results.snapshot, results.key, part_start(&reading, PART_VALUES) + span.begin, states,
                          values, error))
        return false;
    /* The values are those of the whole sequence, whose first step is the last to be trained. */
    bool is_untrained = epoch < 0 && kept < results.job->horizon;
    if (is_untrained)
        fill_uniform(&reading);
    if (request->query.format == AS_CSV)
        return reply_policy_as_csv(request, &reading, epoch < 0 ? values : NULL);
    json_t *head = json_pack("{sI so}", "seed", (json_int_t)results.key.seed, "epoch",
                             json_number_or_null(epoch >= 0                ? epoch
                                                 : epochs && !is_untrained ? (double)epochs - 1
                                                                           : NAN));
    g_autoptr(GString) out = open_answer(request, head, results.mdp->model, span, epoch < 0 ? values : NULL);
    out_probabilities(request, out, &reading);
    return (epoch >= 0 || !results.job->horizon || out_sequence(request, out, &reading, error)) &&
           reply_json_text(request, g_string_append_c(g_steal_pointer(&out), '}'));
}

static bool check_has_weights(const StoredJob *job, GError **error)
{
    if (!json_member(job->spec, "features"))
        return fail(error, PROBLEM_CONFLICT, "the job has no features, and so no weights; its table is at /policy");
    return job->layout.weight_count ||
           fail(error, PROBLEM_CONFLICT, "the job was stored before weights were kept; post its spec as a new job");
}

static bool reply_weights_as_npz(Request *request, const double *weights, size_t count, GError **error)
{
    NpyMember member = {"weights", "<f8", sizeof(double), {1, {count}, count}, npy_fill_number, &weights};
    g_autoptr(FILE) file = reply_scratch(request, (double)count * sizeof(double), error);
    return file && npz_write(&member, 1, file, error) && reply_file(request, "application/zip", file) &&
           reply_name(request, "weights", "npz");
}

static bool reply_weights_as_csv(Request *request, const double *weights, size_t count)
{
    GString *out = g_string_new("feature,weight");
    for (size_t i = 0; csv_end_row(request, out) && i < count; i++) {
        csv_number(out, (double)i);
        csv_number(out, weights[i]);
    }
    return reply_csv(request, "weights", out);
}

bool get_weights(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    if (!results_open_with_mdp(request, &results, error) || !check_has_weights(results.job, error))
        return false;
    const Layout *layout = &results.job->layout;
    size_t count = layout->weight_count;
    g_autoptr(json_t) run = runs_get(results.snapshot, results.key, error);
    if (!run || !claim_memory(NULL, (double)count * sizeof(double), error))
        return false;
    double start = layout_start(layout, &results.mdp->model->mdp, json_number_at(run, "epochs"), PART_WEIGHTS);
    g_autofree double *weights = g_new(double, count);
    if (!runs_read_policy(results.snapshot, results.key, (size_t)start, count, weights, error))
        return false;
    if (request->query.format == AS_NPZ)
        return reply_weights_as_npz(request, weights, count, error);
    if (request->query.format == AS_CSV)
        return reply_weights_as_csv(request, weights, count);
    GString *out = g_string_new("{\"weights\":[");
    for (size_t i = 0; i < count && reply_spill(request, out); i++)
        out_number(out, weights[i]);
    return reply_json_text(request, g_string_append(out, "]}"));
}
