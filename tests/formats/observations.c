/* Observations: read, checked, written, and made by generators. */
#include "formats/npy.h"
#include "formats/reading.h"
#include "support/files.h"

#define TWO_STATES "`states`: [`a`, `b`], `transitions`: [[`a`, 0, `b`, 1, 1]]"

static void assert_observations(const Upload *upload, const double *expected, size_t count)
{
    g_assert_cmpuint(model_observed_numbers(upload->model), ==, count);
    g_assert_cmpint(memcmp(upload->model->mdp.observations, expected, count * sizeof(double)), ==, 0);
}

TEST(observations, are_hashed_and_come_back_from_the_formats_that_hold_them)
{
    g_autoptr(Upload) plain = upload_text("{" TWO_STATES "}");
    g_autoptr(Upload) upload = upload_text(
        "{" TWO_STATES ", `observations`: [[1, -0.0, 3e99], [4, 5.5, 6]], `observation_names`: [`x`, `ÿ`, `7`]}");
    g_autoptr(Upload) by_label = upload_text(
        "{" TWO_STATES
        ", `observations`: {`b`: [4, 5.5, 6], `a`: [1, 0, 3e99]}, `observation_names`: [`x`, `ÿ`, `7`]}");
    assert_observations(upload, (double[]){1, 0, 3e99, 4, 5.5, 6}, 6);
    assert_same_model(upload, by_label);
    g_assert_cmpint(json_integer_at(upload->facts, "observation_size"), ==, 3);
    g_assert_null(json_object_get(plain->facts, "observation_size"));
    g_assert_cmpstr(json_text_at(upload->facts, "hash"), !=, json_text_at(plain->facts, "hash"));
    g_assert_cmpstr(model_fingerprint(upload->model).text, !=, model_fingerprint(plain->model).text);
    for (unsigned f = 0; writable_format_names[f]; f++) {
        if (format_to_write(f) == &csv_format)
            continue;
        g_autoptr(GBytes) file = written(upload, format_to_write(f));
        g_autoptr(Upload) again = upload_bytes(g_bytes_get_data(file, NULL), g_bytes_get_size(file));
        assert_same_model(upload, again);
        g_assert_true(json_equal(json_object_get(again->facts, "observation_names"),
                                 json_object_get(upload->facts, "observation_names")));
    }
    g_autoptr(GError) error = NULL;
    g_autoptr(FILE) file = scratch_file(g_get_tmp_dir(), NULL);
    g_assert_false(csv_format.write(&(Export){upload->model}, file, &error));
    assert_contains(error->message, "observations");
}

TEST(observations, of_an_array_in_either_order)
{
    const double by_rows[] = {1, 2, 3, 4, 5, 6}, by_columns[] = {1, 4, 2, 5, 3, 6};
    for (int is_fortran = 0; is_fortran < 2; is_fortran++) {
        const double *p = (double[]){0, 1, 0, 1}, *r = (double[]){1, 2}, *x = is_fortran ? by_columns : by_rows;
        const NpyMember members[] = {{"P", "<f8", 8, {3, {1, 2, 2}, 4}, npy_fill_number, &p},
                                     {"R", "<f8", 8, {1, {2}, 2}, npy_fill_number, &r},
                                     {"observations", "<f8", 8, {2, {2, 3}, 6, is_fortran}, npy_fill_number, &x}};
        g_autoptr(Upload) upload = try_arrays(members, G_N_ELEMENTS(members), (UploadOptions){0}, NULL);
        assert_observations(upload, by_rows, 6);
    }
}

