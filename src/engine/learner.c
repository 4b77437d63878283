#include "engine/learner.h"

#include <string.h>

#include "engine/numeric.h"

uint32_t *learner_lay_out(const DynpgMdp *mdp, Arena *arena)
{
    uint32_t *first_slot = arena_scratch(arena, (size_t)mdp->state_count + 1, sizeof *first_slot);
    for (uint32_t s = 0; first_slot && s < mdp->state_count; s++)
        first_slot[s + 1] = first_slot[s] + (mdp->action_count[s] + BLOCK - 1) / BLOCK * BLOCK;
    return first_slot;
}

void learner_allocate(Learner *learner, const DynpgMdp *mdp, const DynpgConfig *config, const uint32_t *first_slot,
                      Arena *arena)
{
    size_t states = mdp->state_count, slots = first_slot[states];
    bool is_auto = config->schedule.kind == DYNPG_AUTO;
    *learner = (Learner){.mdp = mdp, .config = config, .first_slot = first_slot};
    learner->is_plain = !is_auto && !config->baseline && config->update == DYNPG_PLAIN;
    learner->counters = arena_state(arena, 1, sizeof *learner->counters);
    learner->theta = arena_state(arena, slots, sizeof(double));
    learner->weight = arena_state(arena, slots, sizeof(double));
    learner->prefix = arena_state(arena, states * BLOCK, sizeof(double));
    learner->pull = arena_state(arena, states, sizeof(double));
    learner->touched = arena_state(arena, states + 1, sizeof(uint32_t));
    learner->is_touched = arena_state(arena, states, sizeof(bool));
    if (!learner->is_plain)
        learner->returns = arena_state(arena, states, sizeof(Returns));
    if (is_auto) {
        learner->credit = arena_state(arena, slots, sizeof(double));
        learner->draws = arena_state(arena, slots, sizeof(double));
    }
}

static inline double total_weight(const Learner *learner, uint32_t state)
{
    return learner->prefix[(size_t)state * BLOCK + BLOCK - 1];
}

static inline bool reweigh(Learner *learner, uint32_t state, double pull)
{
    uint32_t first = learner->first_slot[state];
    return kernels->softmax(learner->theta + first, learner->weight + first,
                            learner->prefix + (size_t)state * BLOCK, learner->mdp->action_count[state], pull);
}

void learner_reset(Learner *learner, double step_size)
{
    const DynpgMdp *mdp = learner->mdp;
    *learner->counters = (LearnerCounters){.rate = step_size / (double)learner->config->batch};
    if (learner->returns)
        memset(learner->returns, 0, mdp->state_count * sizeof(Returns));
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        for (uint32_t slot = learner->first_slot[s]; slot < learner->first_slot[s + 1]; slot++)
            learner->theta[slot] = slot - learner->first_slot[s] < mdp->action_count[s] ? 0 : -INFINITY;
        if (mdp->action_count[s])
            reweigh(learner, s, 0);
    }
}

uint32_t learner_draw_in_lane(const Learner *learner, uint32_t state, uint32_t lane, double position)
{
    const double *weight = learner->weight + learner->first_slot[state];
    uint32_t action = lane, actions = learner->mdp->action_count[state];
    double reached = lane ? learner->prefix[(size_t)state * BLOCK + lane - 1] : 0;
    while ((reached += weight[action]) <= position && action + BLOCK < actions)
        action += BLOCK;
    return action;
}

void learner_credit_with_options(Learner *learner, uint32_t state, uint32_t action, double gain, double discount)
{
    const DynpgConfig *config = learner->config;
    Returns *returns = learner->returns + state;
    uint32_t slot = learner->first_slot[state] + action;
    if (returns->count++ == 0)
        returns->origin = gain;
    returns->sum += gain - returns->origin;
    returns->squares += (gain - returns->origin) * (gain - returns->origin);

    double credit = discount * (config->baseline ? gain - returns->earlier_mean : gain);
    if (config->schedule.kind == DYNPG_AUTO) {
        learner->credit[slot] += config->update == DYNPG_NATURAL ? gain - returns->origin : credit;
        learner->draws[slot]++;
    } else if (config->update == DYNPG_NATURAL) {
        learner->theta[slot] +=
            learner->counters->rate * credit * total_weight(learner, state) / learner->weight[slot];
    } else {
        learner->theta[slot] += learner->counters->rate * credit;
        learner->pull[state] += learner->counters->rate * credit;
    }
}

