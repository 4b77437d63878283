/* The trace's gradient_norm against finite differences, its regularised_gap against soft value iteration, and the
 * values of sequences. */
#include "dynpg/analysis.h"
#include "dynpg/plan.h"
#include "engine/fixtures.h"
#include "engine/heap.h"

enum { GRADIENT_NORM = DYNPG_COLUMNS, REGULARISED_GAP };

static double column_at(const Trial *trial, size_t row, size_t column)
{
    g_assert_cmpuint(row * trial->width, <, trial->points->len);
    return g_array_index(trial->points, double, row * trial->width + column);
}

static double last_of(const Trial *trial, size_t column)
{
    return column_at(trial, trial->points->len / trial->width - 1, column);
}

/* One step in front of the values, with entropy: of the policy, or with NULL of the best one. */
static void step_back(const DynpgMdp *mdp, const DynpgConfig *config, const double *policy, double *values)
{
    g_autofree double *later = g_memdup2(values, (mdp->state_count + 1) * sizeof *values);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        long double sum = 0, tau = config->entropy;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            long double q = 0;
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                q += mdp->probability[t] * (mdp->reward[t] + config->gamma * later[mdp->next[t]]);
            sum += policy ? policy[pair] * (q - (tau > 0 ? tau * log(policy[pair]) : 0)) : expl(q / tau);
        }
        values[s] = (double)(policy || !mdp->action_count[s] ? sum : tau * logl(sum));
    }
}

/* So many policies, the last at time 0; the first is also played at all later times. */
typedef struct {
    const double *policies;
    size_t count, steps;
} Play;

static double value_from(const DynpgMdp *mdp, const DynpgConfig *config, Play play, const double *start)
{
    g_autofree double *values = g_new0(double, mdp->state_count + 1);
    for (size_t left = play.steps; left > 0; left--) {
        size_t h = left <= play.count ? play.count - left : 0;
        step_back(mdp, config, play.policies ? play.policies + h * mdp->pair_count : NULL, values);
    }
    double sum = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        sum += start[s] * values[s];
    return sum;
}

