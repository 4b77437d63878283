#include "engine/policies/sampled_softmax.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/policies/features.h"

static uint32_t row_width(const DynpgMdp *mdp) { return mdp->most_actions > HALF_BLOCK ? BLOCK : HALF_BLOCK; }

uint32_t *learner_lay_out(const DynpgMdp *mdp, Arena *arena)
{
    uint32_t *first_slot = arena_scratch(arena, (size_t)mdp->state_count + 1, sizeof *first_slot),
             width = row_width(mdp);
    for (uint32_t s = 0; first_slot && s < mdp->state_count; s++)
        first_slot[s + 1] = first_slot[s] + (mdp->action_count[s] + width - 1) / width * width;
    return first_slot;
}

static size_t most_slots(const DynpgMdp *mdp)
{
    size_t states = mdp->state_count - mdp->terminal_count, width = row_width(mdp);
    return fewer(mdp->pair_count + (width - 1) * states, (mdp->most_actions + width - 1) / width * width * states);
}

void learner_allocate(Learner *learner, const DynpgMdp *mdp, const DynpgConfig *config, const uint32_t *first_slot,
                      double *feature_weights, Arena *arena)
{
    size_t states = mdp->state_count, slots = arena->only_counts ? most_slots(mdp) : first_slot[states];
    bool holds_back = config->schedule.kind == DYNPG_AUTO || config->features.count;
    *learner = (Learner){.mdp = mdp,
                         .config = config,
                         .softmaxes = {row_width(mdp), first_slot},
                         .feature_weights = feature_weights};
    learner->is_plain = !holds_back && !config->baseline && config->update == DYNPG_PLAIN;
    learner->counters = arena_state(arena, 1, sizeof *learner->counters);
    learner->softmaxes.theta = arena_state(arena, slots, sizeof(double));
    learner->softmaxes.weight = arena_state(arena, slots, sizeof(double));
    learner->softmaxes.ladder = arena_state(arena, states * row_width(mdp), sizeof(double));
    learner->softmaxes.pull = arena_state(arena, states, sizeof(double));
    learner->touched = arena_state(arena, states + 1, sizeof(uint32_t));
    learner->softmaxes.credited = arena_state(arena, states, sizeof(uint64_t));
    if (!learner->is_plain)
        learner->returns = arena_state(arena, states, sizeof(Returns));
    if (holds_back) {
        learner->credit = arena_state(arena, slots, sizeof(double));
        learner->draws = arena_state(arena, slots, sizeof(double));
    }
    if (config->features.count)
        learner->version = arena_state(arena, states, sizeof(uint64_t));
}

/* After any change of θ. A state that has credits keeps its mark. */
static inline bool reweigh(const Learner *learner, uint32_t state)
{
    uint64_t *credited = learner->softmaxes.credited + state, mark = *credited;
    *credited = ALL_ROWS;
    bool finite = kernels->softmax(&learner->softmaxes, &state, 1);
    *credited = mark;
    return finite;
}

bool learner_set_logits(Learner *learner, const double *logits)
{
    const DynpgMdp *mdp = learner->mdp;
    uint32_t count = 0;
    learner->counters->version++;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double *theta = learner->softmaxes.theta + learner->softmaxes.first_slot[s];
        for (uint32_t a = 0; a < learner->softmaxes.first_slot[s + 1] - learner->softmaxes.first_slot[s]; a++)
            theta[a] = a >= mdp->action_count[s] ? -INFINITY : logits ? logits[mdp->first_pair[s] + a] : 0;
        learner->touched[count] = s;
        learner->softmaxes.credited[s] = mdp->action_count[s] ? ALL_ROWS : 0;
        count += mdp->action_count[s] > 0;
    }
    return kernels->softmax(&learner->softmaxes, learner->touched, count);
}

void learner_begin(Learner *learner, double rate)
{
    *learner->counters = (LearnerCounters){.rate = rate, .version = learner->counters->version};
    if (learner->returns)
        memset(learner->returns, 0, learner->mdp->state_count * sizeof(Returns));
}

void learner_update_state(const Learner *learner, uint32_t state)
{
    const DynpgMdp *mdp = learner->mdp;
    if (learner->version[state] == learner->counters->version)
        return;
    learner->version[state] = learner->counters->version;
    features_apply(&learner->config->features, learner->feature_weights, mdp->first_pair[state],
                   mdp->action_count[state], learner->softmaxes.theta + learner->softmaxes.first_slot[state]);
    learner->counters->has_diverged |= !reweigh(learner, state);
}

uint32_t learner_draw_in_lane(const Learner *learner, uint32_t state, uint32_t lane, double position)
{
    const double *weight = learner->softmaxes.weight + learner->softmaxes.first_slot[state];
    uint32_t action = lane, actions = learner->mdp->action_count[state];
    double below = lane ? learner->softmaxes.ladder[(size_t)state * BLOCK + lane - 1] : 1;
    double left = (position - below) / learner_scale(learner, state);
    if (actions <= 8 * BLOCK) {
        /* A few rows cost less than a mispredicted branch. */
        for (uint32_t slot = 0; slot + BLOCK < actions; slot += BLOCK)
            action += BLOCK & -(uint32_t)(((left -= weight[slot + lane]) >= 0) & (slot + lane + BLOCK < actions));
        return action;
    }
    while ((left -= weight[action]) >= 0 && action + BLOCK < actions)
        action += BLOCK;
    return action;
}

double learner_surprise(const Learner *learner, uint32_t state, uint32_t action)
{
    return -stable_log(learner_scale(learner, state) *
                       learner->softmaxes.weight[learner->softmaxes.first_slot[state] + action]);
}

bool learner_step(Learner *learner, uint64_t *work)
{
    if (!learner->is_plain)
        learner_apply_options(learner);
    uint32_t count = learner->counters->touched_count;
    for (uint32_t i = 0; learner->version && i < count; i++)
        learner->softmaxes.credited[learner->touched[i]] = 0;
    *work += (uint64_t)count * (4 + learner->mdp->most_actions / 4);
    learner->counters->touched_count = 0;
    return learner->version ? !learner->counters->has_diverged
                            : kernels->softmax(&learner->softmaxes, learner->touched, count);
}

void learner_policy(const Learner *learner, double *policy)
{
    const DynpgMdp *mdp = learner->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (learner->version && mdp->action_count[s])
            learner_update_state(learner, s);
        const double *weight = learner->softmaxes.weight + learner->softmaxes.first_slot[s];
        double total = 0, *row = policy + mdp->first_pair[s];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            total += weight[a];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            row[a] = weight[a] / total;
    }
}
