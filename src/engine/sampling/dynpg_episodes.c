#include "engine/sampling/dynpg_episodes.h"

#include "engine/numeric.h"

enum { MOST_JOINT_TRANSITIONS = 16384 };

/* The episodes of a batch are independent. So are those of single steps, until a start state repeats,
 * because a step changes π_θ only at its own state, and at those that share features with it. */
static uint32_t draw_starts(DynpgEpisodes *episodes, DynpgRun *run)
{
    bool is_batched = run->at->batch > 1 || !update_is_local(run->config);
    const uint32_t *linked = run->study->linked_state;
    uint64_t left = is_batched ? run->at->batch - run->at->draws : run->at->steps_left, seen = 0;
    uint32_t count = 0;
    for (; count < fewer(left, EPISODES_AT_ONCE); count++) {
        uint32_t state = episodes->held_start ? episodes->held_start - 1
                                              : simulator_start(&run->study->simulator, random_word(run->random));
        uint64_t mark = UINT64_C(1) << (linked ? linked[state] : state) % 64;
        episodes->held_start = seen & mark ? state + 1 : 0;
        if (episodes->held_start)
            break;
        seen |= is_batched ? 0 : mark;
        episodes->episodes[count].state = state;
    }
    return count;
}

/* In a small model a frozen policy is an alias table by transition, so that one draw gives the action and its
 * outcome. Otherwise it is one by pair, followed with entropy by each pair's −τ·log π. Racing draws the two apart,
 * so that paired episodes in different states have like outcomes. */
static bool draws_jointly(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return mdp->transition_count <= MOST_JOINT_TRANSITIONS && !(config->entropy > 0) && !dynpg_races(config);
}

static size_t frozen_policy_words(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return draws_jointly(config, mdp) ? mdp->transition_count
                                      : (size_t)mdp->pair_count * (config->entropy > 0 ? 2 : 1);
}

size_t frozen_policy_bytes(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return frozen_policy_words(config, mdp) * sizeof(Alias);
}

/* The episodes that are still under way. */
typedef struct {
    uint32_t count;
    uint32_t episode[EPISODES_AT_ONCE], place[EPISODES_AT_ONCE]; /* a state, or once its action is drawn a pair */
    double variance[EPISODES_AT_ONCE];                           /* by episode */
    double discount;
    uint64_t length;
} Walk;

static void draw_actions(Walk *walk, DynpgEpisodes *episodes, DynpgRun *run, const Alias *policy)
{
    const uint32_t *first_pair = run->mdp->first_pair;
    const uint64_t *words = random_take(run->random, walk->count);
    for (uint32_t i = 0; i < walk->count; i++) {
        uint32_t first = first_pair[walk->place[i]];
        walk->place[i] = first + alias_draw(policy + first, first_pair[walk->place[i] + 1] - first, words[i]);
    }
    for (uint32_t i = 0; run->config->entropy > 0 && i < walk->count; i++)
        episodes->episodes[walk->episode[i]].episode_return +=
            walk->discount * ((const double *)(policy + run->mdp->pair_count))[walk->place[i]];
}

/* Takes one step in every episode. A place's transitions begin at first[place]. is_simple says that rewards have no
 * noise and episodes cannot end, which saves bookkeeping. */
ALWAYS_INLINE void interact(Walk *walk, DynpgEpisodes *episodes, DynpgRun *run, const uint32_t *first,
                            const Alias *table, bool is_simple)
{
    const DynpgMdp mdp = *run->mdp;
    const uint64_t *words = random_take(run->random, walk->count);
    uint32_t going_on = 0;
    double discount = walk->discount;
    walk->length++;
    for (uint32_t i = 0, count = walk->count; i < count; i++) {
        uint32_t e = is_simple ? i : walk->episode[i], begin = first[walk->place[i]];
        uint32_t t = begin + alias_draw(table + begin, first[walk->place[i] + 1] - begin, words[i]),
                 next = mdp.next[t];
        episodes->episodes[e].episode_return += discount * mdp.reward[t];
        walk->place[is_simple ? i : going_on] = next;
        if (is_simple)
            continue;
        if (mdp.reward_std)
            walk->variance[e] += (discount * mdp.reward_std[t]) * (discount * mdp.reward_std[t]);
        episodes->episodes[e].length = walk->length;
        walk->episode[going_on] = e;
        going_on += mdp.action_count[next] > 0;
    }
    walk->count = is_simple ? walk->count : going_on;
    walk->discount *= run->config->gamma;
}

