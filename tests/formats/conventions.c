/* Costs, counts, actions that are not available, and arrays in other shapes. */
#include "formats/npy.h"
#include "formats/reading.h"

#define HEADER "state,action,next,probability,reward\n"

TEST(conventions, an_infinite_loss_forbids_the_action_in_every_format)
{
    const char *const files[] = {
        (HEADER "0,0,0,1,2\n0,1,0,0.5,9\n0,1,0,0.5,-inf\n"),
        (HEADER "0,1,0,0,-Inf\n0,0,0,100 %,2\n0,0,0,0,-inf\n"),
        "state,action,next,cost\n0,0,0,−2\n0,1,0,Infinity\n",
        "{`transitions`: [[0, 0, 0, 1, 2], [0, 1, 0, 1, -Infinity]], `name`: `\\`-Infinity`}",
        "{`P`: [[[[1, 0, 2]], [[1, 0, `-Inf`]]]]}",
        "{`P`: [[[1]], [[0]]], `R`: [[2, -Infinity]]}",
        "{`P`: [[[1]], [[1]]], `C`: [[[-2]], [[null]]]}",
        "{`Q`: [[[1], [7]]], `cost`: [[-2, Infinity]]}",
        "{`transitions`: [[0, -1]], `rewards`: [[2, -Infinity]]}",
        "states: 1\nactions: 2\nT: 0 identity\nR: 0 : * : * 2\nR: 1 : * : * -inf",
    };
    g_autoptr(Upload) expected = upload_text(HEADER "0,0,0,1,2\n");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Upload) upload = upload_text(files[i]);
        assert_same_model(expected, upload);
        assert_remarks(upload, i == 2 ? "costs|not available; the file has 1" : "not available; the file has 1");
        g_assert_true(!upload->name || strcmp(upload->name, "\"-Infinity") == 0);
    }
    assert_text_refused(HEADER "a,0,b,1,0\nb,0,b,1,-inf\n", "state \"b\" has no action");
    assert_text_refused(HEADER "a,0,a,1,inf\n", "line 2|reward");
    assert_text_refused(HEADER "a,0,a,1,-inf\na,1,a,1,0\n\na,2,a,1/3,0\n", "line 5|action 2|0.333");
    assert_text_refused(HEADER "a,0,a,n/a,0\n", "line 2|\"n/a\" is not");
    assert_text_refused(HEADER "a,0,a,1/0,0\n", "line 2|over 0");
}

TEST(conventions, a_row_of_zeros_means_what_the_user_says)
{
    const char *const files[] = {
        (HEADER "0,0,1,1,1\n0,1,0,0,5\n0,1,1,0,5\n1,0,1,0,2\n1,1,1,0,2\n"),
        "{`P`: [[[0, 1], [0, 0]], [[0, 0], [0, 0]]], `R`: [[1, 5], [2, 2]]}",
        "{`P`: [[[0, 1], [0, 0]], [[0, 0], [0, 0]]], `R`: [[[1, 1], [2, 2]], [[5, 5], [2, 2]]]}",
        "{`Q`: [[[0, 1], [0, 0]], [[0, 0], [0, 0]]], `R`: [[1, 5], [2, 2]]}",
        "states: 2\nactions: 2\nT: 0 : 0 : 1 1\nR: * : 1 : * 2\nR: 0 : 0 : * 1\nR: 1 : 0 : * 5",
    };
    g_autoptr(Upload) forbidden = upload_text(HEADER "0,0,1,1,1\n");
    g_autoptr(Upload) ended =
        upload_text("[[0, 0, 1, 1, 1], [0, 1, null, 1, 5], [1, 0, null, 1, 2], [1, 1, null, 1, 2]]");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        assert_text_refused(files[i], "sum to 0|zero_rows=forbidden|zero_rows=end");
        g_autoptr(Upload) without = upload_with(files[i], (UploadOptions){.zero_rows = ZERO_ROWS_FORBIDDEN});
        g_autoptr(Upload) ending = upload_with(files[i], (UploadOptions){.zero_rows = ZERO_ROWS_END});
        assert_same_model(forbidden, without);
        assert_same_model(ended, ending);
        assert_remarks(without, "not available; the file has 3|state 1 is never left");
    }
}

