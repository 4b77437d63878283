#include "engine/updates/optimiser.h"

#include <string.h>

extern const OptimiserKind sgd_optimiser, normalised_optimiser;

const char *const dynpg_optimizer_names[] = {"sgd", "momentum", "adam", NULL};

void optimiser_choose_betas(DynpgOptimizer *optimizer)
{
    optimizer->beta = optimizer->beta1 = 0.9;
    optimizer->beta2 = 0.999;
}

const OptimiserKind *optimiser_kind(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_AUTO && dynpg_steps_are_sampled(config) ? &normalised_optimiser
                                                                                  : &sgd_optimiser;
}

static size_t state_count(const Optimiser *optimiser)
{
    return optimiser->kind->scalars + optimiser->kind->vectors * optimiser->count;
}

void optimiser_allocate(Optimiser *optimiser, double *spare, size_t spare_count, Arena *arena)
{
    size_t count = state_count(optimiser);
    optimiser->state = count <= spare_count ? spare : arena_state(arena, count, sizeof(double));
}

void optimiser_restart(Optimiser *optimiser)
{
    if (state_count(optimiser))
        memset(optimiser->state, 0, state_count(optimiser) * sizeof(double));
}
