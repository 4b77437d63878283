#include "engine/sampling/network_episodes.h"

#include <string.h>

#include "engine/policies/network_function.h"
#include "engine/sampling/walk.h"

typedef struct {
    uint32_t going_on, met;
    uint64_t time; /* of the episodes */
    double discount;
} Progress;

struct NetworkEpisodes {
    BanditBatch batch;
    Progress *progress;
    Walk walk;
    bool *has_ended; /* by start: whether one of its episodes has */
    /* The frozen policy in the episodes' states. */
    StateSet states;
    uint32_t *first; /* [states] */
    double *policy;
    /* By walker, for the step under way. */
    uint32_t *transitions;
    Luck *luck;
};

NetworkEpisodes *network_episodes_allocate(DynpgRun *run, const BanditBatch *batch)
{
    Arena *arena = &run->arena;
    const DynpgMdp *mdp = run->mdp;
    NetworkEpisodes *episodes = arena_struct(arena, sizeof *episodes);
    if (!episodes)
        return NULL;
    size_t count = run->config->batch * batch->width;
    episodes->batch = *batch;
    episodes->progress = arena_state(arena, 1, sizeof(Progress));
    episodes->walk.walkers = arena_state(arena, count, sizeof(Walker));
    episodes->walk.meetings = arena_state(arena, count, sizeof(Meeting));
    episodes->walk.returns = batch->values;
    episodes->walk.visits = arena_scratch(arena, mdp->state_count, sizeof(Visit));
    episodes->has_ended = arena_state(arena, run->config->batch, sizeof(bool));
    episodes->states = state_set_allocate(mdp, count, arena);
    episodes->first = arena_scratch(arena, mdp->state_count, sizeof(uint32_t));
    episodes->policy = arena_scratch(arena, fewer(count * mdp->most_actions, mdp->pair_count), sizeof(double));
    episodes->transitions = arena_scratch(arena, count, sizeof(uint32_t));
    episodes->luck = arena_scratch(arena, count, sizeof(Luck));
    return episodes;
}

bool network_episodes_are_under_way(const NetworkEpisodes *episodes) { return episodes->progress->going_on; }

void network_episodes_begin(NetworkEpisodes *episodes, DynpgRun *run)
{
    const BanditBatch *batch = &episodes->batch;
    *episodes->progress = (Progress){.discount = 1};
    for (size_t i = 0; i < run->config->batch; i++) {
        PairRange pairs = bandit_batch_pairs(batch, run->mdp, i);
        episodes->has_ended[i] = false;
        for (uint32_t k = 0, episode = (uint32_t)(i * batch->width); k < pairs.count; k++, episode++) {
            episodes->walk.walkers[episodes->progress->going_on++] = (Walker){episode, pairs.first + k};
            batch->values[episode] = 0;
        }
    }
}

size_t frozen_network_bytes(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return shape_of(&config->network, mdp, 0).weight_count * sizeof(float);
}

DynpgStatus frozen_network_append(DynpgRun *run)
{
    const Network *network = function_network(&run->actor.function);
    size_t size = network->shape.weight_count * sizeof(float);
    void *room = growing_append(&run->frozen, size);
    return room && memcpy(room, network->weights, size) ? DYNPG_OK : DYNPG_NO_MEMORY;
}

static void compute_frozen_policy(NetworkEpisodes *episodes, const DynpgRun *run, uint64_t epoch)
{
    const Function *function = &run->actor.function;
    StateSet states = episodes->states;
    states.count = 0;
    for (uint32_t i = 0; i < episodes->progress->going_on; i++)
        state_set_add(&states, episodes->walk.walkers[i].place);
    uint32_t count = 0;
    for (uint32_t i = 0; i < states.count; i++) {
        episodes->first[states.list[i]] = count;
        count += run->mdp->action_count[states.list[i]];
    }
    Rows rows = {states_in(&states), episodes->first};
    const float *weights = (const float *)run->frozen.data + epoch * function_network(function)->shape.weight_count;
    network_function_replay(function, weights, rows, episodes->policy);
    rows_softmax(run->mdp, rows, episodes->policy, count);
}

static uint32_t start_of(const NetworkEpisodes *episodes, Walker walker)
{
    return walker.episode / (uint32_t)episodes->batch.width;
}

/* Turns each walker's state into a pair. */
static void draw_actions(const NetworkEpisodes *episodes, const DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    for (uint32_t i = 0; i < episodes->progress->going_on; i++) {
        Walker *walker = episodes->walk.walkers + i;
        const double *chances = episodes->policy + episodes->first[walker->place];
        double left = unit_from(episodes->luck[i].for_action);
        uint32_t action = 0;
        for (uint32_t a = 0; a + 1 < mdp->action_count[walker->place]; a++)
            action += (left -= chances[a]) >= 0;
        if (run->config->entropy > 0)
            episodes->walk.returns[walker->episode] -=
                episodes->progress->discount * run->config->entropy * stable_log(larger(chances[action], DBL_MIN));
        walker->place = mdp->first_pair[walker->place] + action;
        __builtin_prefetch(mdp->probability + mdp->first_transition[walker->place]);
    }
}

static void arrive(NetworkEpisodes *episodes, const DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    Progress *progress = episodes->progress;
    Walk walk = episodes->walk;
    walk.met = progress->met;
    walk.going_on = 0;
    for (uint32_t i = 0; i < progress->going_on;) {
        uint32_t start = start_of(episodes, walk.walkers[i]), before = walk.going_on,
                 end = (start + 1) * (uint32_t)episodes->batch.width;
        for (walk.time++; i < progress->going_on && walk.walkers[i].episode < end; i++) {
            uint32_t episode = walk.walkers[i].episode, transition = episodes->transitions[i],
                     next = mdp->next[transition];
            walk.returns[episode] += progress->discount * lucky_reward(mdp, transition, episodes->luck[i]);
            if (mdp->action_count[next])
                walk_arrive(&walk, episode, next, run->config->paired);
            else
                episodes->has_ended[start] = true;
        }
        bool all_have_met = run->config->paired && walk.going_on == before + 1 && !episodes->has_ended[start];
        walk.going_on -= all_have_met;
    }
    *progress = (Progress){progress->time < run->at->epochs ? walk.going_on : 0, walk.met, progress->time + 1,
                           progress->discount * run->config->gamma};
    if (!progress->going_on)
        walk_finish(&walk);
    episodes->walk.time = walk.time;
}

/* Each stage is a loop of its own, so that a processor has many episodes' loads under way at once. */
void network_episodes_advance(NetworkEpisodes *episodes, DynpgRun *run)
{
    const Progress *progress = episodes->progress;
    const Walker *walkers = episodes->walk.walkers;
    uint32_t count = progress->going_on;
    for (uint32_t i = 0; i < count; i++) {
        bool shares = i > 0 && start_of(episodes, walkers[i]) == start_of(episodes, walkers[i - 1]);
        episodes->luck[i] = shares ? episodes->luck[i - 1] : draw_luck(run);
    }
    if (progress->time > 0) {
        compute_frozen_policy(episodes, run, run->at->epochs - progress->time);
        draw_actions(episodes, run);
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t transition =
            simulator_couple(&run->study->simulator, walkers[i].place, episodes->luck[i].for_outcome);
        __builtin_prefetch(run->mdp->next + transition);
        __builtin_prefetch(run->mdp->reward + transition);
        episodes->transitions[i] = transition;
    }
    arrive(episodes, run);
    run->at->drawn_interactions += count;
    run->work += 200 + 30 * (uint64_t)count;
}
