/* Generators against the figures that their sources publish. */
#include "formats/generators/generator.h"
#include "formats/reading.h"

static Upload *generate(const char *name, const char *params, double gamma)
{
    g_autofree char *call =
        g_strdelimit(g_strdup_printf("{`generator`: `%s`, `params`: {%s}}", name, params), "`", '"');
    g_autoptr(GError) error = NULL;
    Upload *upload = try_upload(call, strlen(call), (UploadOptions){.gamma = gamma}, &error);
    g_assert_no_error(error);
    return upload;
}

TEST(generators, have_the_known_values)
{
    const struct {
        const char *name, *params, *state;
        double gamma, value, tolerance;
    } cases[] = {
        {"committal", "", "2", 0.99, 0.99 * 1.25 * 1.99, 1e-14},
        /* Russell and Norvig's 0.705 at γ = 1 counts the −0.04 of the cell that is left, also on the last move. */
        {"gridworld", "", "8", 1 - 1e-9, 0.705 + 0.04, 5e-4},
        {"gridworld", "`map`: [`S#G`, `...`], `slip`: 0, `step_reward`: 0", "0", 0.5, 0.125, 0},
        {"frozen_lake", "", "0", 0.99, 0.542026, 1e-6},
        {"frozen_lake", "`map`: `8x8`", "0", 0.99, 0.414640, 1e-6},
        {"frozen_lake", "`slippery`: false", "0", 0.5, 1.0 / 32, 0},
        {"cliff_walking", "", "36", 0.9, -(1 - pow(0.9, 13)) / 0.1, 1e-12},
        {"river_swim", "", "0", 0.1, 5 / 0.9, 1e-9},
        {"river_swim", "", "5", 1e-12, 3000, 1e-6},
        {"chain", "`slip`: 0", "0", 0.9, pow(0.9, 4) * 100, 1e-12},
        {"combination_lock", "`actions`: 5, `seed`: 9", "0", 0.9, pow(0.9, 9), 1e-15},
        {"forest", "", "0", 0.9, 26.244, 1e-12},
        /* Puterman's section 6.4.4 */
        {"inventory", "", "0", 0.9, 17.5318, 1e-4},
        {"inventory", "", "3", 0.9, 27.5318, 1e-4},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Upload) upload = generate(cases[i].name, cases[i].params, cases[i].gamma);
        assert_near(optimal_value(upload, cases[i].state), cases[i].value, cases[i].tolerance);
    }
}

TEST(generators, garnets_have_distinct_branches_and_follow_their_seed)
{
    g_autoptr(Upload) first = generate("garnet", "`states`: 6, `actions`: 3, `branches`: 6", 0.9);
    g_autoptr(Upload) again = generate("garnet", "`states`: 6, `actions`: 3, `branches`: 6, `seed`: 0", 0.9);
    g_autoptr(Upload) other = generate("garnet", "`states`: 6, `actions`: 3, `branches`: 6, `seed`: 1", 0.9);
    const DynpgMdp *mdp = &first->model->mdp;
    assert_same_model(first, again);
    g_assert_cmpstr(first->digest.text, !=, other->digest.text);
    g_assert_cmpuint(mdp->pair_count, ==, 18);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        unsigned reached = 0;
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            reached |= 1U << mdp->next[t];
        g_assert_cmpuint(reached, ==, 63);
    }
}

TEST(generators, refuse_what_cannot_be_made)
{
    assert_text_refused("{`generator`: `garnet`, `params`: {`states`: 1e7, `actions`: 100}}", "5000000000|limit");
    assert_text_refused("{`generator`: `garnet`, `params`: {`states`: 2, `branches`: 3}}", "branches");
    assert_text_refused("{`generator`: `gridworld`, `params`: {`map`: `S.\\n.x`}}", "map|row 2, column 2");
    assert_text_refused("{`generator`: `gridworld`, `params`: {`map`: [`S.`, `G`]}}", "map|row 2");
}
