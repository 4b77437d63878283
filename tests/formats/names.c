/* Files under their authors' own names. */
#include "formats/reading.h"
#include "formats/roles.h"

#define ROWS "new,run,new,0.7,5\nnew,run,old,0.3,5\nold,run,old,1,1\nold,fix,new,1,-3\n"
#define LISTS \
    "[[`new`, `run`, `new`, 0.7, 5], [`new`, `run`, `old`, 0.3, 5], [`old`, `run`, `old`, 1, 1], " \
    "[`old`, `fix`, `new`, 1, -3]]"
#define RECORDS(s, a, n, p, r) \
    "[{`" s "`: `new`, `" a "`: `run`, `" n "`: `new`, `" p "`: 0.7, `" r "`: 5}, {`" r "`: 5, `" s \
    "`: `new`, `" a "`: `run`, `" n "`: `old`, `" p "`: `30%`}, {`" s "`: `old`, `" a "`: `run`, `" n \
    "`: `old`, `" r "`: 1}, {`" s "`: `old`, `" a "`: `fix`, `" n "`: `new`, `" r "`: -3}]"
#define DENSE(p, r) \
    "{`" r "`: [[5, -Infinity], [1, -3]], `" p "`: [[[0.7, 0.3], [0, 1]], [[1, 0], [1, 0]]], " \
    "`states`: [`new`, `old`], `actions`: [`run`, `fix`]"

static Upload *machine(void) { return upload_text("state,action,next,probability,reward\n" ROWS); }

TEST(names, that_are_usual_are_read)
{
    const char *const files[] = {
        "s,a,s′,p,r\n" ROWS,
        "# From State, ACTION, to-state, Prob., Rewards\n" ROWS,
        "{`discount`: 0.9, `T`: " LISTS ", `actions`: [`run`, `fix`], `nS`: 2, `description`: `x`}",
        "{`Transitions`: " RECORDS("from", "action", "to", "prob", "reward") "}",
        RECORDS("s", "a", "next_state", "P", "R"),
        "{`states`: [`new`, `new`, `old`, `old`], `actions`: [`run`, `run`, `run`, `fix`], `next_states`: [`new`, "
        "`old`, `old`, `new`], `p`: [`7/10`, 0.3, 1, 1], `rewards`: [5, 5, 1, -3], `dones`: [0, 0, false, false]}",
        "{`transitions`: {`new`: {`run`: [[0.7, `new`, 5], {`to`: `old`, `p`: 0.3, `r`: 5}]}, "
        "`old`: {`run`: [[1, `old`, 1]], `fix`: [[1, `new`, -3, false]]}}}",
        DENSE("transition_matrix", "rewards") "}",
        DENSE("P", "R") ", `discount`: [0.9], `name`: [`from jsonlite`]}",
        "a,p,r\n1,2,3\ns_t,a_t,s_{t+1},p,r_t\n" ROWS,
        /* As pandas' to_json writes a frame: by columns, by index, split, and as lines. */
        "{`s`: {`5`: `new`, `1`: `new`, `2`: `old`, `3`: `old`}, `a`: {`1`: `run`, `2`: `run`, `3`: `fix`, `5`: "
        "`run`}, "
        "`to`: {`5`: `new`, `1`: `old`, `2`: `old`, `3`: `new`}, `p`: {`5`: 0.7, `1`: 0.3, `2`: 1, `3`: 1}, "
        "`r`: {`5`: 5, `1`: 5, `2`: 1, `3`: -3}}",
        "{`0`: {`s`: `new`, `a`: `run`, `to`: `new`, `p`: 0.7, `r`: 5}, `1`: {`s`: `new`, `a`: `run`, `to`: `old`, "
        "`p`: 0.3, `r`: 5}, `2`: {`s`: `old`, `a`: `run`, `to`: `old`, `r`: 1}, `3`: {`s`: `old`, `a`: `fix`, "
        "`to`: "
        "`new`, `r`: -3}}",
        "{`columns`: [`s`, `a`, `to`, `p`, `r`], `index`: [0, 1, 2, 3], `data`: " LISTS "}",
        "{`s`: `new`, `a`: `run`, `to`: `new`, `p`: 0.7, `r`: 5}\r\n{`s`: `new`, `a`: `run`, `to`: `old`, `p`: "
        "0.3, "
        "`r`: 5}\r\n\r\n[`old`, `run`, `old`, 1, 1]\r\n[`old`, `fix`, `new`, 1, -3]\r\n",
    };
    g_autoptr(Upload) expected = machine();
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Upload) upload = upload_text(files[i]);
        assert_same_model(expected, upload);
    }
    for (NameRole role = 0; role < ROLES; role++) {
        PlainName own = plain_name(role_name(role));
        g_assert_cmpuint(role_spelling(role, &own), ==, 0);
    }
}

