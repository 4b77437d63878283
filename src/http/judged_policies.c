/* A run's policy beside the optimal one, with its states sorted by their loss, or filtered. */
#include <string.h>

#include "http/run_policy.h"
#include "results/losses.h"
#include "support/number.h"
#include "support/sort.h"

typedef struct {
    const RunPolicy *policy;
    const DynpgSolution *solution;
    Lease *lease;
    Loss *losses;
    GArray *listed; /* of the states' positions */
} Judgement;

static void judgement_clear(Judgement *judgement)
{
    lease_release(judgement->lease);
    g_free(judgement->losses);
    g_clear_pointer(&judgement->listed, g_array_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Judgement, judgement_clear)

static bool judge(const Request *request, Judgement *judgement, GError **error)
{
    const JobService *service = &request->services->job_service;
    const RunPolicy *policy = judgement->policy;
    const StoredJob *job = policy->results->job;
    const StoredMdp *mdp = policy->results->mdp;
    DynpgHost host = scheduler_host(service->scheduler);
    /* A kept epoch's policy is for the steps that are then left. */
    uint64_t horizon =
        job->horizon && !isnan(request->query.epoch) ? (uint64_t)request->query.epoch + 1 : job->horizon;
    const DynpgSolution *solution = judgement->solution =
        catalog_solution(&service->catalog, mdp, job->gamma, horizon, &host, &judgement->lease, error);
    g_autoptr(Lease) lease = NULL;
    const DynpgSolution *following = solution && horizon > 1 ? catalog_solution(&service->catalog, mdp, job->gamma,
                                                                                horizon - 1, &host, &lease, error)
                                                             : solution;
    if (!following ||
        !claim_memory(NULL, (double)policy->mdp->state_count * (sizeof(Loss) + sizeof(uint32_t)), error))
        return false;
    double length = json_member(job->spec, "episode_length") ? json_number_at(job->spec, "episode_length")
                                                             : solution->episode_length;
    double steps = job->horizon ? (double)job->horizon : length;
    judgement->losses = g_new(Loss, policy->mdp->state_count);
    losses_find(&(LossQuestion){policy->mdp, policy->probabilities, policy->values, solution,
                                horizon == 1 ? NULL : following->values, job->epsilon,
                                steps > 0 ? steps : INFINITY},
                judgement->losses);
    return cost_go_on(error);
}

static bool has_text(Label label, const char *folded)
{
    g_autofree char *text = g_utf8_casefold(label.text ? label.text : integer_text(label.number).text, -1);
    return strstr(text, folded);
}

/* A state without a value comes first. Where no values are known, the choices' losses decide. */
static int compare_losses(const void *a, const void *b, void *losses)
{
    uint32_t ours = *(const uint32_t *)a, theirs = *(const uint32_t *)b;
    const Loss *first = (const Loss *)losses + ours, *second = (const Loss *)losses + theirs;
    if (first->is_endless != second->is_endless)
        return first->is_endless ? -1 : 1;
    if (first->whole > second->whole || first->whole < second->whole)
        return first->whole > second->whole ? -1 : 1;
    if (first->own != second->own)
        return first->own > second->own ? -1 : 1;
    return (ours > theirs) - (ours < theirs);
}

static bool list_states(const Query *query, Judgement *judgement, GError **error)
{
    const Labels *states = &judgement->policy->results->mdp->model->states;
    g_autofree char *folded = query->filter.text ? g_utf8_casefold(query->filter.text, -1) : NULL;
    GArray *listed = judgement->listed = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t s = 0; s < states->count; s++) {
        if (!cost_go_on_at(s, error))
            return false;
        if ((!query->wants_wrong_only || judgement->losses[s].is_wrong) &&
            (!folded || has_text(labels_at(states, s), folded)))
            g_array_append_val(listed, s);
    }
    return query->state_order != BY_LOSS ||
           sort_long(listed->data, listed->len, sizeof(uint32_t), compare_losses, judgement->losses, error);
}

