#include "engine/solve/greedy.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/solve/bellman.h"

void greedy_allocate(Greedy *greedy, const DynpgMdp *mdp, double gamma, const DynpgHost *host, Arena *arena)
{
    size_t states = mdp->state_count;
    *greedy = (Greedy){mdp, gamma, host, .rows = arena_scratch(arena, states, sizeof(GreedyRow))};
    for (uint32_t s = 0; greedy->rows && s < states; s++) {
        uint32_t longest = 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            uint32_t count = mdp->first_transition[pair + 1] - mdp->first_transition[pair];
            longest = count > longest ? count : longest;
        }
        greedy->rows[s].first = greedy->entry_count;
        greedy->entry_count += longest;
    }
    if (arena->only_counts)
        greedy->entry_count = (uint32_t)fewer(mdp->transition_count, states * mdp->most_outcomes);
    greedy->action = arena_scratch(arena, states, sizeof(uint32_t));
    greedy->next = arena_scratch(arena, greedy->entry_count, sizeof(uint32_t));
    greedy->weight = arena_scratch(arena, greedy->entry_count, sizeof(double));
    greedy->safe_until = arena_scratch(arena, states, sizeof(double));
    greedy->last_values = arena_scratch(arena, states, sizeof(double));
    greedy->spare = arena_scratch(arena, states + 1, sizeof(double));
    greedy->earlier = arena_scratch(arena, states + 1, sizeof(double));
    greedy->rest = arena_scratch(arena, states + 1, sizeof(double));
    greedy->anchors = arena_scratch(arena, 2 * (states + 1), sizeof(uint32_t));
}

ALWAYS_INLINE double row_value(const Greedy *greedy, const double *values, uint32_t state)
{
    GreedyRow row = greedy->rows[state];
    fetch_ahead(greedy->weight + row.first, greedy->next + row.first);
    return row.reward + sparse_dot(greedy->weight + row.first, greedy->next + row.first, row.count, values);
}

/* Of the changes that a pass makes to the values. */
typedef struct {
    double least, most;
    uint32_t new_actions;
} Change;

static const Change no_change = {INFINITY, -INFINITY};

static inline void widen(Change *all, Change part)
{
    *all = (Change){smaller(all->least, part.least), larger(all->most, part.most),
                    all->new_actions + part.new_actions};
}

typedef struct {
    const Greedy *greedy;
    const double *in;
    double *out;
    Change changes[MOST_RANGES];
} Pass;

static Change make_pass(RangeTask *task, uint64_t work, Pass *pass)
{
    const DynpgMdp *mdp = pass->greedy->mdp;
    size_t ranges = parallel_ranges(pass->greedy->host, mdp->state_count, work, task, pass);
    Change all = mdp->can_end ? (Change){0} : no_change;
    for (size_t i = 0; i < ranges; i++)
        widen(&all, pass->changes[i]);
    return all;
}

static void copy_row(const Greedy *greedy, uint32_t state, uint32_t action)
{
    const DynpgMdp *mdp = greedy->mdp;
    uint32_t pair = mdp->first_pair[state] + action, first = mdp->first_transition[pair];
    GreedyRow row = {greedy->rows[state].first, mdp->first_transition[pair + 1] - first, mdp->mean_reward[pair]};
    greedy->rows[state] = row;
    greedy->action[state] = action;
    for (uint32_t i = 0; i < row.count; i++) {
        greedy->next[row.first + i] = mdp->next[first + i];
        greedy->weight[row.first + i] = greedy->gamma * mdp->probability[first + i];
    }
}

static void improve_states(void *argument, Range range)
{
    Pass *pass = argument;
    const Greedy greedy = *pass->greedy;
    const DynpgMdp mdp = *greedy.mdp;
    Change change = no_change;
    for (uint32_t s = range.begin; s < range.end; s++) {
        bool is_new = false;
        if (greedy.safe_until[s] > greedy.drift || !mdp.action_count[s]) {
            pass->out[s] = row_value(&greedy, pass->in, s);
        } else {
            Choice choice = bellman_choose(&mdp, greedy.gamma, pass->in, s);
            greedy.safe_until[s] = greedy.drift + (choice.value - choice.runner_up);
            is_new = choice.action != greedy.action[s] || !greedy.rows[s].count;
            if (is_new)
                copy_row(&greedy, s, choice.action);
            pass->out[s] = choice.value;
        }
        widen(&change, (Change){pass->out[s] - pass->in[s], pass->out[s] - pass->in[s], is_new});
    }
    pass->changes[range.index] = change;
}

Improvement greedy_improve(Greedy *greedy, const double *values)
{
    const DynpgMdp *mdp = greedy->mdp;
    Change moved = mdp->can_end ? (Change){0} : no_change;
    double size = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        widen(&moved, (Change){values[s] - greedy->last_values[s], values[s] - greedy->last_values[s]});
        size = larger(size, fabs(greedy->last_values[s] = values[s]));
    }
    /* Hastings' test: two actions' values have moved apart by at most γ times the span of the states' moves.
     * The reach bounds every number that goes into the test, for its rounding. */
    double reach = size + larger(moved.most, -moved.least) + mdp->largest_reward + greedy->drift;
    greedy->drift += greedy->gamma * (moved.most - moved.least) + 8 * bellman_rounding(mdp, reach);
    Pass pass = {greedy, values, greedy->spare};
    Change change = make_pass(improve_states, mdp->transition_count, &pass);
    return (Improvement){larger(change.most, -change.least), size, change.new_actions};
}

