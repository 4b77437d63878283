/* An MDP's optimal policy, and the score of anyone's. */
#include <string.h>

#include "dynpg/plan.h"
#include "formats/pair_table.h"
#include "http/by_state.h"
#include "http/routes.h"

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

/* The policy of each time, in the order of epochs, so the last is time 0's. */
static double *read_sequence(const json_t *sequence, const Model *model, uint64_t horizon, GError **error)
{
    size_t pairs = model->mdp.pair_count, count = json_array_size(sequence);
    if (!count) {
        (void)invalid(error, "must be a list with a policy for each time");
        return NULL;
    }
    if (count != horizon) {
        (void)invalid(error, "it has %zu policies, so it needs ?horizon=%zu", count, count);
        return NULL;
    }
    if (!claim_memory(NULL, (double)count * (double)pairs * sizeof(double), error))
        return NULL;
    g_autofree double *policies = g_new(double, count *pairs);
    for (size_t time = 0; time < count; time++) {
        g_autofree double *policy =
            cost_go_on(error) ? policy_read(json_array_get(sequence, time), model, error) : NULL;
        if (!policy) {
            (void)fail_at(error, "time %zu: ", time);
            return NULL;
        }
        memcpy(policies + (count - 1 - time) * pairs, policy, pairs * sizeof *policy);
    }
    return g_steal_pointer(&policies);
}

/* One policy, or with a sequence as many as the horizon. */
static double *read_given_policies(const json_t *body, const Model *model, uint64_t horizon, uint64_t *count,
                                   GError **error)
{
    /* The rest of what /policy and /solution answer may come along. */
    static const char *const members[] = {"probabilities", "greedy",      "sequence", "states", "actions",
                                          "values",        "seed",        "epoch",    "total",  "gamma",
                                          "value",         "error_bound", NULL};
    const json_t *sequence = json_member(body, "sequence"), *probabilities = json_member(body, "probabilities"),
                 *greedy = json_member(body, "greedy");
    if (json_member(body, "horizon")) {
        (void)invalid_field(error, "horizon", "belongs in the address, as ?horizon=");
        return NULL;
    }
    if (!json_check_members(body, members, error))
        return NULL;
    double *policies = NULL;
    *count = sequence ? horizon : 1;
    if (sequence) {
        if (!(policies = read_sequence(sequence, model, horizon, error)))
            problem_blame(error, "sequence");
    } else if (probabilities) {
        if (!(policies = policy_read(probabilities, model, error)))
            problem_blame(error, "probabilities");
    } else if (greedy) {
        if (!(policies = greedy_policy_read(greedy, model, error)))
            problem_blame(error, "greedy");
    } else {
        (void)invalid(error, "give the policy as probabilities, by state and action; as greedy, an action by "
                             "state; or with a horizon as sequence, the probabilities of each time");
    }
    return policies;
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
    uint64_t horizon = request->query.horizon, count = 0;
    g_autofree double *policies = read_given_policies(body, solved.mdp->model, horizon, &count, error);
    g_autofree double *values = g_new(double, mdp->state_count + 1), *q = g_new(double, mdp->pair_count);
    DynpgHost host = scheduler_host(request->services->job_service.scheduler);
    const DynpgSolution *solution = solved.solution;
    DynpgScore score;
    DynpgGapScale scale;
    if (!policies ||
        !catalog_scale(&request->services->job_service.catalog, solved.mdp, solution->gamma, horizon, &host, &scale,
                       error) ||
        !claim_memory(NULL, catalog_scale_bytes(mdp, solution->gamma, horizon), error))
        return false;
    DynpgStatus status =
        horizon ? dynpg_evaluate_sequence(mdp, solution, horizon, policies, count, &host, values, q, &score)
                : dynpg_evaluate(mdp, solution, policies, &host, values, q, &score);
    if (!engine_succeeded(status, error))
        return false;
    json_t *head = score_document(&score);
    json_object_update_new(
        head, json_pack("{so sf so}", "closed", json_number_or_null(dynpg_gap_closed(&scale, score.gap)),
                        "optimal_value", scale.optimal_value, "resolution", json_number_or_null(scale.resolution)));
    Span span = request_span(request, mdp->state_count);
    GString *out = open_answer(request, head, solved.mdp->model, span, values + span.begin);
    out_actions(request, out, solved.mdp->model, span);
    out_key(out, "q");
    out_by_state(request, out, mdp, span, q + mdp->first_pair[span.begin]);
    return reply_json_text(request, g_string_append_c(out, '}'));
}

json_t *score_document(const DynpgScore *score)
{
    return json_pack("{so so so}", "value", json_number_or_null(score->value), "gap",
                     json_number_or_null(score->gap), "gap_max", json_number_or_null(score->gap_max));
}
