#include "engine/sampling/dynpg_episodes.h"

#include "engine/numeric.h"
#include "engine/sampling/frozen.h"

/* What a transition pays, and where it leads. A terminal state has no choices. */
typedef struct {
    double reward;
    Choices next;
} Landing;

void dynpg_episodes_prepare(DynpgStudy *study)
{
    const DynpgMdp *mdp = study->simulator.mdp;
    Landing *landings = arena_scratch(&study->arena, mdp->transition_count, sizeof *landings);
    study->own = landings;
    const uint32_t *first =
        frozen_is_joint(&study->config, mdp) ? study->simulator.first_of_state : mdp->first_pair;
    for (uint32_t t = 0; !study->arena.failed && t < mdp->transition_count; t++) {
        uint32_t next = mdp->next[t];
        landings[t] =
            (Landing){mdp->reward[t], {first[next], mdp->action_count[next] ? first[next + 1] - first[next] : 0}};
    }
}

void dynpg_episodes_start(DynpgEpisodes *episodes, DynpgRun *run, size_t count)
{
    episodes->count = count;
    episodes->played = 0;
    starts_draw(&episodes->starts, run, count);
}

/* Steps that must keep their order are independent until a state repeats, because each changes π_θ only at its own
 * state, and at those that share features with it. */
static void find_wave(DynpgEpisodes *episodes, const DynpgRun *run)
{
    Waves *waves = &episodes->waves;
    if (defers_steps(run) || run->at->batch > 1) {
        if (episodes->played)
            waves_next(waves);
        else
            waves_begin(waves, defers_steps(run) ? episodes->starts.states : NULL, episodes->count);
        return;
    }
    const uint32_t *linked = run->study->linked_state;
    waves->count = 0;
    enum { PLACES = 512 };
    bool is_seen[PLACES] = {0};
    for (size_t i = episodes->played; i < episodes->count; i++) {
        uint32_t state = episodes->starts.states[i], place = (linked ? linked[state] : state) % PLACES;
        if (is_seen[place])
            break;
        is_seen[place] = true;
        waves->steps[waves->count++] = (uint16_t)i;
    }
}

/* The episodes that are still under way. */
typedef struct {
    size_t count;
    uint64_t length;
    double discount;
    uint64_t keys[MOST_STEPS_IN_WAVES];
    Choices choices[MOST_STEPS_IN_WAVES]; /* a state's in a frozen policy, or a pair's in the simulator */
    uint32_t chosen[MOST_STEPS_IN_WAVES], episodes[MOST_STEPS_IN_WAVES];
    double returns[MOST_STEPS_IN_WAVES], variances[MOST_STEPS_IN_WAVES]; /* by episode */
} Walk;

ALWAYS_INLINE void choose(Walk *walk, const Alias *tables, uint64_t index)
{
    kernels->draw_keyed(tables, &(KeyedDraws){walk->choices, walk->keys, walk->count}, index, walk->chosen);
}

/* From the chosen pairs to their outcomes. */
ALWAYS_INLINE void take_actions(Walk *walk, const uint32_t *first_transition)
{
    for (size_t i = 0, count = walk->count; i < count; i++) {
        const uint32_t *first = first_transition + walk->chosen[i];
        walk->choices[i] = (Choices){first[0], first[1] - first[0]};
    }
}

ALWAYS_INLINE void draw_actions(Walk *walk, const DynpgRun *run, const Alias *policy)
{
    choose(walk, policy, 2 * walk->length);
    take_actions(walk, run->mdp->first_transition);
    const double *bonuses = (const double *)(policy + run->mdp->pair_count);
    for (size_t i = 0; run->config->entropy > 0 && i < walk->count; i++)
        walk->returns[walk->episodes[i]] += walk->discount * bonuses[walk->chosen[i]];
}

/* Takes one step in every episode. is_simple says that rewards have no noise and episodes cannot end, which saves
 * bookkeeping. */