static json_t *refusal_of(const char *file, const char *rename, const char *words)
{
    json_t *refusal = json_object();
    assert_refused_with(file, (UploadOptions){.rename = rename, .refusal = refusal}, words);
    return refusal;
}

TEST(names, that_are_unknown_are_refused_with_a_rename_that_would_do)
{
    const struct {
        const char *file, *given, *suggested, *words;
    } cases[] = {
        {ROWS, NULL, "1:state,2:action,3:next,4:probability,5:reward", "no header"},
        {"Title\nvon,aktion,nach,wkt,lohn\n" ROWS, NULL,
         "von:state,aktion:action,nach:next,wkt:probability,lohn:reward", "line 2|von: unknown column. Found"},
        {"state,action,nach,p,`Lohn, EUR`\n" ROWS, "3:next", "3:next,Lohn, EUR:reward", "missing: reward"},
        {"state,action,next,probabilty,reward\n" ROWS, NULL, "probabilty:probability", "mean probability?"},
        {"0,1,2,3,4\n" ROWS, NULL, "0:state,1:action,2:next,3:probability,4:reward", "0: unknown column"},
        {"s,a,to,n,r\n" ROWS, NULL, "n:count", "mean count?"},
        {"state,action,state,p,r\n" ROWS, NULL, "3:next", "twice"},
        {"{`moves`: " LISTS ", `seed`: 1}", NULL, "moves:transitions,seed:", "missing: transitions"},
        {RECORDS("u", "a", "v", "p", "r"), NULL, "u:state,v:next", "transitions[0]"},
        {DENSE("kernel", "gain") ", `seed`: 1}", NULL, "gain:reward,kernel:P,seed:", "gain: unknown field"},
    };
    g_autoptr(Upload) expected = machine();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) refusal = refusal_of(cases[i].file, cases[i].given, cases[i].words);
        g_assert_cmpstr(json_text_at(refusal, "rename"), ==, cases[i].suggested);
        g_autoptr(Upload) upload = upload_with(cases[i].file, (UploadOptions){.rename = cases[i].suggested});
        assert_same_model(expected, upload);
    }
}