static double objective(const DynpgMdp *mdp, const DynpgConfig *config, Play play)
{
    g_autofree double *start = g_new(double, mdp->state_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        start[s] = mdp->action_count[s] ? 1.0 / (mdp->state_count - mdp->terminal_count) : 0;
    return value_from(mdp, config, play, start);
}

/* After a move of one parameter of policy h. */
static double moved_objective(const DynpgMdp *mdp, const DynpgConfig *config, Play play, size_t h,
                              uint32_t parameter, double move)
{
    size_t pairs = mdp->pair_count;
    const DynpgFeatures *features = &config->features;
    g_autofree double *logits = g_new(double, pairs);
    for (uint32_t pair = 0; pair < pairs; pair++) {
        double slope =
            features->count ? features->value[features->first_entry[pair] + parameter] : pair == parameter;
        logits[pair] = log(play.policies[h * pairs + pair]) + move * slope;
    }
    g_autofree double *moved = reference_softmax(mdp, logits);
    g_autofree double *policies = g_memdup2(play.policies, play.count * pairs * sizeof(double));
    memcpy(policies + h * pairs, moved, pairs * sizeof(double));
    return objective(mdp, config, (Play){policies, play.count, play.steps});
}

/* With respect to the policies from the first on. */
static double norm_by_differences(const DynpgMdp *mdp, const DynpgConfig *config, Play play, size_t first)
{
    const double move = 1e-5;
    double squares = 0;
    for (size_t h = first; h < play.count; h++)
        for (uint32_t i = 0; i < (config->features.count ? config->features.count : mdp->pair_count); i++) {
            double rise =
                moved_objective(mdp, config, play, h, i, move) - moved_objective(mdp, config, play, h, i, -move);
            squares += rise * rise;
        }
    return sqrt(squares) / (2 * move);
}

static Play kept_by(const Trial *trial)
{
    size_t count = trial->result.kept_size / sizeof(double) / trial->mdp->pair_count;
    return (Play){trial->result.kept, count, count};
}

static DynpgConfig config_of(DynpgAlgorithm algorithm, double gamma, double entropy)
{
    return (DynpgConfig){
        algorithm,          .gamma = gamma,
        .entropy = entropy, .schedule = {DYNPG_CONSTANT, 0.7, 4},
        .stop.steps = 12,   .trace = {.every = 1, .gradient_norm = true, .regularised_gap = entropy > 0}};
}

enum { MOST_PAIRS = 32, FEATURES = 3 };

typedef struct {
    uint32_t first[MOST_PAIRS + 1], feature[MOST_PAIRS * FEATURES];
    double value[MOST_PAIRS * FEATURES];
} DenseFeatures;

static DynpgFeatures dense_features(DenseFeatures *room)
{
    for (uint32_t e = 0; e < MOST_PAIRS * FEATURES; e++) {
        room->first[e / FEATURES] = e - e % FEATURES;
        room->feature[e] = e % FEATURES;
        room->value[e] = sin(e * e);
    }
    room->first[MOST_PAIRS] = MOST_PAIRS * FEATURES;
    return (DynpgFeatures){FEATURES, room->first, room->feature, room->value};
}

TEST(diagnostics, gradient_norm_is_that_of_the_start_value)
{
    g_autoptr(Model) model = random_model(3, (Sizes){6, 3, 3, 1, .ends = true});
    DenseFeatures room;
    for (int options = 0; options < 8; options++) {
        DynpgConfig config = config_of(DYNPG_PG, 0.7, options & 1 ? 0.3 : 0);
        config.features = options & 2 ? dense_features(&room) : (DynpgFeatures){0};
        config.gradient = options & 4 ? DYNPG_SAMPLED : DYNPG_EXACT;
        g_autoptr(Trial) trial = trial_run(model, config, 1);
        Play play = {trial->result.probabilities, 1, 120};
        assert_near(last_of(trial, GRADIENT_NORM), norm_by_differences(trial->mdp, &config, play, 0), 1e-8);
        g_assert_true((trial->result.weights != NULL) == (config.features.count > 0));
    }
}

TEST(diagnostics, gradient_norm_needs_no_discount)
{
    g_autoptr(Model) model = model_from("{'states': 3, 'transitions': [[0, 0, 0, 1, -1], [0, 1, 1, 1, -2], "
                                        "[1, 0, 0, 0.5, 0], [1, 0, 2, 0.5, 3], [1, 1, 2, 1, 1]]}");
    DynpgConfig config = config_of(DYNPG_PG, 1, 0);
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    Play play = {trial->result.probabilities, 1, 400};
    assert_near(last_of(trial, GRADIENT_NORM), norm_by_differences(trial->mdp, &config, play, 0), 1e-8);
}

/* A plain step moves θ by η·g, and a softmax's logits sum to 0 as long as they started so. */
TEST(diagnostics, gradient_norm_is_the_same_by_iteration)
{
    g_autoptr(Model) model = random_model(3, (Sizes){1500, 3, 4, 1});
    DynpgConfig config = config_of(DYNPG_PG, 0.9, 0);
    config.stop.steps = 1;
    g_autoptr(Trial) exact = trial_run(model, config, 1);
    const DynpgMdp *mdp = exact->mdp;
    double squares = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        const double *policy = exact->result.probabilities + mdp->first_pair[s];
        double mean = 0;
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            mean += log(policy[a]) / mdp->action_count[s];
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            squares += pow(log(policy[a]) - mean, 2);
    }
    config.gradient = DYNPG_SAMPLED;
    g_autoptr(Trial) sampled = trial_run(model, config, 1);
    assert_near(column_at(exact, 0, GRADIENT_NORM), sqrt(squares) / 0.7, 1e-10);
    assert_near(column_at(sampled, 0, GRADIENT_NORM), sqrt(squares) / 0.7, 1e-10);
}

