/* Policies: a run's, the optimal one, and anyone's. */
#include "dynpg/analysis.h"
#include "dynpg/plan.h"
#include "formats/pair_table.h"
#include "http/routes.h"

enum { MOST_NUMBERS = 50000000 };

static double table_bytes(size_t pairs, size_t states) { return (double)(pairs + 2 * states) * sizeof(double); }

/* A list for each state, of numbers that start at the span's first pair. */
static void out_by_state(Request *request, GString *out, const DynpgMdp *mdp, Span span, const double *numbers)
{
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_open(out, '[');
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1] && reply_spill(request, out); pair++)
            out_number(out, numbers[pair - mdp->first_pair[span.begin]]);
        out_close(out, ']');
        reply_spill(request, out);
    }
    out_close(out, ']');
}

static void out_actions(Request *request, GString *out, const Model *model, Span span)
{
    out_key(out, "actions");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_open(out, '[');
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++) {
            out_label(out, model_action(model, pair));
            reply_spill(request, out);
        }
        out_close(out, ']');
        reply_spill(request, out);
    }
    out_close(out, ']');
}

/* The choices are counted within their states, and start at the span's first. */
static void out_greedy(Request *request, GString *out, const Model *model, Span span, const uint32_t *choices)
{
    out_key(out, "greedy");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        if (model->mdp.action_count[s])
            out_label(out, model_action(model, model->mdp.first_pair[s] + choices[s - span.begin]));
        else
            out_null(out);
        reply_spill(request, out);
    }
    out_close(out, ']');
}

/* Opens the answer with the head's members, the states and, unless it is NULL, their values. Takes the head. */
static GString *open_answer(Request *request, json_t *head, const Model *model, Span span, const double *values)
{
    GString *out = g_string_new("{");
    json_object_set_new(head, "total", json_integer(model->mdp.state_count));
    out_members(out, head);
    json_decref(head);
    out_key(out, "states");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_label(out, labels_at(&model->states, s));
        reply_spill(request, out);
    }
    out_close(out, ']');
    out_key(out, "values");
    if (!values) {
        out_null(out);
        return out;
    }
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++) {
        out_number(out, values[s - span.begin]);
        reply_spill(request, out);
    }
    out_close(out, ']');
    return out;
}

typedef struct {
    Lease *mdp_lease, *solution_lease;
    const StoredMdp *mdp;
    const DynpgSolution *solution;
} Solved;

static void solved_clear(Solved *solved)
{
    lease_release(solved->solution_lease);
    lease_release(solved->mdp_lease);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Solved, solved_clear)

static bool solve(const Request *request, Solved *solved, GError **error)
{
    const Catalog *catalog = &request->services->job_service.catalog;
    DynpgHost host = scheduler_host(request->services->job_service.scheduler);
    const StoredMdp *mdp = catalog_mdp(catalog, request->id, &solved->mdp_lease, error);
    if (!mdp)
        return false;
    double gamma = isnan(request->query.gamma) ? mdp->gamma : request->query.gamma;
    solved->mdp = mdp;
    return (solved->solution = catalog_solution(catalog, mdp, gamma, request->query.horizon, &host,
                                                &solved->solution_lease, error));
}

bool get_solution(Request *request, GError **error)
{
    g_auto(Solved) solved = {0};
    if (!solve(request, &solved, error))
        return false;
    const DynpgSolution *solution = solved.solution;
    Span span = request_span(request, solved.mdp->model->mdp.state_count);
    json_t *head = json_pack("{sf sf so}", "gamma", solution->gamma, "value", solution->start_value, "error_bound",
                             json_number_or_null(solution->error_bound));
    GString *out = open_answer(request, head, solved.mdp->model, span, solution->values + span.begin);
    out_greedy(request, out, solved.mdp->model, span, solution->greedy + span.begin);
    return reply_json_text(request, g_string_append_c(out, '}'));
}

static double *read_given_policy(const json_t *body, const Model *model, GError **error)
{
    /* The rest of what /policy and /solution answer may come along. */
    static const char *const members[] = {"probabilities", "greedy", "states", "actions", "values",      "seed",
                                          "epoch",         "total",  "gamma",  "value",   "error_bound", NULL};
    const json_t *probabilities = json_member(body, "probabilities"), *greedy = json_member(body, "greedy");
    if (!json_check_members(body, members, error))
        return NULL;
    double *policy = probabilities ? policy_read(probabilities, model, error)
                     : greedy      ? greedy_policy_read(greedy, model, error)
                                   : NULL;
    if (!probabilities && !greedy)
        (void)invalid(error,
                      "give the policy as probabilities, by state and action, or as greedy, an action by state");
    else if (!policy)
        (void)fail_in(error, probabilities ? "probabilities" : "greedy");
    return policy;
}

