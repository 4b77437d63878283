/* The constants are SciPy 1.18's, from the calls that the comments name. */
#include "results/statistics.h"

#include "results/thinner.h"
#include "store/trace.h"
#include "support/team.h"

enum { SEEDS = 40 };
#define LEARNER \
    "'mdp': 1, 'algorithm': 'pg', 'gradient': 'sampled', 'seeds': 40, 'stop': {'interactions': 600}, " \
    "'schedule': {'kind': 'constant', 'step_size': 0.2}"

static double *skewed_sample(size_t count)
{
    double *sample = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        sample[i] = pow((double)((i * 37 + 11) % 101) / 101, 3);
    return sample;
}

TEST(statistics, a_sample_is_described_as_by_scipy)
{
    /* mean, quantile, min, max, trim_mean(x, 0.25), t.interval(0.95, n - 1, mean, sem), std(ddof=1) */
    const struct {
        size_t count;
        double expected[STATISTICS];
    } cases[] = {
        {2,
         {0.0543156805632529, 0.0543156805632529, 0.0278037680250723, 0.0808275931014334, 0.00659423799452781,
          0.102037123131978, 0.00129185548689169, 0.107339505639614, 0.0543156805632529, -0.619415896752106,
          0.728047257878612, 0.0749870125518886}},
        {3,
         {0.234898345240857, 0.107339505639614, 0.0543156805632529, 0.351701590117839, 0.0118966205021639,
          0.547191257700419, 0.00129185548689169, 0.596063674596065, 0.234898345240857, -0.553171870254887,
          1.0229685607366, 0.317240953175848}},
        {7,
         {0.252018862171623, 0.107339505639614, 0.0189517432284352, 0.392718729769262, 0.00360088944881156,
          0.761330912034444, 0.00129185548689169, 0.832159728079464, 0.186136090327002, -0.0527338107826969,
          0.556771535125944, 0.329517298975049}},
        {10,
         {0.213627279794934, 0.0871167746124676, 0.0139701892941965, 0.276231897280504, 0.000615499742308316,
          0.725916504011934, 6.21177694673692e-05, 0.832159728079464, 0.117782570336242, 0.00887313780633714,
          0.41838142178353, 0.286226553877699}},
        {200,
         {0.245211122768977, 0.121323768490956, 0.014728462847265, 0.413617234186903, 0.000118363468539776,
          0.833487543931336, 0, 0.970590147927644, 0.151298047852035, 0.206081829645775, 0.284340415892179,
          0.280620671800361}},
        {1500,
         {0.244941704738065, 0.121323768490956, 0.0151654710613694, 0.409467718656975, 0.000121323768490956,
          0.832159728079464, 0, 0.970590147927644, 0.152045826090304, 0.230804089071645, 0.259079320404485,
          0.279140532465051}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree double *sample = skewed_sample(cases[i].count);
        double found[STATISTICS];
        statistics_of(sample, cases[i].count, found);
        for (size_t k = 0; k < STATISTICS; k++)
            assert_near(found[k], cases[i].expected[k], 1e-10);
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

TEST(statistics, quantiles_are_those_of_the_sorted_sample)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    const size_t quantiles[] = {Q05, Q25, MEDIAN, Q75, Q95};
    const double levels[] = {0.05, 0.25, 0.5, 0.75, 0.95};
    for (size_t round = 0; round < 600; round++) {
        size_t count = 1 + round / 5;
        double sample[120], sorted[120], found[STATISTICS], middle = 0;
        for (size_t i = 0; i < count; i++) {
            const double kinds[] = {7, (double)i, -(double)i, g_rand_int_range(random, -1, 2),
                                    g_rand_double(random)};
            sample[i] = sorted[i] = kinds[round % 5];
        }
        qsort(sorted, count, sizeof *sorted, compare_numbers);
        statistics_of(sample, count, found);
        for (size_t k = 0; k < G_N_ELEMENTS(levels); k++) {
            double position = levels[k] * (double)(count - 1), low = sorted[(size_t)position];
            assert_near(found[quantiles[k]], low + (sorted[(size_t)ceil(position)] - low) * fmod(position, 1), 0);
        }
        size_t cut = count / 4;
        for (size_t i = cut; i < count - cut; i++)
            middle += sorted[i];
        assert_near(found[IQM], middle / (double)(count - 2 * cut), 1e-13);
    }
}

TEST(statistics, what_depends_on_a_run_without_a_value_is_not_known)
{
    double gaps[] = {3, missing_as_worst(DYNPG_GAP, NAN), 1, 4, 2}, s[STATISTICS];
    statistics_of(gaps, G_N_ELEMENTS(gaps), s);
    const double known[STATISTICS] = {[MEDIAN] = 3, [Q25] = 2, [Q75] = 4, [Q05] = 1.2, [LEAST] = 1, [IQM] = 3};
    for (size_t i = 0; i < STATISTICS; i++)
        if (known[i] > 0)
            assert_near(s[i], known[i], 1e-15);
        else
            g_assert_false(isfinite(s[i]));
}

TEST(statistics, thinning_keeps_a_point_without_a_value_and_the_best_beside_it)
{
    enum { POINTS = 8 };
    /* The place, and then the gap. */
    const double columns[2 * POINTS] = {0, 1, 2, 3, 4, 5, 6, 7, 5, 5, NAN, 1, 9, 5, 5, 5};
    Thinner *thinner = thinner_new(&(Thinning){{.end = POINTS}, 4, 2, {1}, 1});
    thinner_take(thinner, columns, POINTS);
    g_autoptr(GArray) rows = thinner_finish(thinner);
    const double places[] = {0, 2, 3, 7};
    g_assert_cmpuint(rows->len, ==, G_N_ELEMENTS(places));
    for (size_t i = 0; i < rows->len; i++)
        assert_near(doubles(rows)[2 * i], places[i], 0);
}

TEST(statistics, intervals_and_ranks_are_scipys)
{
    /* binomtest(k, n).proportion_ci(method="wilson") */
    const double cases[][4] = {{0, 10, 0, 0.277532799862889},
                               {3, 10, 0.107791267406301, 0.603221852538855},
                               {199, 200, 0.972226295602107, 0.999116831284399},
                               {1, 1, 0.206549314377237, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_near(wilson_interval(cases[i][0], cases[i][1]).low, cases[i][2], 1e-14);
        assert_near(wilson_interval(cases[i][0], cases[i][1]).high, cases[i][3], 1e-14);
    }
    /* mannwhitneyu(b, a).statistic is 24. */
    assert_near(chance_of_less((double[]){1, 2, 2, 3, 4, 9, 0}, 7, (double[]){2, 3, 3, 5, 8}, 5), 24.0 / 35, 1e-15);

    /* bootstrap(method="percentile", n_resamples=400000). From 2000 resamples, an end has a standard error of
     * 0.003. */
    g_autofree double *sample = skewed_sample(30);
    Interval interval = bootstrap_interval(sample, 30);
    assert_near(interval.low, 0.14502, 0.009);
    assert_near(interval.high, 0.33912, 0.009);
    assert_near(bootstrap_interval(sample, 30).low, interval.low, 0);
}

TEST(statistics, thinning_keeps_every_spike_however_the_curve_is_cut)
{
    enum { LENGTH = 1000, WIDTH = 3, FROM = 100, TO = 900 };
    for (size_t spike = FROM; spike <= TO; spike++) {
        size_t points = 1 + spike % 97, found = 0;
        Thinner *thinner = thinner_new(&(Thinning){{.first = FROM, TO + 1}, 31, WIDTH, {1, 2}, 2});
        for (size_t first = 0; first < LENGTH; first += points) {
            g_autofree double *chunk = g_new0(double, WIDTH *points);
            for (size_t i = 0; i < points; i++) {
                chunk[i] = (double)(first + i);
                chunk[2 * points + i] = first + i != spike ? 0 : spike % 2 ? 1 : -1;
            }
            thinner_take(thinner, chunk, points);
        }
        g_autoptr(GArray) rows = thinner_finish(thinner);
        for (size_t i = 0; i < rows->len; i++) {
            const double *row = doubles(rows) + WIDTH * i;
            found += row[0] == (double)spike && row[2] != 0;
            g_assert_true(i ? row[0] > row[-WIDTH] : row[0] == FROM);
        }
        assert_near(doubles(rows)[WIDTH * (rows->len - 1)], TO, 0);
        g_assert_cmpuint(found, ==, 1);
        g_assert_cmpuint(rows->len, <=, 31);
    }
}

TEST(statistics, thinning_to_few_points_keeps_the_ends_of_any_window)
{
    enum { LENGTH = 12 };
    for (size_t round = 0; round < (size_t)6 * LENGTH * LENGTH; round++) {
        size_t from = round % LENGTH, to = round / LENGTH % LENGTH, most = 2 + round / LENGTH / LENGTH;
        Thinning thinning = {{0, (double)from, (double)to}, most, 3, {1, 2}, 2};
        for (size_t i = 0; i < LENGTH; i++)
            window_measure(&thinning.window, &(double){(double)i}, 1);
        Thinner *thinner = thinner_new(&thinning);
        for (size_t i = 0; i < LENGTH; i++)
            thinner_take(thinner, (double[]){(double)i, sin((double)i), cos((double)i)}, 1);
        g_autoptr(GArray) rows = thinner_finish(thinner);
        g_assert_cmpuint(rows->len, <=, from <= to ? most : 0);
        if (from > to)
            continue;
        assert_near(doubles(rows)[0], (double)from, 0);
        assert_near(doubles(rows)[(size_t)3 * (rows->len - 1)], (double)to, 0);
    }
}

static double entry(const json_t *table, const char *column, size_t i)
{
    return json_number_value(json_array_get(at(table, column), i));
}

static double largest(const json_t *table, const char *column)
{
    double most = -INFINITY;
    for (size_t i = 0; i < json_array_size(at(table, column)); i++)
        most = MAX(most, entry(table, column, i));
    return most;
}

TEST(statistics, traces_and_summaries_thin_and_zoom)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", COMMITTAL);
    run_job(d, "{'mdp': 1, " SAMPLED_PG ", 'seeds': 2, 'stop': {'interactions': 4000}, 'trace': {'every': 10}}");
    g_autoptr(json_t) whole = get(d, "/jobs/1/trace");
    g_autoptr(json_t) thin = get(d, "/jobs/1/trace?points=20");
    g_assert_cmpuint(json_array_size(at(whole, "gap")), >, 200);
    g_assert_cmpuint(json_array_size(at(thin, "gap")), <=, 20);
    assert_near(largest(thin, "gap"), largest(whole, "gap"), 0);
    assert_near(largest(thin, "value"), largest(whole, "value"), 0);
    assert_near(number_at(thin, "steps.-1"), number_at(whole, "steps.-1"), 0);
    g_autoptr(json_t) part =
        get(d, "/jobs/1/trace?from=%g&to=%g", entry(whole, "interactions", 5), entry(whole, "interactions", 9));
    g_assert_cmpuint(json_array_size(at(part, "gap")), ==, 5);
    assert_near(entry(part, "gap", 0), entry(whole, "gap", 5), 0);

    const char *const zooms[][2] = {{"from=95&to=120", "[100, 110, 120]"},
                                    {"from=1e9", "[]"},
                                    {"axis=steps&from=100&to=120&points=3", "[100, 110, 120]"},
                                    {"axis=steps&from=1e9", "[]"}};
    for (size_t i = 0; i < G_N_ELEMENTS(zooms); i++) {
        g_autoptr(json_t) summary = get(d, "/jobs/1/summary?%s", zooms[i][0]);
        assert_json(at(summary, "x"), zooms[i][1]);
    }
}

/* What the traces of a job say, seed by seed. */
typedef struct {
    double last[SEEDS], halfway[SEEDS], costs[SEEDS], reached, within;
} Outcomes;

static Outcomes outcomes_of(const Daemon *d, int job, const char *metric, double epsilon, double halfway)
{
    Outcomes outcomes = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        g_autoptr(json_t) trace = get(d, "/jobs/%d/trace?seed=%d", job, seed);
        outcomes.costs[seed] = INFINITY;
        for (size_t i = 0; i < json_array_size(at(trace, metric)); i++) {
            outcomes.last[seed] = entry(trace, metric, i);
            if (entry(trace, "interactions", i) <= halfway)
                outcomes.halfway[seed] = outcomes.last[seed];
            if (outcomes.last[seed] <= epsilon)
                outcomes.costs[seed] = MIN(outcomes.costs[seed], entry(trace, "interactions", i));
        }
        outcomes.reached += outcomes.costs[seed] < INFINITY;
        outcomes.within += outcomes.last[seed] <= epsilon;
    }
    return outcomes;
}

TEST(statistics, a_summary_answers_for_another_epsilon_and_metric)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    run_job(d, "{" LEARNER ", 'trace': {'every': 20}}");
    g_autoptr(json_t) usual = get(d, "/jobs/1/summary");
    const char *const metrics[] = {"gap", "gap_max"};
    for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
        double epsilon = number_at(usual, text_of("%s.q25.-1", metrics[i])), expected[STATISTICS];
        Outcomes outcomes = outcomes_of(d, 1, metrics[i], epsilon, 0);
        g_autoptr(json_t) summary = get(d, "/jobs/1/summary?epsilon=%.17g&metric=%s", epsilon, metrics[i]);
        assert_near(number_at(summary, "within.-1"), 0.25, 0);
        assert_near(number_at(summary, "within_low.-1"), wilson_interval(outcomes.within, SEEDS).low, 0);
        assert_near(number_at(summary, "reached.-1"), outcomes.reached / SEEDS, 0);
        assert_near(number_at(summary, "reached_high.-1"), wilson_interval(outcomes.reached, SEEDS).high, 0);
        statistics_of(outcomes.last, SEEDS, expected);
        for (size_t k = 0; k < STATISTICS; k++)
            assert_near(number_at(summary, text_of("%s.%s.-1", metrics[i], statistic_names[k])), expected[k],
                        1e-14);
    }
}

