#include "engine/sampling/action_returns.h"

/* An episode under way. */
typedef struct {
    uint32_t episode, place; /* a pair before the first step, and a state after it */
} Walker;

/* The last episode that came to a state, and when. */
typedef struct {
    uint64_t time;
    uint32_t episode;
} Visit;

typedef struct {
    uint32_t follower, leader;
} Meeting;

struct ActionReturns {
    Walker *walkers; /* this and the next two have an entry for each action */
    Meeting *meetings;
    double *returns;
    Visit *visits; /* [states] */
    uint64_t time; /* counts the steps of all calls, so that no visit needs clearing */
};

ActionReturns *action_returns_allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    size_t actions = run->mdp->most_actions;
    ActionReturns *workspace = arena_struct(arena, sizeof *workspace);
    if (!workspace)
        return NULL;
    workspace->walkers = arena_scratch(arena, actions, sizeof(Walker));
    workspace->meetings = arena_scratch(arena, actions, sizeof(Meeting));
    workspace->returns = arena_scratch(arena, actions, sizeof(double));
    workspace->visits = arena_scratch(arena, run->mdp->state_count, sizeof(Visit));
    return workspace;
}

/* The random numbers of one step. */
typedef struct {
    uint64_t for_action, for_outcome;
    double for_reward;
} Luck;

static inline Luck draw_luck(DynpgRun *run)
{
    const uint64_t *words = random_take(run->random, 2);
    Luck luck = {words[0], words[1]};
    if (run->mdp->reward_std)
        luck.for_reward = random_normal(run->random, &run->study->simulator.ziggurat);
    return luck;
}

const double *action_returns_play(ActionReturns *workspace, DynpgRun *run, const uint32_t *pairs, uint32_t count)
{
    const DynpgMdp mdp = *run->mdp;
    const Simulator *simulator = &run->study->simulator;
    const bool is_paired = run->config->paired;
    Walker *walkers = workspace->walkers;
    double *returns = workspace->returns, discount = 1;
    for (uint32_t i = 0; i < count; i++) {
        walkers[i] = (Walker){i, pairs[i]};
        returns[i] = 0;
    }
    uint32_t met = 0;
    uint64_t interactions = 0, frozen_left = run->at->epochs;
    bool one_has_ended = false;
    for (const Alias *policy = NULL;; policy = (const Alias *)run->frozen.data + --frozen_left * mdp.pair_count) {
        uint64_t time = ++workspace->time;
        uint32_t going_on = 0;
        Luck luck = draw_luck(run);
        for (uint32_t i = 0; i < count; i++) {
            Walker walker = walkers[i];
            luck = i && !is_paired ? draw_luck(run) : luck;
            uint32_t pair = policy ? mdp.first_pair[walker.place] : walker.place, next;
            if (policy)
                pair += alias_draw(policy + pair, mdp.action_count[walker.place], luck.for_action);
            uint32_t transition = simulator_move(simulator, mdp.first_transition + pair, luck.for_outcome, &next);
            double noise = mdp.reward_std ? mdp.reward_std[transition] * luck.for_reward : 0;
            returns[walker.episode] += discount * (mdp.reward[transition] + noise);
            if (!mdp.action_count[next]) {
                one_has_ended = true;
            } else if (is_paired && workspace->visits[next].time == time) {
                /* From here on it earns what the other does, which is added below. */
                uint32_t leader = workspace->visits[next].episode;
                returns[walker.episode] -= returns[leader];
                workspace->meetings[met++] = (Meeting){walker.episode, leader};
            } else {
                workspace->visits[next] = (Visit){time, walker.episode};
                walkers[going_on++] = (Walker){walker.episode, next};
            }
        }
        interactions += count;
        count = going_on;
        discount *= run->config->gamma;
        if (!frozen_left || !count || (is_paired && count == 1 && !one_has_ended))
            break;
    }
    while (met--)
        returns[workspace->meetings[met].follower] += returns[workspace->meetings[met].leader];
    run->at->interactions += interactions;
    run->work += 15 * interactions;
    return returns;
}