ALWAYS_INLINE void follow(Walk *walk, DynpgEpisodes *episodes, DynpgRun *run, bool is_simple)
{
    const Simulator *simulator = &run->study->simulator;
    bool is_joint = draws_jointly(run->config, run->mdp);
    size_t words = frozen_policy_words(run->config, run->mdp);
    interact(walk, episodes, run, run->mdp->first_transition, simulator->outcomes, is_simple);
    for (uint64_t frozen = run->at->epochs; frozen > 0 && walk->count; frozen--) {
        const Alias *policy = (const Alias *)run->frozen.data + (frozen - 1) * words;
        if (!is_joint)
            draw_actions(walk, episodes, run, policy);
        interact(walk, episodes, run, is_joint ? simulator->first_of_state : run->mdp->first_transition,
                 is_joint ? policy : simulator->outcomes, is_simple);
    }
}

void dynpg_episodes_play(DynpgEpisodes *episodes, DynpgRun *run)
{
    episodes->count = draw_starts(episodes, run);
    episodes->taken = 0;
    Walk walk; /* clearing all of it would take as long as a short episode */
    walk.count = episodes->count;
    walk.discount = 1;
    walk.length = 0;
    const uint64_t *words = random_take(run->random, episodes->count);
    for (uint32_t e = 0; e < episodes->count; e++) {
        Episode *episode = &episodes->episodes[e];
        episode->action = sampled_softmax_draw(&run->actor.sampled, episode->state, words[e]);
        episode->episode_return = sampled_softmax_bonus(&run->actor.sampled, episode->state, episode->action);
        episode->length = run->at->epochs + 1;
        walk.episode[e] = e;
        walk.variance[e] = 0;
        walk.place[e] = run->mdp->first_pair[episode->state] + episode->action;
    }
    if (run->mdp->reward_std || run->mdp->can_end)
        follow(&walk, episodes, run, false);
    else
        follow(&walk, episodes, run, true);
    for (uint32_t e = 0; run->mdp->reward_std && e < episodes->count; e++)
        episodes->episodes[e].episode_return +=
            simulator_noise(&run->study->simulator, run->random, walk.variance[e]);
}

static void freeze_jointly(const DynpgRun *run, double *chances, Alias *table)
{
    const DynpgMdp *mdp = run->mdp;
    const uint32_t *first = run->study->simulator.first_of_state;
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            chances[t] = run->returned[pair] * mdp->probability[t];
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            alias_build(chances + first[s], first[s + 1] - first[s], table + first[s]);
}

DynpgStatus frozen_append(DynpgRun *run, double *chances)
{
    const DynpgMdp *mdp = run->mdp;
    Alias *policy = growing_append(&run->frozen, frozen_policy_bytes(run->config, mdp));
    if (!policy)
        return DYNPG_NO_MEMORY;
    if (draws_jointly(run->config, mdp)) {
        freeze_jointly(run, chances, policy);
        return DYNPG_OK;
    }
    double *bonus = (double *)(policy + mdp->pair_count), tau = run->config->entropy;
    for (uint32_t pair = 0; tau > 0 && pair < mdp->pair_count; pair++)
        bonus[pair] = run->returned[pair] > 0 ? -tau * stable_log(run->returned[pair]) : 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            alias_build(run->returned + mdp->first_pair[s], mdp->action_count[s], policy + mdp->first_pair[s]);
    return DYNPG_OK;
}
