#include "engine/policies/linear.h"

bool features_are_one_hot(const DynpgFeatures *features, const DynpgMdp *mdp)
{
    bool is_identity = features->count == mdp->pair_count;
    for (uint32_t pair = 0; is_identity && pair < mdp->pair_count; pair++)
        is_identity = features->first_entry[pair + 1] == pair + 1 && features->feature[pair] == pair &&
                      features->value[pair] == 1;
    return is_identity;
}

static uint32_t root_of(uint32_t *link, uint32_t state)
{
    while (link[state] != state)
        state = link[state] = link[link[state]];
    return state;
}

uint32_t *features_link_states(const DynpgFeatures *features, const DynpgMdp *mdp, Arena *arena)
{
    uint32_t *link = arena_scratch(arena, mdp->state_count, sizeof *link),
             *user_after = arena_scratch(arena, features->count, sizeof *link);
    for (uint32_t s = 0; s < mdp->state_count && !arena->failed; s++) {
        link[s] = s;
        for (uint32_t e = features->first_entry[mdp->first_pair[s]];
             e < features->first_entry[mdp->first_pair[s + 1]]; e++) {
            uint32_t own = root_of(link, s), *user = &user_after[features->feature[e]],
                     other = *user ? root_of(link, *user - 1) : own;
            link[own > other ? own : other] = own < other ? own : other;
            *user = s + 1;
        }
    }
    for (uint32_t s = 0; s < mdp->state_count && !arena->failed; s++)
        link[s] = root_of(link, s);
    return link;
}

static void tangent(const Function *linear, Rows rows, const double *change, double *moves)
{
    const DynpgFeatures *features = &linear->config->features;
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i);
        PairRange pairs = pairs_of(linear->mdp, state);
        for (uint32_t a = 0; a < pairs.count; a++)
            moves[rows.first[state] + a] = features_dot(features, pairs.first + a, change);
        *linear->work += features->first_entry[pairs.first + pairs.count] - features->first_entry[pairs.first];
    }
}

static void forward(const Function *linear, Rows rows, double *outputs)
{
    tangent(linear, rows, linear->parameters, outputs);
}

static void backward(const Function *linear, Rows rows, const double *slopes, Accumulator gradient)
{
    const DynpgFeatures *features = &linear->config->features;
    for (size_t i = 0; i < rows.states.count; i++) {
        uint32_t state = state_at(rows.states, i);
        PairRange pairs = pairs_of(linear->mdp, state);
        for (uint32_t a = 0; a < pairs.count; a++)
            features_add(features, pairs.first + a, gradient.scale * slopes[rows.first[state] + a], gradient.sum);
        *linear->work += features->first_entry[pairs.first + pairs.count] - features->first_entry[pairs.first];
    }
}

/* Σ w·π·φ², which makes a natural gradient independent of the features' scales, and takes few rounds where they are
 * an aggregation. */
static void add_diagonal(const Function *linear, const WeightedStates *where, double *diagonal)
{
    for (size_t i = 0; i < where->states.count; i++) {
        uint32_t state = state_at(where->states, i);
        for (uint32_t pair = where->mdp->first_pair[state]; pair < where->mdp->first_pair[state + 1]; pair++) {
            FeatureRow row = feature_row(&linear->config->features, pair);
            for (size_t e = 0; e < row.count; e++)
                diagonal[row.features[e]] +=
                    where->weights[state] * where->policy[pair] * row.values[e] * row.values[e];
        }
    }
}

const FunctionKind linear_function = {draw_parameters, forward, backward, tangent, add_diagonal};
