#include "engine/policies/sampled_softmax.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/updates/schedule.h"

static uint32_t row_width(const DynpgMdp *mdp) { return mdp->most_actions > HALF_BLOCK ? BLOCK : HALF_BLOCK; }

uint32_t *sampled_softmax_lay_out(const DynpgMdp *mdp, Arena *arena)
{
    uint32_t *first_slot = arena_scratch(arena, 2 * (size_t)mdp->state_count + 1, sizeof *first_slot),
             width = row_width(mdp);
    for (uint32_t s = 0; first_slot && s < mdp->state_count; s++)
        first_slot[s + 1] = first_slot[s] + (mdp->action_count[s] + width - 1) / width * width;
    /* The list of the states that have actions follows. */
    for (uint32_t s = 0, listed = 0; first_slot && s < mdp->state_count; s++)
        if (mdp->action_count[s])
            first_slot[mdp->state_count + ++listed] = s;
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
                      !update_is_local(config) || dynpg_has(config, DYNPG_RUNS_CRITIC);
    sampled->acting = first_slot ? first_slot + states + 1 : NULL;
    sampled->slot_count = slots;
    /* A planned run has a better baseline of its own. */
    sampled->is_planned = is_planned(config);
    bool generalises = dynpg_generalises(config), has_epochs = dynpg_has(config, DYNPG_HAS_EPOCHS);
    sampled->subtracts_mean = config->baseline && !sampled->is_planned && !(generalises && has_epochs);
    sampled->has_late_baseline =
        sampled->subtracts_mean && config->schedule.kind == DYNPG_AUTO && !update_is_local(config) && has_epochs;
    sampled->keeps_returns = sampled->subtracts_mean || (config->schedule.kind == DYNPG_AUTO &&
                                                         config->update == DYNPG_NATURAL && !generalises);
    sampled->entropy_bonus = has_epochs ? 0 : config->entropy_bonus;
    sampled->barrier = config->log_barrier > 0 ? arena_state(arena, 1, sizeof *sampled->barrier) : NULL;
    sampled->softmaxes = (Softmaxes){row_width(mdp), first_slot};
    sampled->is_plain = !holds_back && !config->baseline && config->update == DYNPG_PLAIN;
    /* What a function that generalises can compute again need not be saved; nor need the sums of a batch that is
     * added all at once. */
    Allocator *cache = generalises ? arena_scratch : arena_state;
    Allocator *sums =
        generalises && (has_epochs || dynpg_has(config, DYNPG_RUNS_CRITIC)) ? arena_scratch : arena_state;
    sampled->counters = arena_state(arena, 1, sizeof *sampled->counters);
    sampled->softmaxes.theta = cache(arena, slots, sizeof(double));
    sampled->softmaxes.weight = cache(arena, slots, sizeof(double));
    sampled->softmaxes.cdf = cache(arena, states * row_width(mdp), sizeof(double));
    sampled->softmaxes.pending_sum = cache(arena, states, sizeof(double));
    sampled->touched = sums(arena, states + 1, sizeof(uint32_t));
    sampled->softmaxes.changed_rows = sums(arena, states, sizeof(uint64_t));
    if (generalises ? sampled->keeps_returns : !sampled->is_plain)
        sampled->returns = arena_state(arena, states, sizeof(Returns));
    if (holds_back) {
        sampled->term = sums(arena, slots, sizeof(double));
        sampled->draws = sums(arena, slots, sizeof(double));
    }
    if (sampled->function) {
        sampled->version = cache(arena, states, sizeof(uint64_t));
        sampled->stale = arena_scratch(arena, states + 1, sizeof(uint32_t));
    }
}

/* Recomputes these states' weights from θ. It keeps changed_rows, which also says who was drawn in this step. */
static bool reweigh(const SampledSoftmax *sampled, const uint32_t *states, uint32_t count)
{
    enum { AT_ONCE = 64 };
    uint64_t *changed_rows = sampled->softmaxes.changed_rows, marks[AT_ONCE];
    bool finite = true;
    for (uint32_t part; count > 0; count -= part, states += part) {
        part = (uint32_t)fewer(count, AT_ONCE);
        for (size_t i = 0; i < part; i++) {
            marks[i] = changed_rows[states[i]];
            changed_rows[states[i]] = ALL_ROWS;
        }
        finite &= kernels->softmax(&sampled->softmaxes, states, part);
        for (size_t i = 0; i < part; i++)
            changed_rows[states[i]] = marks[i];
    }
    return finite;
}