TEST(observations, that_are_wrong_are_refused_with_their_state)
{
    const char *const cases[][2] = {
        {"[[1], [2], [3]]", "3 for 2 states"},
        {"[[1, 2], [3]]", "state \"b\"|1 numbers|first state 2"},
        {"[[1], [null]]", "state \"b\"|finite"},
        {"[[1], [-Infinity]]", "state \"b\"|entry 0|finite"},
        {"[[1e101], [0]]", "state \"a\"|1e+100"},
        {"[[], []]", "from 1 to 4096"},
        {"[[[1]], [[2]]]", "state \"a\"|flat"},
        {"{`a`: [1], `c`: [2]}", "state \"b\"|none"},
        {"7", "must be a list"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text = g_strconcat("{" TWO_STATES ", `observations`: ", cases[i][0], "}", NULL);
        assert_text_refused(text, cases[i][1]);
    }
    g_autoptr(Upload) upload =
        upload_text("{" TWO_STATES ", `observations`: [1, 2], `observation_names`: [`x`, `y`]}");
    assert_remarks(upload, "observation_names was left out");
}

#define CELLS "`transitions`: [[`r0c1`, 0, `r0c0`], [`r0c0`, 0, `r0c1`]]"

TEST(observations, of_a_grid_are_its_coordinates_unless_the_file_has_its_own)
{
    g_autoptr(Upload) world = upload_text("{`generator`: `gridworld`, `params`: {`map`: [`S..`, `..G`]}}");
    assert_observations(world, (double[]){0, 0, 0, 1, 0, 2, 1, 0, 1, 1, 1, 2}, 12);
    g_autoptr(GBytes) table = written(world, &csv_format);
    g_autoptr(Upload) again =
        try_upload(g_bytes_get_data(table, NULL), g_bytes_get_size(table), (UploadOptions){.grid = "2x3"}, NULL);
    assert_observations(again, world->model->mdp.observations, 12);

    g_autoptr(Upload) moved =
        upload_with("{" CELLS ", `observations`: {`r0c1`: 7, `r0c0`: 5}}", (UploadOptions){.grid = "1x2"});
    assert_observations(moved, (double[]){5, 7}, 2);
    assert_refused_with("{" CELLS ", `observations`: [7, 5]}", (UploadOptions){.grid = "1x2"},
                        "observations|by label");
}

/* Where a step leads on average; NAN if it ends the episode. */
static double mean_next(const DynpgMdp *mdp, uint32_t state, uint32_t action, size_t dimension)
{
    uint32_t pair = mdp->first_pair[state] + action;
    double mean = 0;
    for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
        mean +=
            mdp->next[t] == mdp->state_count
                ? NAN
                : mdp->probability[t] * mdp->observations[(size_t)mdp->next[t] * mdp->observation_size + dimension];
    return mean;
}

static double mean_start(const DynpgMdp *mdp, size_t dimension)
{
    double mean = 0;
    for (size_t s = 0; s < mdp->state_count; s++)
        mean += mdp->initial[s] * mdp->observations[s * mdp->observation_size + dimension];
    return mean;
}

/* The figures are those of Gymnasium's step from the same point. */
TEST(observations, of_the_control_tasks_move_as_in_gymnasium)
{
    g_autoptr(Upload) car = upload_text("{`generator`: `mountain_car`, `params`: {`bins`: 5}}");
    g_autoptr(Upload) pole = upload_text("{`generator`: `cart_pole`, `params`: {`bins`: [3, 5, 5, 5]}}");
    const struct {
        const Upload *upload;
        uint32_t state, action;
        double next[4];
    } cases[] = {
        {car, 7, 2, {-0.7474295659431931, 0.002570434056806848}},
        {car, 13, 0, {-0.2675540249206767, 0.03244597507932334}},
        {car, 1, 1, {-1.2, 0.0}},
        {pole, 216, 1, {0.025, 1.4436359121462774, 0.0797, -1.508137739255072}},
        {pole, 158, 0, {-0.025, -1.4436359121462774, -0.0797, 1.508137739255072}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DynpgMdp *mdp = &cases[i].upload->model->mdp;
        for (size_t d = 0; d < mdp->observation_size; d++)
            assert_near(mean_next(mdp, cases[i].state, cases[i].action, d), cases[i].next[d], 1e-14);
    }
    g_assert_true(isnan(mean_next(&car->model->mdp, 23, 1, 0)) && isnan(mean_next(&pole->model->mdp, 198, 0, 0)));
    assert_near(mean_start(&car->model->mdp, 0), -0.5, 1e-14);
    assert_near(mean_start(&pole->model->mdp, 2), 0, 1e-14);
    assert_remarks(pole, NULL);
    /* The same bits on every machine. */
    g_assert_cmpstr(json_text_at(car->facts, "hash"), ==,
                    "d751534744e420967acd6e7150c839d6222b38b8504447b04bcad9963c160087");
    g_assert_cmpstr(json_text_at(pole->facts, "hash"), ==,
                    "7f2ac18810a358fb391dff1a3e8c3384fa426f86f23cd36af652d02fe9068156");

    g_autoptr(Upload) from_text = upload_text("{`generator`: `cart_pole`, `params`: {`bins`: `3x5x5x5`}}");
    assert_same_model(pole, from_text);
    assert_text_refused("{`generator`: `cart_pole`, `params`: {`bins`: [3, 3]}}", "params.bins|list of 4");
    assert_text_refused("{`generator`: `mountain_car`, `params`: {`bins`: 1}}", "params.bins|from 2");
    assert_text_refused("{`generator`: `cart_pole`, `params`: {`bins`: 4096}}", "limit");
}
