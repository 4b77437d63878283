#include "engine/sampling/action_returns.h"

void action_returns_allocate(Walk *workspace, DynpgRun *run)
{
    Arena *arena = &run->arena;
    size_t actions = run->mdp->most_actions;
    workspace->walkers = arena_scratch(arena, actions, sizeof(Walker));
    workspace->meetings = arena_scratch(arena, actions, sizeof(Meeting));
    workspace->returns = arena_scratch(arena, actions, sizeof(double));
    workspace->visits = arena_scratch(arena, run->mdp->state_count, sizeof(Visit));
}

const double *action_returns_play(Walk *workspace, DynpgRun *run, const uint32_t *pairs, uint32_t count)
{
    const DynpgMdp mdp = *run->mdp;
    const Simulator *simulator = &run->study->simulator;
    const bool is_paired = run->config->paired;
    Walk walk = *workspace;
    double discount = 1;
    for (uint32_t i = 0; i < count; i++) {
        walk.walkers[i] = (Walker){i, pairs[i]};
        walk.returns[i] = 0;
    }
    uint64_t interactions = 0, frozen_left = run->at->epochs;
    bool one_has_ended = false;
    for (const Alias *policy = NULL;; policy = (const Alias *)run->frozen.data + --frozen_left * mdp.pair_count) {
        walk.time++;
        walk.going_on = 0;
        Luck luck = draw_luck(run);
        for (uint32_t i = 0; i < count; i++) {
            Walker walker = walk.walkers[i];
            luck = i && !is_paired ? draw_luck(run) : luck;
            uint32_t pair = policy ? mdp.first_pair[walker.place] : walker.place, next;
            if (policy)
                pair += alias_draw(policy + pair, mdp.action_count[walker.place], luck.for_action);
            uint32_t transition = simulator_move(simulator, mdp.first_transition + pair, luck.for_outcome, &next);
            walk.returns[walker.episode] += discount * lucky_reward(&mdp, transition, luck);
            if (mdp.action_count[next])
                walk_arrive(&walk, walker.episode, next, is_paired);
            else
                one_has_ended = true;
        }
        interactions += count;
        count = walk.going_on;
        discount *= run->config->gamma;
        if (!frozen_left || !count || (is_paired && count == 1 && !one_has_ended))
            break;
    }
    walk_finish(&walk);
    workspace->time = walk.time;
    run->at->interactions += interactions;
    run->work += 15 * interactions;
    return walk.returns;
}