TEST(conventions, logged_steps_and_their_counts_give_the_frequencies)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 20; round++) {
        g_autoptr(GString) log = g_string_new("episode,s,a,r,next_state,done,truncated\n");
        g_autoptr(GString) counts = g_string_new("state,action,next,reward,terminated,count\n");
        g_autoptr(GString) table = g_string_new("state,action,next,reward,terminated,probability\n");
        int fewest = INT_MAX;
        for (int pair = 0; pair < 6; pair++) {
            int drawn[4], total = 0;
            for (int o = 0; o < 4; o++)
                total += drawn[o] = g_rand_int_range(random, o == 0, 4);
            fewest = MIN(fewest, total);
            for (int o = 0; o < 4; o++) {
                int s = pair / 2, a = pair % 2, next = o % 2, reward = o / 2, ends = o == 3;
                for (int i = 0; i < drawn[o]; i++)
                    g_string_append_printf(log, "%d,%d,%d,%d,%d,%d,%d\n", i, s, a, reward, next, ends, i % 2);
                g_string_append_printf(counts, "%d,%d,%d,%d,%d,%d\n", s, a, next, reward, ends, drawn[o]);
                if (drawn[o])
                    g_string_append_printf(table, "%d,%d,%d,%d,%d,%d/%d\n", s, a, next, reward, ends, drawn[o],
                                           total);
            }
        }
        g_autoptr(Upload) expected = upload_text(table->str);
        g_autoptr(Upload) from_counts = upload_text(counts->str);
        g_autoptr(Upload) from_log = upload_with(log->str, (UploadOptions){.estimates = true});
        assert_same_model(expected, from_counts);
        assert_same_model(expected, from_log);
        g_assert_cmpint(json_integer_at(from_counts->facts, "fewest_draws"), ==, fewest);
        g_assert_true(json_equal(from_counts->facts, from_log->facts));
        assert_remarks(from_log, "rarest pair|time limits");
    }
}

TEST(conventions, what_cannot_be_counted_is_refused)
{
    assert_text_refused("s,a,to,r\n0,0,0,1\n0,0,0,2\n", "sum to 2|estimate=true");
    assert_text_refused("s,a,to,r,count\n0,0,0,1,-1\n", "line 2|count");
    assert_text_refused("s,a,to,r,count\n0,0,0,1,0\n", "line 2|zero_rows");
    assert_text_refused("[{`s`: 0, `a`: 0, `to`: 0, `count`: 2}, {`s`: 0, `a`: 1, `to`: 0}]",
                        "transitions[1]|count");
    assert_refused_with(HEADER "0,0,0,1,1\n", (UploadOptions){.estimates = true}, "estimate|no probabilities");
    assert_refused_with("{`P`: [[[1]]], `R`: [1]}", (UploadOptions){.estimates = true}, "estimate|mdptoolbox");
    assert_refused_with("[[0, 0, 1, 0]]", (UploadOptions){.estimates = true}, "rename=1:state");
}

TEST(conventions, axes_that_the_sums_leave_open_are_named)
{
    const char *square = "{`P`: [[[1, 0], [1, 0]], [[0, 1], [1, 0]]], `R`: [0, 1]}";
    g_autoptr(Upload) usual = upload_text(square);
    g_autoptr(Upload) given = upload_with(square, (UploadOptions){.axes = "s, a, s'"});
    assert_remarks(usual, "read as action,state,next|axes=state,action,next");
    assert_remarks(given, NULL);
    assert_near(optimal_value(usual, "0"), 0.9 / 0.19, 1e-12);
    assert_near(optimal_value(given, "1"), 10, 1e-12);
    assert_refused_with(square, (UploadOptions){.axes = "state,action"}, "axes|some order");
    assert_refused_with("{`P`: [[[1, 0], [1, 0]]], `R`: [0, 1]}", (UploadOptions){.axes = "s,a,next"},
                        "axes|[1][2][2]");
    assert_refused_with(HEADER "0,0,0,1,1\n", (UploadOptions){.axes = "s,a,next"}, "axes|csv");
    assert_text_refused("{`P`: [[[0.9], [0.1]], [[0.1], [0.9]]], `R`: [0, 1]}",
                        "state,next,action|next,state,action|?axes=");
}