TEST(diagnostics, gradient_norm_is_that_of_the_epoch)
{
    g_autoptr(Model) model = random_model(4, (Sizes){6, 3, 3, 1, .ends = true});
    DenseFeatures room;
    for (int options = 0; options < 16; options++) {
        DynpgConfig config = config_of(DYNPG_DYNPG, 0.8, options & 1 ? 0.3 : 0);
        config.features = options & 2 ? dense_features(&room) : (DynpgFeatures){0};
        config.gradient = options & 4 ? DYNPG_SAMPLED : DYNPG_EXACT;
        config.horizon = options & 8 ? 3 : 0;
        config.keep_policies = true;
        g_autoptr(Trial) trial = trial_run(model, config, 1);
        g_assert_cmpuint(kept_by(trial).count, ==, 3);
        double expected = norm_by_differences(trial->mdp, &config, kept_by(trial), 2);
        assert_near(last_of(trial, GRADIENT_NORM), expected, 1e-8);

        /* A longer epoch is at the same policy after as many steps. */
        if (config.gradient == DYNPG_SAMPLED)
            continue;
        config.schedule = (DynpgSchedule){DYNPG_LIST, .step_sizes = (double[]){0.7}, (uint64_t[]){4, 4, 9}, 1, 3};
        config.trace.policy = DYNPG_CURRENT;
        g_autoptr(Trial) longer = trial_run(model, config, 1);
        assert_near(last_of(longer, DYNPG_EPOCHS), 2, 0);
        assert_near(last_of(longer, GRADIENT_NORM), expected, 1e-8);
    }
}

TEST(diagnostics, gradient_norm_is_that_of_all_times)
{
    g_autoptr(Model) model = random_model(5, (Sizes){6, 3, 3, 1, .ends = true});
    for (int options = 0; options < 4; options++) {
        DynpgConfig config = config_of(DYNPG_PG, options & 2 ? 1 : 0.8, options & 1 ? 0.3 : 0);
        config.horizon = 4;
        g_autoptr(Trial) trial = trial_run(model, config, 1);
        g_assert_cmpuint(kept_by(trial).count, ==, 4);
        assert_near(last_of(trial, GRADIENT_NORM), norm_by_differences(trial->mdp, &config, kept_by(trial), 0),
                    1e-8);
    }
}

TEST(diagnostics, an_unrolled_run_is_shown_at_time_0)
{
    g_autoptr(Model) model = random_model(5, (Sizes){6, 3, 3, 1, .ends = true});
    const DynpgMdp *mdp = &model->mdp;
    DynpgConfig config = config_of(DYNPG_PG, 0.8, 0);
    config.horizon = 4;
    config.trace = (DynpgTrace){.entropy = true, .watched_count = 1, .watched = {1}};
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    const double *first = trial->result.kept + 3 * (size_t)mdp->pair_count;
    double entropy = 0;
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        assert_near(trial->result.probabilities[pair], first[pair], 0);
        entropy -= first[pair] * log(first[pair]) / (mdp->state_count - mdp->terminal_count);
    }
    assert_near(last_of(trial, DYNPG_VALUE), value_from(mdp, &config, kept_by(trial), mdp->initial), 1e-14);
    assert_near(last_of(trial, DYNPG_COLUMNS), entropy, 1e-14);
    assert_near(last_of(trial, DYNPG_COLUMNS + 1), first[1], 0);
}

TEST(diagnostics, copies_have_the_gradient_of_the_expanded_model)
{
    g_autoptr(Model) folded = model_from("{'states': 2, 'copies': [1, 2], 'transitions': [[0, 0, 1, 1, 1], "
                                         "[0, 1, 0, 1, 0], [1, 0, 0, 1, 2], [1, 1, 0, 1, -1]]}");
    g_autoptr(Model) expanded =
        model_from("{'states': 3, 'transitions': [[0, 0, 1, 0.5, 1], [0, 0, 2, 0.5, 1], [0, 1, 0, 1, 0], "
                   "[1, 0, 0, 1, 2], [1, 1, 0, 1, -1], [2, 0, 0, 1, 2], [2, 1, 0, 1, -1]]}");
    for (int options = 0; options < 4; options++) {
        DynpgConfig config = config_of(options & 1 ? DYNPG_PG : DYNPG_DYNPG, 0.8, 0.1);
        config.horizon = options & 2 ? 3 : 0;
        g_autoptr(Trial) one = trial_run(folded, config, 1);
        g_autoptr(Trial) other = trial_run(expanded, config, 1);
        assert_near(last_of(one, GRADIENT_NORM), last_of(other, GRADIENT_NORM), 1e-13);
    }
}

