/* Schedules, optimisers and updates with exact gradients, against their definitions written out for one pair at a
 * time. */
#include "dynpg/plan.h"
#include "engine/fixtures.h"
#include "engine/solve/bellman.h"

enum { MOST_PAIRS = 160, MOST_STATES = 16, EPOCHS = 3, STEPS = 9 };

/* NOLINTBEGIN(bugprone-macro-parentheses): s and p are names to declare */
#define EACH_STATE(s) for (uint32_t s = 0; s < mdp->state_count; s++)
#define EACH_PAIR(p, s) for (uint32_t p = mdp->first_pair[s]; p < mdp->first_pair[s + 1]; p++)
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    const DynpgMdp *mdp;
    const DynpgConfig *config;
    double theta[MOST_PAIRS], policy[MOST_PAIRS], first[MOST_PAIRS], second[MOST_PAIRS];
    double old[MOST_PAIRS], old_advantages[MOST_PAIRS], old_weights[MOST_STATES];
    int moves; /* since the optimiser started */
} Reference;

static void set_softmax(const DynpgMdp *mdp, const double *theta, double *policy)
{
    g_autofree double *found = reference_softmax(mdp, theta);
    memcpy(policy, found, mdp->pair_count * sizeof *found);
}

static void centre(const Reference *r, const double *q, double *advantages)
{
    const DynpgMdp *mdp = r->mdp;
    EACH_STATE (s) {
        double mean = 0;
        EACH_PAIR (p, s)
            mean += r->policy[p] * q[p];
        EACH_PAIR (p, s)
            advantages[p] = q[p] - mean;
    }
}

/* By bisection on the shift. */
static void project(Reference *r, const double *q, double size)
{
    const DynpgMdp *mdp = r->mdp;
    EACH_STATE (s) {
        double low = -1e3, high = 1e3;
        for (int i = 0; i < 70; i++) {
            double middle = (low + high) / 2, total = 0;
            EACH_PAIR (p, s)
                total += fmax(r->policy[p] + size * q[p] - middle, 0);
            low = total > 1 ? middle : low;
            high = total > 1 ? high : middle;
        }
        EACH_PAIR (p, s)
            r->policy[p] = fmax(r->policy[p] + size * q[p] - low, 0);
    }
}

static void step_within_region(Reference *r, const double *weights, const double *advantages)
{
    const DynpgMdp *mdp = r->mdp;
    double total = 0, curvature = 0, theta[MOST_PAIRS], policy[MOST_PAIRS];
    EACH_STATE (s) {
        total += mdp->action_count[s] ? weights[s] : 0;
        EACH_PAIR (p, s)
            curvature += weights[s] * r->policy[p] * advantages[p] * advantages[p];
    }
    double size = sqrt(2 * r->config->kl * total / curvature) / 0.8, divergence;
    do {
        size *= 0.8;
        divergence = 0;
        for (uint32_t p = 0; p < mdp->pair_count; p++)
            theta[p] = r->theta[p] + size * advantages[p];
        set_softmax(mdp, theta, policy);
        EACH_STATE (s)
            EACH_PAIR (p, s)
                divergence += weights[s] / total * r->policy[p] * log(r->policy[p] / policy[p]);
    } while (divergence > r->config->kl);
    memcpy(r->theta, theta, sizeof theta);
}

static double optimise(Reference *r, uint32_t p, double g)
{
    const DynpgOptimizer *o = &r->config->optimizer;
    if (o->kind == DYNPG_SGD)
        return g;
    if (o->kind == DYNPG_MOMENTUM)
        return r->first[p] = o->beta * r->first[p] + g;
    r->first[p] = o->beta1 * r->first[p] + (1 - o->beta1) * g;
    r->second[p] = o->beta2 * r->second[p] + (1 - o->beta2) * g * g;
    return r->first[p] / (1 - pow(o->beta1, r->moves)) /
           (sqrt(r->second[p] / (1 - pow(o->beta2, r->moves))) + o->eps);
}

