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
