/* PPO's clipped surrogate. It freezes π_old and the advantages, and ascends Σ π_old·min(ρA, clip(ρ, 1 ± clip)·A)
 * several times, where ρ = π/π_old. Its gradient is the plain one, without the advantages that are clipped. */
#include <string.h>

#include "engine/critics/value_network.h"
#include "engine/policies/function_ascent.h"
#include "engine/policies/sampled_actor.h"
#include "engine/policies/table_ascent.h"
#include "engine/updates/schedule.h"

/* Where the ascents on a batch stand. */
typedef struct {
    uint64_t count, pass, next;
} Passes;

typedef struct {
    FrozenRow *rows;               /* for exact steps on a table */
    double *inverses, *advantages; /* for those on a function, by pair; a sampled 1/π_old is by slot */
    Passes *passes;
    Draw *draws;
    double *sums; /* of a minibatch's positive terms by slot, and then of its negative ones */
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
        clip->inverses = arena_state(arena, run->actor.sampled.slot_count, sizeof(double));
        clip->passes = arena_state(arena, 1, sizeof(Passes));
        clip->draws = arena_state(arena, most_draws_in_batch(run->config),
                                  sizeof(Draw) * draws_per_start(run->config, run->mdp));
        clip->sums = arena_scratch(arena, 2 * run->actor.sampled.slot_count, sizeof(double));
    } else if (clip && run->actor.function.kind) {
        clip->inverses = arena_state(arena, run->mdp->pair_count, sizeof(double));
        clip->advantages = arena_state(arena, run->mdp->pair_count, sizeof(double));
    } else if (clip) {
        clip->rows = arena_state(arena, run->study->block_layout.row_count, sizeof(FrozenRow));
    }
    return clip;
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
        advantages_of(mdp, policy, objective->q, clip->advantages);
        for (uint32_t s = 0; s < mdp->state_count; s++)
            for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
                clip->advantages[pair] *= objective->shares[s];
                clip->inverses[pair] = 1 / larger(policy[pair], DBL_MIN);
            }
    }
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        double advantage = clip->advantages[pair], ratio = policy[pair] * clip->inverses[pair];
        gradient[pair] =
            (advantage > 0 ? ratio < 1 + run->config->clip : ratio > 1 - run->config->clip) ? advantage : 0;
    }
    plain_gradient(mdp, policy, gradient, NULL, gradient);
}

static void keep_draws(SampledSoftmax *sampled, const Draw *draws, size_t count)
{
    const Clip *clip = sampled->update_state;
    for (Draw *kept = clip->draws + clip->passes->count, *end = kept + count; kept < end;)
        *kept++ = *draws++;
    clip->passes->count += count;
}

static void freeze_policy(const SampledSoftmax *sampled, double *inverses)
{
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        uint32_t state = sampled->touched[i], first = sampled->softmaxes.first_slot[state];
        for (uint32_t slot = first; slot < first + sampled->mdp->action_count[state]; slot++)
            inverses[slot] = 1 / larger(sampled_softmax_probability(sampled, state, slot), DBL_MIN);
    }
}

/* Brings a random choice of the draws to their front, as Fisher and Yates' shuffle does. */
static void shuffle(Draw *draws, uint64_t chosen, uint64_t count, Random *random)
{
    enum { AT_ONCE = RANDOM_WORDS / 4 };
    for (uint64_t first = 0; first < chosen; first += AT_ONCE) {
        uint64_t part = fewer(chosen - first, AT_ONCE);
        const uint64_t *words = random_take(random, part);
        Draw *others[AT_ONCE];
        for (uint64_t i = 0; i < part; i++)
            others[i] = draws + first + i + random_below(words[i], count - first - i);
        for (uint64_t i = 0; i < part; i++) {
            Draw draw;
            memcpy(&draw, others[i], sizeof draw);
            memmove(others[i], draws + first + i, sizeof draw);
            memcpy(draws + first + i, &draw, sizeof draw);
        }
    }
}

static ClippedSums sum_minibatch(SampledSoftmax *sampled, const Clip *clip, const Draw *draws, uint64_t count)
{
    double *sums = clip->sums;
    const size_t negative = sampled->slot_count;
    for (const Draw *draw = draws; draw < draws + count; draw++)
        sums[draw->slot + (negative & -(size_t)(draw->term < 0))] += draw->term;
    for (uint64_t i = 0; (sampled->entropy_bonus > 0 || sampled->barrier) && i < count; i++)
        sampled->draws[draws[i].slot]++;
    sampled_softmax_touch(sampled, draws, count);
    if (sampled->version)
        sampled_softmax_update(sampled, sampled->touched, sampled->counters->touched_count);
    return (ClippedSums){sums, sums + negative, clip->inverses, sampled->config->clip};
}

static bool step(DynpgRun *run)
{
    const Clip *clip = run->actor.update_state;
    Passes *passes = clip->passes;
    if (!run->at->in_update) {
        freeze_policy(&run->actor.sampled, clip->inverses);
        for (uint64_t i = 0; run->actor.sampled.has_late_baseline && i < passes->count; i++)
            clip->draws[i].term -= sampled_softmax_late_baseline(&run->actor.sampled, clip->draws[i].state);
        /* Otherwise the first minibatch would be passed back through every state of the batch. */
        if (dynpg_generalises(run->config))
            sampled_softmax_untouch(&run->actor.sampled);
    }
    uint64_t left = passes->count - passes->next,
             count = fewer(left, run->config->minibatch ? run->config->minibatch : left);
    if (count < left)
        shuffle(clip->draws + passes->next, count, left, run->random);
    const Draw *minibatch = clip->draws + passes->next;
    if (run->actor.critic)
        minibatch = value_network_begin_step(run->actor.critic, minibatch, count);
    ClippedSums sums = sum_minibatch(&run->actor.sampled, clip, minibatch, count);
    sampled_actor_follow_gradient(run, &sums, (double)count / (double)passes->count);
    if (run->actor.critic)
        value_network_end_step(run->actor.critic);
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
    .keep_draws = keep_draws,
    .step = step,
};