/* Auto, natural: θ(s,a) += clip(½·(Ḡ_sa − Ḡ_s)/σ_s·√(n_s/|A_s|), ±2), which is half the evidence for the
 * action in standard errors, and so the same at any scale of the rewards. */
static void step_by_evidence(Learner *learner, uint32_t state)
{
    const Returns *returns = learner->returns + state;
    uint32_t first = learner->first_slot[state], actions = learner->mdp->action_count[state];
    double mean = returns->sum / returns->count, variance = returns->squares / returns->count - mean * mean;
    double scale = variance > 0 ? 0.5 * sqrt(returns->count / actions) / sqrt(variance) : 0;
    for (uint32_t slot = first; slot < first + actions; slot++) {
        if (learner->draws[slot] > 0)
            learner->theta[slot] +=
                larger(-2, smaller(2, scale * (learner->credit[slot] / learner->draws[slot] - mean)));
        learner->credit[slot] = learner->draws[slot] = 0;
    }
}

/* Auto, plain: one step size for all logits, such that recent steps have a fixed length on average. */
static void step_by_recent_length(Learner *learner)
{
    LearnerCounters *counters = learner->counters;
    double square = 0;
    for (uint32_t i = 0; i < counters->touched_count; i++) {
        uint32_t state = learner->touched[i], actions = learner->mdp->action_count[state];
        double *gradient = learner->credit + learner->first_slot[state], all = 0;
        for (uint32_t a = 0; a < actions; a++)
            all += gradient[a];
        all /= total_weight(learner, state);
        for (uint32_t a = 0; a < actions; a++)
            gradient[a] -= all * learner->weight[learner->first_slot[state] + a];
        square += dot(gradient, gradient, actions);
    }
    counters->mean_square += (square - counters->mean_square) / smaller(++counters->steps, 20);
    double size = counters->mean_square > 0 ? 0.5 / sqrt(counters->mean_square) : 0;
    for (uint32_t i = 0; i < counters->touched_count; i++) {
        uint32_t first = learner->first_slot[learner->touched[i]];
        for (uint32_t slot = first; slot < first + learner->mdp->action_count[learner->touched[i]]; slot++) {
            learner->theta[slot] += size * learner->credit[slot];
            learner->credit[slot] = 0;
        }
    }
}

static void apply_options(Learner *learner)
{
    bool is_auto = learner->config->schedule.kind == DYNPG_AUTO, natural = learner->config->update == DYNPG_NATURAL;
    if (is_auto && !natural)
        step_by_recent_length(learner);
    for (uint32_t i = 0; i < learner->counters->touched_count; i++) {
        Returns *returns = learner->returns + learner->touched[i];
        if (is_auto && natural)
            step_by_evidence(learner, learner->touched[i]);
        /* The baseline takes in a step's returns only now: within an episode they depend on the action. */
        double count = returns->earlier_count + returns->count;
        double mean = returns->origin + returns->sum / returns->count;
        *returns = (Returns){.earlier_count = count,
                             .earlier_mean =
                                 returns->earlier_mean + (mean - returns->earlier_mean) * returns->count / count};
    }
}

bool learner_step(Learner *learner, uint64_t *work)
{
    if (!learner->is_plain)
        apply_options(learner);
    bool finite = true;
    uint64_t cost = 0;
    for (uint32_t i = 0; i < learner->counters->touched_count; i++) {
        uint32_t state = learner->touched[i];
        finite &= reweigh(learner, state, learner->pull[state] / total_weight(learner, state));
        learner->pull[state] = 0;
        learner->is_touched[state] = false;
        cost += 10 + learner->mdp->action_count[state] / 2;
    }
    learner->counters->touched_count = 0;
    *work += cost;
    return finite;
}

void learner_policy(const Learner *learner, double *policy)
{
    const DynpgMdp *mdp = learner->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const double *weight = learner->weight + learner->first_slot[s];
        double total = total_weight(learner, s), *row = policy + mdp->first_pair[s];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            row[a] = weight[a] / total;
    }
}