typedef enum {
    POSITIONS,
    STATES,
    ACTIONS,
    PROBABILITIES,
    GREEDY,
    VALUES,
    OPTIMAL,
    OPTIMAL_VALUES,
    LOSS,
    CHOICE_LOSS,
    IS_WRONG,
    COLUMNS
} Column;
static const char *const names[COLUMNS] = {"positions", "states",      "actions", "probabilities",
                                           "greedy",    "values",      "optimal", "optimal_values",
                                           "loss",      "choice_loss", "is_wrong"};

/* A terminal state has none. */
static void out_action(GString *out, const Model *model, uint32_t state, uint32_t choice)
{
    if (model->mdp.action_count[state])
        out_label(out, model_action(model, model->mdp.first_pair[state] + choice));
    else
        out_null(out);
}

static void out_entry(Request *request, GString *out, const Judgement *judgement, Column column, uint32_t s)
{
    const RunPolicy *policy = judgement->policy;
    const Model *model = policy->results->mdp->model;
    const double *row = policy->probabilities + model->mdp.first_pair[s];
    uint32_t actions = model->mdp.action_count[s];
    switch (column) {
    case POSITIONS:
        out_integer(out, s);
        break;
    case STATES:
        out_label(out, labels_at(&model->states, s));
        break;
    case ACTIONS:
        out_open(out, '[');
        for (uint32_t a = 0; a < actions && reply_spill(request, out); a++)
            out_action(out, model, s, a);
        out_close(out, ']');
        break;
    case PROBABILITIES:
        out_open(out, '[');
        for (uint32_t a = 0; a < actions && reply_spill(request, out); a++)
            out_number(out, row[a]);
        out_close(out, ']');
        break;
    case GREEDY:
        out_action(out, model, s, likeliest_of(row, actions));
        break;
    case VALUES:
        out_number(out, policy->values[s]);
        break;
    case OPTIMAL:
        out_action(out, model, s, judgement->solution->greedy[s]);
        break;
    case OPTIMAL_VALUES:
        out_number(out, judgement->solution->values[s]);
        break;
    case LOSS:
        out_number(out, judgement->losses[s].whole);
        break;
    case CHOICE_LOSS:
        out_number(out, judgement->losses[s].own);
        break;
    default:
        out_json(out, json_boolean(judgement->losses[s].is_wrong));
    }
}

static bool reply_judgement(Request *request, const Judgement *judgement)
{
    const RunPolicy *policy = judgement->policy;
    json_int_t wrong = 0;
    for (uint32_t s = 0; s < policy->mdp->state_count; s++)
        wrong += judgement->losses[s].is_wrong;
    g_autoptr(json_t) head =
        json_pack("{sI so sI sI}", "seed", (json_int_t)policy->results->key.seed, "epoch",
                  json_number_or_null(policy->epoch), "total", (json_int_t)judgement->listed->len, "wrong", wrong);
    Span span = request_span(request, judgement->listed->len);
    GString *out = g_string_new("{");
    out_members(out, head);
    for (Column column = 0; column < COLUMNS; column++) {
        out_key(out, names[column]);
        if (column == VALUES && !policy->values) {
            out_null(out);
            continue;
        }
        out_open(out, '[');
        for (uint32_t i = span.begin; i < span.end && reply_spill(request, out); i++)
            out_entry(request, out, judgement, column, g_array_index(judgement->listed, uint32_t, i));
        out_close(out, ']');
    }
    return reply_json_text(request, g_string_append_c(out, '}'));
}

bool get_judged_policy(Request *request, GError **error)
{
    if (request->query.format != AS_JSON)
        return invalid_field(error, "format",
                             "a table has the states in their order, so it takes no sort, wrong or text");
    g_auto(Results) results = {0};
    g_auto(RunPolicy) policy = {0};
    g_auto(Judgement) judgement = {&policy};
    return results_open_with_mdp(request, &results, error) &&
           run_policy_open(&results, request->query.epoch, (Span){0, results.mdp->model->mdp.state_count}, &policy,
                           error) &&
           judge(request, &judgement, error) && list_states(&request->query, &judgement, error) &&
           reply_judgement(request, &judgement);
}
