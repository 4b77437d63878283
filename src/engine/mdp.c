#include "dynpg/mdp.h"

#include <stdlib.h>

#include "engine/numeric.h"

static bool offsets_are_valid(const uint32_t *first, uint32_t rows, uint32_t total, uint32_t shortest)
{
    for (uint32_t i = 0; i < rows; i++)
        if (first[i + 1] < (uint64_t)first[i] + shortest || first[i + 1] - first[i] > DYNPG_MAX_STATES)
            return false;
    return first[0] == 0 && first[rows] == total;
}

static bool is_distribution(const double *weights, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(weights[i] >= 0))
            return false;
        total += weights[i];
    }
    return fabs(total - 1) <= 4 * DBL_EPSILON * (double)count;
}

static const char *network_input_flaw(const DynpgMdp *mdp)
{
    if (mdp->observations && (mdp->observation_size < 1 || mdp->observation_size > DYNPG_MAX_OBSERVATION_SIZE))
        return "observation_size: must be from 1 to DYNPG_MAX_OBSERVATION_SIZE";
    for (size_t i = 0; mdp->observations && i < (size_t)mdp->state_count * mdp->observation_size; i++)
        if (!(fabs(mdp->observations[i]) <= DYNPG_MAX_OBSERVATION))
            return "observations: must be within DYNPG_MAX_OBSERVATION of 0";
    for (uint32_t pair = 0; mdp->action_label && pair < mdp->pair_count; pair++)
        if (mdp->action_label[pair] >= mdp->label_count)
            return "action_label: must be below label_count";
    return NULL;
}

const char *dynpg_mdp_flaw(const DynpgMdp *mdp)
{
    if (!mdp->first_pair || !mdp->first_transition || !mdp->next || !mdp->probability || !mdp->reward ||
        !mdp->initial)
        return "only reward_std, copies, observations and action_label may be NULL";
    if (mdp->state_count > DYNPG_MAX_STATES || mdp->transition_count > DYNPG_MAX_TRANSITIONS || !mdp->pair_count)
        return "there is no pair, or there are too many states or transitions";
    if (!offsets_are_valid(mdp->first_pair, mdp->state_count, mdp->pair_count, 0))
        return "first_pair: must go from 0 to pair_count, and never fall";
    if (!offsets_are_valid(mdp->first_transition, mdp->pair_count, mdp->transition_count, 1))
        return "first_transition: must go from 0 to transition_count, and always rise";
    for (uint32_t t = 0; t < mdp->transition_count; t++) {
        double std = mdp->reward_std ? mdp->reward_std[t] : 0;
        if (mdp->next[t] > mdp->state_count)
            return "next: must be at most state_count";
        if (!(fabs(mdp->reward[t]) <= DYNPG_MAX_REWARD))
            return "reward: must be within DYNPG_MAX_REWARD of 0";
        if (!(std >= 0 && std <= DYNPG_MAX_REWARD))
            return "reward_std: must be from 0 to DYNPG_MAX_REWARD";
    }
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        uint32_t first = mdp->first_transition[pair];
        if (!is_distribution(mdp->probability + first, mdp->first_transition[pair + 1] - first))
            return "probability: must be a distribution for each pair, to within rounding";
    }
    for (uint32_t s = 0; mdp->copies && s < mdp->state_count; s++)
        if (!(mdp->copies[s] >= 1 && isfinite(mdp->copies[s])))
            return "copies: must be finite and at least 1";
    if (network_input_flaw(mdp))
        return network_input_flaw(mdp);
    return is_distribution(mdp->initial, mdp->state_count) ? NULL
                                                           : "initial: must be a distribution, to within rounding";
}

/* Carries the rounding errors along, so that a gamble between +1e9 and −1e9 keeps its small mean. */
static double expected_reward(const DynpgMdp *mdp, uint32_t pair)
{
    double sum = 0, error = 0;
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++) {
        double term = mdp->probability[t] * mdp->reward[t], total = sum + term, added = total - sum;
        error += fma(mdp->probability[t], mdp->reward[t], -term) + ((sum - (total - added)) + (term - added));
        sum = total;
    }
    return sum + error;
}

/* The lowest and the highest state that a state leads to or is reached from. */
typedef struct {
    uint32_t lowest, highest;
} Span;

static inline void widen(Span *span, uint32_t state)
{
    span->lowest = state < span->lowest ? state : span->lowest;
    span->highest = state > span->highest ? state : span->highest;
}

/* Elimination fills a row only between the diagonal and its furthest entry. False without memory. */
static bool measure_envelope(DynpgMdp *mdp)
{
    uint32_t states = mdp->state_count;
    Span *spans = calloc(states, sizeof *spans);
    if (!spans)
        return false;
    for (uint32_t s = 0; s < states; s++)
        spans[s] = (Span){s, s};
    for (uint32_t s = 0; s < states; s++) {
        Span own = spans[s];
        uint32_t end = mdp->first_transition[mdp->first_pair[s + 1]];
        for (uint32_t t = mdp->first_transition[mdp->first_pair[s]]; t < end; t++)
            if (mdp->next[t] < states) {
                widen(&own, mdp->next[t]);
                widen(&spans[mdp->next[t]], s);
            }
        spans[s] = own;
    }
    double forwards = 0, backwards = 0;
    for (uint32_t s = 0; s < states; s++) {
        forwards += s - spans[s].lowest;
        backwards += spans[s].highest - s;
    }
    free(spans);
    mdp->envelope_width = (uint32_t)ceil(smaller(forwards, backwards) / states);
    return true;
}

DynpgStatus dynpg_mdp_prepare(DynpgMdp *mdp)
{
    if (dynpg_mdp_flaw(mdp))
        return DYNPG_INVALID;
    mdp->mean_reward = malloc(mdp->pair_count * sizeof *mdp->mean_reward);
    mdp->action_count = calloc((size_t)mdp->state_count + 1, sizeof *mdp->action_count);
    if (!mdp->mean_reward || !mdp->action_count || !measure_envelope(mdp)) {
        dynpg_mdp_release(mdp);
        return DYNPG_NO_MEMORY;
    }
    mdp->terminal_count = mdp->most_actions = mdp->most_outcomes = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        uint32_t actions = mdp->action_count[s] = mdp->first_pair[s + 1] - mdp->first_pair[s];
        mdp->terminal_count += actions == 0;
        mdp->most_actions = actions > mdp->most_actions ? actions : mdp->most_actions;
    }
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        uint32_t outcomes = mdp->first_transition[pair + 1] - mdp->first_transition[pair];
        mdp->most_outcomes = outcomes > mdp->most_outcomes ? outcomes : mdp->most_outcomes;
        mdp->mean_reward[pair] = expected_reward(mdp, pair);
    }
    mdp->largest_reward = max_norm(mdp->mean_reward, mdp->pair_count);
    mdp->can_end = false;
    for (uint32_t t = 0; t < mdp->transition_count && !mdp->can_end; t++)
        mdp->can_end = mdp->action_count[mdp->next[t]] == 0 && mdp->probability[t] > 0;
    return DYNPG_OK;
}

void dynpg_mdp_release(DynpgMdp *mdp)
{
    free(mdp->mean_reward);
    free(mdp->action_count);
    mdp->mean_reward = NULL;
    mdp->action_count = NULL;
}