static void step(Reference *r, int n, double size, const double *weights, const double *hard_q)
{
    const DynpgMdp *mdp = r->mdp;
    const DynpgConfig *config = r->config;
    double q[MOST_PAIRS] = {0}, advantages[MOST_PAIRS] = {0};
    if (config->update == DYNPG_PROJECTED) {
        project(r, hard_q, size);
        return;
    }
    for (uint32_t p = 0; p < mdp->pair_count; p++)
        q[p] = hard_q[p] - config->entropy * log(r->policy[p]);
    centre(r, q, advantages);
    if (config->update == DYNPG_CLIP) {
        if (n % (int)config->passes == 0) {
            memcpy(r->old, r->policy, sizeof r->old);
            memcpy(r->old_advantages, advantages, sizeof advantages);
            memcpy(r->old_weights, weights, sizeof r->old_weights);
        }
        for (uint32_t p = 0; p < mdp->pair_count; p++) {
            double ratio = r->policy[p] / r->old[p], a = r->old_advantages[p];
            q[p] = ratio * a <= CLAMP(ratio, 1 - config->clip, 1 + config->clip) * a ? a : 0;
        }
        centre(r, q, advantages);
        weights = r->old_weights;
    }
    r->moves++;
    if (config->update == DYNPG_TRUST_REGION)
        step_within_region(r, weights, advantages);
    else
        EACH_STATE (s)
            EACH_PAIR (p, s)
                r->theta[p] += size * optimise(r, p,
                                               (config->update == DYNPG_NATURAL ? 1 : weights[s] * r->policy[p]) *
                                                   advantages[p]);
    set_softmax(mdp, r->theta, r->policy);
}

static double size_of(const DynpgConfig *config, int epoch, int n)
{
    const DynpgSchedule *schedule = &config->schedule;
    if (schedule->kind == DYNPG_LIST)
        return schedule
            ->step_sizes[MIN((size_t)(config->algorithm == DYNPG_PG ? n : epoch), schedule->step_size_count - 1)];
    return schedule->step_size * (schedule->kind == DYNPG_POWER       ? pow(n + 1, -schedule->power)
                                  : schedule->kind == DYNPG_GEOMETRIC ? pow(schedule->ratio, n)
                                                                      : 1);
}

/* V ← Σ π·(Q − τ·log π), where Q is the look-ahead of V as it was. */
static void back_up(const Reference *r, double *values, double *q)
{
    const DynpgMdp *mdp = r->mdp;
    bellman_backup(mdp, r->config->gamma, values, q, NULL);
    EACH_STATE (s) {
        values[s] = 0;
        EACH_PAIR (p, s)
            values[s] += r->policy[p] > 0 ? r->policy[p] * (q[p] - r->config->entropy * log(r->policy[p])) : 0;
    }
}

/* Adds where the visits lead to the next ones. */
static void spread(const Reference *r, const double *visits, double *next)
{
    const DynpgMdp *mdp = r->mdp;
    EACH_STATE (s)
        EACH_PAIR (p, s)
            for (uint32_t t = mdp->first_transition[p]; t < mdp->first_transition[p + 1]; t++)
                next[mdp->next[t]] += r->config->gamma * visits[s] * r->policy[p] * mdp->probability[t];
}

static Reference fresh(const DynpgMdp *mdp, const DynpgConfig *config, double *start)
{
    Reference r = {mdp, config};
    uniform_policy(mdp, r.policy);
    EACH_STATE (s)
        start[s] = mdp->action_count[s] ? 1.0 / (mdp->state_count - mdp->terminal_count) : 0;
    return r;
}