bool sampled_softmax_set_logits(SampledSoftmax *sampled, const double *logits)
{
    const DynpgMdp *mdp = sampled->mdp;
    if (sampled->counters->version++ && sampled->function)
        return true;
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
    uint32_t count = sampled->mdp->state_count - sampled->mdp->terminal_count;
    if (sampled_softmax_are_all(sampled, sampled->counters->touched_count))
        return;
    memcpy(sampled->touched, sampled->acting, count * sizeof *sampled->touched);
    memset(sampled->softmaxes.changed_rows, 0xFF, sampled->mdp->state_count * sizeof(uint64_t));
    sampled->counters->touched_count = count;
}

void sampled_softmax_touch(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    if (count >= sampled->mdp->state_count && !dynpg_generalises(sampled->config)) {
        sampled_softmax_touch_all(sampled);
        return;
    }
    uint32_t *touched = sampled->touched, touched_count = sampled->counters->touched_count;
    uint64_t *changed_rows = sampled->softmaxes.changed_rows;
    for (const Draw *draw = draws; draw < draws + count; draw++) {
        touched[touched_count] = draw->state;
        touched_count += !changed_rows[draw->state];
        changed_rows[draw->state] = ALL_ROWS;
    }
    sampled->counters->touched_count = touched_count;
}

void sampled_softmax_untouch(SampledSoftmax *sampled)
{
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++)
        sampled->softmaxes.changed_rows[sampled->touched[i]] = 0;
    sampled->counters->touched_count = 0;
}

void sampled_softmax_begin(SampledSoftmax *sampled, double rate)
{
    *sampled->counters = (SampledCounters){.rate = rate, .version = sampled->counters->version};
    if (sampled->returns)
        memset(sampled->returns, 0, sampled->mdp->state_count * sizeof(Returns));
}

void sampled_softmax_update(const SampledSoftmax *sampled, const uint32_t *states, size_t count)
{
    uint32_t *stale = sampled->stale, stale_count = 0;
    uint64_t *versions = sampled->version, version = sampled->counters->version;
    for (const uint32_t *state = states; state < states + count; state++) {
        stale[stale_count] = *state;
        stale_count += versions[*state] != version;
        versions[*state] = version;
    }
    if (!stale_count)
        return;
    sampled->function->kind->forward(sampled->function, (Rows){{stale, stale_count}, sampled->softmaxes.first_slot},
                                     sampled->softmaxes.theta);
    sampled->counters->has_diverged |= !reweigh(sampled, stale, stale_count);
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
    if (sampled->version)
        sampled_softmax_update(sampled, &state, 1);
    return -stable_log(sampled_softmax_probability(sampled, state, sampled->softmaxes.first_slot[state] + action));
}

/* Turns a draw's return into its term, and returns the discount that goes with it. Only a planned run weighs the
 * returns that it keeps by their time. */
static inline double weigh_return(SampledSoftmax *sampled, Draw *draw, double discount)
{
    if (sampled->keeps_returns) {
        Returns *returns = sampled->returns + draw->state;
        double weight = sampled->is_planned ? discount : 1;
        if (returns->count == 0)
            returns->origin = draw->term;
        double deviation = draw->term - returns->origin;
        returns->count += weight;
        returns->sum += weight * deviation;
        returns->squares += weight * deviation * deviation;
        /* Auto's natural step compares plain means, which it takes from the origin. */
        if (!sampled->is_planned && sampled->config->schedule.kind == DYNPG_AUTO &&
            sampled->config->update == DYNPG_NATURAL) {
            draw->term = deviation;
            return 1;
        }
        draw->term -= sampled->subtracts_mean ? returns->earlier_mean : 0;
    }
    draw->term *= discount;
    return discount;
}

