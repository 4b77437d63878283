#include "support/daemon.h"

TEST(mdps, are_stored_solved_and_given_back)
{
    g_autoptr(Daemon) d = daemon_running();
    int id = create(d, "/mdps", MACHINE);
    g_autoptr(json_t) mdp = get(d, "/mdps/%d", id);
    assert_json(at(mdp, "state_count"), "3");
    assert_json(at(mdp, "terminal_count"), "1");
    assert_json(at(mdp, "transition_count"), "4");

    /* V(worn) = 4, and V(good) = 1 + 0.9·(0.7·V(good) + 0.3·4). */
    g_autoptr(json_t) solution = get(d, "/mdps/%d/solution", id);
    assert_near(number_at(solution, "values.0"), 2.08 / 0.37, 1e-13);
    assert_json(at(solution, "greedy"), "['run', 'sell', null]");
    g_autoptr(json_t) page = get(d, "/mdps/%d/solution?gamma=0&offset=1&limit=1", id);
    assert_json(at(page, "states"), "['worn']");
    assert_json(at(page, "values"), "[4]");

    g_autofree char *path = g_strdup_printf("/mdps/%d/definition", id);
    g_autoptr(Reply) definition = send_call(d, (Call){"GET", path});
    assert_contains(definition->body->str, "[\"good\",\"run\",\"worn\",0.3,1,0.5]");
    g_autoptr(json_t) again = expect(d, 201, (Call){"POST", "/mdps?name=%C3%A9+2&gamma=.5", definition->body->str});
    g_assert_cmpstr(text_at(again, "hash"), ==, text_at(mdp, "hash"));
    g_assert_cmpstr(text_at(again, "name"), ==, "é 2");
    assert_near(number_at(again, "gamma"), 0.5, 0);
    g_autoptr(json_t) list = get(d, "/mdps?limit=1");
    assert_json(at(list, "total"), "2");
    g_assert_cmpuint(json_array_size(at(list, "mdps")), ==, 1);
}

TEST(mdps, labels_keep_their_form_and_sums_are_rescaled)
{
    g_autoptr(Daemon) d = daemon_running();
    int id = create(d, "/mdps",
                    "\xEF\xBB\xBF{'gamma': 0, 'states': ['1', 2, '02', 'a\\'\\n'], 'transitions': ["
                    "[1, 'z', '2', 0.333, 3], [2.0, 5, '02'], [1, 'y', null], ['1', 'z', 1, 0.666, 0]]}");
    g_autoptr(json_t) policy = get(d, "/jobs/%d/policy", run_job(d, "{'mdp': %d, 'algorithm': 'dynpg'}", id));
    assert_json(at(policy, "states"), "['1', 2, '02', 'a\\'\\n']");
    assert_json(at(policy, "actions"), "[['z', 'y'], [5], [], []]");
    g_autoptr(json_t) solution = get(d, "/mdps/%d/solution", id);
    assert_near(number_at(solution, "values.0"), 1, 1e-15);
}

#define WITH(transitions) "{'gamma': 0.9, 'states': ['left', 'right'], 'transitions': [" transitions "]}"

TEST(mdps, a_wrong_parameter_is_named_as_the_field)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *const cases[][2] = {
        {"", "gamma"},
        {"gamma=2", "gamma"},
        {"gamma=0.5&initial=nowhere", "initial"},
        {"gamma=0.5&initial=%5B1,1%5D", "initial"},
        {"gamma=0.5&grid=3x3", "grid"},
        {"gamma=0.5&grid=wide", "grid"},
        {"gamma=0.5&format=npz", "format"},
        {"gamma=0.5&format=xml", "format"},
        {"gamma=0.5&rename=nothing:", "rename"},
        {"gamma=0.5&axes=state,action,next", "axes"},
        {"gamma=0.5&zero_rows=maybe", "zero_rows"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Reply) reply =
            send_call(d, (Call){"POST", text_of("/mdps?%s", cases[i][0]), "state,action,next,reward\n0,a,1,1\n"});
        g_assert_cmpint(reply->status / 100, ==, 4);
        g_assert_cmpstr(text_at(reply->json, "field"), ==, cases[i][1]);
    }
}

TEST(mdps, a_refusal_of_names_says_which_and_how_to_rename_them)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *log = "s,a,lohn,nach\n0,x,4,0\n0,x,0,0\n0,y,-inf,0\n";
    g_autoptr(json_t) problem =
        expect(d, 422, (Call){"POST", "/mdps?gamma=0.5&estimate=true&rename=nach:next", log});
    assert_json(at(problem, "found"), "['s', 'a', 'lohn', 'nach']");
    assert_json(at(problem, "missing"), "['reward']");
    assert_json(at(problem, "roles"), "['state', 'action', 'next', 'probability', 'reward', 'reward_std', "
                                      "'terminated', 'cost', 'count', 'truncated']");
    g_autoptr(json_t) mdp =
        expect(d, 201,
               (Call){"POST", text_of("/mdps?gamma=0.5&estimate=true&rename=%s", text_at(problem, "rename")), log});
    assert_json(at(mdp, "fewest_draws"), "2");
    g_autoptr(json_t) solution = get(d, "/mdps/1/solution");
    assert_near(number_at(solution, "values.0"), 4, 1e-13);
}