TEST(conventions, bridge_starts_in_state_0_and_ends_at_minus_1)
{
    const double *next = (double[]){1, 2, -1, 0, 1, 2}, *reward = (double[]){0, 0, 1, 0, 0, 5},
                 *screen = (double[]){0, 0, 0};
    const NpyMember members[] = {{"transitions", "<f8", 8, {2, {3, 2}, 6, true}, npy_fill_number, &next},
                                 {"rewards", "<f8", 8, {2, {3, 2}, 6}, npy_fill_number, &reward},
                                 {"screen_mapping", "<f8", 8, {1, {3}, 3}, npy_fill_number, &screen}};
    g_autoptr(Upload) upload = try_arrays(members, G_N_ELEMENTS(members), (UploadOptions){0}, NULL);
    g_autoptr(Upload) expected = upload_text("{`start`: 0, `transitions`: [[0, 0, 1], [0, 1, 0], [1, 0, 2, 1, 1], "
                                             "[1, 1, 1], [2, 0, null], [2, 1, 2, 1, 5]]}");
    assert_same_model(expected, upload);
    assert_near(upload->model->mdp.initial[0], 1, 0);
    assert_text_refused("{`transitions`: [[0, 1]], `rewards`: [[0, 0]]}", "transitions[0][1]|-1 for the end");
}

TEST(conventions, a_listed_terminal_state_may_stay_put_for_nothing)
{
    const char *const files[] = {
        "{`transitions`: [[0, 0, 1, 1, 3], [1, 0, 1, 1, 0], [1, 0, 0, 0, 7]], `terminal_states`: [1]}",
        "{`P`: [[[[1, 1, 3, false]]], [[[1, 1, 0, true]]]], `terminal_states`: [1]}",
        "{`s`: [0, 1], `a`: [0, 0], `to`: [1, 1], `r`: [3, 0], `terminal_states`: [1]}",
        "{`P`: [[[0, 1], [0, 1]]], `R`: [3, 0], `terminal_states`: [1]}",
        "{`P`: [[[0, 1], [0, 0]]], `R`: [3, 0], `terminal`: [false, true]}",
    };
    g_autoptr(Upload) expected = upload_text(HEADER "0,0,1,1,3\n");
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Upload) upload = upload_text(files[i]);
        assert_same_model(expected, upload);
        assert_remarks(upload, i == 4 ? "axes" : NULL);
    }
    assert_text_refused("{`P`: [[[0, 1], [0, 0]]], `R`: [3, 1], `terminal`: [1]}", "state 1|pays|on the way in");
    assert_text_refused("{`P`: [[[0, 1], [1, 0]]], `R`: [3, 0], `terminal`: [1]}", "state 1|leads on");
    assert_text_refused("{`transitions`: [[0, 0, 1, 1, 3]], `terminal`: [false, true]}", "terminal|listed states");
}

TEST(conventions, a_log_whose_ends_include_its_time_limits_is_refused)
{
    const char *log = "s,a,r,sp,done,truncated\n0,0,1,0,0,0\n0,0,1,0,1,1\n";
    assert_refused_with(log, (UploadOptions){.estimates = true}, "truncated|time limits|rename");
    g_autoptr(Upload) meant = upload_with(log, (UploadOptions){.estimates = true, .rename = "truncated:"});
    assert_near(optimal_value(meant, "0"), 1 / 0.55, 1e-12);
    assert_refused_with("[[0, 0, 1, 0]]", (UploadOptions){.estimates = true}, "2:action,3:reward,4:next");
}

TEST(conventions, a_reading_that_may_not_be_meant_gets_a_remark)
{
    const char *const cases[][2] = {
        {"[[0, 0, 0, 1]]", "No transition has a reward"},
        {"{`transitions`: [[0, 1], [1, 0]], `rewards`: [[0, 1], [1, 0]]}", "next states|Markov chain"},
        {"{`P`: [[[1]]], `R`: [1], `mu`: 0}", "mu|start"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Upload) upload = upload_text(cases[i][0]);
        assert_remarks(upload, cases[i][1]);
    }
}
