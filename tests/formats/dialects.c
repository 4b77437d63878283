/* What is particular to each format. */
#include "formats/reading.h"

TEST(examples, are_all_the_same_machine)
{
    g_autofree char *folder = g_build_filename(g_getenv("DYNPG_SOURCE"), "examples", "mdps", NULL);
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(files)); count++) {
        g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
        size_t size;
        g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
        g_autoptr(Upload) upload = upload_bytes(bytes, size);
        bool has_names = upload->model->states.text_size > 1;
        /* Run while good, then repair: V = 2 + 0.9·(0.75·V + 0.25·(−1.5 + 0.9·V)). */
        assert_near(optimal_value(upload, has_names ? "good" : "0"), 1.6625 / 0.1225, 1e-12);
        assert_near(optimal_value(upload, has_names ? "broken" : "2"), -4 + 0.9 * 1.6625 / 0.1225, 1e-12);
        if (g_str_has_suffix(name, ".npz")) {
            assert_refused(bytes, size - 30, "cut short");
            bytes[size / 3] ^= 0x55;
            g_assert_null(try_upload(bytes, size, (UploadOptions){0}, NULL));
        }
    }
    g_assert_cmpint(count, >=, 10);
}

TEST(gymnasium, terminated_belongs_to_the_transition)
{
    g_autoptr(Upload) upload = upload_text("{`P`: {`10`: {`0`: [[0.5, 2, 1, true], [0.5, 2, 3, false]]}, `2`: "
                                           "{`0`: [[1, 2, 1, false]]}}, `initial`: [0, 1]}");
    assert_near(optimal_value(upload, "10"), 2 + 0.45 * 10, 1e-12);
    g_assert_cmpint(labels_at(&upload->model->states, 1).number, ==, 10);
    assert_text_refused("{`0`: {`0`: [[1, 0, 1]]}}", "P[0][0][0]|terminated");
    assert_text_refused("{`0`: {`0`: [[1, 7, 1, false]]}}", "P[0][0][0]|7");
}

TEST(arrays, unavailable_actions_and_wrong_shapes)
{
    g_autoptr(Upload) upload =
        upload_text("{`R`: [[null, 1], [2, null]], `Q`: [[null, [0, 1]], [[0, 1], [7, `x`]]]}");
    assert_near(optimal_value(upload, "0"), 1 + 0.9 * 20, 1e-12);
    g_assert_cmpuint(upload->model->mdp.pair_count, ==, 2);
    const char *const cases[][2] = {
        {"{`R`: [[1, -Infinity]], `Q`: [[[1], [1]]]}", "null|.npz"},
        {"{`R`: [1, 2], `Q`: [[1], [1]], `s_indices`: [0, 0], `a_indices`: [3, 3]}", "state 0, action 3|twice"},
        {"{`R`: [1], `Q`: [[1]], `s_indices`: [1], `a_indices`: [0]}", "s_indices[0]|0 to 0"},
        {"{`R`: [1], `Q`: [[1]], `P`: [[[1]]]}", "mdptoolbox or quantecon"},
        {"{`P`: [[[1, 0], [0, 0]]], `R`: [1, 2]}", "state 1, action 0|sum to 0"},
        {"{`P`: [[[1, 0], [1]]], `R`: [1, 2]}", "P[0][1]|list of 2"},
        {"{`P`: [[[1, 0], [0, 1]]], `R`: [[1, 2]]}", "R|[2][1]|not [1][2]"},
        {"{`P`: [[[1]]], `R`: [1], `discount`: 0.9, `gamma`: 0.8}", "two discounts"},
        {"{`P`: [[[1]]], `R`: [1], `intial`: [1]}", "initial?"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text_refused(cases[i][0], cases[i][1]);
}

#define PREAMBLE "discount : 0.5 # comment\nvalues: costs\nstates: a b T\nactions: 2\n"

TEST(cassandra, later_entries_overwrite_earlier_ones)
{
    g_autoptr(Upload) upload = upload_text(
        PREAMBLE "start exclude: a\nT: * uniform\nT:0 identity\nT: 1 : T reset\nT: 1 : 0 : * 0\nT: 1 : a : T 1.0\n"
                 "R: * : * : * : * 4\nR: 1 : b\n1 2 3\nR: 0 : * : 2 -1\n");
    g_autoptr(Upload) plain = upload_text("{`states`: [`a`, `b`, `T`], `initial`: [0, 0.5, 0.5], `transitions`: "
                                          "[[`a`, 0, `a`, 1, -4], [`a`, 1, `T`, 1, -4], [`b`, 0, `b`, 1, -4],"
                                          "[`b`, 1, `a`, 0.3333333333333333, -1], [`b`, 1, `b`, "
                                          "0.3333333333333333, -2], [`b`, 1, `T`, 0.3333333333333333, -3],"
                                          "[`T`, 0, `T`, 1, 1], [`T`, 1, `b`, 0.5, -4], [`T`, 1, `T`, 0.5, -4]]}");
    assert_same_model(upload, plain);
}

TEST(cassandra, starts_and_errors)
{
    const char *const starts[] = {"start: b", "start: 1", "start: 0 1.0 0", "start include: b",
                                  "start exclude: 0 T"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autofree char *text = g_strconcat(PREAMBLE, starts[i], "\nT: * identity", NULL);
        g_autoptr(Upload) upload = upload_text(text);
        assert_near(upload->model->mdp.initial[1], 1, 0);
    }
    assert_text_refused(PREAMBLE "T: 0 identity", "state \"a\", action 1|no T");
    assert_text_refused(PREAMBLE "T: * : * reset\nstart: a", "line 6|before any reset");
    assert_text_refused("states: 1 2 3\nactions: 1\nT: 0 : 0 : 1 1", "line 3|numbers as names");
    assert_text_refused(PREAMBLE "T: 0 : c : a 1", "line 5|\"c\"|states");
    assert_text_refused(PREAMBLE "T: 0 : a 1 0\nT: 1 identity", "line 5|number");
    assert_text_refused(PREAMBLE "T: 0 : a 1 0 0\n0", "line 6|left over");
    assert_text_refused("states: 100000\nactions: 4\nT: * uniform", "line 3|40000000000|limit");
    assert_text_refused(PREAMBLE "observations: 2\nT: * identity\nR: 0 : a : a : 1 5",
                        "observations' probabilities sum to 0");
}

TEST(uploads, a_start_and_a_grid_can_be_added)
{
    const char *text = "state,action,next,reward\na,0,b,1\n";
    const char *const starts[] = {"b", "[0, 1]", "{\"b\": 1}"};
    for (size_t i = 0; i < G_N_ELEMENTS(starts); i++) {
        g_autoptr(Upload) upload =
            try_upload(text, strlen(text), (UploadOptions){.initial = starts[i], .grid = "1x2"}, NULL);
        assert_near(upload->model->mdp.initial[1], 1, 0);
        g_assert_cmpint(json_integer_at(json_object_get(upload->facts, "grid"), "columns"), ==, 2);
    }
    g_assert_null(try_upload(text, strlen(text), (UploadOptions){.initial = "c"}, NULL));
    g_assert_null(try_upload(text, strlen(text), (UploadOptions){.grid = "2x2"}, NULL));
}