TEST(statistics, a_comparison_follows_from_the_traces)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments",
           "{'base': {" LEARNER "}, 'sweep': {'schedule.step_size': [0.2, 0.3], 'trace.every': [20, 170]}}");
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(json_t) usual = get(d, "/experiments/1/comparison");
    assert_json(at(usual, "jobs.3.differs"), "{'schedule.step_size': 0.3, 'trace.every': 170}");
    assert_json(at(usual, "jobs.1.beats_baseline"), "0.5");
    double epsilon = number_at(usual, "jobs.0.gap.median");
    g_autoptr(json_t) found = get(d, "/experiments/1/comparison?baseline=3&points=3&epsilon=%.17g", epsilon);
    Outcomes baseline = outcomes_of(d, 3, "gap", epsilon, 0);
    for (int job = 1; job <= 4; job++) {
        const json_t *row = at(found, text_of("jobs.%d", job - 1));
        Outcomes outcomes = outcomes_of(d, job, "gap", epsilon, number_at(found, "x.1"));
        double wins = 0, expected[STATISTICS];
        for (int i = 0; i < SEEDS; i++)
            for (int j = 0; j < SEEDS; j++)
                wins += outcomes.last[i] == baseline.last[j] ? 0.5 : outcomes.last[i] < baseline.last[j];
        assert_near(number_at(row, "beats_baseline"), wins / SEEDS / SEEDS, 1e-15);
        assert_near(number_at(row, "gap.ci_high"), bootstrap_interval(outcomes.last, SEEDS).high, 0);
        assert_near(number_at(row, "reached"), outcomes.reached, 0);
        assert_near(number_at(row, "unreached"), SEEDS - outcomes.reached, 0);
        statistics_of(outcomes.costs, SEEDS, expected);
        assert_near(number_at(row, "interactions_to_epsilon.q25"), expected[Q25], 0);
        g_assert_cmpint(json_is_null(at(row, "interactions_to_epsilon.q75")), ==, !isfinite(expected[Q75]));
        statistics_of(outcomes.halfway, SEEDS, expected);
        assert_near(number_at(row, "curves.mean.1"), expected[MEAN], 1e-14);
        assert_near(number_at(row, "curves.mean.2"), number_at(row, "gap.mean"), 1e-14);
    }
    assert_json(at(found, "jobs.0.steps_to_epsilon.q75"), "null");
}