static void step_states(void *argument, Range range)
{
    Pass *pass = argument;
    const Greedy greedy = *pass->greedy;
    const double *in = pass->in;
    double *out = pass->out;
    Change change = no_change;
    for (uint32_t s = range.begin; s < range.end; s++) {
        double rise = (out[s] = row_value(&greedy, in, s)) - in[s];
        widen(&change, (Change){rise, rise});
    }
    pass->changes[range.index] = change;
}

/* out ← T^π·in */
static Change step(const Greedy *greedy, const double *in, double *out)
{
    return make_pass(step_states, (greedy->entry_count + 2 * (uint64_t)greedy->mdp->state_count) / 2,
                     &(Pass){greedy, in, out});
}

bool greedy_relax(Greedy *greedy, double *values, double goal)
{
    const DynpgMdp *mdp = greedy->mdp;
    double *in = greedy->spare, *out = values, span, expected = INFINITY;
    Change change;
    do {
        change = step(greedy, in, out);
        double *newest = out;
        out = in;
        in = newest;
        span = change.most - change.least;
        /* A step may fall short of the pace while the earlier ones are ahead of it. */
        expected = 0.9 * smaller(expected, 2 * span);
    } while (span > goal && span < expected && !host_interrupted(greedy->host));
    /* MacQueen's bounds: all later steps together add between these two changes, times γ/(1−γ). */
    bool is_shifted = span <= goal && !mdp->can_end && !mdp->terminal_count;
    double shift = is_shifted ? (change.most + change.least) / 2 * greedy->gamma / (1 - greedy->gamma) : 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        values[s] = in[s] + shift;
    return span <= goal;
}

/* The count is even, so that the last step writes to the values. */
static void take_steps(const Greedy *greedy, double *values, int count)
{
    for (int i = 0; i < count && !host_interrupted(greedy->host); i += 2) {
        step(greedy, values, greedy->spare);
        step(greedy, greedy->spare, values);
    }
}

/* A multiple of the short periods that a chain may have. */
enum { STRIDE = 12 };

/* Where the likeliest moves lead from each state, after a whole number of strides. */
static const uint32_t *find_anchors(const Greedy *greedy)
{
    enum { DOUBLINGS = 10 };
    uint32_t states = greedy->mdp->state_count, *from = greedy->anchors, *to = from + states + 1;
    for (uint32_t s = 0; s < states; s++) {
        GreedyRow row = greedy->rows[s];
        uint32_t likeliest = row.first;
        for (uint32_t e = row.first + 1; e < row.first + row.count; e++)
            likeliest = greedy->weight[e] > greedy->weight[likeliest] ? e : likeliest;
        to[s] = row.count ? greedy->next[likeliest] : states;
    }
    from[states] = to[states] = states;
    /* 3·2¹⁰ moves are 256 strides. */
    for (uint32_t s = 0; s < states; s++)
        from[s] = to[to[to[s]]];
    for (int i = 0; i < DOUBLINGS; i++) {
        host_offer_turn(greedy->host);
        for (uint32_t s = 0; s < states; s++)
            to[s] = from[from[s]];
        uint32_t *doubled = to;
        to = from;
        from = doubled;
    }
    return from;
}

/* On a cycle the changes soon shrink by a fixed ratio, so their sum is known (Aitken). Elsewhere they are waves on
 * their way out, which tell nothing; such a state gets the sum of the cycle that it leads to. */
void greedy_extrapolate(Greedy *greedy, double *values, double floor)
{
    size_t states = greedy->mdp->state_count;
    /* First the values two strides and one stride ago; then rest becomes the sum of the changes to come. */
    double *earlier = greedy->earlier, *rest = greedy->rest, slowest = stable_pow(greedy->gamma, STRIDE);
    memcpy(values, greedy->spare, states * sizeof *values);
    take_steps(greedy, values, 2 * STRIDE);
    memcpy(earlier, values, states * sizeof *values);
    take_steps(greedy, values, STRIDE);
    memcpy(rest, values, states * sizeof *values);
    take_steps(greedy, values, STRIDE);
    for (size_t s = 0; s < states; s++) {
        double last = values[s] - rest[s], ratio = last / (rest[s] - earlier[s]);
        bool is_steady = fabs(last) > STRIDE * floor && ratio > 0 && ratio < 1.05 * slowest;
        ratio = smaller(ratio, slowest);
        rest[s] = is_steady ? last * ratio / (1 - ratio) : 0;
    }
    const uint32_t *anchors = find_anchors(greedy);
    for (size_t s = 0; s < states; s++)
        values[s] += rest[anchors[s]];
    take_steps(greedy, values, STRIDE);
}
