/* Each algorithm's steps against finite differences of the objective that the paper gives it. */
#include "engine/fixtures.h"
#include "engine/solve/bellman.h"

static const double discount = 0.8;
static const Sizes shape = {5, 4, 3, 1, .ends = true, .has_noise = true};

/* The mean over the non-terminal states of V^π; or, with ahead, of one step of π followed by that value. */
static double objective(const DynpgMdp *mdp, const double *logits, const double *ahead, double *values)
{
    g_autofree double *policy = reference_softmax(mdp, logits),
                      *stationary = reference_values(mdp, discount, policy);
    double total = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double value = ahead ? 0 : stationary[s];
        for (uint32_t pair = mdp->first_pair[s]; ahead && pair < mdp->first_pair[s + 1]; pair++)
            value += policy[pair] * pair_value(mdp, discount, ahead, pair);
        total += value;
        if (values)
            values[s] = value;
    }
    return total / (mdp->state_count - mdp->terminal_count);
}

static void ascend_numerically(const DynpgMdp *mdp, double *logits, const double *ahead, double step_size)
{
    g_autofree double *moved = g_new(double, mdp->pair_count);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        double at = logits[pair], h = 1e-5;
        logits[pair] = at + h;
        double above = objective(mdp, logits, ahead, NULL);
        logits[pair] = at - h;
        moved[pair] = at + step_size * (above - objective(mdp, logits, ahead, NULL)) / (2 * h);
        logits[pair] = at;
    }
    memcpy(logits, moved, mdp->pair_count * sizeof *logits);
}

static double *train_numerically(const DynpgMdp *mdp, const DynpgConfig *config)
{
    bool is_pg = config->algorithm == DYNPG_PG;
    g_autofree double *logits = g_new(double, mdp->pair_count), *ahead = g_new0(double, mdp->state_count + 1);
    for (uint64_t h = 0; h < (is_pg ? 1 : config->stop.epochs); h++) {
        memset(logits, 0, mdp->pair_count * sizeof *logits);
        for (uint64_t n = 0; n < (is_pg ? config->stop.steps : config->schedule.steps); n++)
            ascend_numerically(mdp, logits, is_pg ? NULL : ahead, config->schedule.step_size);
        g_autofree double *before = g_memdup2(ahead, (mdp->state_count + 1) * sizeof *ahead);
        objective(mdp, logits, before, ahead);
    }
    return reference_softmax(mdp, logits);
}

static void compare(DynpgGradient gradient, uint32_t models, double tolerance)
{
    for (uint32_t seed = 0; seed < models; seed++)
        for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_DYNAC; algorithm++) {
            g_autoptr(Model) model = random_model(seed, shape);
            DynpgConfig config = {algorithm,
                                  gradient,
                                  discount,
                                  .schedule = {DYNPG_CONSTANT, 4, 3},
                                  .batch = 200000,
                                  .critic_samples = 100000,
                                  .baseline = seed % 2};
            config.stop = algorithm == DYNPG_PG ? (DynpgStop){.steps = 3} : (DynpgStop){.epochs = 3};
            g_autoptr(Trial) trial = trial_run(model, config, seed);
            g_autofree double *expected = train_numerically(&model->mdp, &config);
            for (uint32_t pair = 0; pair < model->mdp.pair_count; pair++)
                assert_near(trial->result.probabilities[pair], expected[pair], tolerance);
        }
}

TEST(gradients, exact) { compare(DYNPG_EXACT, 20, 1e-8); }

TEST(gradients, sampled_in_large_batches) { compare(DYNPG_SAMPLED, 2, 0.01); }

/* A network in float64, with the weights laid out as in config.h. The caller frees the logits, which are by pair.
 */
static double *network_logits(const DynpgMdp *mdp, const DynpgNetwork *network, const double *weights)
{
    enum { WIDEST = 32 };
    uint32_t sizes[DYNPG_MAX_LAYERS + 1];
    dynpg_layer_sizes(network, mdp, sizes);
    double *logits = g_new(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double in[WIDEST] = {0}, out[WIDEST] = {0};
        for (uint32_t k = 0; k < sizes[0]; k++)
            in[k] = mdp->observations ? mdp->observations[s * sizes[0] + k] : k == s;
        const double *layer = weights;
        for (uint32_t i = 0; i < network->layers; layer += (size_t)(sizes[i] + 1) * sizes[i + 1], i++) {
            for (uint32_t j = 0; j < sizes[i + 1]; j++) {
                out[j] = layer[sizes[i] * sizes[i + 1] + j];
                for (uint32_t k = 0; k < sizes[i]; k++)
                    out[j] += in[k] * layer[k * sizes[i + 1] + j];
            }
            for (uint32_t j = 0; j < sizes[i + 1]; j++)
                in[j] = network->activation == DYNPG_RELU ? fmax(out[j], 0) : tanh(out[j]);
        }
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            logits[pair] = out[mdp->action_label ? mdp->action_label[pair] : pair - mdp->first_pair[s]];
    }
    return logits;
}

static double slope_along(const DynpgMdp *mdp, const DynpgConfig *config, double *weights, size_t i)
{
    const double at = weights[i], h = 1e-6;
    g_autofree double *nothing = config->algorithm == DYNPG_PG ? NULL : g_new0(double, mdp->state_count + 1);
    weights[i] = at + h;
    g_autofree double *above = network_logits(mdp, &config->network, weights);
    weights[i] = at - h;
    g_autofree double *below = network_logits(mdp, &config->network, weights);
    weights[i] = at;
    return (objective(mdp, above, nothing, NULL) - objective(mdp, below, nothing, NULL)) / (2 * h);
}

/* One step of size 1, whose error may be this share of the gradient's largest entry. */
static void compare_network(const Model *model, DynpgConfig config, uint32_t seed, double tolerance)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t count = dynpg_weight_count(&config, &model->mdp);
    g_autofree double *weights = g_new(double, count), *slopes = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        weights[i] = (float)g_rand_double_range(random, -0.5, 0.5);
    config.gamma = discount;
    config.schedule = (DynpgSchedule){DYNPG_CONSTANT, 1, config.algorithm != DYNPG_PG};
    config.init.weights = weights;
    config.stop.steps = 1;
    g_autoptr(Trial) trial = trial_run(model, config, seed);
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(slopes[i] = slope_along(&model->mdp, &config, weights, i)));
    g_assert_cmpfloat(largest, >, 1e-3);
    for (size_t i = 0; i < count; i++)
        assert_near(trial->result.weights[i] - weights[i], slopes[i], tolerance * largest);
}

static void compare_networks(DynpgGradient gradient, uint32_t models, double tolerance)
{
    const DynpgNetwork networks[] = {{3, {5, 19}}, {2, {17}, DYNPG_RELU}, {1}};
    for (uint32_t seed = 0; seed < models; seed++) {
        g_autoptr(Model) model = random_model(seed, shape);
        if (seed % 2)
            observe_randomly(model, 3);
        for (DynpgAlgorithm algorithm = DYNPG_DYNPG; algorithm <= DYNPG_PG; algorithm++)
            compare_network(model,
                            (DynpgConfig){algorithm, gradient, .batch = gradient == DYNPG_SAMPLED ? 400000 : 0,
                                          .network = networks[seed % G_N_ELEMENTS(networks)]},
                            seed, tolerance);
    }
}

TEST(gradients, exact_through_networks) { compare_networks(DYNPG_EXACT, 12, 1e-4); }

TEST(gradients, sampled_through_networks) { compare_networks(DYNPG_SAMPLED, 2, 0.05); }
