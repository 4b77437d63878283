/* PPO's clipped surrogate. It freezes π_old and the advantages, and ascends Σ π_old·min(ρA, clip(ρ, 1 ± clip)·A)
 * several times, where ρ = π/π_old. Its gradient is the plain one, without the advantages that are clipped. */
#include <string.h>

#include "engine/policies/function_ascent.h"
#include "engine/policies/sampled_actor.h"
#include "engine/policies/table_ascent.h"
#include "engine/updates/schedule.h"

typedef struct {
    uint32_t state, slot;
    double term;
} KeptDraw;

/* Where the ascents on a batch stand. */
typedef struct {
    uint64_t count, pass, next;
} Passes;

typedef struct {
    FrozenRow *rows;          /* for exact steps on a table */
    double *old, *advantages; /* for those on a function, by pair; a sampled π_old is by slot */
    Passes *passes;
    KeptDraw *draws;
    double (*sums)[2]; /* by slot: of a minibatch's positive and negative terms */
} Clip;

static const char *flaw(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_THEORY && dynpg_steps_are_sampled(config)
               ? "update: clip keeps its batch, and the theorem's are too large to keep; use another schedule"
               : NULL;
}

static void *allocate(DynpgRun *run)
{
    Arena *arena = &run->arena;
    Clip *clip = arena_struct(arena, sizeof *clip);
    if (clip && dynpg_steps_are_sampled(run->config)) {
        clip->old = arena_state(arena, run->actor.sampled.slot_count, sizeof(double));
        clip->passes = arena_state(arena, 1, sizeof(Passes));
        clip->draws = arena_state(arena, most_draws_in_batch(run->config), sizeof(KeptDraw));
        clip->sums = arena_scratch(arena, run->actor.sampled.slot_count, sizeof *clip->sums);
    } else if (clip && run->actor.function.kind) {
        clip->old = arena_state(arena, run->mdp->pair_count, sizeof(double));
        clip->advantages = arena_state(arena, run->mdp->pair_count, sizeof(double));
    } else if (clip) {
        clip->rows = arena_state(arena, run->study->block_layout.row_count, sizeof(FrozenRow));
    }
    return clip;
}

/* The part of a positive and of a negative advantage that counts. */
static inline double unclipped(double positive, double negative, double now, double old, double limit)
{
    return (now < (1 + limit) * old ? positive : 0) + (now > (1 - limit) * old ? negative : 0);
}

static BanditOutcome ascend_table(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    const Clip *clip = run->actor.update_state;
    Stepwise how = {.frozen = clip->rows, run->config->clip, run->config->passes, objective->step};
    return table_ascend_stepwise(run, softmax, objective, steps, how);
}

static void direction(DynpgRun *run, const Objective *objective, const double *policy, double *gradient)
{
    const DynpgMdp *mdp = run->mdp;
    Clip *clip = run->actor.update_state;
    if (objective->step % run->config->passes == 0) {
        memcpy(clip->old, policy, mdp->pair_count * sizeof *policy);
        advantages_of(mdp, policy, objective->q, clip->advantages);
        for (uint32_t s = 0; s < mdp->state_count; s++)
            for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
                clip->advantages[pair] *= objective->shares[s];
    }
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++)
        gradient[pair] = unclipped(larger(clip->advantages[pair], 0), smaller(clip->advantages[pair], 0),
                                   policy[pair], clip->old[pair], run->config->clip);
    plain_gradient(mdp, policy, gradient, NULL, gradient);
}

static void add_draws(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    const Clip *clip = sampled->update_state;
    KeptDraw *kept = clip->draws + clip->passes->count;
    for (size_t i = 0; i < count; i++)
        kept[i] = (KeptDraw){draws[i].state, draws[i].slot, draws[i].term};
    clip->passes->count += count;
}

static void freeze_policy(const SampledSoftmax *sampled, double *old)
{
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        uint32_t state = sampled->touched[i], first = sampled->softmaxes.first_slot[state];
        for (uint32_t slot = first; slot < first + sampled->mdp->action_count[state]; slot++)
            old[slot] = sampled_softmax_probability(sampled, state, slot);
    }
}

/* Brings a random choice of the draws to their front, as Fisher and Yates' shuffle does. */
static void shuffle(KeptDraw *draws, uint64_t chosen, uint64_t count, Random *random)
{
    for (uint64_t i = 0; i < chosen;) {
        uint64_t part = fewer(chosen - i, RANDOM_WORDS / 4);
        for (const uint64_t *word = random_take(random, part), *end = word + part; word < end; word++, i++) {
            uint64_t other = i + random_below(*word, count - i);
            KeptDraw draw = draws[other];
            draws[other] = draws[i];
            draws[i] = draw;
        }
    }
}

/* Leaves Σ ρ·A over the draws that are not clipped in the terms. */
static void sum_minibatch(SampledSoftmax *sampled, const Clip *clip, const KeptDraw *draws, uint64_t count)
{
    double(*sums)[2] = clip->sums;
    Touches touches = sampled_softmax_touches(sampled);
    for (const KeptDraw *draw = draws; draw < draws + count; draw++) {
        touch(&touches, draw->state);
        sums[draw->slot][draw->term < 0] += draw->term;
    }
    sampled->counters->touched_count = touches.count;
    for (uint64_t i = 0; sampled->config->entropy_bonus > 0 && i < count; i++)
        sampled->draws[draws[i].slot]++;
    for (uint32_t i = 0; i < touches.count; i++) {
        uint32_t state = sampled->touched[i], first = sampled->softmaxes.first_slot[state];
        if (sampled->version)
            sampled_softmax_update_state(sampled, state);
        for (uint32_t slot = first; slot < first + sampled->mdp->action_count[state]; slot++) {
            double now = sampled_softmax_probability(sampled, state, slot), old = clip->old[slot];
            double counted = unclipped(sums[slot][0], sums[slot][1], now, old, sampled->config->clip);
            sampled->term[slot] = counted * now / larger(old, DBL_MIN);
            sums[slot][0] = sums[slot][1] = 0;
        }
    }
}

static bool step(DynpgRun *run)
{
    const Clip *clip = run->actor.update_state;
    Passes *passes = clip->passes;
    if (!run->at->in_update)
        freeze_policy(&run->actor.sampled, clip->old);
    uint64_t left = passes->count - passes->next,
             count = fewer(left, run->config->minibatch ? run->config->minibatch : left);
    if (count < left)
        shuffle(clip->draws + passes->next, count, left, run->random);
    sum_minibatch(&run->actor.sampled, clip, clip->draws + passes->next, count);
    sampled_actor_follow_gradient(run, (double)count / (double)passes->count);
    run->work += 3 * count;
    passes->next = count < left ? passes->next + count : 0;
    passes->pass += count == left;
    bool goes_on = passes->pass < run->config->passes && run->at->steps_left != 1;
    if (!goes_on)
        *passes = (Passes){0};
    return goes_on;
}

const Update clip_update = {
    .uses_shares = true,
    .flaw = flaw,
    .allocate = allocate,
    .on_table = &(const ExactAscent){table_pose_shares, ascend_table},
    .on_function = &function_ascent,
    .direction = direction,
    .add_draws = add_draws,
    .step = step,
};
