#include "results/aggregate.h"

#include <string.h>

#include "support/cost.h"
#include "support/number.h"
#include "support/sort.h"

/* With very many runs the interval is narrow, and fewer resamples place its ends well enough. */
enum { MOST_DRAWS = 200000000, FEWEST_RESAMPLES = 200 };

typedef struct {
    double score;
    uint32_t place; /* among all runs, model after model */
} Run;

/* The runs are sorted once. A resample is then only how often it has drawn each. */
typedef struct {
    Run *runs;
    uint32_t *draws; /* by place */
    size_t count;
} Pool;

static void pool_clear(Pool *pool)
{
    g_free(pool->runs);
    g_free(pool->draws);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pool, pool_clear)

static int compare_runs(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    return compare_numbers(&((const Run *)a)->score, &((const Run *)b)->score);
}

static const GArray *model_at(const GPtrArray *models, size_t index) { return models->pdata[index]; }

static bool pool_fill(Pool *pool, const GPtrArray *models, GError **error)
{
    pool->runs = g_new(Run, pool->count);
    pool->draws = g_new(uint32_t, pool->count);
    for (guint m = 0, place = 0; m < models->len; m++)
        for (guint i = 0; i < model_at(models, m)->len; i++, place++) {
            pool->runs[place] = (Run){g_array_index(model_at(models, m), double, i), place};
            pool->draws[place] = 1;
        }
    return sort_long(pool->runs, pool->count, sizeof(Run), compare_runs, NULL, error);
}

static void redraw(Pool *pool, const GPtrArray *models, GRand *random)
{
    memset(pool->draws, 0, pool->count * sizeof *pool->draws);
    for (size_t m = 0, first = 0; m < models->len; first += model_at(models, m++)->len)
        for (size_t i = 0, runs = model_at(models, m)->len; i < runs; i++)
            pool->draws[first + ((uint64_t)g_rand_int(random) * runs >> 32)]++;
}

/* A quarter of the draws, rounded down, is cut from each end. */
static double interquartile_mean(const Pool *pool)
{
    size_t low = pool->count / 4, high = pool->count - low;
    double sum = 0;
    for (size_t i = 0, begin = 0; begin < high; i++) {
        size_t end = begin + pool->draws[pool->runs[i].place];
        if (MIN(end, high) > MAX(begin, low))
            sum += (double)(MIN(end, high) - MAX(begin, low)) * pool->runs[i].score;
        begin = end;
    }
    return sum / (double)(high - low);
}

static void find_profile(const Pool *pool, double *shares, size_t stride)
{
    for (size_t level = 0, i = 0, above = pool->count; level < PROFILE_LEVELS; level++) {
        for (; i < pool->count && pool->runs[i].score <= profile_level(level); i++)
            above -= pool->draws[pool->runs[i].place];
        shares[level * stride] = (double)above / (double)pool->count;
    }
}

static bool resample(Pool *pool, const GPtrArray *models, Aggregate *aggregate, GError **error)
{
    size_t resamples = CLAMP(MOST_DRAWS / pool->count, FEWEST_RESAMPLES, RESAMPLES);
    g_autofree double *means = g_new(double, resamples), *shares = g_new(double, resamples *PROFILE_LEVELS);
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t r = 0; r < resamples; r++) {
        if (!cost_go_on(error))
            return false;
        redraw(pool, models, random);
        means[r] = interquartile_mean(pool);
        find_profile(pool, shares + r, resamples);
    }
    aggregate->iqm_interval = percentile_interval(means, resamples);
    for (size_t level = 0; level < PROFILE_LEVELS; level++) {
        Interval band = percentile_interval(shares + level * resamples, resamples);
        aggregate->profile_low[level] = band.low;
        aggregate->profile_high[level] = band.high;
    }
    return true;
}

static void average_models(const GPtrArray *models, Aggregate *aggregate)
{
    g_autofree double *means = g_new0(double, models->len);
    for (guint m = 0; m < models->len; m++) {
        for (guint i = 0; i < model_at(models, m)->len; i++)
            means[m] += g_array_index(model_at(models, m), double, i);
        means[m] /= model_at(models, m)->len;
    }
    double statistics[STATISTICS];
    statistics_of(means, models->len, statistics);
    aggregate->mean = statistics[MEAN];
    aggregate->median = statistics[MEDIAN];
}

bool aggregate_scores(const GPtrArray *models, Aggregate *aggregate, GError **error)
{
    g_auto(Pool) pool = {0};
    for (guint m = 0; m < models->len; m++)
        pool.count += model_at(models, m)->len;
    g_auto(Claim) claim = {0};
    double bytes =
        (double)pool.count * (sizeof(Run) + sizeof(uint32_t)) + sizeof(double[PROFILE_LEVELS][RESAMPLES]);
    if (!claim_memory(&claim, bytes, error) || !pool_fill(&pool, models, error))
        return false;
    aggregate->iqm = interquartile_mean(&pool);
    find_profile(&pool, aggregate->profile, 1);
    average_models(models, aggregate);
    aggregate->iqm_interval = (Interval){NAN, NAN};
    for (size_t level = 0; level < PROFILE_LEVELS; level++)
        aggregate->profile_low[level] = aggregate->profile_high[level] = NAN;
    return pool.count <= models->len || resample(&pool, models, aggregate, error);
}
