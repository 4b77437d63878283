#include "jobs/statistics.h"

#include <glib.h>

const char *const statistic_names[] = {"mean", "median", "q25", "q75", "min", "max"};

/* Hoare's selection: puts at this rank what sorting would, with nothing larger before it or smaller behind. */
static void select_rank(double *x, ptrdiff_t low, ptrdiff_t high, ptrdiff_t rank)
{
    while (low < high) {
        double a = x[low], b = x[low + (high - low) / 2], c = x[high], pivot = MAX(MIN(a, b), MIN(MAX(a, b), c));
        ptrdiff_t i = low, j = high;
        while (i <= j) {
            while (x[i] < pivot)
                i++;
            while (x[j] > pivot)
                j--;
            if (i <= j) {
                double swapped = x[i];
                x[i++] = x[j];
                x[j--] = swapped;
            }
        }
        low = j < rank ? i : low;
        high = rank < i ? j : high;
    }
}

/* Levels must come in rising order; *placed counts the ranks that earlier calls have dealt with. */
static double quantile(double *x, size_t count, double level, size_t *placed)
{
    double position = level * (double)(count - 1);
    size_t below = (size_t)position, above = MIN(below + 1, count - 1);
    for (size_t rank = MAX(below, *placed); rank <= above; *placed = ++rank)
        select_rank(x, (ptrdiff_t)*placed, (ptrdiff_t)count - 1, (ptrdiff_t)rank);
    return x[below] + (x[above] - x[below]) * (position - (double)below);
}

void statistics_of(double *sample, size_t count, double *statistics)
{
    /* Summing differences keeps the mean of equal values exact. */
    double sum = 0, least = sample[0], most = sample[0];
    for (size_t i = 0; i < count; i++) {
        sum += sample[i] - sample[0];
        least = MIN(least, sample[i]);
        most = MAX(most, sample[i]);
    }
    statistics[MEAN] = sample[0] + sum / (double)count;
    statistics[LEAST] = least;
    statistics[MOST] = most;
    size_t placed = 0;
    statistics[Q25] = quantile(sample, count, 0.25, &placed);
    statistics[MEDIAN] = quantile(sample, count, 0.5, &placed);
    statistics[Q75] = quantile(sample, count, 0.75, &placed);
}