TEST(diagnostics, regularised_gap_is_that_of_soft_value_iteration)
{
    for (int options = 0; options < 8; options++) {
        /* The larger model is not factorised. */
        g_autoptr(Model) model = random_model(6, (Sizes){options == 0 ? 1000 : 6, 3, 3, 1, .ends = true});
        const DynpgMdp *mdp = &model->mdp;
        DynpgConfig config = config_of(options & 1 ? DYNPG_DYNPG : DYNPG_PG, 0.7, options & 2 ? 0.01 : 2);
        config.horizon = options & 4 ? 3 : 0;
        g_autoptr(Trial) trial = trial_run(model, config, 1);
        Play play = config.horizon ? kept_by(trial) : (Play){trial->result.probabilities, 1, 100};
        double best = value_from(mdp, &config, (Play){.steps = play.steps}, mdp->initial);
        assert_near(last_of(trial, REGULARISED_GAP), best - value_from(mdp, &config, play, mdp->initial), 1e-11);
    }
}

/* Cen et al. (2022): with entropy, natural steps shrink the gap by a constant factor. */
TEST(diagnostics, regularised_gap_shows_a_linear_rate_over_ten_decades)
{
    g_autoptr(Model) model = random_model(7, (Sizes){20, 4, 3, 1});
    DynpgConfig config = config_of(DYNPG_PG, 0.9, 0.5);
    config.update = DYNPG_NATURAL;
    config.schedule.step_size = 0.2;
    config.stop.steps = 120;
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    g_assert_cmpfloat(last_of(trial, REGULARISED_GAP), <, 1e-10 * column_at(trial, 0, REGULARISED_GAP));
    for (size_t row = 60; row < 120; row++)
        assert_near(column_at(trial, row + 1, REGULARISED_GAP) / column_at(trial, row, REGULARISED_GAP), 0.81,
                    0.002);
}

static bool count_down(void *context)
{
    int *polls = context;
    return --*polls < 0;
}

/* In small slices, some of which are interrupted, and in a new study after each. */
static void check_resuming(const Model *model, DynpgConfig config)
{
    g_autoptr(Trial) whole = trial_run(model, config, 1);
    g_autoptr(Trial) pieces = trial_new(model, config, 1);
    for (int slice = 0; dynpg_run_stop_reason(pieces->run) == DYNPG_RUNNING; slice++) {
        g_autofree void *saved = g_malloc(dynpg_run_saved_size(pieces->run));
        dynpg_run_save(pieces->run, saved);
        Trial *resumed = trial_new(model, config, 1);
        g_assert_cmpint(dynpg_run_restore(resumed->run, saved, dynpg_run_saved_size(pieces->run)), ==, DYNPG_OK);
        g_array_append_vals(resumed->points, pieces->points->data, pieces->points->len);
        trial_free(pieces);
        pieces = resumed;
        int polls = slice % 9;
        if (trial_advance(pieces, 1, &(DynpgHost){&polls, .interrupted = count_down}) == DYNPG_INTERRUPTED)
            g_assert_cmpint(trial_advance(pieces, 1, NULL), ==, DYNPG_OK);
    }
    g_assert_cmpuint(pieces->points->len, ==, whole->points->len);
    for (guint i = 0; i < whole->points->len; i++)
        if (i % whole->width != DYNPG_SECONDS)
            assert_near(g_array_index(pieces->points, double, i), g_array_index(whole->points, double, i), 0);
}

