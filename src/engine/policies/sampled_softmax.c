#include "engine/policies/sampled_softmax.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/updates/schedule.h"

static uint32_t row_width(const DynpgMdp *mdp) { return mdp->most_actions > HALF_BLOCK ? BLOCK : HALF_BLOCK; }

uint32_t *sampled_softmax_lay_out(const DynpgMdp *mdp, Arena *arena)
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

void sampled_softmax_allocate(SampledSoftmax *sampled, const uint32_t *first_slot, Arena *arena)
{
    const DynpgMdp *mdp = sampled->mdp;
    const DynpgConfig *config = sampled->config;
    size_t states = mdp->state_count, slots = arena->only_counts ? most_slots(mdp) : first_slot[states];
    bool holds_back = config->schedule.kind == DYNPG_AUTO || sampled->function || schedule_varies(config) ||
                      !update_is_local(config) || config->entropy_bonus > 0;
    sampled->slot_count = slots;
    /* A planned run has a better baseline of its own. */
    sampled->is_planned = is_planned(config);
    sampled->subtracts_mean = config->baseline && !sampled->is_planned;
    sampled->keeps_returns =
        sampled->subtracts_mean || (config->schedule.kind == DYNPG_AUTO && config->update == DYNPG_NATURAL);
    sampled->softmaxes = (Softmaxes){row_width(mdp), first_slot};
    sampled->is_plain = !holds_back && !config->baseline && config->update == DYNPG_PLAIN;
    sampled->counters = arena_state(arena, 1, sizeof *sampled->counters);
    sampled->softmaxes.theta = arena_state(arena, slots, sizeof(double));
    sampled->softmaxes.weight = arena_state(arena, slots, sizeof(double));
    sampled->softmaxes.cdf = arena_state(arena, states * row_width(mdp), sizeof(double));
    sampled->softmaxes.pending_sum = arena_state(arena, states, sizeof(double));
    sampled->touched = arena_state(arena, states + 1, sizeof(uint32_t));
    sampled->softmaxes.changed_rows = arena_state(arena, states, sizeof(uint64_t));
    if (!sampled->is_plain)
        sampled->returns = arena_state(arena, states, sizeof(Returns));
    if (holds_back) {
        sampled->term = arena_state(arena, slots, sizeof(double));
        sampled->draws = arena_state(arena, slots, sizeof(double));
    }
    if (sampled->function)
        sampled->version = arena_state(arena, states, sizeof(uint64_t));
}

/* Recomputes a state's weights from θ. It keeps changed_rows, which also says that the state was drawn in this
 * step. */
static inline bool reweigh(const SampledSoftmax *sampled, uint32_t state)
{
    uint64_t *changed_rows = sampled->softmaxes.changed_rows + state, mark = *changed_rows;
    *changed_rows = ALL_ROWS;
    bool finite = kernels->softmax(&sampled->softmaxes, &state, 1);
    *changed_rows = mark;
    return finite;
}

bool sampled_softmax_set_logits(SampledSoftmax *sampled, const double *logits)
{
    const DynpgMdp *mdp = sampled->mdp;
    sampled->counters->version++;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double *theta = sampled->softmaxes.theta + sampled->softmaxes.first_slot[s];
        for (uint32_t a = 0; a < sampled->softmaxes.first_slot[s + 1] - sampled->softmaxes.first_slot[s]; a++)
            theta[a] = a >= mdp->action_count[s] ? -INFINITY : logits ? logits[mdp->first_pair[s] + a] : 0;
    }
    sampled_softmax_touch_all(sampled);
    uint32_t count = sampled->counters->touched_count;
    sampled->counters->touched_count = 0;
    return kernels->softmax(&sampled->softmaxes, sampled->touched, count);
}

void sampled_softmax_touch_all(SampledSoftmax *sampled)
{
    Touches touches = sampled_softmax_touches(sampled);
    for (uint32_t s = 0; s < sampled->mdp->state_count; s++)
        if (sampled->mdp->action_count[s])
            touch(&touches, s);
    sampled->counters->touched_count = touches.count;
}

void sampled_softmax_begin(SampledSoftmax *sampled, double rate)
{
    *sampled->counters = (SampledCounters){.rate = rate, .version = sampled->counters->version};
    if (sampled->returns)
        memset(sampled->returns, 0, sampled->mdp->state_count * sizeof(Returns));
}

void sampled_softmax_update_state(const SampledSoftmax *sampled, uint32_t state)
{
    const DynpgMdp *mdp = sampled->mdp;
    if (sampled->version[state] == sampled->counters->version)
        return;
    sampled->version[state] = sampled->counters->version;
    sampled->function->kind->forward(sampled->function, pairs_of(mdp, state),
                                     sampled->softmaxes.theta + sampled->softmaxes.first_slot[state]);
    sampled->counters->has_diverged |= !reweigh(sampled, state);
}

