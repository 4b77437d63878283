#include "engine/updates/optimiser.h"

#include <string.h>

#include "engine/updates/update.h"

/* In the order of DynpgOptimizerKind. Each NAME is the NAME_optimiser of a file beside this one. */
#define EACH_OPTIMISER(X) X(sgd) X(momentum) X(adam)

#define DECLARE(name) extern const OptimiserKind name##_optimiser;
#define ADDRESS(name) &name##_optimiser,
#define NAME(name) #name,

EACH_OPTIMISER(DECLARE)
static const OptimiserKind *const kinds[] = {EACH_OPTIMISER(ADDRESS)};
const char *const dynpg_optimizer_names[] = {EACH_OPTIMISER(NAME) NULL};

const OptimiserKind *optimiser_kind(const DynpgConfig *config)
{
    return config->optimizer.kind < sizeof kinds / sizeof kinds[0] ? kinds[config->optimizer.kind] : NULL;
}

void optimiser_choose_betas(DynpgOptimizer *settings)
{
    settings->beta = settings->beta1 = 0.9;
    settings->beta2 = 0.999;
}

static bool normalises(const DynpgConfig *config)
{
    return config->network.layers && config->schedule.kind == DYNPG_AUTO && update_of(config)->uses_shares;
}

bool optimiser_is_local(const DynpgConfig *config)
{
    return !optimiser_kind(config)->moments(&config->optimizer).count && !(config->max_gradient_norm > 0) &&
           !normalises(config);
}

static size_t padded_count(const Optimiser *optimiser) { return (optimiser->count + BLOCK - 1) / BLOCK * BLOCK; }

void optimiser_allocate(Optimiser *optimiser, Arena *arena)
{
    Moments *moments = &optimiser->moments;
    *moments = optimiser_kind(optimiser->config)->moments(&optimiser->config->optimizer);
    if (moments->count > 0) {
        optimiser->corrections = arena_state(arena, CORRECTIONS, sizeof(double));
        moments->first = arena_state(arena, padded_count(optimiser), sizeof(double));
    }
    if (moments->count > 1)
        moments->second = arena_state(arena, padded_count(optimiser), sizeof(double));
    if (!optimiser_is_local(optimiser->config))
        optimiser->gradient = arena_scratch(arena, padded_count(optimiser), sizeof(double));
    if (normalises(optimiser->config))
        optimiser->lengths = arena_state(arena, 2, sizeof(double));
}

void optimiser_restart(Optimiser *optimiser)
{
    if (optimiser->lengths)
        memset(optimiser->lengths, 0, 2 * sizeof(double));
    if (optimiser->moments.count > 0) {
        memset(optimiser->corrections, 0, CORRECTIONS * sizeof(double));
        memset(optimiser->moments.first, 0, padded_count(optimiser) * sizeof(double));
    }
    if (optimiser->moments.count > 1)
        memset(optimiser->moments.second, 0, padded_count(optimiser) * sizeof(double));
}

MoveSize optimiser_next(const DynpgConfig *config, double *corrections, double step_size)
{
    const OptimiserKind *kind = optimiser_kind(config);
    return kind->next ? kind->next(&config->optimizer, corrections, step_size) : (MoveSize){step_size};
}

Accumulator optimiser_begin(const Optimiser *optimiser, double step_size, double divisor)
{
    return optimiser->gradient ? (Accumulator){optimiser->gradient, 1 / divisor}
                               : (Accumulator){optimiser->parameters, step_size / divisor};
}

static double gradient_square(const Optimiser *optimiser)
{
    return optimiser ? dot(optimiser->gradient, optimiser->gradient, optimiser->count) : 0;
}

/* What the gradient is multiplied by. */
static double find_factor(const Optimiser *optimiser)
{
    enum { REMEMBERED_STEPS = 20 };
    double longest = optimiser->config->max_gradient_norm, *lengths = optimiser->lengths, factor = 1;
    if (!lengths && !(longest > 0))
        return factor;
    double square = gradient_square(optimiser) + gradient_square(optimiser->partner);
    if (lengths) {
        lengths[0] += (square - lengths[0]) / smaller(++lengths[1], REMEMBERED_STEPS);
        factor = lengths[0] > 1e-290 ? sqrt((double)optimiser->count / lengths[0]) : 0;
    }
    return longest > 0 && sqrt(square) > longest ? factor * (longest / sqrt(square)) : factor;
}

uint64_t optimiser_end(Optimiser *optimiser, double step_size)
{
    if (!optimiser->gradient)
        return 0;
    double factor = find_factor(optimiser);
    uint64_t work = 0;
    for (const Optimiser *own = optimiser; own; own = own->partner) {
        kernels->move(&own->moments, optimiser_next(own->config, own->corrections, step_size), factor,
                      own->gradient, own->parameters, own->count);
        work += 2 * own->count;
    }
    return work;
}
