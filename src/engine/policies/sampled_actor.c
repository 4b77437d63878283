#include "engine/policies/sampled_actor.h"

#include "engine/policies/linear.h"

static void prepare(DynpgStudy *study)
{
    actor_prepare(study);
    study->first_slot = sampled_softmax_lay_out(study->mdp, &study->arena);
    if (study->config.features.count)
        study->linked_state = features_link_states(&study->config.features, study->mdp, &study->arena);
}

static void allocate(DynpgRun *run)
{
    Actor *actor = &run->actor;
    actor_allocate(run);
    actor->sampled = (SampledSoftmax){run->mdp, run->config, .update = update_of(run->config),
                                      actor->function.kind ? &actor->function : NULL, &actor->optimiser};
    sampled_softmax_allocate(&actor->sampled, run->study->first_slot, &run->arena);
    SampledCounters *counters = actor->sampled.counters;
    optimiser_allocate(&actor->optimiser, counters ? counters->spare : NULL, SPARE_COUNTERS, &run->arena);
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
