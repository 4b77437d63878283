/* By conjugate gradients on the normal equations, with columns scaled to length 1. Features that are orthogonal, as
 * those of an aggregation are, take one round; dependent ones do no harm. */
#include "engine/policies/least_squares.h"

#include <string.h>

#include "engine/policies/linear.h"

static uint32_t pair_of(const Equations *equations, size_t i)
{
    return equations->pairs ? equations->pairs[i] : (uint32_t)i;
}

static double scale_of(const Equations *equations, size_t i) { return equations->pairs ? equations->scales[i] : 1; }

/* Returns the number of entries. */
static size_t square_columns(const Equations *equations, double *squares)
{
    size_t entries = 0;
    for (size_t i = 0; i < equations->count; i++) {
        FeatureRow row = feature_row(equations->features, pair_of(equations, i));
        double weight = scale_of(equations, i) * scale_of(equations, i);
        for (size_t e = 0; e < row.count; e++)
            squares[row.features[e]] += weight * row.values[e] * row.values[e];
        entries += row.count;
    }
    return entries;
}

uint64_t least_squares_fit(const Equations *equations, double *targets, double *weights, double *workspace)
{
    const DynpgFeatures *features = equations->features;
    const size_t rows = equations->count, count = features->count;
    /* Targets that were drawn are not worth many digits. */
    const double accuracy = equations->pairs ? 1e-10 : 1e-28;
    const uint64_t most_rounds = fewer(4 * count + 20, equations->pairs ? 100 : 2000);
    double *residual = workspace, *image = residual + rows, *squares = image + rows, *slope = squares + count,
           *direction = slope + count;
    size_t entries = square_columns(equations, memset(squares, 0, 3 * count * sizeof *squares));
    memcpy(residual, targets, rows * sizeof *targets);
    double goal = accuracy * dot(targets, targets, rows), before = INFINITY;
    uint64_t round = 0;
    for (; round < most_rounds; round++) {
        double size = 0;
        memset(slope, 0, count * sizeof *slope);
        for (size_t i = 0; i < rows; i++)
            features_add(features, pair_of(equations, i), scale_of(equations, i) * residual[i], slope);
        for (size_t j = 0; j < count; j++)
            size += squares[j] > 0 ? slope[j] * slope[j] / squares[j] : 0;
        if (!(size > goal))
            break;
        for (size_t j = 0; j < count; j++)
            direction[j] = squares[j] > 0 ? slope[j] / squares[j] + size / before * direction[j] : 0;
        for (size_t i = 0; i < rows; i++)
            image[i] = scale_of(equations, i) * features_dot(features, pair_of(equations, i), direction);
        double step = size / dot(image, image, rows);
        for (size_t i = 0; i < rows; i++)
            residual[i] -= step * image[i];
        for (size_t j = 0; weights && j < count; j++)
            weights[j] += step * direction[j];
        before = size;
    }
    for (size_t i = 0; i < rows; i++)
        targets[i] -= residual[i];
    return 2 * (round + 1) * (entries + count);
}