ALWAYS_INLINE void interact(Walk *walk, Episode *episodes, const DynpgRun *run, const Alias *table, bool is_simple)
{
    const Landing *landings = run->study->own;
    const double discount = walk->discount, *reward_std = run->mdp->reward_std;
    const uint64_t length = ++walk->length;
    choose(walk, table, 2 * length - 1);
    size_t going_on = 0;
    for (size_t i = 0, count = walk->count; i < count; i++) {
        size_t t = walk->chosen[i], e = is_simple ? i : walk->episodes[i];
        walk->returns[e] += discount * landings[t].reward;
        walk->choices[is_simple ? i : going_on] = landings[t].next;
        if (is_simple)
            continue;
        if (reward_std)
            walk->variances[e] += (discount * reward_std[t]) * (discount * reward_std[t]);
        episodes[e].length = length;
        walk->keys[going_on] = walk->keys[i];
        walk->episodes[going_on] = (uint32_t)e;
        going_on += landings[t].next.count > 0;
    }
    walk->count = is_simple ? walk->count : going_on;
    walk->discount *= run->config->gamma;
}

ALWAYS_INLINE void follow(Walk *walk, Episode *episodes, const DynpgRun *run, bool is_simple)
{
    const Alias *outcomes = run->study->simulator.outcomes;
    const bool is_joint = frozen_is_joint(run->config, run->mdp);
    const size_t words = frozen_policy_bytes(run->config, run->mdp) / sizeof(Alias);
    interact(walk, episodes, run, outcomes, is_simple);
    for (uint64_t frozen = run->at->epochs; frozen > 0 && walk->count; frozen--) {
        const Alias *policy = (const Alias *)run->frozen.data + (frozen - 1) * words;
        if (!is_joint)
            draw_actions(walk, run, policy);
        interact(walk, episodes, run, is_joint ? policy : outcomes, is_simple);
    }
}

/* A function computes many states for much less than each on its own. */
static void update_starts(const DynpgEpisodes *episodes, const DynpgRun *run)
{
    uint32_t states[MOST_STEPS_IN_WAVES];
    for (size_t i = 0; i < episodes->waves.count; i++)
        states[i] = episodes->starts.states[episodes->waves.steps[i]];
    sampled_softmax_update(&run->actor.sampled, states, episodes->waves.count);
}

/* Takes each episode's first action. */
ALWAYS_INLINE void begin(Walk *walk, DynpgEpisodes *episodes, DynpgRun *run, SumCase known)
{
    const GradientSum sum = gradient_sum_open(&run->actor.sampled);
    const uint32_t *first_pair = run->mdp->first_pair;
    const uint64_t longest = run->at->epochs + 1;
    const bool has_entropy = run->config->entropy > 0;
    walk->count = episodes->waves.count;
    walk->discount = 1;
    walk->length = 0;
    for (size_t i = 0, count = walk->count; i < count; i++) {
        uint64_t key = walk->keys[i] = episodes->starts.words[episodes->waves.steps[i]];
        uint32_t state = episodes->starts.states[episodes->waves.steps[i]];
        uint32_t action = gradient_sum_draw(&sum, state, keyed_word(key, 0), known);
        episodes->wave[i] = (Episode){state, action, longest};
        walk->chosen[i] = first_pair[state] + action;
        walk->episodes[i] = (uint32_t)i;
        walk->returns[i] = has_entropy ? sampled_softmax_bonus(sum.sampled, state, action) : 0;
        walk->variances[i] = 0;
    }
    take_actions(walk, run->mdp->first_transition);
}

size_t dynpg_episodes_play(DynpgEpisodes *episodes, DynpgRun *run)
{
    if (episodes->played == episodes->count)
        return 0;
    find_wave(episodes, run);
    const DynpgMdp *mdp = run->mdp;
    const size_t count = episodes->waves.count;
    if (run->study->function)
        update_starts(episodes, run);
    Walk walk; /* clearing it would take longer than a small wave */
    BY_SUM_CASE(&run->actor.sampled, begin, &walk, episodes, run);
    if (mdp->reward_std || mdp->can_end)
        follow(&walk, episodes->wave, run, false);
    else
        follow(&walk, episodes->wave, run, true);
    for (size_t i = 0; i < count; i++)
        episodes->wave[i].episode_return = walk.returns[i];
    /* A sum of independent Gaussian noises is one Gaussian. */
    for (size_t i = 0; mdp->reward_std && i < count; i++)
        episodes->wave[i].episode_return +=
            sqrt(walk.variances[i]) *
            keyed_normal(episodes->starts.words[episodes->waves.steps[i]], 0, &run->study->simulator.ziggurat);
    episodes->played += count;
    return count;
}
