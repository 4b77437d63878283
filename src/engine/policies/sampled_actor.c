#include "engine/policies/sampled_actor.h"

#include <string.h>

#include "engine/policies/fisher.h"
#include "engine/policies/linear.h"
#include "engine/updates/step_size.h"

static void prepare(DynpgStudy *study)
{
    actor_prepare(study);
    study->first_slot = sampled_softmax_lay_out(study->trained_mdp, &study->arena);
    if (study->config.features.count)
        study->linked_state = features_link_states(&study->config.features, study->mdp, &study->arena);
}

static void allocate(DynpgRun *run)
{
    Actor *actor = &run->actor;
    actor_allocate(run);
    actor->sampled = (SampledSoftmax){run->mdp, run->config, .update = update_of(run->config),
                                      actor->function.kind ? &actor->function : NULL};
    sampled_softmax_allocate(&actor->sampled, run->study->first_slot, &run->arena);
    actor_allocate_update(run, actor->sampled.softmaxes.theta, actor->sampled.slot_count);
    actor->sampled.update_state = actor->update_state;
}

static DynpgStatus initialise(DynpgRun *run)
{
    return sampled_softmax_set_logits(&run->actor.sampled, actor_restart(run)) ? DYNPG_OK : DYNPG_DIVERGED;
}

static void policy(DynpgRun *run, double *probabilities)
{
    sampled_softmax_policy(&run->actor.sampled, probabilities);
}

const ActorKind sampled_actor = {prepare, allocate, initialise, policy};

void sampled_actor_begin(DynpgRun *run, double step_size, double batch)
{
    run->at->batch = count_from(batch);
    sampled_softmax_begin(&run->actor.sampled, step_size / batch);
}

bool sampled_actor_step(DynpgRun *run)
{
    Position *at = run->at;
    SampledSoftmax *sampled = &run->actor.sampled;
    at->interactions += at->drawn_interactions;
    at->drawn_interactions = 0;
    at->in_update = sampled->term && sampled->update->step(run);
    at->draws = at->in_update ? at->draws : 0;
    at->steps++;
    at->steps_left--;
    return sampled_softmax_step(sampled, &run->work);
}

void sampled_actor_follow_gradient(DynpgRun *run, const ClippedSums *sums, double share)
{
    SampledSoftmax *sampled = &run->actor.sampled;
    SampledCounters *counters = sampled->counters;
    double square = sampled_softmax_terms_to_gradient(sampled, sums, run->config->schedule.kind == DYNPG_AUTO);
    if (run->config->schedule.kind != DYNPG_AUTO) {
        sampled_actor_follow_terms(run, scheduled_step_size(run, 0), share * (double)run->at->draws);
        return;
    }
    /* Dividing by the recent lengths makes the steps the same at any scale of the rewards. */
    sampled_softmax_note_square(sampled, square);
    sampled_actor_follow_terms(run, sampled_auto_step_size(run),
                               counters->mean_square > 0 ? sqrt(counters->mean_square) : INFINITY);
}

/* Moves the terms to the ray's room, by pair, and returns their states. Each weighs as much as its draws. */
static WeightedStates take_terms(DynpgRun *run)
{
    const SampledSoftmax *sampled = &run->actor.sampled;
    const RayRoom *room = &run->actor.ray_room;
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        uint32_t state = sampled->touched[i], slot = sampled->softmaxes.first_slot[state];
        run->actor.by_state[state] = 0;
        for (uint32_t pair = run->mdp->first_pair[state]; pair < run->mdp->first_pair[state + 1]; pair++, slot++) {
            room->policy[pair] = sampled_softmax_probability(sampled, state, slot);
            room->moves[pair] = sampled->term[slot];
            run->actor.by_state[state] += sampled->draws[slot];
            sampled->term[slot] = sampled->draws[slot] = 0;
        }
    }
    return (WeightedStates){run->mdp, sampled->touched, sampled->counters->touched_count, run->actor.by_state,
                            room->policy};
}

ALWAYS_INLINE void move_terms(SampledSoftmax sampled, Accumulator gradient, bool is_narrow)
{
    for (const uint32_t *state = sampled.touched, *end = state + sampled.counters->touched_count; state < end;
         state++) {
        PairRange slots = slots_of(sampled.softmaxes.first_slot, *state, is_narrow);
        if (sampled.function)
            sampled.function->kind->backward(sampled.function, pairs_of(sampled.mdp, *state),
                                             sampled.term + slots.first, gradient);
        for (size_t a = 0; a < slots.count; a += 2) {
            if (!sampled.function)
                DOUBLE2_AT(gradient.sum[slots.first + a]) +=
                    gradient.scale * DOUBLE2_AT(sampled.term[slots.first + a]);
            DOUBLE2_AT(sampled.term[slots.first + a]) = DOUBLE2_AT(sampled.draws[slots.first + a]) = (Double2){0};
        }
    }
}

static void add_terms(const SampledSoftmax *sampled, Accumulator gradient)
{
    if (!sampled->function && sampled_softmax_are_all(sampled, sampled->counters->touched_count)) {
        kernels->drain(gradient.scale, sampled->term, gradient.sum, sampled->slot_count);
        memset(sampled->draws, 0, sampled->slot_count * sizeof(double));
    } else {
        BY_WIDTH(sampled, move_terms, *sampled, gradient);
    }
}

void sampled_actor_follow_terms(DynpgRun *run, double step_size, double divisor)
{
    Actor *actor = &run->actor;
    Accumulator gradient = optimiser_begin(&actor->optimiser, step_size, divisor);
    if (actor_fits_direction(run)) {
        WeightedStates drawn = take_terms(run);
        run->work += fisher_fit(&actor->function, &drawn, &actor->ray_room, true);
        actor_add_parameter_moves(run, gradient);
    } else {
        add_terms(&actor->sampled, gradient);
    }
    run->work += optimiser_end(&actor->optimiser, step_size);
    if (actor->optimiser.gradient && !actor->function.kind)
        sampled_softmax_touch_all(&actor->sampled);
    actor->sampled.counters->version++;
}

Ray sampled_actor_ray(DynpgRun *run)
{
    WeightedStates drawn = take_terms(run);
    if (actor_fits_direction(run))
        run->work += fisher_fit(&run->actor.function, &drawn, &run->actor.ray_room, true);
    return ray_make(drawn, &run->actor.ray_room, &run->work);
}

void sampled_actor_move(DynpgRun *run, const Ray *ray, double size)
{
    Actor *actor = &run->actor;
    actor->sampled.counters->version++;
    if (size == 0)
        return;
    if (actor_fits_direction(run)) {
        actor_add_parameter_moves(run, (Accumulator){actor->function.parameters, size / ray->length});
        return;
    }
    for (uint32_t i = 0; i < ray->where.count; i++) {
        uint32_t state = ray->where.states[i], slot = actor->sampled.softmaxes.first_slot[state];
        for (uint32_t pair = run->mdp->first_pair[state]; pair < run->mdp->first_pair[state + 1]; pair++)
            actor->sampled.term[slot++] = ray_move(ray, pair, size);
    }
    add_terms(&actor->sampled, (Accumulator){actor->optimiser.parameters, 1});
}