static Reference follow_pg(const DynpgMdp *mdp, const DynpgConfig *config)
{
    double start[MOST_STATES] = {0}, q[MOST_PAIRS];
    Reference r = fresh(mdp, config, start);
    for (int n = 0; n < EPOCHS * STEPS; n++) {
        double values[MOST_STATES] = {0}, visits[MOST_STATES] = {0}, next[MOST_STATES];
        for (int sweep = 0; sweep < 75; sweep++) {
            back_up(&r, values, q);
            spread(&r, visits, memcpy(next, start, sizeof next));
            memcpy(visits, next, sizeof next);
        }
        step(&r, n, size_of(config, 0, n), visits, q);
    }
    return r;
}

static Reference follow_epochs(const DynpgMdp *mdp, const DynpgConfig *config)
{
    double start[MOST_STATES] = {0}, values[MOST_STATES] = {0}, q[MOST_PAIRS];
    Reference r;
    for (int epoch = 0; epoch < EPOCHS; epoch++) {
        if (!epoch || !config->warm_start)
            r = fresh(mdp, config, start);
        bellman_backup(mdp, config->gamma, values, q, NULL);
        int steps = config->schedule.kind == DYNPG_LIST ? (int)config->schedule.epoch_steps[MIN(epoch, 1)] : STEPS;
        for (int n = 0; n < steps; n++)
            step(&r, n, size_of(config, epoch, n), start, q);
        back_up(&r, values, q);
    }
    return r;
}

/* Each pair has a feature of its own, of this value. */
static DynpgFeatures own_features(const DynpgMdp *mdp, double value)
{
    static uint32_t counting[MOST_PAIRS + 1];
    static double values[MOST_PAIRS];
    for (uint32_t p = 0; p < MOST_PAIRS; p++) {
        counting[p + 1] = p + 1;
        values[p] = value;
    }
    return (DynpgFeatures){mdp->pair_count, counting, counting, values};
}

static DynpgConfig any_rule(GRand *random)
{
    static const double sizes[] = {0.7, 0.2};
    static const uint64_t counts[] = {11, 8};
    const DynpgUpdate updates[] = {DYNPG_PLAIN, DYNPG_NATURAL, DYNPG_PROJECTED, DYNPG_CLIP, DYNPG_TRUST_REGION};
    const DynpgScheduleKind kinds[] = {DYNPG_CONSTANT, DYNPG_POWER, DYNPG_GEOMETRIC, DYNPG_LIST};
    DynpgConfig config = {
        .gamma = 0.6, .epsilon = 1, .stop.steps = (uint64_t)EPOCHS * STEPS, .clip = 0.05, .passes = 4, .kl = 0.001};
    config.schedule = (DynpgSchedule){.step_size = 0.3, STEPS, .power = 0.7, 1.04, sizes, counts, 2, 2};
    config.optimizer = (DynpgOptimizer){.beta = 0.6, 0.8, 0.95, 1e-3};
    config.algorithm = (DynpgAlgorithm)g_rand_int_range(random, 0, DYNPG_DYNAC + 1);
    config.update = updates[g_rand_int_range(random, 0, G_N_ELEMENTS(updates))];
    config.schedule.kind = kinds[g_rand_int_range(random, 0, G_N_ELEMENTS(kinds))];
    config.optimizer.kind = (DynpgOptimizerKind)g_rand_int_range(random, 0, DYNPG_ADAM + 1);
    config.entropy = g_rand_int_range(random, 0, 3) ? 0 : 0.1;
    config.warm_start = g_rand_int_range(random, 0, 3) == 0;
    return config;
}

/* On the kernels' own table, and through a function. Features of −1 give the table's policy too, with θ negated,
 * but their natural gradient has to be fitted. */
