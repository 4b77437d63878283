/* What a caller of the library can get wrong is refused, with the field's name. */
#include "engine/fixtures.h"

TEST(flaws, of_an_mdp_name_the_array)
{
    g_autoptr(Model) model = ring_model(2);
    uint32_t beyond[8] = {9};
    double wrong[8] = {NAN};
    DynpgMdp sound = model->mdp, mdp;
    g_assert_null(dynpg_mdp_flaw(&sound));
#define ASSERT_REFUSED(array, value) \
    mdp = sound; \
    mdp.array = (value); \
    assert_contains(dynpg_mdp_flaw(&mdp), #array ":"); \
    g_assert_cmpint(dynpg_mdp_prepare(&mdp), ==, DYNPG_INVALID)
    ASSERT_REFUSED(first_pair, beyond);
    ASSERT_REFUSED(first_transition, beyond);
    ASSERT_REFUSED(next, beyond);
    ASSERT_REFUSED(probability, wrong);
    ASSERT_REFUSED(reward, wrong);
    ASSERT_REFUSED(reward_std, wrong);
    ASSERT_REFUSED(initial, wrong);
    ASSERT_REFUSED(copies, wrong);
    assert_contains(dynpg_mdp_flaw(&(DynpgMdp){.pair_count = 1}), "NULL");
}

TEST(flaws, an_unprepared_mdp_is_not_solved)
{
    g_autoptr(Model) model = ring_model(2);
    DynpgSolution *solution;
    dynpg_mdp_release(&model->mdp);
    g_assert_cmpint(dynpg_solve(&model->mdp, 0.5, 0, NULL, &solution), ==, DYNPG_INVALID);
}

TEST(flaws, of_a_configuration_name_the_field)
{
    const struct {
        const char *field;
        DynpgConfig config;
    } cases[] = {
        {"algorithm", {.algorithm = 99, .epsilon = 1}},
        {"gamma", {.gamma = NAN, .epsilon = 1}},
        {"epsilon", {.epsilon = 0}},
        {"watched_count", {.epsilon = 1, .trace.watched_count = DYNPG_MAX_WATCHED + 1}},
        {"watched:", {.epsilon = 1, .trace = {.watched_count = 1, .watched = {4}}}},
        {"delta", {.gradient = DYNPG_SAMPLED, .epsilon = 1, .schedule.kind = DYNPG_THEORY}},
        {"steps", {.epsilon = 1, .schedule = {DYNPG_CONSTANT, 1}}},
        {"gradient", {DYNPG_VALUE_ITERATION, DYNPG_SAMPLED, .epsilon = 1}},
    };
    g_autoptr(Model) model = ring_model(2);
    g_autoptr(Trial) sound = trial_new(model, (DynpgConfig){0}, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        DynpgStudy *study;
        assert_contains(dynpg_config_flaw(&cases[i].config, sound->mdp), cases[i].field);
        g_assert_cmpint(dynpg_study_create(sound->mdp, sound->solution, &cases[i].config, &study), ==,
                        DYNPG_INVALID);
    }
}
