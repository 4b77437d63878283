/* An MDP's observations, and pictures of values and policies over two of their dimensions. */
#include <string.h>

#include "http/by_state.h"
#include "http/run_policy.h"
#include "results/map.h"

static bool check_observed(const DynpgMdp *mdp, GError **error)
{
    return mdp->observations ||
           fail(error, PROBLEM_CONFLICT, "the MDP has no observations; upload it with a vector for each state");
}

bool get_observations(Request *request, GError **error)
{
    g_autoptr(Lease) lease = NULL;
    const StoredMdp *stored = catalog_mdp(&request->services->job_service.catalog, request->id, &lease, error);
    if (!stored || !check_observed(&stored->model->mdp, error))
        return false;
    const DynpgMdp *mdp = &stored->model->mdp;
    Span span = request_span(request, mdp->state_count);
    g_autoptr(json_t) head = json_pack("{sI so?}", "total", (json_int_t)mdp->state_count, "names",
                                       model_observation_names(stored->model));
    GString *out = g_string_new("{");
    out_members(out, head);
    out_label_list(request, out, "states", &stored->model->states, span);
    out_key(out, "observations");
    out_open(out, '[');
    for (size_t s = span.begin; s < span.end && reply_spill(request, out); s++)
        out_numbers(out, mdp->observations + s * mdp->observation_size, mdp->observation_size);
    return reply_json_text(request, g_string_append(out, "]}"));
}

static bool check_dimensions(const Query *query, const DynpgMdp *mdp, GError **error)
{
    if (!check_observed(mdp, error))
        return false;
    if (mdp->observation_size < 2)
        return fail(error, PROBLEM_CONFLICT, "a map needs two dimensions, and the MDP's observations have one");
    if (MAX(query->x, query->y) >= mdp->observation_size)
        return invalid_field(error, query->x > query->y ? "x" : "y", "must be a dimension from 0 to %u",
                             mdp->observation_size - 1);
    return query->x != query->y || invalid_field(error, "y", "must be another dimension than x");
}

static bool choose_slice(const char *at, const DynpgMdp *mdp, uint32_t *through, GError **error)
{
    guint64 state = NO_STATE;
    if (!at)
        return map_usual_slice(mdp, through, error);
    if (strcmp(at, "mean") != 0 && !g_ascii_string_to_unsigned(at, 10, 0, mdp->state_count - 1, &state, NULL))
        return invalid_field(error, "at", "must be mean, or the position of a state from 0 to %u",
                             mdp->state_count - 1);
    *through = (uint32_t)state;
    return true;
}

static void out_axis(GString *out, const char *key, const MapAxis *axis, const json_t *names)
{
    g_autoptr(json_t) name = names ? json_incref(json_array_get(names, axis->dimension))
                                   : json_sprintf("observation %u", axis->dimension);
    out_key(out, key);
    out_open(out, '{');
    out_key(out, "name");
    out_json(out, name);
    out_key(out, "edges");
    out_numbers(out, axis->edges, axis->cells + 1);
    out_close(out, '}');
}

static void out_cells(GString *out, const char *key, const Map *map, const double *numbers)
{
    out_key(out, key);
    out_open(out, '[');
    for (size_t row = 0; row < map->y.cells; row++)
        out_numbers(out, numbers + row * map->x.cells, map->x.cells);
    out_close(out, ']');
}

static void out_counts(GString *out, const Map *map)
{
    g_autofree double *counts = g_new(double, map_cells(map));
    for (size_t cell = 0; cell < map_cells(map); cell++)
        counts[cell] = map->first[cell + 1] - map->first[cell];
    out_cells(out, "states", map, counts);
}

static void out_means(GString *out, const char *key, const Map *map, const double *by_state)
{
    g_autofree double *means = g_new(double, map_cells(map));
    for (size_t cell = 0; cell < map_cells(map); cell++)
        means[cell] = map_mean(map, cell, by_state);
    out_cells(out, key, map, means);
}

/* The second key may be NULL. */
static bool out_likeliest(GString *out, const char *key, const char *probability_key, const Map *map,
                          const double *policy, GError **error)
{
    g_autofree double *labels = g_new(double, map_cells(map)), *probabilities = g_new(double, map_cells(map));
    if (!map_likeliest(map, policy, labels, probabilities, error))
        return false;
    out_cells(out, key, map, labels);
    if (probability_key)
        out_cells(out, probability_key, map, probabilities);
    return true;
}

