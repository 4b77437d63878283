#include "engine/policies/sampled_actor.h"

#include <string.h>

#include "engine/policies/fisher.h"
#include "engine/policies/linear.h"
#include "engine/updates/step_size.h"

static void prepare(DynpgStudy *study)
{
    actor_prepare(study);
    study->first_slot = sampled_softmax_lay_out(study->trained_mdp, &study->arena);
    if (study->config.features.count && !dynpg_generalises(&study->config))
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
    const Function *function = &run->actor.function;
    bool is_finite = sampled_softmax_set_logits(&run->actor.sampled, actor_restart(run));
    if (function->kind && !function_load(function, function->parameters))
        run->actor.sampled.counters->has_diverged = true;
    return is_finite && !run->actor.sampled.counters->has_diverged ? DYNPG_OK : DYNPG_DIVERGED;
}

static void policy(DynpgRun *run, double *probabilities)
{
    if (dynpg_generalises(run->config))
        function_policy(&run->actor.function, run->actor.function.parameters, probabilities);
    else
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
    /* A run that was restored has not computed the states that it drew before. */
    if (sampled->version)
        sampled_softmax_update(sampled, sampled->touched, sampled->counters->touched_count);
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
    bool is_auto = run->config->schedule.kind == DYNPG_AUTO, measures = is_auto && !run->actor.optimiser.lengths;
    double square = sampled_softmax_terms_to_gradient(sampled, sums, measures);
    if (!measures) {
        sampled_actor_follow_terms(run, is_auto ? generalising_step_size(run) : scheduled_step_size(run, 0),
                                   share * (double)run->at->draws);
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
    return (WeightedStates){
        run->mdp, {sampled->touched, sampled->counters->touched_count}, run->actor.by_state, room->policy};
}

ALWAYS_INLINE void move_terms(SampledSoftmax sampled, Accumulator gradient, bool is_narrow)
{
    for (const uint32_t *state = sampled.touched, *end = state + sampled.counters->touched_count; state < end;
         state++) {
        PairRange slots = slots_of(sampled.softmaxes.first_slot, *state, is_narrow);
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
    Rows drawn = {{sampled->touched, sampled->counters->touched_count}, sampled->softmaxes.first_slot};
    if (sampled->function)
        sampled->function->kind->backward(sampled->function, drawn, sampled->term, gradient);
    if (!sampled->function && sampled_softmax_are_all(sampled, sampled->counters->touched_count)) {
        kernels->drain(gradient.scale, sampled->term, gradient.sum, sampled->slot_count);
        memset(sampled->draws, 0, sampled->slot_count * sizeof(double));
    } else {
        BY_WIDTH(sampled, move_terms, *sampled, gradient);
    }
}

static void note_move(Actor *actor)
{
    actor->sampled.counters->version++;
    if (actor->function.kind && !function_load(&actor->function, actor->function.parameters))
        actor->sampled.counters->has_diverged = true;
}

void sampled_actor_follow_terms(DynpgRun *run, double step_size, double divisor)
{
    Actor *actor = &run->actor;
    Accumulator gradient = optimiser_begin(&actor->optimiser, step_size, divisor);
    if (actor_fits_direction(run)) {
        WeightedStates drawn = take_terms(run);
        fisher_fit(&actor->function, &drawn, &actor->ray_room, true, NULL);
        actor_add_parameter_moves(run, gradient);
    } else {
        add_terms(&actor->sampled, gradient);
    }
    run->work += optimiser_end(&actor->optimiser, step_size);
    if (actor->optimiser.gradient && !actor->function.kind)
        sampled_softmax_touch_all(&actor->sampled);
    note_move(actor);
}

Ray sampled_actor_ray(DynpgRun *run)
{
    WeightedStates drawn = take_terms(run);
    if (actor_fits_direction(run))
        fisher_fit(&run->actor.function, &drawn, &run->actor.ray_room, true, NULL);
    return ray_make(drawn, &run->actor.ray_room, &run->actor.function);
}

Ray sampled_actor_gradient_ray(DynpgRun *run)
{
    const SampledSoftmax *sampled = &run->actor.sampled;
    sampled_softmax_terms_to_gradient(sampled, NULL, false);
    for (uint32_t i = 0; i < sampled->counters->touched_count; i++) {
        uint32_t state = sampled->touched[i], first = sampled->softmaxes.first_slot[state];
        PairRange pairs = pairs_of(run->mdp, state);
        double draws = 0;
        for (uint32_t a = 0; a < pairs.count; a++)
            draws += sampled->draws[first + a];
        for (uint32_t a = 0; a < pairs.count; a++) {
            double expected = draws * sampled_softmax_probability(sampled, state, first + a);
            run->actor.ray_room.slopes[pairs.first + a] = sampled->term[first + a];
            sampled->term[first + a] = expected > 1e-100 ? sampled->term[first + a] / expected : 0;
        }
    }
    return sampled_actor_ray(run);
}

void sampled_actor_follow_ray(DynpgRun *run, const Ray *ray, double size, double step_size)
{
    Actor *actor = &run->actor;
    if (!(size > 0))
        return;
    actor_add_parameter_moves(run, optimiser_begin(&actor->optimiser, step_size, ray->length / size));
    run->work += optimiser_end(&actor->optimiser, step_size);
    note_move(actor);
}

void sampled_actor_move(DynpgRun *run, const Ray *ray, double size)
{
    Actor *actor = &run->actor;
    if (size > 0 && actor_fits_direction(run)) {
        actor_add_parameter_moves(run, (Accumulator){actor->function.parameters, size / ray->length});
    } else if (size > 0) {
        for (uint32_t i = 0; i < ray->where.states.count; i++) {
            uint32_t state = ray->where.states.list[i], slot = actor->sampled.softmaxes.first_slot[state];
            for (uint32_t pair = run->mdp->first_pair[state]; pair < run->mdp->first_pair[state + 1]; pair++)
                actor->sampled.term[slot++] = ray_move(ray, pair, size);
        }
        add_terms(&actor->sampled, (Accumulator){actor->optimiser.parameters, 1});
    }
    note_move(actor);
}
