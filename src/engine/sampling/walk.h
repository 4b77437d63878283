/* The episodes of a state's actions, played side by side. Paired episodes share their random numbers. Two that are
 * in the same state at the same time then have the same future, which is played only once; and when all have met,
 * the rest cancels from their differences. */
#ifndef ENGINE_SAMPLING_WALK_H
#define ENGINE_SAMPLING_WALK_H

#include "engine/run/method.h"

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

typedef struct {
    Walker *walkers; /* this and the next two have an entry for each episode */
    Meeting *meetings;
    double *returns;
    Visit *visits; /* [states] */
    uint64_t time; /* counts the steps of all walks, so that no visit needs clearing */
    uint32_t going_on, met;
} Walk;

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

static inline double lucky_reward(const DynpgMdp *mdp, uint32_t transition, Luck luck)
{
    return mdp->reward[transition] + (mdp->reward_std ? mdp->reward_std[transition] * luck.for_reward : 0);
}

/* An episode that has not ended comes to this state. It goes on, or else from here on earns what another does. */
static inline bool walk_arrive(Walk *walk, uint32_t episode, uint32_t state, bool is_paired)
{
    if (is_paired && walk->visits[state].time == walk->time) {
        uint32_t leader = walk->visits[state].episode;
        walk->returns[episode] -= walk->returns[leader];
        walk->meetings[walk->met++] = (Meeting){episode, leader};
        return false;
    }
    walk->visits[state] = (Visit){walk->time, episode};
    walk->walkers[walk->going_on++] = (Walker){episode, state};
    return true;
}

/* Gives each follower what its leader earned after they met. */
static inline void walk_finish(Walk *walk)
{
    for (; walk->met; walk->met--)
        walk->returns[walk->meetings[walk->met - 1].follower] +=
            walk->returns[walk->meetings[walk->met - 1].leader];
}

#endif