static void check_memory(const Model *model, DynpgConfig config)
{
    g_autoptr(Trial) trial = trial_new(model, config, 1);
    config.epsilon = 0.01;
    dynpg_config_complete(&config, trial->mdp);
    DynpgEstimate forecast = dynpg_estimate(&config, trial->mdp);
    heap_watch();
    DynpgRun *run = dynpg_run_create(trial->study, 1);
    g_assert_cmpint(dynpg_run_advance(run, UINT64_MAX, NULL), ==, DYNPG_OK);
    g_assert_cmpfloat(heap_peak(), <=, forecast.run_bytes);
    g_assert_cmpfloat((double)dynpg_run_saved_size(run), <=, forecast.saved_bytes);
    dynpg_run_free(run);
}

TEST(diagnostics, keep_their_bits_and_their_forecasts)
{
    g_autoptr(Model) small = random_model(8, (Sizes){6, 3, 3, 1});
    g_autoptr(Model) large = random_model(8, (Sizes){700, 3, 4, 1});
    for (int options = 0; options < 10; options++) {
        DynpgConfig config = config_of(options & 1 ? DYNPG_DYNPG : DYNPG_PG, 0.8, 0.2);
        config.gradient = options & 2 ? DYNPG_SAMPLED : DYNPG_EXACT;
        config.horizon = options & 4 ? 3 : 0;
        config.trace.policy = DYNPG_CURRENT;
        check_resuming(options & 8 ? large : small, config);
        check_memory(options & 8 ? large : small, config);
    }
}

TEST(sequences, have_the_values_of_time_0)
{
    g_autoptr(Model) model = random_model(9, (Sizes){6, 3, 3, 1, .ends = true});
    const DynpgMdp *mdp = &model->mdp;
    DynpgConfig config = config_of(DYNPG_DYNPG, 1, 0);
    config.horizon = 3;
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    double values[8], q[MOST_PAIRS];
    DynpgScore score;
    for (size_t count = 1; count <= 3; count++) {
        const double *policies = trial->result.kept, *first = policies + (count - 1) * mdp->pair_count;
        DynpgStatus status =
            dynpg_evaluate_sequence(mdp, trial->solution, 3, policies, count, NULL, values, q, &score);
        g_assert_cmpint(status, ==, count == 2 ? DYNPG_INVALID : DYNPG_OK);
        if (status != DYNPG_OK)
            continue;
        assert_near(score.value, value_from(mdp, &config, (Play){policies, count, 3}, mdp->initial), 1e-14);
        assert_near(score.gap, trial->solution->start_value - score.value, 0);
        for (uint32_t s = 0; s < mdp->state_count; s++) {
            double mean = 0;
            for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
                mean += first[pair] * q[pair];
            assert_near(values[s], mean, 1e-14);
        }
    }
}

/* A batch of 64 interactions is followed by 3 passes of 4 steps. */
TEST(advance, waits_for_all_steps_of_a_batch)
{
    g_autoptr(Model) model = random_model(8, (Sizes){6, 3, 3, 1});
    DynpgConfig config = {DYNPG_ACTOR_CRITIC,
                          DYNPG_SAMPLED,
                          0.8,
                          .schedule = {DYNPG_CONSTANT, 0.1},
                          .update = DYNPG_CLIP,
                          .batch = 64,
                          .streams = 4,
                          .passes = 3,
                          .minibatch = 16,
                          .stop = {.interactions = 640, .converged = true},
                          .trace.every = 1};
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    for (size_t row = 0; row <= 10; row++) {
        assert_near(column_at(trial, row, DYNPG_INTERACTIONS), 64 * (double)row, 0);
        assert_near(column_at(trial, row, DYNPG_STEPS), 12 * (double)row, 0);
    }
    /* It converges at the same point, wherever it pauses. */
    config.epsilon = last_of(trial, DYNPG_GAP_MAX) * 1.02;
    check_resuming(model, config);
}
