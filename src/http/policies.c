/* A run's policy. */
#include "http/by_state.h"
#include "http/run_policy.h"

enum { MOST_NUMBERS = 50000000 };

/* By time, so the last epoch comes first. Steps that were not trained yet are uniform. */
static bool out_sequence(Request *request, GString *out, const RunPolicy *policy, GError **error)
{
    const DynpgMdp *mdp = policy->mdp;
    uint64_t horizon = policy->results->job->horizon;
    if (horizon * MAX(policy->pairs, policy->span.end - policy->span.begin) > MOST_NUMBERS)
        return invalid(error,
                       "the sequence has more than %d probabilities; ask for some states with limit, or for one "
                       "step with epoch",
                       MOST_NUMBERS);
    run_policy_fill_uniform(policy);
    out_key(out, "sequence");
    out_open(out, '[');
    for (uint64_t h = horizon; h-- > 0;) {
        if (!cost_go_on(error) ||
            (h < policy->kept && !run_policy_read_kept(policy, h, policy->probabilities, error)))
            return false;
        out_by_state(request, out, mdp, policy->span, policy->probabilities);
    }
    out_close(out, ']');
    return true;
}

static void out_probabilities(Request *request, GString *out, const RunPolicy *policy)
{
    const Model *model = policy->results->mdp->model;
    Span span = policy->span;
    g_autofree uint32_t *likeliest = g_new0(uint32_t, span.end - span.begin + 1);
    for (uint32_t s = span.begin; s < span.end; s++) {
        const double *row = policy->probabilities + (model->mdp.first_pair[s] - model->mdp.first_pair[span.begin]);
        likeliest[s - span.begin] = likeliest_of(row, model->mdp.action_count[s]);
    }
    out_actions(request, out, model, span);
    out_key(out, "probabilities");
    out_by_state(request, out, &model->mdp, span, policy->probabilities);
    out_greedy(request, out, model, span, likeliest);
}

/* A row for each state and action. Without values, that column is empty. */
static bool reply_policy_as_csv(Request *request, const RunPolicy *policy)
{
    const Model *model = policy->results->mdp->model;
    GString *out = g_string_new("state,action,probability,value\n");
    for (uint32_t s = policy->span.begin, i = 0; s < policy->span.end; s++)
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++) {
            csv_label(out, labels_at(&model->states, s));
            csv_label(out, model_action(model, pair));
            csv_number(out, policy->probabilities[i++]);
            csv_number(out, policy->values ? policy->values[s - policy->span.begin] : NAN);
            csv_end_row(request, out);
        }
    return reply_csv(request, "policy", out);
}

bool get_policy(Request *request, GError **error)
{
    const Query *query = &request->query;
    if (query->state_order != NO_CHOICE || query->wants_wrong_only || query->filter.text)
        return get_judged_policy(request, error);
    g_auto(Results) results = {0};
    g_auto(RunPolicy) policy = {0};
    if (!results_open_with_mdp(request, &results, error) ||
        !run_policy_open(&results, request->query.epoch, request_span(request, results.mdp->model->mdp.state_count),
                         &policy, error))
        return false;
    if (request->query.format == AS_CSV)
        return reply_policy_as_csv(request, &policy);
    json_t *head =
        json_pack("{sI so}", "seed", (json_int_t)results.key.seed, "epoch", json_number_or_null(policy.epoch));
    g_autoptr(GString) out = open_answer(request, head, results.mdp->model, policy.span, policy.values);
    out_probabilities(request, out, &policy);
    return (!isnan(request->query.epoch) || !results.job->horizon || out_sequence(request, out, &policy, error)) &&
           reply_json_text(request, g_string_append_c(g_steal_pointer(&out), '}'));
}
