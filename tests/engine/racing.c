/* Sampled DynPG with carry-over and paired episodes. */
#include "engine/fixtures.h"
#include "engine/policies/evidence.h"
#include "engine/sampling/action_returns.h"
#include "engine/solve/bellman.h"

static DynpgConfig racing(double gamma, uint64_t interactions)
{
    return (DynpgConfig){.gradient = DYNPG_SAMPLED,
                         .gamma = gamma,
                         .update = DYNPG_NATURAL,
                         .stop.interactions = interactions,
                         .trace.density = 1,
                         .carry_over = true,
                         .paired = true};
}

/* Q of a first action that Λ follows. The caller frees it. */
static double *values_before_frozen(const Trial *trial, double gamma)
{
    const DynpgMdp *mdp = trial->mdp;
    g_autofree double *values = g_new0(double, mdp->state_count + 1);
    double *q = g_new(double, mdp->pair_count);
    for (size_t h = 0; (double)h < trial->result.point[DYNPG_EPOCHS]; h++) {
        bellman_backup(mdp, gamma, values, q, NULL);
        bellman_average(mdp, q, trial->result.kept + h * mdp->pair_count, values);
    }
    bellman_backup(mdp, gamma, values, q, NULL);
    return q;
}

TEST(racing, differences_of_returns_are_unbiased_and_pairing_makes_them_cheaper)
{
    enum { DRAWS = 20000, STATES = 6, ACTIONS = 5 };
    for (uint32_t seed = 0; seed < 4; seed++) {
        g_autoptr(Model) model =
            random_model(seed, (Sizes){STATES, ACTIONS, 3, 1, .ends = seed % 2, .has_noise = seed / 2});
        const DynpgMdp *mdp = &model->mdp;
        uint64_t costs[2] = {0};
        for (int is_paired = 0; is_paired <= 1; is_paired++) {
            /* So short a budget leaves Λ random, and different from epoch to epoch. */
            DynpgConfig config = racing(0.9, 300);
            config.schedule.epochs = 8;
            config.keep_policies = true;
            config.paired = is_paired;
            g_autoptr(Trial) trial = trial_run(model, config, seed);
            g_autofree double *q = values_before_frozen(trial, 0.9);
            Heat heat = {0};
            heat_allocate(&heat, trial->run);
            uint32_t races = 0;
            for (uint32_t s = 0; s < mdp->state_count; s++)
                if (mdp->action_count[s] > 1)
                    heat.races[races++] = (Race){s, 0, mdp->action_count[s]};
            uint32_t episodes = 0;
            for (Race *race = heat.races; race < heat.races + races; race++) {
                race->first = episodes;
                for (uint32_t a = 0; a < race->count; a++)
                    heat.pairs[episodes++] = mdp->first_pair[race->state] + a;
            }
            double sums[STATES * ACTIONS] = {0}, squares[STATES * ACTIONS] = {0};
            for (int i = 0; i < DRAWS; i++) {
                heat_play(&heat, trial->run, races);
                for (const Race *race = heat.races; race < heat.races + races; race++) {
                    costs[is_paired] += race->interactions;
                    for (uint32_t e = race->first; e < race->first + race->count; e++) {
                        double difference = heat.walk.returns[e] - heat.walk.returns[race->first];
                        sums[e] += difference;
                        squares[e] += difference * difference;
                    }
                }
            }
            for (const Race *race = heat.races; race < heat.races + races; race++)
                for (uint32_t e = race->first; e < race->first + race->count; e++)
                    assert_near(sums[e] / DRAWS, q[heat.pairs[e]] - q[heat.pairs[race->first]],
                                4.5 * sqrt(squares[e]) / DRAWS);
        }
        g_assert_cmpuint(costs[1], <, costs[0]);
    }
}

TEST(racing, a_race_costs_each_episode_s_moves_until_it_ends_or_meets_another)
{
    /* From state 0, two episodes meet after two moves, and a third ends at once. From state 4 both meet at once. */
    g_autoptr(Model) model = model_from("{'states': 6, 'transitions': [[0, 0, 1], [0, 1, 2], [0, 2, 5], [1, 0, 3], "
                                        "[2, 0, 3], [3, 0, 3], [4, 0, 3], [4, 1, 3]]}");
    DynpgConfig config = racing(0.9, 100000);
    config.schedule.epochs = 6;
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    Heat heat = {0};
    heat_allocate(&heat, trial->run);
    heat.races[0] = (Race){0, 0, 3};
    heat.races[1] = (Race){4, 3, 2};
    heat.races[2] = (Race){0, 5, 2};
    memcpy(heat.pairs, (uint32_t[]){0, 1, 2, 6, 7, 0, 1}, 7 * sizeof(uint32_t));
    heat_play(&heat, trial->run, 3);
    g_assert_cmpuint(heat.races[0].interactions, ==, (trial->run->at->epochs + 1) + 2 + 1);
    g_assert_cmpuint(heat.races[1].interactions, ==, 2);
    g_assert_cmpuint(heat.races[2].interactions, ==, 4);
}

TEST(racing, logits_are_the_weighted_mean_advantage_over_its_error)
{
    g_autoptr(Model) model = model_from("{'states': 1, 'transitions': [[0, 0, 0], [0, 1, 0]]}");
    Arena arena = {0};
    Evidence theta;
    evidence_allocate(&theta, &model->mdp, &arena);
    evidence_clear(&theta);
    const uint32_t pairs[] = {0, 1};
    evidence_step(&theta, 0, pairs, (double[]){7, 5}, 2);
    /* In epoch 1, a draw of epoch 0 has a quarter of the weight: the mean is (−2/4 + 1/4)/(5/4). */
    evidence_carry_over(&theta, 1);
    evidence_step(&theta, 0, pairs, (double[]){0, 0.25}, 2);
    double mean = -0.2, variance = 2.25 * 2.25 / 1.25, draws = 1.25 * 1.25 / (1 + 1.0 / 16), policy[2];
    evidence_policy(&theta, false, policy);
    assert_near(log(policy[1] / policy[0]), 8 * mean / sqrt(variance / draws), 1e-12);
    arena_free(&arena);
}

TEST(racing, the_scale_of_the_rewards_does_not_matter)
{
    g_autoptr(Model) small = random_model(5, (Sizes){12, 4, 3, 0x1p-200, .has_noise = true});
    g_autoptr(Model) large = random_model(5, (Sizes){12, 4, 3, 0x1p200, .has_noise = true});
    g_autoptr(Trial) first = trial_run(small, racing(0.95, 100000), 1);
    g_autoptr(Trial) second = trial_run(large, racing(0.95, 100000), 1);
    for (uint32_t pair = 0; pair < small->mdp.pair_count; pair++)
        assert_near(first->result.probabilities[pair], second->result.probabilities[pair], 0);
}

TEST(racing, a_model_without_a_choice_comes_to_its_end)
{
    g_autoptr(Model) model = model_from("{'states': 2, 'transitions': [[0, 0, 1, 1, 1], [1, 0, 0]]}");
    g_autoptr(Trial) trial = trial_run(model, racing(0.9, 1000), 1);
    assert_near(trial->result.point[DYNPG_INTERACTIONS], 1000, 0);
}
