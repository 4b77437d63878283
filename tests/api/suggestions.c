/* What a refusal of an unknown name advises. */
#include "support/daemon.h"
#include "support/names.h"

TEST(suggestions, only_a_close_name_is_suggested)
{
    const char *const known[] = {"rollout",
                                 "gamma",
                                 "seeds",
                                 "pg",
                                 "npg",
                                 "stop.steps",
                                 "schedule.steps",
                                 "schedule.step_size",
                                 "--schedule-ratio",
                                 "--jobs",
                                 "probability",
                                 NULL};
    const char *const cases[][2] = {
        {"momentum", NULL},
        {"lr", NULL},
        {"x", NULL},
        {"", NULL},
        {"sigma", NULL},
        {"stop.foo", NULL},
        {"--x", NULL},
        {"--cost", NULL},
        {"gama", "gamma"},
        {"GAMMA", "gamma"},
        {"gamam", "gamma"},
        {"rolout", "rollout"},
        {"seed", "seeds"},
        {"mpg", "npg"},
        {"digamma", NULL},
        {"prob", "probability"},
        {"steps", "stop.steps or schedule.steps"},
        {"stop.step", "stop.steps"},
        {"step-size", "schedule.step_size"},
        {"stepsize", "schedule.step_size"},
        {"stop.gamma", "gamma"},
        {"--ratio", "--schedule-ratio"},
        {"--job", "--jobs"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *close = close_names(cases[i][0], known);
        g_assert_cmpstr(close, ==, cases[i][1]);
    }
}

static void assert_advice(const Daemon *d, Call call, const char *ending)
{
    g_autoptr(json_t) problem = expect(d, 422, call);
    g_autofree char *wanted = g_strdelimit(g_strdup(ending), "'", '"');
    if (!g_str_has_suffix(text_at(problem, "detail"), wanted))
        g_error("\"%s\" does not end with \"%s\"", text_at(problem, "detail"), wanted);
}

TEST(suggestions, a_spec_is_told_what_would_work)
{
    const char *const cases[][2] = {
        {"'momentum': 0.9", "momentum is a value of optimizer.kind, as in {'optimizer':{'kind':'momentum'}}"},
        {"'optimizer': 'adam'", "adam is a value of optimizer.kind, as in {'optimizer':{'kind':'adam'}}"},
        {"'update': 'adam'", "adam is a value of optimizer.kind, as in {'optimizer':{'kind':'adam'}}"},
        {"'ppo': true", "ppo is a value of algorithm, as in {'algorithm':'ppo'}"},
        {"'optimizer': {'kind': 'clip'}", "clip is a value of update, as in {'update':'clip'}"},
        {"'optimiser': {'kind': 'adam'}", "unknown field; did you mean optimizer?"},
        {"'trace': {'regularized_gap': true}", "did you mean trace.regularised_gap?"},
        {"'beta1': 0.9", "did you mean optimizer.beta1?"},
        {"'step_size': 1", "did you mean schedule.step_size or critic.step_size?"},
        {"'schedule': {'horizon': 3}", "did you mean horizon?"},
        {"'schedule.kind': 'constant'", "without the dot"},
        {"'update': 'natrual'", "not 'natrual'; did you mean natural?"},
        {"'update': 'fastest'", "not 'fastest'"},
        {"'temperature': 1", "unknown field; none of the known ones is like it"},
        {"'stop': {'after': 1}",
         "it must be stop.epochs, stop.steps, stop.interactions, stop.seconds or stop.converged"},
    };
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_advice(d, (Call){"POST", "/jobs", text_of("{'mdp': 1, 'algorithm': 'pg', %s}", cases[i][0])},
                      cases[i][1]);
    assert_advice(d, (Call){"POST", "/jobs", "{'mdp': 1, 'algorithm': 'Q-learning'}"}, "did you mean q_learning?");
    assert_advice(d, (Call){"POST", "/mdps", "{'generator': 'frozenlake'}"}, "did you mean frozen_lake?");
    assert_advice(d, (Call){"GET", "/mdps/1/solution?discount=1"}, "it must be gamma, horizon, limit or offset");
    assert_advice(d, (Call){"GET", "/mdps/1/definition?csv=true"}, "did you mean format=csv?");
}

TEST(suggestions, a_form_learns_each_fields_label_and_which_is_at_fault)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) server = get(d, "/server");
    assert_json(at(server, "spec_fields.0.label"), "'Model'");
    g_autoptr(json_t) generators = get(d, "/generators");
    assert_json(at(generators, "generators.1.title"), "'Lower bound'");
    const char *const cases[][3] = {
        {"/mdps", "{'generator': 'chain', 'params': {'states': 0}}", "params.states"},
        {"/mdps", "{'generator': 'gridworld', 'params': {'map': 'S?'}}", "params.map"},
        {"/mdps", "{'generator': 'cart_pole', 'params': {'bins': 1}}", "params.bins"},
        {"/mdps", "{'generator': 'garnet', 'params': {'states': 2, 'branches': 3}}", "params.branches"},
        {"/mdps", "{'generator': 'chain', 'gamma': 'high'}", "gamma"},
        {"/mdps", "{'gamma': 0.5, 'transitions': [[0, 0, 0, 1, 1], [0, 0, 0, 1, 1]]}", "estimate"},
        {"/tokens", "{'user': ' spaced', 'role': 'member'}", "user"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_fault(d, 422, (Call){"POST", cases[i][0], cases[i][1]}, cases[i][2]);
}
