#include "engine/policies/linear.h"
#include "engine/run/method.h"
#include "engine/updates/schedule.h"

void actor_prepare(DynpgStudy *study)
{
    const DynpgConfig *config = &study->config;
    if (!dynpg_has_weights(config))
        return;
    if (config->network.layers)
        study->inputs = inputs_prepare(study->mdp, &study->arena);
    bool is_table = config->features.count && !study->arena.only_counts && !config->init.logits &&
                    !dynpg_generalises(config) && features_are_one_hot(&config->features, study->mdp);
    study->function = is_table ? &table_function : function_kind(config);
}

/* Of the passes that a backward pass follows. */
static size_t states_per_pass(const DynpgConfig *config, const DynpgMdp *mdp)
{
    return dynpg_steps_are_sampled(config) ? fewer(most_draws_in_batch(config), mdp->state_count)
                                           : mdp->state_count;
}

void actor_allocate(DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    const DynpgConfig *config = run->config;
    Actor *actor = &run->actor;
    Function *function = &actor->function;
    *function = (Function){run->study->function, mdp, config, .work = &run->work};
    size_t count = function->kind ? parameter_count(function) : 0;
    if (count)
        function->parameters = arena_state(&run->arena, count, sizeof(double));
    if (count && function->kind->allocate)
        function->own = function->kind->allocate(run, states_per_pass(config, mdp));
    actor->optimiser = (Optimiser){config, function->parameters, count};
    bool has_ray = config->update == DYNPG_TRUST_REGION
                       ? count || dynpg_steps_are_sampled(config)
                       : count && (config->update == DYNPG_NATURAL || config->schedule.kind == DYNPG_AUTO);
    if (has_ray)
        actor->ray_room = ray_room_allocate(function, &run->arena);
    if (count || has_ray || config->entropy > 0 || config->init.std > 0 || mdp->copies ||
        config->update == DYNPG_GREEDY) {
        actor->by_pair = arena_scratch(&run->arena, 2 * (size_t)mdp->pair_count, sizeof(double));
        actor->by_state = arena_scratch(&run->arena, mdp->state_count, sizeof(double));
    }
}

void actor_allocate_update(DynpgRun *run, double *logits, size_t count)
{
    Actor *actor = &run->actor;
    if (!actor->function.kind)
        actor->optimiser = (Optimiser){run->config, logits, count};
    optimiser_allocate(&actor->optimiser, &run->arena);
    if (update_of(run->config)->allocate)
        actor->update_state = update_of(run->config)->allocate(run);
}

bool actor_fits_direction(const DynpgRun *run)
{
    return !update_of(run->config)->uses_shares && run->actor.function.kind &&
           run->actor.function.kind->add_diagonal;
}

void actor_add_parameter_moves(const DynpgRun *run, Accumulator gradient)
{
    for (size_t i = 0; i < run->actor.optimiser.count; i++)
        gradient.sum[i] += gradient.scale * run->actor.ray_room.parameter_moves[i];
}

const double *actor_restart(DynpgRun *run)
{
    Actor *actor = &run->actor;
    const Ziggurat *ziggurat = &run->study->simulator.ziggurat;
    optimiser_restart(&actor->optimiser);
    if (actor->function.kind) {
        actor->function.kind->initialise(&actor->function, run->random, ziggurat);
        return NULL;
    }
    if (!(run->config->init.std > 0))
        return run->config->init.logits;
    draw_parameters(&(Function){&table_function, run->mdp, run->config, actor->by_pair}, run->random, ziggurat);
    return actor->by_pair;
}