TEST(mdps, observations_survive_a_restart_and_a_bundle)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) mdp =
        get(d, "/mdps/%d", create(d, "/mdps", "{'generator': 'mountain_car', 'params': {'bins': 4}}"));
    daemon_restart(d);
    create(d, "/experiments", "{'base': {'mdp': 1}, 'sweep': {'algorithm': ['value_iteration']}}");
    json_decref(get(d, "/experiments/1?wait=60"));
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    json_decref(expect(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len}));
    g_autoptr(json_t) again = get(d, "/mdps/2");
    g_assert_cmpstr(text_at(again, "hash"), ==, text_at(mdp, "hash"));
    assert_json(at(again, "observation_names"), "['position', 'velocity']");
    expect_problem(d, 422, (Call){"GET", "/mdps/2/definition?format=csv"}, "observations|npz");
}

TEST(mdps, bad_input_is_refused_with_cause_and_place)
{
    g_autoptr(Daemon) d = daemon_running();
    const struct {
        long status;
        const char *body, *words;
    } cases[] = {
        {400, "", "empty"},
        {400, "{'gamma': 0.9,\n 'states': 2, 'transitions': [[0, 0", "line 2"},
        {400, "{'gamma': 0.9, 'gamma': 0.8}", "duplicate"},
        {400, "{'transitions': [[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[[", "nested"},
        {422, "{'states': 1, 'transitions': [[0, 0, 0]]}", "gamma|no discount"},
        {422, "{'gamma': '0.9', 'states': 1, 'transitions': [[0, 0, 0]]}", "gamma|number"},
        {422, "{'gamma': 0.9, 'states': 1e15, 'transitions': []}", "states|16777216"},
        {422, "{'gamma': 0.9, 'states': 2, 'transitions': [[0, 0, 1]], 'intial': [1, 0]}", "intial|initial"},
        {422, "{'gamma': 0.9, 'states': 2, 'transitions': [[0, 0, 1]], 'initial': [1, 1]}", "initial|sum to 2"},
        {422, "{'gamma': 0.9, 'states': 2, 'transitions': [[0, 0, 1]], 'initial': {'7': 1}}", "initial|7"},
        {422, "{'gamma': 0.9, 'states': [1, '1'], 'transitions': [[1, 0, 1]]}", "states[1]|twice"},
        {422, WITH(""), "no transitions"},
        {422, WITH("['left', 'jump', 'right', 0.75]"), "left|jump|0.75"},
        {422, WITH("['left', 'a', 'left'], ['left', 'b', 'middle']"), "transitions[1]|next|middle"},
        {422, WITH("['left', 'a', 'left', -1], ['left', 'a', 'right', 2]"), "transitions[0]|probability|-1"},
        {422, WITH("['left', 'a', 'left', 1, null]"), "reward|null"},
        {422, WITH("['left', 'a', 'left', 1, 1e200]"), "reward|1e+200"},
        {422, WITH("['left', 0.5, 'left']"), "action|0.5"},
        {422, WITH("{'state': 'left', 'action': 0}"), "transitions[0]|missing: next"},
        {422, WITH("{'state': 'left', 'action': 0, 'next': null, 'rewrad': 1}"), "rewrad|reward"},
        {422, "{'generator': 'comittal'}", "committal"},
        {422, "{'generator': 'committal', 'params': {'gamble': 2}}", "params.gamble|gambles"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, cases[i].status, (Call){"POST", "/mdps", cases[i].body}, cases[i].words);
    expect_problem(d, 422, (Call){"POST", "/mdps?gama=0.5", MACHINE}, "gama|gamma");
    expect_problem(d, 413, (Call){"POST", "/mdps", "{}", .headers = {"Content-Length: 99999999999"}}, "limit");
    expect_problem(d, 404, (Call){"GET", "/mdps/1/solution"}, "MDP 1");
    expect_problem(d, 405, (Call){"PUT", "/mdps"}, "POST, GET");
    g_autoptr(json_t) list = get(d, "/mdps");
    assert_json(at(list, "total"), "0");
}

TEST(mdps, a_long_address_is_answered_or_else_nothing_is_stored)
{
    g_autoptr(Daemon) d = daemon_running();
    size_t stored = 0, refused = 0;
    for (int states = 600; states < 6000; states += states / 20) {
        g_autoptr(GString) path = g_string_new("/mdps?initial=%5B");
        for (int s = 0; s < states; s++)
            g_string_append_printf(path, "%s%.17g", s ? "," : "", 1.0 / states);
        g_autoptr(Reply) reply =
            send_call(d, (Call){"POST", g_string_append(path, "%5D")->str,
                                text_of("{'generator': 'garnet', 'params': {'states': %d}}", states)});
        g_assert_true(reply->status == 201 || reply->status == 413 || reply->status == 414 || reply->status == 431);
        stored += reply->status == 201;
        refused += reply->status != 201;
    }
    g_autoptr(json_t) list = get(d, "/mdps");
    assert_near(number_at(list, "total"), (double)stored, 0);
    g_assert_true(stored && refused);
}
