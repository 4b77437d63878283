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
    assert_text_refused("{`0`: {`0`: [[1, 0]]}}", "P[0][0][0]|terminated");
    assert_text_refused("{`0`: {`0`: [[1, 7, 1, false]]}}", "P[0][0][0]|7");
}

TEST(arrays, unavailable_actions_and_wrong_shapes)
{
    g_autoptr(Upload) upload =
        upload_text("{`R`: [[null, 1], [2, null]], `Q`: [[null, [0, 1]], [[0, 1], [7, `x`]]]}");
    assert_near(optimal_value(upload, "0"), 1 + 0.9 * 20, 1e-12);
    g_assert_cmpuint(upload->model->mdp.pair_count, ==, 2);
    const char *const cases[][2] = {
        {"{`R`: [[1, NaN]], `Q`: [[[1], [1]]]}", "NaN|null|.npz"},
        {"{`R`: [1, 2], `Q`: [[1], [1]], `s_indices`: [0, 0], `a_indices`: [3, 3]}", "state 0, action 3|twice"},
        {"{`R`: [1], `Q`: [[1]], `s_indices`: [1], `a_indices`: [0]}", "s_indices[0]|0 to 0"},
        {"{`R`: [[-1], [null]], `Q`: [[[0, 1]], [[0, 1]]]}", "state 1 has no action"},
        {"{`R`: [-1], `Q`: [[1, 0]], `s_indices`: [1], `a_indices`: [0]}", "state 0 has no action"},
        {"{`R`: [1], `Q`: [[1]], `P`: [[[1]]]}", "mdptoolbox or quantecon"},
        {"{`P`: [[[1, 0], [0, 0]]], `R`: [1, 2]}", "state 1, action 0|sum to 0"},
        {"{`P`: [[[1, 0], [1]]], `R`: [1, 2]}", "P[0][1]|list of 2"},
        {"{`P`: [[[1, 0], [0, 1]]], `R`: [[1, 2, 3]]}", "R|[2][1]|not [1][3]"},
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

TEST(cassandra, keywords_with_capitals_may_be_names)
{
    const struct {
        const char *start;
        double initial[3];
    } cases[] = {
        {"start: Start", {1, 0, 0}},
        {"START: Uniform", {0, 0, 1}},
        {"Start include: Start Mid", {0.5, 0.5, 0}},
        {"Start Exclude : Mid Start", {0, 0, 1}},
        {"start: uniform", {1.0 / 3, 1.0 / 3, 1.0 / 3}},
        {"Start: UNIFORM", {1.0 / 3, 1.0 / 3, 1.0 / 3}},
        {"start: + 0.25 0 + .75", {0.25, 0, 0.75}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            g_strconcat("Actions: Start\nSTATES: Start Mid Uniform\n", cases[i].start,
                        "\nt: Start Uniform\nT: Start : Uniform\n0 0 1\nr: * : Uniform : * 1", NULL);
        g_autoptr(Upload) upload = upload_text(text);
        for (size_t s = 0; s < 3; s++)
            assert_near(upload->model->mdp.initial[s], cases[i].initial[s], 0);
        assert_near(optimal_value(upload, "Start"), 7.5, 1e-12);
    }
    assert_text_refused("states: 2\nactions: a b\nStart 0.3 0.7\nT: * uniform", "line 3|colon");
    assert_text_refused("states: a start\nactions: 1\nT: * uniform", "line 1|cannot be a name");
}

TEST(cassandra, a_sign_may_stand_apart_and_a_colon_before_a_number)
{
    const char *const texts[] = {
        "states: 1\nactions: -\nT: - 1\nR: - : 0 : 0 - 2",
        "states: 1\nactions: 1\nT: 0 : 0 : 0 : + 1\nR: 0 : 0 : 0 : - 2",
        "states: 1\nactions: 1\nT: 0 : 0 : 0 : 1\nR: 0 : 0 : 0 : 0 - 2",
        "states: 1\nactions: 1\nobservations: 2\nT: * identity\nO: * : * : * : 0.5\nR: 0 : 0 : 0 - 2",
        "states: 1\nactions: 1\nobservations: 2\nT: * identity\nO: * uniform\nR: 0 : 0 : 0 - 1 - 3",
        "states: 1\nactions: 1\nobservations: 2\nT: * identity\nO: * uniform\nR: 0 : 0 : 0 : 1 : -4",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(Upload) upload = upload_text(texts[i]);
        assert_near(optimal_value(upload, "0"), -20, 1e-12);
    }
    assert_text_refused(PREAMBLE "T: 0 : a : a : 0 1", "line 5|too many colons");
    assert_text_refused(PREAMBLE "R: 0 : a : a - -1", "line 5|number");
}

TEST(uploads, a_wrong_sum_is_refused_with_its_first_line)
{
    const char *const cases[][2] = {
        {"Title\nstate,action,next,probability,reward\nb,x,a,1,0\n\nc,,c,1,0\nb,y,a,0.5,0\na,x,a,1,0\nb,y,c,0.4,"
         "0\n",
         "line 6: state \"b\", action \"y\"|0.9"},
        {"state,action,next,probability,reward\n2,x,1,1,0\n1,x,1,0.33,0\n1,x,2,0.66,0\n", "line 3: state 1|0.99"},
        {"{`states`: 2, `transitions`: [[1, 0, 0], [1, 1, 0], [0, 0, 0, 0.5]]}", "transitions[2]: state 0|0.5"},
        {PREAMBLE "T: * identity\nT: 1\n1 0 0\n0.5 0.4 0\n0 0 1", "line 8: state \"b\", action 1|0.9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_text_refused(cases[i][0], cases[i][1]);
}

TEST(uploads, what_differs_from_the_file_gets_a_remark)
{
    const char *const cases[][2] = {
        {"{`gamma`: 0.9, `P`: [[[1]]], `R`: [1]}", NULL},
        {"{`discount`: 0.5, `P`: [[[1]]], `R`: [1]}", "gamma of 0.9|file's 0.5"},
        {"{`generator`: `gridworld`}", NULL},
        {"{`generator`: `gridworld`, `gamma`: 0.5}", "gamma of 0.9|file's 0.5"},
        {"{`P`: [[[0.9995]]], `R`: [1]}", "state 0, action 0 sum to 0.9995|rescaled"},
        {"{`P`: [[[1.000000000001]]], `R`: [1]}", "sum to 1.000000000001,"},
        {"{`P`: [[[0.9999]], [[1]], [[1.0005]]], `R`: [1]}", "2 actions|1.0005, at state 0, action 2"},
        {"{`P`: [[[1]]], `R`: [1], `initial`: [0.9995]}", "start sum to 0.9995"},
        {"states: 1\nactions: 1\nobservations: 3\nT: * identity\nO: * : * : * 0.3333\nR: * : * : * : 0 1",
         "observations were rescaled"},
        {"{`P`: {`0`: {`0`: [[1, 0, 1, false]]}}, `max_episode_steps`: 200}", "time limit of 200 steps|horizon"},
        {"{`P`: {`0`: {`0`: [[1, 0, 1, false]]}}, `max_episode_steps`: null}", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Upload) upload = upload_text(cases[i][0]);
        assert_remarks(upload, cases[i][1]);
    }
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
