#include "engine/policies/linear_kernel.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"
#include "engine/updates/schedule.h"
#include "engine/updates/step_size.h"

enum { MOST_PARTS = 32, MOST_PADDING = 4, MOST_DENSE_STEPS = 16 };

static size_t padded_count(const DynpgFeatures *features)
{
    return ((size_t)features->count + ABREAST - 1) / ABREAST * ABREAST;
}

static size_t largest_matrix(const DynpgFeatures *features, const DynpgMdp *mdp)
{
    return MOST_PADDING * (size_t)features->first_entry[mdp->pair_count];
}

static bool are_dense(const DynpgFeatures *features, const BlockLayout *layout, const Arena *arena)
{
    /* A layout that was only counted may have too many rows, so the answer would err towards less memory. */
    size_t lanes = arena->only_counts ? layout->mdp->pair_count : BLOCK * layout->row_count;
    return padded_count(features) * lanes <= largest_matrix(features, layout->mdp);
}

static double *lay_out(const DynpgFeatures *features, const BlockLayout *layout, Arena *arena)
{
    const DynpgMdp *mdp = layout->mdp;
    size_t count = padded_count(features);
    double *matrix = arena_scratch(arena, fewer(count * BLOCK * layout->row_count, largest_matrix(features, mdp)),
                                   sizeof(double));
    for (size_t position = 0; !arena->failed && position < (size_t)layout->block_count * BLOCK; position++) {
        uint32_t state = layout->states[position];
        for (uint32_t a = 0, pair = mdp->first_pair[state]; a < mdp->action_count[state]; a++, pair++) {
            double *row = matrix + (layout->first_row[position / BLOCK] + a) * count * BLOCK + position % BLOCK;
            for (uint32_t e = features->first_entry[pair]; e < features->first_entry[pair + 1]; e++)
                row[(size_t)features->feature[e] * BLOCK] = features->value[e];
        }
    }
    return matrix;
}

bool linear_kernel_prepare(DynpgStudy *study)
{
    const DynpgConfig *config = &study->config;
    if (!config->features.count || config->update != DYNPG_PLAIN || !optimiser_is_local(config) ||
        config->schedule.kind == DYNPG_AUTO || !are_dense(&config->features, &study->block_layout, &study->arena))
        return false;
    study->dense_features = lay_out(&config->features, &study->block_layout, &study->arena);
    return true;
}

/* Each part of the blocks sums its own slopes. */
static uint32_t part_count(const DynpgRun *run)
{
    const BlockLayout *layout = &run->study->block_layout;
    return (uint32_t)fewer(fewer(layout->row_count / 256 * 2 + 2, layout->block_count), MOST_PARTS);
}

double *linear_kernel_allocate(DynpgRun *run)
{
    return arena_scratch(&run->arena, padded_count(&run->config->features) * (BLOCK * part_count(run) + 1),
                         sizeof(double));
}

typedef struct {
    const ExactSoftmax *softmax;
    LinearPolicy policy;
    uint32_t parts;
    double *slopes;
    bool is_finite[MOST_PARTS];
} Pass;

static void find_slopes(void *argument, Range range)
{
    Pass *pass = argument;
    uint64_t blocks = pass->softmax->layout->block_count;
    size_t size = (size_t)pass->policy.count * BLOCK;
    for (uint32_t part = range.begin; part < range.end; part++) {
        BanditSpan span = exact_softmax_span(pass->softmax, (uint32_t)(blocks * part / pass->parts),
                                             (uint32_t)(blocks * (part + 1) / pass->parts));
        pass->is_finite[part] =
            kernels->linear(&span, &pass->policy, memset(pass->slopes + part * size, 0, size * sizeof(double)));
    }
}

static BanditOutcome ascend(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    exact_softmax_pose(softmax, objective->q, objective->shares, scheduled_step_size(run, 0), run->host);
    steps = schedule_varies(run->config) ? 1 : fewer(steps, MOST_DENSE_STEPS);
    size_t features = run->config->features.count, count = padded_count(&run->config->features);
    uint32_t parts = part_count(run);
    double *weights = run->actor.kernel_workspace + count * BLOCK * parts;
    Pass pass = {softmax,
                 {run->study->dense_features, weights, (uint32_t)count, objective->entropy},
                 parts,
                 run->actor.kernel_workspace};
    uint64_t work = (8 + count) * softmax->layout->first_row[softmax->layout->block_count];
    /* A pass finds both the logits after one step and the slopes for the next. */
    for (uint64_t step = 0;; step++) {
        memcpy(weights, run->actor.function.parameters, features * sizeof *weights);
        parallel_ranges(run->host, parts, work, find_slopes, &pass);
        run->work += work;
        bool diverged = memchr(pass.is_finite, false, parts);
        if (diverged || step == steps)
            return (BanditOutcome){step, .diverged = diverged};
        for (size_t f = 0; f < features; f++) {
            double slope = 0;
            for (size_t part = 0; part < parts; part++)
                for (size_t lane = 0; lane < BLOCK; lane++)
                    slope += pass.slopes[(part * count + f) * BLOCK + lane];
            run->actor.function.parameters[f] += slope;
        }
    }
}

const ExactAscent linear_kernel_ascent = {.ascend = ascend};