TEST(exact_rules, every_combination_follows_its_definition)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(15);
    int checked[DYNPG_TRUST_REGION + 1] = {0};
    for (uint32_t i = 0; i < 1500; i++) {
        g_autoptr(Model) model = random_model(i, (Sizes){11, i % 4 ? 4 : 11, 3, 1, .ends = i % 2});
        const DynpgMdp *mdp = &model->mdp;
        DynpgConfig config = any_rule(random);
        config.features = i % 3 ? own_features(mdp, i % 3 == 1 ? 1 : -1) : (DynpgFeatures){0};
        bool is_fitted = i % 3 == 2 && (config.update == DYNPG_NATURAL || config.update == DYNPG_TRUST_REGION);
        /* Adam would see the constant by which a state's fitted step differs from its advantages. */
        if (dynpg_config_flaw(&config, mdp) || (is_fitted && config.optimizer.kind == DYNPG_ADAM) ||
            (checked[config.update] >= 60))
            continue;
        g_test_message("case %u: algorithm %d, update %d, schedule %d, optimiser %d", i, config.algorithm,
                       config.update, config.schedule.kind, config.optimizer.kind);
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        Reference r = config.algorithm == DYNPG_PG ? follow_pg(mdp, &config) : follow_epochs(mdp, &config);
        for (uint32_t p = 0; p < mdp->pair_count; p++)
            assert_near(trial->result.probabilities[p], r.policy[p], is_fitted ? 1e-7 : 1e-9);
        checked[config.update]++;
    }
    for (DynpgUpdate update = 0; update <= DYNPG_TRUST_REGION; update++)
        g_assert_true(checked[update] >= 15 || update == DYNPG_GREEDY);
}

TEST(exact_rules, simultaneous_pg_trains_every_time_at_once)
{
    enum { HORIZON = 4 };
    g_autoptr(Model) model = random_model(3, (Sizes){9, 4, 3, 1, .ends = true});
    const DynpgMdp *mdp = &model->mdp;
    for (unsigned i = 0; i < 3; i++) {
        DynpgConfig config = {DYNPG_PG,
                              .gamma = i ? 0.8 : 1,
                              .horizon = HORIZON,
                              .schedule = {DYNPG_CONSTANT, 2},
                              .entropy = i == 2 ? 0.2 : 0,
                              .stop.steps = STEPS};
        Reference by_time[HORIZON];
        double start[MOST_STATES] = {0}, q[HORIZON][MOST_PAIRS];
        for (int t = 0; t < HORIZON; t++)
            by_time[t] = fresh(mdp, &config, start);
        for (int n = 0; n < STEPS; n++) {
            double values[MOST_STATES] = {0}, visits[HORIZON + 1][MOST_STATES] = {{0}};
            memcpy(visits[0], start, sizeof start);
            for (int t = HORIZON; t-- > 0;)
                back_up(by_time + t, values, q[t]);
            for (int t = 0; t < HORIZON; t++) {
                spread(by_time + t, visits[t], visits[t + 1]);
                step(by_time + t, n, 2, visits[t], q[t]);
            }
        }
        g_autoptr(Trial) trial = trial_run(model, config, 0);
        for (size_t t = 0; t < HORIZON; t++)
            for (uint32_t p = 0; p < mdp->pair_count; p++)
                assert_near(trial->result.kept[(HORIZON - 1 - t) * mdp->pair_count + p], by_time[t].policy[p],
                            1e-12);
    }
}

TEST(exact_rules, dynac_with_a_horizon_is_dynpg)
{
    g_autoptr(Model) model = random_model(4, (Sizes){9, 4, 3, 1});
    DynpgConfig config = {DYNPG_DYNPG, .gamma = 1, .horizon = 5, .schedule = {DYNPG_CONSTANT, 2, 7}};
    g_autoptr(Trial) dynpg = trial_run(model, config, 0);
    config.algorithm = DYNPG_DYNAC;
    g_autoptr(Trial) dynac = trial_run(model, config, 0);
    assert_near(dynac->result.point[DYNPG_EPOCHS], 5, 0);
    for (size_t i = 0; i < 5 * (size_t)model->mdp.pair_count; i++)
        assert_near(dynac->result.kept[i], dynpg->result.kept[i], 0);
}