static bool out_optimum(GString *out, const Map *map, const DynpgSolution *solution, GError **error)
{
    const DynpgMdp *mdp = map->mdp;
    g_autofree double *policy = g_new0(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            policy[mdp->first_pair[s] + solution->greedy[s]] = 1;
    out_means(out, "optimal_value", map, solution->values);
    return out_likeliest(out, "optimal_action", NULL, map, policy, error);
}

static bool out_policy(GString *out, const Map *map, const DynpgSolution *solution, const RunPolicy *policy,
                       GError **error)
{
    g_autofree double *losses = g_new(double, map->mdp->state_count);
    for (uint32_t s = 0; s < map->mdp->state_count; s++) {
        double loss = solution->values[s] - policy->values[s];
        losses[s] = loss < 0 ? 0 : loss;
    }
    out_means(out, "value", map, policy->values);
    out_means(out, "loss", map, losses);
    return out_likeliest(out, "action", "action_probability", map, policy->probabilities, error);
}

/* The policy may be NULL. */
static bool reply_map(Request *request, const Model *model, const DynpgSolution *solution, const RunPolicy *policy,
                      GError **error)
{
    const DynpgMdp *mdp = &model->mdp;
    uint32_t through;
    if (!choose_slice(request->query.at, mdp, &through, error) ||
        !claim_memory(NULL, table_bytes(mdp->pair_count, mdp->state_count), error))
        return false;
    g_autoptr(Map) map = map_make(mdp, (uint32_t)request->query.x, (uint32_t)request->query.y, through, error);
    if (!map)
        return false;
    g_autoptr(json_t) names = model_observation_names(model);
    g_autoptr(GString) out = g_string_new("{");
    out_axis(out, "x", &map->x, names);
    out_axis(out, "y", &map->y, names);
    out_key(out, "through");
    if (through == NO_STATE)
        out_null(out);
    else
        out_numbers(out, mdp->observations + (size_t)through * mdp->observation_size, mdp->observation_size);
    out_label_list(request, out, "actions", &model->actions, (Span){0, model->actions.count});
    out_counts(out, map);
    return out_optimum(out, map, solution, error) && (!policy || out_policy(out, map, solution, policy, error)) &&
           reply_json_text(request, g_string_append_c(g_steal_pointer(&out), '}'));
}

bool get_mdp_map(Request *request, GError **error)
{
    const JobService *service = &request->services->job_service;
    g_autoptr(Lease) mdp_lease = NULL;
    g_autoptr(Lease) lease = NULL;
    const StoredMdp *mdp = catalog_mdp(&service->catalog, request->id, &mdp_lease, error);
    if (!mdp || !check_dimensions(&request->query, &mdp->model->mdp, error))
        return false;
    DynpgHost host = scheduler_host(service->scheduler);
    double gamma = isnan(request->query.gamma) ? mdp->gamma : request->query.gamma;
    const DynpgSolution *solution =
        catalog_solution(&service->catalog, mdp, gamma, request->query.horizon, &host, &lease, error);
    return solution && reply_map(request, mdp->model, solution, NULL, error);
}

/* The first so many, in the order of their epochs. */
static double *read_kept_policies(const RunPolicy *policy, uint64_t count, GError **error)
{
    if (!claim_memory(NULL, (double)count * (double)policy->pairs * sizeof(double), error))
        return NULL;
    g_autofree double *policies = g_new(double, count * policy->pairs);
    for (uint64_t epoch = 0; epoch < count; epoch++)
        if (!run_policy_read_kept(policy, epoch, policies + epoch * policy->pairs, error))
            return NULL;
    return g_steal_pointer(&policies);
}

/* A kept policy is stored without its values. With a horizon, they are those of the sequence that it begins. */
static bool evaluate_kept(RunPolicy *policy, const double *sequence, uint64_t horizon,
                          const DynpgSolution *solution, const DynpgHost *host, GError **error)
{
    const DynpgMdp *mdp = policy->mdp;
    if (!claim_memory(NULL, catalog_scale_bytes(mdp, solution->gamma, horizon), error))
        return false;
    policy->values = g_new(double, mdp->state_count + 1);
    DynpgScore score;
    return engine_succeeded(
        horizon
            ? dynpg_evaluate_sequence(mdp, solution, horizon, sequence, horizon, host, policy->values, NULL, &score)
            : dynpg_evaluate(mdp, solution, policy->probabilities, host, policy->values, NULL, &score),
        error);
}

bool get_job_map(Request *request, GError **error)
{
    g_auto(Results) results = {0};
    g_auto(RunPolicy) policy = {0};
    if (!results_open_with_mdp(request, &results, error) ||
        !check_dimensions(&request->query, &results.mdp->model->mdp, error) ||
        !run_policy_open(&results, request->query.epoch, (Span){0, results.mdp->model->mdp.state_count}, &policy,
                         error))
        return false;
    bool is_tail = !policy.values && results.job->horizon;
    uint64_t horizon = is_tail ? (uint64_t)policy.epoch + 1 : results.job->horizon;
    g_autofree double *sequence = is_tail ? read_kept_policies(&policy, horizon, error) : NULL;
    if (is_tail && !sequence)
        return false;
    g_clear_pointer(&results.snapshot, snapshot_release);
    const JobService *service = &request->services->job_service;
    DynpgHost host = scheduler_host(service->scheduler);
    g_autoptr(Lease) lease = NULL;
    const DynpgSolution *solution =
        catalog_solution(&service->catalog, results.mdp, results.job->gamma, horizon, &host, &lease, error);
    return solution && (policy.values || evaluate_kept(&policy, sequence, horizon, solution, &host, error)) &&
           reply_map(request, results.mdp->model, solution, &policy, error);
}
