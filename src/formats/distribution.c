#include "formats/distribution.h"

#include <float.h>

#include "support/cost.h"
#include "support/json_in.h"

static bool read_weight(const json_t *value, Label state, double *weight, GError **error)
{
    *weight = json_number_value(value);
    if (json_is_number(value) && *weight >= 0)
        return true;
    g_autofree char *given = json_excerpt(value);
    return invalid(error, "state %s needs a number that is at least 0, not %s", label_name(state).text, given);
}

static bool read_by_position(const json_t *array, const Labels *states, double *weights, GError **error)
{
    if (json_array_size(array) != states->count)
        return invalid(error, "has %zu entries for %u states", json_array_size(array), states->count);
    for (uint32_t s = 0; s < states->count; s++)
        if (!read_weight(json_array_get(array, s), labels_at(states, s), &weights[s], error))
            return false;
    return true;
}

static bool read_by_label(const json_t *object, const Labels *states, double *weights, GError **error)
{
    g_autoptr(LabelSet) index = label_set_of(states, error);
    if (!index)
        return false;
    const char *name;
    json_t *value;
    json_object_foreach ((json_t *)object, name, value) {
        Label label = {.text = name};
        uint32_t state = label_set_find(index, label);
        if (state == NO_LABEL)
            return invalid(error, "there is no state %s", label_name(label).text);
        if (!read_weight(value, label, &weights[state], error))
            return false;
    }
    return true;
}

double *weights_read(const json_t *value, const Labels *states, double fallback, GError **error)
{
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)states->count * sizeof(double), error))
        return NULL;
    g_autofree double *weights = g_new(double, states->count);
    for (uint32_t s = 0; s < states->count; s++)
        weights[s] = fallback;
    bool is_read = json_is_array(value)    ? read_by_position(value, states, weights, error)
                   : json_is_object(value) ? read_by_label(value, states, weights, error)
                                           : invalid(error, "must be an object by state, or an array by position");
    return is_read ? g_steal_pointer(&weights) : NULL;
}

SumCheck weights_normalise(double *weights, size_t count, double *sum)
{
    *sum = 0;
    for (size_t i = 0; i < count; i++)
        *sum += weights[i];
    double excess = fabs(*sum - 1);
    if (excess <= 2 * DBL_EPSILON * (double)count)
        return SUM_IS_ONE;
    /* Three times 0.333 misses by a rounding error more than the tolerance. */
    if (!(excess <= SUM_TOLERANCE * (1 + 1e-9)))
        return SUM_IS_WRONG;
    for (size_t i = 0; i < count; i++)
        weights[i] /= *sum;
    return SUM_RESCALED;
}

bool distribution_check(double *weights, size_t count, GError **error)
{
    double sum;
    return weights_normalise(weights, count, &sum) != SUM_IS_WRONG ||
           invalid(error, "the probabilities sum to %.10g, not 1", sum);
}
