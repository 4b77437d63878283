#include "engine/rollouts.h"

#include "engine/numeric.h"

/* The episodes of a batch are independent. So are those of single steps, until a start state repeats,
 * because a step changes π_θ only at its own state, and at those that share features with it. */
static uint32_t draw_starts(Rollouts *rollouts, DynpgRun *run)
{
    bool is_batched = run->at->batch > 1;
    const uint32_t *linked = run->study->linked_state;
    uint64_t left = is_batched ? run->at->batch - run->at->draws : run->at->steps_left, seen = 0;
    uint32_t count = 0;
    for (; count < fewer(left, ROLLOUTS_AT_ONCE); count++) {
        uint32_t state = rollouts->held_start ? rollouts->held_start - 1
                                              : simulator_start(&run->study->simulator, random_word(run->random));
        uint64_t mark = UINT64_C(1) << (linked ? linked[state] : state) % 64;
        rollouts->held_start = seen & mark ? state + 1 : 0;
        if (rollouts->held_start)
            break;
        seen |= is_batched ? 0 : mark;
        rollouts->episodes[count].state = state;
    }
    return count;
}

typedef struct {
    uint32_t episode, pair;
} Walker;

/* A frozen policy is an alias table by pair, followed with entropy by each pair's −τ·log π. */
static size_t frozen_words(const DynpgRun *run)
{
    return (size_t)run->mdp->pair_count * (run->config->entropy > 0 ? 2 : 1);
}

static inline __attribute__((always_inline)) void walk(Rollouts *rollouts, DynpgRun *run, Walker *walkers,
                                                       bool has_noise)
{
    const Simulator *simulator = &run->study->simulator;
    const DynpgMdp mdp = *run->mdp;
    double discount = 1, variances[ROLLOUTS_AT_ONCE] = {0};
    uint32_t walking = (uint32_t)fewer(rollouts->count, ROLLOUTS_AT_ONCE), states[ROLLOUTS_AT_ONCE] = {0};
    for (uint64_t length = 1, frozen = run->at->epochs;; length++, frozen--) {
        const uint64_t *words = random_take(run->random, walking);
        uint32_t going_on = 0;
        for (uint32_t i = 0; i < walking; i++) {
            uint32_t e = walkers[i].episode, t = simulator_transition(simulator, walkers[i].pair, words[i]);
            rollouts->episodes[e].gain += discount * mdp.reward[t];
            rollouts->episodes[e].length = length;
            if (has_noise)
                variances[e] += (discount * mdp.reward_std[t]) * (discount * mdp.reward_std[t]);
            walkers[going_on].episode = e;
            states[going_on] = mdp.next[t];
            going_on += !mdp.can_end || mdp.action_count[mdp.next[t]];
        }
        walking = going_on;
        if (!frozen || !walking)
            break;
        const Alias *policy = (const Alias *)run->frozen.data + (frozen - 1) * frozen_words(run);
        words = random_take(run->random, walking);
        for (uint32_t i = 0; i < walking; i++) {
            uint32_t first = mdp.first_pair[states[i]];
            walkers[i].pair = first + alias_draw(policy + first, mdp.first_pair[states[i] + 1] - first, words[i]);
        }
        discount *= run->config->gamma;
        for (uint32_t i = 0; run->config->entropy > 0 && i < walking; i++)
            rollouts->episodes[walkers[i].episode].gain +=
                discount * ((const double *)(policy + mdp.pair_count))[walkers[i].pair];
    }
    for (uint32_t e = 0; has_noise && e < rollouts->count; e++)
        rollouts->episodes[e].gain += simulator_noise(simulator, run->random, variances[e]);
}

void rollouts_play(Rollouts *rollouts, DynpgRun *run)
{
    rollouts->count = draw_starts(rollouts, run);
    rollouts->taken = 0;
    Walker walkers[ROLLOUTS_AT_ONCE] = {0};
    const uint64_t *words = random_take(run->random, rollouts->count);
    for (uint32_t e = 0; e < rollouts->count; e++) {
        Episode *episode = &rollouts->episodes[e];
        episode->action = learner_draw(&run->learner, episode->state, words[e]);
        episode->gain = learner_bonus(&run->learner, episode->state, episode->action);
        walkers[e] = (Walker){e, run->mdp->first_pair[episode->state] + episode->action};
    }
    if (run->mdp->reward_std)
        walk(rollouts, run, walkers, true);
    else
        walk(rollouts, run, walkers, false);
}

DynpgStatus rollouts_freeze(DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    Alias *policy = growing_append(&run->frozen, frozen_words(run) * sizeof(Alias));
    if (!policy)
        return DYNPG_NO_MEMORY;
    double *bonus = (double *)(policy + mdp->pair_count), tau = run->config->entropy;
    for (uint32_t pair = 0; tau > 0 && pair < mdp->pair_count; pair++)
        bonus[pair] = run->returned[pair] > 0 ? -tau * stable_log(run->returned[pair]) : 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            alias_build(run->returned + mdp->first_pair[s], mdp->action_count[s], policy + mdp->first_pair[s]);
    return DYNPG_OK;
}