TEST(exact_rules, greedy_shares_among_ties_in_one_step)
{
    g_autoptr(Model) model =
        model_from("{'states': 1, 'transitions': [[0, 0, null, 1, 100], [0, 1, null, 1, 99.99999999995],"
                   "[0, 2, null, 1, 99.9999999998], [0, 3, null, 1, -1]]}");
    g_autoptr(Trial) trial =
        trial_run(model, (DynpgConfig){DYNPG_PSDP, .gamma = 0.5, .update = DYNPG_GREEDY, .stop.epochs = 3}, 0);
    for (size_t p = 0; p < 4; p++)
        assert_near(trial->result.probabilities[p], p < 2 ? 0.5 : 0, 0);
    assert_near(trial->result.point[DYNPG_STEPS], 3, 0);
}

TEST(exact_rules, the_theorem_of_pg_sets_its_step)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, null, 1, -5], [0, 1, null, 1, 3]]}");
    g_autoptr(Trial) trial =
        trial_run(model, (DynpgConfig){DYNPG_PG, .gamma = 0.5, .schedule.kind = DYNPG_THEORY, .stop.steps = 1}, 0);
    /* η = 0.5³/(8·5), and the logits move apart by η·8/2. */
    assert_near(trial->result.probabilities[1], 1 / (1 + exp(-4.0 / 320)), 1e-15);
}

/* Two states share a feature, so the natural step is the mean of their advantages, weighted by μ·π·(1 − π). */
TEST(exact_rules, the_natural_gradient_of_features_is_a_weighted_fit)
{
    g_autoptr(Model) model = model_from("{'states': 2, 'transitions': [[0, 0, null, 1, 1], [0, 1, null, 1, 0], [1, "
                                        "0, null, 1, -2], [1, 1, null, 1, 0]]}");
    DynpgConfig config = {.gamma = 0.5,
                          .train_from = (const double[]){0.9, 0.1},
                          .schedule = {DYNPG_CONSTANT, 0.5, 1},
                          .update = DYNPG_NATURAL,
                          .init.weights = (const double[]){0.3},
                          .stop.epochs = 1};
    config.features =
        (DynpgFeatures){1, (const uint32_t[]){0, 1, 1, 2, 2}, (const uint32_t[]){0, 0}, (const double[]){1, 3}};
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    double first = 0.9 / (2 + 2 * cosh(0.3)), second = 0.1 / (2 + 2 * cosh(0.9));
    assert_near(trial->result.weights[0], 0.3 + 0.5 * (first * 1 * 1 + second * 3 * -2) / (first + second * 9),
                1e-9);
}

static void check_auto(const Model *model, DynpgConfig config, double scale)
{
    g_test_message("algorithm %d, update %d, optimiser %d, %u features", config.algorithm, config.update,
                   config.optimizer.kind, config.features.count);
    g_autoptr(Trial) trial = trial_run(model, config, 0);
    g_assert_cmpfloat(trial->result.point[DYNPG_GAP_MAX], <=, (config.features.count ? 0.05 : 0.01) * scale);
}

TEST(exact_rules, auto_solves_with_every_update_and_optimiser_at_any_scale)
{
    const double scales[] = {1e-30, 1, 1e30};
    for (unsigned i = 0; i < 2 * 2 * 3 * 6; i++) {
        double scale = scales[(i + i / 3 + i / 12) % 3];
        g_autoptr(Model) model = random_model(i, (Sizes){12, 5, 3, scale, .ends = i % 5 == 0});
        DynpgConfig config = {i % 2 ? DYNPG_PG : DYNPG_DYNPG,
                              .gamma = 0.8,
                              0.01 * scale,
                              .update = i / 12,
                              .optimizer.kind = i / 4 % 3,
                              .stop = {.steps = 20000, .converged = true}};
        config.features = i / 2 % 2 ? own_features(&model->mdp, -2) : (DynpgFeatures){0};
        dynpg_config_choose(&config, DYNPG_CHOOSE_BETAS);
        if (!dynpg_config_flaw(&config, &model->mdp))
            check_auto(model, config, scale);
    }
}
