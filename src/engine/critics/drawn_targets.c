#include "engine/critics/drawn_targets.h"

#include "engine/sampling/walk.h"

enum { DRAWS_AT_ONCE = 1024 };

typedef struct {
    uint64_t draws;
    uint32_t states;
} Counts;

typedef struct {
    uint32_t state, pair, next;
    double reward;
} Transition;

struct DrawnTargets {
    const QFunctionKind *kind;
    void *critic;
    double *q;
    Counts *counts;
    uint32_t *states;
    double *weights; /* [states]: how often each was drawn */
    double *means;   /* [pairs] */
    /* Of the draws under way. */
    Transition *transitions;
    StateSet next_states;
    double *next_values; /* by place in the set */
};

DrawnTargets *drawn_targets_allocate(DynpgRun *run, const QFunctionKind *kind, void *critic, double *q)
{
    Arena *arena = &run->arena;
    const DynpgMdp *mdp = run->mdp;
    DrawnTargets *drawn = arena_struct(arena, sizeof *drawn);
    if (!drawn)
        return NULL;
    size_t most = DRAWS_AT_ONCE + (size_t)mdp->most_actions;
    *drawn = (DrawnTargets){kind, critic, q};
    drawn->counts = arena_state(arena, 1, sizeof(Counts));
    drawn->states = arena_state(arena, fewer(run->config->critic.draws, mdp->state_count), sizeof(uint32_t));
    drawn->weights = arena_state(arena, mdp->state_count, sizeof(double));
    drawn->means = arena_state(arena, mdp->pair_count, sizeof(double));
    drawn->transitions = arena_scratch(arena, most, sizeof(Transition));
    drawn->next_states = state_set_allocate(mdp, most, arena);
    drawn->next_values = arena_scratch(arena, most, sizeof(double));
    return drawn;
}

static size_t draw_transitions(DrawnTargets *drawn, DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    size_t count = 0, wanted = fewer(run->config->critic.draws - drawn->counts->draws, DRAWS_AT_ONCE);
    drawn->next_states.count = 0;
    while (count < wanted) {
        uint32_t state = simulator_start(&run->study->simulator, random_word(run->random));
        Luck luck = {0};
        for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++) {
            luck = run->config->paired && pair > mdp->first_pair[state] ? luck : draw_luck(run);
            uint32_t transition = simulator_couple(&run->study->simulator, pair, luck.for_outcome);
            drawn->transitions[count++] =
                (Transition){state, pair, mdp->next[transition], lucky_reward(mdp, transition, luck)};
        }
    }
    for (size_t i = 0; i < count; i++)
        if (mdp->action_count[drawn->transitions[i].next])
            state_set_add(&drawn->next_states, drawn->transitions[i].next);
    return count;
}

static void find_next_values(const DrawnTargets *drawn, const DynpgRun *run)
{
    const SampledSoftmax *sampled = &run->actor.sampled;
    const StateSet *states = &drawn->next_states;
    drawn->kind->forward(drawn->critic, states_in(states), drawn->q);
    sampled_softmax_update(sampled, states->list, states->count);
    for (uint32_t i = 0; i < states->count; i++) {
        uint32_t state = states->list[i], slot = sampled->softmaxes.first_slot[state];
        double value = 0;
        for (uint32_t pair = run->mdp->first_pair[state]; pair < run->mdp->first_pair[state + 1]; pair++, slot++) {
            double chance = sampled_softmax_probability(sampled, state, slot);
            double bonus = run->config->entropy > 0 && chance > 0 ? -run->config->entropy * stable_log(chance) : 0;
            value += chance * (drawn->q[pair] + bonus);
        }
        drawn->next_values[i] = value;
    }
}

void drawn_targets_add(DrawnTargets *drawn, DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    size_t count = draw_transitions(drawn, run);
    /* The first epoch looks no further than the reward. */
    double gamma = run->at->epochs ? run->config->gamma : 0;
    if (gamma > 0)
        find_next_values(drawn, run);
    for (const Transition *one = drawn->transitions; one < drawn->transitions + count; one++) {
        double *weight = drawn->weights + one->state, *mean = drawn->means + one->pair;
        if (one->pair == mdp->first_pair[one->state] && ++*weight == 1)
            drawn->states[drawn->counts->states++] = one->state;
        bool goes_on = gamma > 0 && mdp->action_count[one->next];
        double target =
            one->reward + (goes_on ? gamma * drawn->next_values[drawn->next_states.place[one->next]] : 0);
        *mean = *weight == 1 ? target : *mean + (target - *mean) / *weight;
    }
    drawn->counts->draws += count;
    run->work += 60 * count;
}

uint64_t drawn_targets_count(const DrawnTargets *drawn) { return drawn->counts->draws; }

Targets drawn_targets(const DrawnTargets *drawn)
{
    return (Targets){{drawn->states, drawn->counts->states}, drawn->weights, drawn->means};
}

void drawn_targets_clear(DrawnTargets *drawn)
{
    for (uint32_t i = 0; i < drawn->counts->states; i++)
        drawn->weights[drawn->states[i]] = 0;
    *drawn->counts = (Counts){0};
}
