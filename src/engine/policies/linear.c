#include "engine/policies/linear.h"

#include <string.h>

#include "engine/numeric.h"

typedef struct {
    const double *values;
    const uint32_t *features;
    size_t count;
    bool is_run; /* of consecutive features, as in a dense matrix, which needs no indices */
} Row;

static inline Row row_of(const DynpgFeatures *features, uint32_t pair)
{
    uint32_t first = features->first_entry[pair], count = features->first_entry[pair + 1] - first;
    const uint32_t *own = features->feature + first;
    return (Row){features->value + first, own, count, count >= 4 && own[count - 1] - own[0] == count - 1};
}

/* out[i] = (Φ·weights)[first + i] */
static void features_apply(const DynpgFeatures *features, const double *weights, uint32_t first, uint32_t count,
                           double *out)
{
    for (uint32_t i = 0; i < count; i++) {
        Row row = row_of(features, first + i);
        out[i] = row.is_run ? dot(row.values, weights + row.features[0], row.count)
                            : sparse_dot(row.values, row.features, row.count, weights);
    }
}

/* weights += scale·Σ_i by_pair[i]·φ(first + i) */
static void features_add(const DynpgFeatures *features, double scale, const double *by_pair, uint32_t first,
                         uint32_t count, double *weights)
{
    for (uint32_t i = 0; i < count; i++) {
        Row row = row_of(features, first + i);
        double factor = scale * by_pair[i];
        size_t e = 0;
        for (; row.is_run && e + 2 <= row.count; e += 2)
            DOUBLE2_AT(weights[row.features[0] + e]) += factor * DOUBLE2_AT(row.values[e]);
        for (; e < row.count; e++)
            weights[row.features[e]] += factor * row.values[e];
    }
}

bool features_are_one_hot(const DynpgFeatures *features, const DynpgMdp *mdp)
{
    bool is_identity = features->count == mdp->pair_count;
    for (uint32_t pair = 0; is_identity && pair < mdp->pair_count; pair++)
        is_identity = features->first_entry[pair + 1] == pair + 1 && features->feature[pair] == pair &&
                      features->value[pair] == 1;
    return is_identity;
}

static uint32_t root_of(uint32_t *link, uint32_t state)
{
    while (link[state] != state)
        state = link[state] = link[link[state]];
    return state;
}

uint32_t *features_link_states(const DynpgFeatures *features, const DynpgMdp *mdp, Arena *arena)
{
    uint32_t *link = arena_scratch(arena, mdp->state_count, sizeof *link),
             *user_after = arena_scratch(arena, features->count, sizeof *link);
    for (uint32_t s = 0; s < mdp->state_count && !arena->failed; s++) {
        link[s] = s;
        for (uint32_t e = features->first_entry[mdp->first_pair[s]];
             e < features->first_entry[mdp->first_pair[s + 1]]; e++) {
            uint32_t own = root_of(link, s), *user = &user_after[features->feature[e]],
                     other = *user ? root_of(link, *user - 1) : own;
            link[own > other ? own : other] = own < other ? own : other;
            *user = s + 1;
        }
    }
    for (uint32_t s = 0; s < mdp->state_count && !arena->failed; s++)
        link[s] = root_of(link, s);
    return link;
}

/* Least squares, by conjugate gradients on the normal equations, with columns scaled to length 1. Features that are
 * orthogonal, as those of an aggregation are, take one round; dependent ones do no harm. */
static uint64_t fit(const Function *linear, double *numbers, double *workspace)
{
    const DynpgFeatures *features = &linear->config->features;
    uint32_t pairs = linear->mdp->pair_count;
    size_t count = features->count, entries = features->first_entry[pairs];
    double *residual = workspace, *image = residual + pairs, *squares = image + pairs, *slope = squares + count,
           *direction = slope + count;
    memset(squares, 0, 3 * count * sizeof *squares);
    for (size_t e = 0; e < entries; e++)
        squares[features->feature[e]] += features->value[e] * features->value[e];
    memcpy(residual, numbers, pairs * sizeof *numbers);
    double goal = 1e-28 * dot(numbers, numbers, pairs), before = INFINITY;
    uint64_t round = 0;
    for (; round < fewer(4 * count + 20, 2000); round++) {
        double size = 0;
        memset(slope, 0, count * sizeof *slope);
        features_add(features, 1, residual, 0, pairs, slope);
        for (size_t j = 0; j < count; j++)
            size += squares[j] > 0 ? slope[j] * slope[j] / squares[j] : 0;
        if (!(size > goal))
            break;
        for (size_t j = 0; j < count; j++)
            direction[j] = squares[j] > 0 ? slope[j] / squares[j] + size / before * direction[j] : 0;
        features_apply(features, direction, 0, pairs, image);
        double step = size / dot(image, image, pairs);
        for (uint32_t pair = 0; pair < pairs; pair++)
            residual[pair] -= step * image[pair];
        before = size;
    }
    for (uint32_t pair = 0; pair < pairs; pair++)
        numbers[pair] -= residual[pair];
    return 2 * (round + 1) * entries;
}

static size_t parameter_count(const Function *linear) { return linear->config->features.count; }

static size_t fit_workspace(const Function *linear)
{
    return 2 * (size_t)linear->mdp->pair_count + 3 * parameter_count(linear);
}

static void forward(const Function *linear, PairRange pairs, double *outputs)
{
    features_apply(&linear->config->features, linear->parameters, pairs.first, pairs.count, outputs);
}

static void backward(const Function *linear, PairRange pairs, const double *slopes, Accumulator gradient)
{
    features_add(&linear->config->features, gradient.scale, slopes, pairs.first, pairs.count, gradient.sum);
}

static void tangent(const Function *linear, PairRange pairs, const double *change, double *moves)
{
    features_apply(&linear->config->features, change, pairs.first, pairs.count, moves);
}

static void add_squares(const Function *linear, PairRange pairs, const double *weights, Accumulator squares)
{
    for (uint32_t i = 0; i < pairs.count; i++) {
        Row row = row_of(&linear->config->features, pairs.first + i);
        for (size_t e = 0; e < row.count; e++)
            squares.sum[row.features[e]] += squares.scale * weights[i] * row.values[e] * row.values[e];
    }
}

static uint64_t work(const Function *linear)
{
    return linear->config->features.first_entry[linear->mdp->pair_count];
}

const FunctionKind linear_function = {
    parameter_count, draw_parameters, forward, backward, tangent, add_squares, work, fit, fit_workspace};
