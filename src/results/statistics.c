#include "results/statistics.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "support/cost.h"
#include "support/number.h"

const char *const statistic_names[] = {"mean", "median", "q25", "q75",    "q05",     "q95",
                                       "min",  "max",    "iqm", "ci_low", "ci_high", "std"};

static const double normal_quantile = 1.959963984540054;

/* Moves the values below the limit to the front, without a branch to mispredict, and returns where they end. */
static size_t partition(double *x, size_t first, size_t end, double limit)
{
    for (size_t i = first; i < end; i++) {
        double value = x[i];
        x[i] = x[first];
        x[first] = value;
        first += value < limit;
    }
    return first;
}

/* Quickselect: puts at each of these rising ranks what sorting would, with nothing larger before it or smaller
 * behind. */
static void select_ranks(double *x, size_t first, size_t end, const size_t *ranks, size_t count)
{
    /* Pivots from scattered places, since a curve's values are often in some order. */
    for (uint64_t scatter = end; count && end - first > 1;) {
        double picks[3];
        for (size_t i = 0; i < 3; i++)
            picks[i] =
                x[first + (((scatter = scatter * UINT64_C(0x9E3779B97F4A7C15) + 1) >> 32) * (end - first) >> 32)];
        double pivot = MAX(MIN(picks[0], picks[1]), MIN(MAX(picks[0], picks[1]), picks[2]));
        size_t middle = partition(x, first, end, pivot), below = 0;
        /* With nothing below the pivot, its equals are split off instead, and need no more ordering. */
        bool is_least = middle == first;
        if (is_least)
            middle = pivot < INFINITY ? partition(x, first, end, nextafter(pivot, INFINITY)) : end;
        while (below < count && ranks[below] < middle)
            below++;
        select_ranks(x, first, middle, ranks, is_least ? 0 : below);
        first = middle;
        ranks += below;
        count -= below;
    }
}

/* Replaces each of the rising levels by its quantile. */
static void find_quantiles(double *x, size_t count, double *levels, size_t level_count)
{
    size_t ranks[2 * STATISTICS] = {0}, rank_count = 0;
    for (size_t i = 0; i < level_count; i++)
        for (size_t below = (size_t)(levels[i] * (double)(count - 1)), rank = below; rank < MIN(below + 2, count);
             rank++)
            if (!rank_count || rank > ranks[rank_count - 1])
                ranks[rank_count++] = rank;
    select_ranks(x, 0, count, ranks, rank_count);
    for (size_t i = 0; i < level_count; i++) {
        double position = levels[i] * (double)(count - 1);
        size_t below = (size_t)position, above = MIN(below + 1, count - 1);
        double share = position - (double)below;
        levels[i] = share > 0 ? x[below] + (x[above] - x[below]) * share : x[below];
    }
}

/* P(|T| ≤ t) for Student's distribution, by its finite series. */
static double student_coverage(double t, size_t freedom)
{
    double angle = atan(t / sqrt((double)freedom)), squared = cos(angle) * cos(angle), sum = freedom > 1, term = 1;
    for (size_t k = 2 + freedom % 2; k < freedom; k += 2)
        sum += term *= squared * (double)(k - 1) / (double)k;
    return freedom % 2 ? 2 / M_PI * (angle + sin(angle) * cos(angle) * sum) : sin(angle) * sum;
}

static double student_quantile(size_t freedom)
{
    static _Thread_local size_t known_freedom;
    static _Thread_local double known;
    double z = normal_quantile, n = (double)freedom, low = z, high = 13;
    if (freedom > 1000)
        return z + z * (z * z + 1) / (4 * n) + z * ((5 * z * z + 16) * z * z + 3) / (96 * n * n);
    for (int i = 0; i < 55 && freedom != known_freedom; i++) {
        known = (low + high) / 2;
        *(student_coverage(known, freedom) < 0.95 ? &low : &high) = known;
    }
    known_freedom = freedom;
    return known;
}

/* Summing differences keeps the mean of equal values exact. */
static double mean_of(const double *sample, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += sample[i] - sample[0];
    return sample[0] + sum / (double)count;
}

void statistics_of(double *sample, size_t count, double *statistics)
{
    for (size_t i = 0; i < STATISTICS; i++)
        statistics[i] = NAN;
    if (!count)
        return;
    double mean = statistics[MEAN] = mean_of(sample, count), squares = 0, least = sample[0], most = sample[0];
    for (size_t i = 0; i < count; i++) {
        squares += (sample[i] - mean) * (sample[i] - mean);
        least = MIN(least, sample[i]);
        most = MAX(most, sample[i]);
    }
    statistics[LEAST] = least;
    statistics[MOST] = most;
    double reach =
        count > 1 ? student_quantile(count - 1) * sqrt(squares / (double)(count - 1) / (double)count) : NAN;
    statistics[STD] = count > 1 ? sqrt(squares / (double)(count - 1)) : NAN;
    statistics[CI_LOW] = mean - reach;
    statistics[CI_HIGH] = mean + reach;
    const size_t quantiles[] = {Q05, Q25, MEDIAN, Q75, Q95};
    double levels[] = {0.05, 0.25, 0.5, 0.75, 0.95};
    find_quantiles(sample, count, levels, G_N_ELEMENTS(levels));
    for (size_t i = 0; i < G_N_ELEMENTS(quantiles); i++)
        statistics[quantiles[i]] = levels[i];
    /* The quartiles have left the middle half in the middle. It is cut as SciPy's trim_mean cuts it. */
    statistics[IQM] = mean_of(sample + count / 4, count - count / 4 * 2);
}

Interval wilson_interval(double successes, double count)
{
    double square = normal_quantile * normal_quantile, centre = (successes + square / 2) / (count + square);
    double reach = normal_quantile * sqrt(successes * (count - successes) / count + square / 4) / (count + square);
    return (Interval){successes > 0 ? centre - reach : 0, successes < count ? centre + reach : 1};
}

Interval percentile_interval(double *values, size_t count)
{
    double levels[] = {0.025, 0.975};
    find_quantiles(values, count, levels, G_N_ELEMENTS(levels));
    return (Interval){levels[0], levels[1]};
}

Interval bootstrap_interval(const double *sample, size_t count)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    double means[RESAMPLES] = {0};
    for (size_t r = 0; r < RESAMPLES && cost_go_on(NULL); r++) {
        double sum = 0;
        for (size_t i = 0; i < count; i++)
            sum += sample[(uint64_t)g_rand_int(random) * count >> 32] - sample[0];
        means[r] = sample[0] + sum / (double)count;
    }
    return percentile_interval(means, RESAMPLES);
}

double chance_of_less(double *a, size_t a_count, double *b, size_t b_count)
{
    if (!a_count || !b_count)
        return NAN;
    qsort(a, a_count, sizeof *a, compare_numbers);
    qsort(b, b_count, sizeof *b, compare_numbers);
    double wins = 0;
    for (size_t j = 0, below = 0, not_above = 0; j < b_count; j++) {
        while (below < a_count && a[below] < b[j])
            below++;
        while (not_above < a_count && a[not_above] <= b[j])
            not_above++;
        wins += (double)(below + not_above) / 2;
    }
    return wins / (double)a_count / (double)b_count;
}
