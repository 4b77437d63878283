#include "engine/sampling/action_returns.h"

#include <string.h>

void heat_prepare(DynpgStudy *study) { study->own = outcome_table_build(&study->simulator, &study->arena); }

void heat_allocate(Heat *heat, DynpgRun *run)
{
    Arena *arena = &run->arena;
    size_t episodes = (size_t)FULL_HEAT + run->mdp->most_actions;
    heat->races = arena_state(arena, FULL_HEAT, sizeof(Race));
    heat->pairs = arena_state(arena, episodes, sizeof(uint32_t));
    heat->walk.returns = arena_state(arena, episodes, sizeof(double));
    heat->walk.walkers = arena_scratch(arena, episodes, sizeof(Walker));
    heat->walk.meetings = arena_scratch(arena, episodes, sizeof(Meeting));
    heat->walk.visits = arena_scratch(arena, run->mdp->state_count, sizeof(Visit));
    heat->entrants = arena_scratch(arena, episodes, sizeof(Entrant));
    heat->picks = arena_scratch(arena, episodes, sizeof(OutcomePick));
}

static void line_up(Heat *heat, DynpgRun *run, uint32_t races)
{
    const Heat all = *heat;
    uint32_t episode = 0;
    for (uint32_t i = 0; i < races; i++) {
        Race *race = all.races + i;
        race->unmet = race->count;
        race->interactions = 0;
        Entrant entrant = {random_word(run->random), i};
        for (uint32_t end = episode + race->count; episode < end; episode++) {
            all.entrants[episode] = entrant;
            all.walk.walkers[episode] = (Walker){episode, all.pairs[episode]};
        }
    }
    for (uint32_t i = 0; !run->config->paired && i < episode; i++)
        all.entrants[i].key = random_word(run->random);
    memset(all.walk.returns, 0, episode * sizeof(double));
    heat->walk.going_on = episode;
}

/* Turns each walker's state into a pair, unless there is no policy. A word's low half draws the action, and its
 * high half all but decides the outcome. */
ALWAYS_INLINE void pick_outcomes(const Heat *heat, const DynpgRun *run, const Alias *policy, uint64_t length)
{
    const uint32_t *first_pair = run->mdp->first_pair, *action_count = run->mdp->action_count,
                   *first_transition = run->mdp->first_transition;
    const OutcomeEntry *outcomes = run->study->own;
    const Entrant *entrants = heat->entrants;
    Walker *walkers = heat->walk.walkers;
    OutcomePick *picks = heat->picks;
    const size_t count = heat->walk.going_on;
    for (size_t i = 0; i < count; i++) {
        uint64_t word = picks[i].chance = keyed_word(entrants[walkers[i].episode].key, length);
        uint32_t state = walkers[i].place;
        if (policy)
            walkers[i].place =
                first_pair[state] + alias_draw(policy + first_pair[state], action_count[state], word << 32);
    }
    for (size_t i = 0; i < count; i++) {
        const uint32_t *range = first_transition + walkers[i].place;
        picks[i] = outcome_pick(outcomes, range[0], range[1] - range[0], picks[i].chance);
        __builtin_prefetch(picks[i].entry);
    }
}

static void add_noise(const Heat *heat, const DynpgRun *run, uint64_t length, double discount)
{
    const uint32_t *first_transition = run->mdp->first_transition;
    const Walker *walkers = heat->walk.walkers;
    uint64_t key = 0;
    double normal = 0;
    for (size_t i = 0, count = heat->walk.going_on; i < count; i++) {
        if (!i || key != heat->entrants[walkers[i].episode].key) {
            key = heat->entrants[walkers[i].episode].key;
            normal = discount * keyed_normal(key, length, &run->study->simulator.ziggurat);
        }
        Outcome outcome = outcome_resolve(run->study->own, first_transition[walkers[i].place], heat->picks[i]);
        heat->walk.returns[walkers[i].episode] += normal * run->mdp->reward_std[outcome.transition];
    }
}

/* An episode's interactions are counted when it leaves the walk. */
static void arrive(Heat *heat, const DynpgRun *run, uint64_t length, double discount)
{
    const bool is_paired = run->config->paired;
    const uint32_t *action_count = run->mdp->action_count;
    const Entrant *entrants = heat->entrants;
    const OutcomePick *picks = heat->picks;
    Walk walk = heat->walk;
    walk.going_on = 0;
    for (size_t i = 0, count = heat->walk.going_on, now = walk.time + 1; i < count; i++) {
        Walker walker = walk.walkers[i];
        const Entrant *entrant = entrants + walker.episode;
        Outcome outcome = outcome_resolve(run->study->own, 0, picks[i]);
        walk.returns[walker.episode] += discount * outcome.reward;
        walk.time = now + entrant->race;
        bool has_ended = !action_count[outcome.next];
        if (!has_ended && walk_arrive(&walk, walker.episode, outcome.next, is_paired))
            continue;
        Race *race = heat->races + entrant->race;
        bool all_have_met = !has_ended && --race->unmet == 1;
        walk.going_on -= all_have_met;
        race->interactions += length * (1 + all_have_met);
    }
    heat->walk = walk;
}

void heat_play(Heat *heat, DynpgRun *run, uint32_t races)
{
    Walk *walk = &heat->walk;
    const uint64_t longest = heat->races[0].count > 1 ? run->at->epochs + 1 : 1;
    line_up(heat, run, races);
    double discount = 1;
    for (uint64_t length = 1; length <= longest && walk->going_on; length++) {
        if (length == 1)
            pick_outcomes(heat, run, NULL, length);
        else
            pick_outcomes(heat, run, (const Alias *)run->frozen.data + (longest - length) * run->mdp->pair_count,
                          length);
        if (run->mdp->reward_std)
            add_noise(heat, run, length, discount);
        arrive(heat, run, length, discount);
        discount *= run->config->gamma;
    }
    for (uint32_t i = 0; i < walk->going_on; i++)
        heat->races[heat->entrants[walk->walkers[i].episode].race].interactions += longest;
    walk_finish(walk);
}