TEST(names, a_wrong_rename_is_refused)
{
    const char *const cases[][2] = {
        {"weight", "rename|FROM:TO"},  {"weight:", "rename|nothing|weight"}, {"r:rewrad", "rename|mean reward?"},
        {"r:cost,r:", "rename|twice"}, {"r:", "no column \"reward\""},       {"9:", "rename|nothing|9"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_refused_with("s,a,to,p,r\n" ROWS, (UploadOptions){.rename = cases[i][0]}, cases[i][1]);
}

TEST(names, what_is_left_out_is_refused_with_what_to_do)
{
    const char *const cases[][2] = {
        {"state,action,next,probability\n0,0,0,1\n", "second file|merge"},
        {"{`P`: {`a`: {`x`: [[1, `a`, 0]]}}, `rewards`: {`a`: 1}}", "stand apart"},
        {"state,action,0,1,reward\n0,0,0.5,0.5,1\n", "column for each next state|melt"},
        {"state,action,new,old\nnew,run,0.5,0.5\n", "column for each next state|melt"},
        {"numStates 2\nnumActions 1\nend -1\ntransition 0 0 1 0.5 1\n", "numStates|CSV"},
        {"# s a sp p r\n0 0 1 1.0e+00 2\n1 0 0 1.0e+00 -2\n", "spaces|commas"},
        {"{0: {0: [(1.0, 0, 0, False)]}}", "json.dump"},
        {"X\n", "write.csv"},
        {"{`states`: [{`name`: `a`}], `transitions`: [[`a`, 0, `a`]]}", "not objects|rename=states:"},
        {"MATLAB 5.0 MAT-file", "loadmat|savez"},
        {"mdp\n\nmodule walk\n  x : [0..2] init 0;\nendmodule\n", "PRISM|CSV"},
        {"2 2 2\n0 0 1 1\n1 0 0 1\n", "PRISM|CSV"},
        {"<?xml version=`1.0`?>\n<pomdpx version=`1.0`>", "POMDPX|Cassandra"},
        {"\x80\x04\x95", "pickle|savez"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) refusal = refusal_of(cases[i][0], NULL, cases[i][1]);
        g_assert_true(i >= 2 || !json_object_get(refusal, "rename"));
    }
}

TEST(names, in_a_comment_or_of_states_do_not_change_the_format)
{
    const char *const cases[][2] = {
        {"# s, a, s', p\nstates: 1\nactions: 1\nT: * identity", "cassandra"},
        {"states: 1\nactions: 1\nT: * identity # from, action, next, prob, reward", "cassandra"},
        {"{`T`: {`R`: [[1, `P`, 1, false]]}, `P`: {}, `next`: {}, `Q`: {}}", "gymnasium"},
        {"{`S`: 1, `A`: 1, `T`: [[[1]]], `R`: [[1]]}", "mdptoolbox"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Upload) upload = upload_text(cases[i][0]);
        g_assert_cmpstr(json_text_at(upload->facts, "format"), ==, cases[i][1]);
    }
}

TEST(names, a_tuple_is_the_label_that_python_prints)
{
    g_autoptr(Upload) upload =
        upload_text("{`start`: [0, 1], `transitions`: [[[0, 1], [7], [[1.0, -2.5], `x`, true], 1, 3], "
                    "[[0, 1], 1, null], [`((1.0, -2.5), 'x', True)`, 0, null, 1, 1]]}");
    assert_near(optimal_value(upload, "(0, 1)"), 3.9, 1e-15);
    assert_near(upload->model->mdp.initial[0], 1, 0);
    g_assert_cmpstr(model_action(upload->model, 0).text, ==, "(7,)");
}

TEST(names, a_broken_frame_is_refused_with_its_place)
{
    assert_text_refused("{`s`: {`0`: 0}, `a`: {`0`: 0}, `to`: {`1`: 0}, `r`: {`0`: 0}}", "to|same rows");
    assert_text_refused("{`columns`: [`s`, `a`, `to`, `r`], `data`: [[0, 0, 0, 1], [0, 1, 0]]}",
                        "data[1]|4 columns");
    assert_text_refused("{`columns`: [`s`, `a`, `s`, `r`], `data`: [[0, 0, 0, 1]]}", "columns|different");
    assert_text_refused("[0, 0, 0]\n[0, 1, 0]\n[0, 2 0]\n", "line 3");
}

TEST(names, a_tuple_in_two_notations_is_not_two_states)
{
    const char *const notations[] = {
        "(np.int64(0), np.int64(1))", "[0, 1]", "[0 1]", "(0.0, 1.0)", "[0. 1.]", "0,1"};
    for (size_t i = 0; i < G_N_ELEMENTS(notations); i++) {
        g_autofree char *file = g_strdup_printf("s,a,to,r\n`(0, 1)`,go,`%s`,1\n", notations[i]);
        assert_text_refused(file, "never left|(0, 1)|notation");
    }
    g_autoptr(Upload) games = upload_text("s,a,to,r\n`([1], [2, 3])`,go,`([1, 2], [3])`,1\n"
                                          "`('x', '')`,go,`('', 'x')`,1\n`(0.05, 1)`,go,`(0.5, 1)`,1\n");
    g_assert_cmpuint(games->model->mdp.terminal_count, ==, 3);
}