ALWAYS_INLINE void take_draws(SampledSoftmax *sampled, const Draw *draws, size_t count, double discount)
{
    double *terms = sampled->term, *discounts = sampled->draws;
    if (!terms)
        sampled->update->apply_draws(sampled, draws, count);
    else if (sampled->update->keep_draws)
        sampled->update->keep_draws(sampled, draws, count);
    else
        for (const Draw *draw = draws; draw < draws + count; draw++)
            sum_draw(terms, discounts, *draw, discount);
}

void sampled_softmax_add_with_options(SampledSoftmax *sampled, uint32_t state, uint32_t action,
                                      double episode_return, double discount)
{
    Draw draw = {state, sampled->softmaxes.first_slot[state] + action, episode_return};
    discount = weigh_return(sampled, &draw, discount);
    take_draws(sampled, &draw, 1, discount);
}

void sampled_softmax_add_draws(SampledSoftmax *sampled, Draw *draws, size_t count)
{
    for (size_t i = 0; sampled->keeps_returns && i < count; i++)
        weigh_return(sampled, draws + i, 1);
    take_draws(sampled, draws, count, 1);
}

double sampled_softmax_late_baseline(const SampledSoftmax *sampled, uint32_t state)
{
    const Returns *returns = sampled->returns + state;
    return returns->earlier_count == 0 && returns->count > 0 ? returns->origin + returns->sum / returns->count : 0;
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
        sampled->term[slot] -= sampled->entropy_bonus * draws * sampled_softmax_probability(sampled, state, slot) *
                               (theta[slot] - mean);
}

/* That of the mean of log π is 1/|A| − π, which does not vanish as π grows certain. */
static void add_barrier_gradient(const SampledSoftmax *sampled, uint32_t state)
{
    uint32_t first = sampled->softmaxes.first_slot[state], actions = sampled->mdp->action_count[state];
    double weight = *sampled->barrier * mean_of(sampled->draws + first, actions);
    for (uint32_t slot = first; slot < first + actions; slot++)
        sampled->term[slot] += weight * (1 - actions * sampled_softmax_probability(sampled, state, slot));
}

double sampled_softmax_terms_to_gradient(const SampledSoftmax *sampled, const ClippedSums *sums, bool measures)
{
    kernels->gradient(&sampled->softmaxes, sampled->touched, sampled->counters->touched_count, sums, sampled->term);
    for (uint32_t i = 0; sampled->entropy_bonus > 0 && i < sampled->counters->touched_count; i++)
        add_entropy_gradient(sampled, sampled->touched[i]);
    for (uint32_t i = 0; sampled->barrier && i < sampled->counters->touched_count; i++)
        add_barrier_gradient(sampled, sampled->touched[i]);
    double square = 0;
    for (uint32_t i = 0; measures && i < sampled->counters->touched_count; i++) {
        const double *gradient = sampled->term + sampled->softmaxes.first_slot[sampled->touched[i]];
        square += dot(gradient, gradient, sampled->mdp->action_count[sampled->touched[i]]);
    }
    return square;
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
    *work += (uint64_t)count * (4 + sampled->mdp->most_actions / 4);
    if (sampled->version) {
        sampled_softmax_untouch(sampled);
        return !sampled->counters->has_diverged;
    }
    sampled->counters->touched_count = 0;
    return sampled->term && sampled_softmax_are_all(sampled, count)
               ? kernels->softmax_all(&sampled->softmaxes, sampled->acting, count)
               : kernels->softmax(&sampled->softmaxes, sampled->touched, count);
}

void sampled_softmax_policy(const SampledSoftmax *sampled, double *policy)
{
    const DynpgMdp *mdp = sampled->mdp;
    if (sampled->version)
        sampled_softmax_update(sampled, sampled->acting, mdp->state_count - mdp->terminal_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const double *weight = sampled->softmaxes.weight + sampled->softmaxes.first_slot[s];
        double total = 0, *row = policy + mdp->first_pair[s];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            total += weight[a];
        for (uint32_t a = 0, actions = mdp->action_count[s]; a < actions; a++)
            row[a] = weight[a] / total;
    }
}