uint32_t sampled_softmax_draw_in_lane(const SampledSoftmax *sampled, uint32_t state, uint32_t lane, double position)
{
    const double *weight = sampled->softmaxes.weight + sampled->softmaxes.first_slot[state];
    uint32_t action = lane, actions = sampled->mdp->action_count[state];
    double below = lane ? sampled->softmaxes.cdf[(size_t)state * BLOCK + lane - 1] : 1;
    double left = (position - below) / sampled_softmax_scale(sampled, state);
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

double sampled_softmax_surprise(const SampledSoftmax *sampled, uint32_t state, uint32_t action)
{
    return -stable_log(sampled_softmax_probability(sampled, state, sampled->softmaxes.first_slot[state] + action));
}

/* Takes a draw whose term is its return. Among the returns, only a planned run weighs it by its time. */
static inline void weigh_return(SampledSoftmax *sampled, Draw *draw)
{
    double discount = draw->weight;
    if (sampled->keeps_returns) {
        Returns *returns = sampled->returns + draw->state;
        double weight = sampled->is_planned ? discount : 1;
        if (returns->count == 0)
            returns->origin = draw->term;
        draw->deviation = draw->term - returns->origin;
        returns->count += weight;
        returns->sum += weight * draw->deviation;
        returns->squares += weight * draw->deviation * draw->deviation;
        draw->term -= sampled->subtracts_mean ? returns->earlier_mean : 0;
        draw->weight = sampled->subtracts_mean ? discount : weight;
    }
    draw->term *= discount;
}

void sampled_softmax_add_with_options(SampledSoftmax *sampled, uint32_t state, uint32_t action,
                                      double episode_return, double discount)
{
    Draw draw = {state, sampled->softmaxes.first_slot[state] + action, episode_return, discount};
    weigh_return(sampled, &draw);
    sampled->update->add_draws(sampled, &draw, 1);
}

void sampled_softmax_add_draws(SampledSoftmax *sampled, Draw *draws, size_t count)
{
    Touches touches = sampled_softmax_touches(sampled);
    for (size_t i = 0; i < count; i++)
        touch(&touches, draws[i].state);
    sampled->counters->touched_count = touches.count;
    for (size_t i = 0; sampled->keeps_returns && i < count; i++)
        weigh_return(sampled, draws + i);
    sampled->update->add_draws(sampled, draws, count);
}

void sampled_softmax_sum_draws(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    double *terms = sampled->term, *weights = sampled->draws;
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        terms[draw->slot] += draw->term;
        weights[draw->slot] += draw->weight;
    }
}

/* The entropy's gradient is −π·(θ − Σ π·θ), once for each draw. */
static void add_entropy_gradient(const SampledSoftmax *sampled, uint32_t state)
{
    uint32_t first = sampled->softmaxes.first_slot[state], end = first + sampled->mdp->action_count[state];
    const double *theta = sampled->softmaxes.theta;
    double draws = 0, mean = 0;
    for (uint32_t slot = first; slot < end; slot++) {
        draws += sampled->draws[slot];
        mean += sampled_softmax_probability(sampled, state, slot) * theta[slot];
    }
    for (uint32_t slot = first; slot < end; slot++)
        sampled->term[slot] -= sampled->config->entropy_bonus * draws *
                               sampled_softmax_probability(sampled, state, slot) * (theta[slot] - mean);
}

double sampled_softmax_terms_to_gradient(const SampledSoftmax *sampled, uint32_t state)
{
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double *gradient = sampled->term + first, all = 0;
    for (uint32_t a = 0; a < actions; a++)
        all += gradient[a];
    all *= sampled_softmax_scale(sampled, state);
    for (uint32_t a = 0; a < actions; a++)
        gradient[a] -= all * sampled->softmaxes.weight[first + a];
    if (sampled->config->entropy_bonus > 0)
        add_entropy_gradient(sampled, state);
    return dot(gradient, gradient, actions);
}

bool sampled_softmax_step(SampledSoftmax *sampled, uint64_t *work)
{
    /* The baseline takes in a step's returns only now: within an episode they depend on the action. */
    for (uint32_t i = 0; sampled->keeps_returns && i < sampled->counters->touched_count; i++) {
        Returns *returns = sampled->returns + sampled->touched[i];
        if (returns->count > 0)
            *returns = returns_merged(returns);
        returns->count = returns->sum = returns->squares = 0;
    }
    uint32_t count = sampled->counters->touched_count;
    for (uint32_t i = 0; sampled->version && i < count; i++)
        sampled->softmaxes.changed_rows[sampled->touched[i]] = 0;
    *work += (uint64_t)count * (4 + sampled->mdp->most_actions / 4);
    sampled->counters->touched_count = 0;
    return sampled->version ? !sampled->counters->has_diverged
                            : kernels->softmax(&sampled->softmaxes, sampled->touched, count);
}

void sampled_softmax_policy(const SampledSoftmax *sampled, double *policy)
{
    const DynpgMdp *mdp = sampled->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (sampled->version && mdp->action_count[s])
            sampled_softmax_update_state(sampled, s);
        const double *weight = sampled->softmaxes.weight + sampled->softmaxes.first_slot[s];
        double total = 0, *row = policy + mdp->first_pair[s];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            total += weight[a];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            row[a] = weight[a] / total;
    }
}
