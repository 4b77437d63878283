#include "engine/policies/linear.h"
#include "engine/run/method.h"

void actor_prepare(DynpgStudy *study)
{
    const DynpgConfig *config = &study->config;
    bool has_kernel = update_of(config)->has_kernel && !optimiser_kind(config)->vectors;
    study->function = function_kind(config);
    if (study->function == &table_function && has_kernel)
        study->function = NULL;
    else if (!study->arena.only_counts && !config->init.logits &&
             features_are_one_hot(&config->features, study->mdp))
        study->function = &table_function;
}

void actor_allocate(DynpgRun *run)
{
    const DynpgMdp *mdp = run->mdp;
    const DynpgConfig *config = run->config;
    Actor *actor = &run->actor;
    Function *function = &actor->function;
    *function = (Function){run->study->function, mdp, config};
    size_t count = function->kind ? function->kind->parameter_count(function) : 0;
    if (count)
        function->parameters = arena_state(&run->arena, count, sizeof(double));
    actor->optimiser = (Optimiser){optimiser_kind(config), config, function->parameters, count};
    if (count || config->entropy > 0 || config->init.std > 0 || mdp->copies) {
        actor->by_pair = arena_scratch(&run->arena, 2 * (size_t)mdp->pair_count, sizeof(double));
        actor->by_state = arena_scratch(&run->arena, mdp->state_count, sizeof(double));
    }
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