static bool check_order(const json_t *states, const Model *model, GError **error)
{
    for (uint32_t s = 0; states && s < model->states.count; s++) {
        g_autoptr(json_t) label = label_to_json(labels_at(&model->states, s));
        if (!json_equal(label, json_array_get(states, s)))
            return invalid_field(error, "states",
                                 "must be the MDP's, in its order; for another order, give the policy as "
                                 "an object by state");
    }
    return true;
}

bool evaluate_policy(Request *request, GError **error)
{
    g_auto(Solved) solved = {0};
    g_autoptr(json_t) body = request_json(request, error);
    if (!body || !solve(request, &solved, error) ||
        !check_order(json_member(body, "states"), solved.mdp->model, error))
        return false;
    const DynpgMdp *mdp = &solved.mdp->model->mdp;
    if (!claim_memory(NULL, 2 * table_bytes(mdp->pair_count, mdp->state_count), error))
        return false;
    g_autofree double *policy = read_given_policy(body, solved.mdp->model, error);
    g_autofree double *values = g_new(double, mdp->state_count + 1), *q = g_new(double, mdp->pair_count);
    DynpgHost host = scheduler_host(request->services->job_service.scheduler);
    DynpgScore score;
    DynpgGapScale scale;
    if (!policy ||
        !catalog_scale(&request->services->job_service.catalog, solved.mdp, solved.solution->gamma, 0, &host,
                       &scale, error) ||
        !claim_memory(NULL, dynpg_estimate_evaluation_bytes(mdp), error) ||
        !engine_succeeded(dynpg_evaluate(mdp, solved.solution, policy, &host, values, q, &score), error))
        return false;
    json_t *head = score_document(&score);
    json_object_update_new(head, json_pack("{sf sf sf}", "closed", dynpg_gap_closed(&scale, score.gap),
                                           "optimal_value", scale.optimal_value, "resolution", scale.resolution));
    Span span = request_span(request, mdp->state_count);
    GString *out = open_answer(request, head, solved.mdp->model, span, values + span.begin);
    out_actions(request, out, solved.mdp->model, span);
    out_key(out, "q");
    out_by_state(request, out, mdp, span, q + mdp->first_pair[span.begin]);
    return reply_json_text(request, g_string_append_c(out, '}'));
}

json_t *score_document(const DynpgScore *score)
{
    return json_pack("{sf sf sf}", "value", score->value, "gap", score->gap, "gap_max", score->gap_max);
}

/* A part of a run's stored policies. */
typedef struct {
    const Results *results;
    const DynpgMdp *mdp;
    Span span;
    size_t pairs;
    uint64_t epochs;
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
        if (!cost_go_on(error) || (h < reading->epochs && !read_probabilities(reading, (double)h, error)))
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

static bool check_epoch(const Layout *layout, double epoch, uint64_t epochs, GError **error)
{
    if (!layout_has(layout, PART_KEPT))
        return fail_field(error, PROBLEM_CONFLICT, "epoch",
                          "the job did not keep its policies; run it with keep_policies");
    return (epoch == floor(epoch) && epoch < (double)epochs) ||
           fail_field(error, PROBLEM_NOT_FOUND, "epoch",
                      "the run has completed %" G_GUINT64_FORMAT " epochs, which count from 0", epochs);
}

bool get_policy(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    g_autoptr(json_t) run =
        results_open_with_mdp(request, &results, error) ? runs_get(results.snapshot, results.key, error) : NULL;
    double epoch = isnan(request->query.epoch) ? -1 : request->query.epoch;
    uint64_t epochs = (uint64_t)json_integer_at(run, "epochs");
    if (!run || (epoch >= 0 && !check_epoch(&results.job->layout, epoch, epochs, error)))
        return false;
    const DynpgMdp *mdp = &results.mdp->model->mdp;
    Span span = request_span(request, mdp->state_count);
    size_t pairs = mdp->first_pair[span.end] - mdp->first_pair[span.begin], states = span.end - span.begin;
    if (!claim_memory(NULL, table_bytes(pairs, states), error))
        return false;
    g_autofree double *probabilities = g_new(double, pairs + 1), *values = g_new(double, states + 1);
    Reading reading = {&results, mdp, span, pairs, epochs, probabilities};
    if (!read_probabilities(&reading, epoch, error) ||
        !runs_read_policy(results.snapshot, results.key, part_start(&reading, PART_VALUES) + span.begin, states,
                          values, error))
        return false;
    /* The values are those of the whole sequence, whose first step is the last to be trained. */
    bool is_untrained = epoch < 0 && epochs < results.job->horizon;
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
