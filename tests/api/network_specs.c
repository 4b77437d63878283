/* The fields that describe a network, its critic and its first weights. */
#include "support/json_out.h"
#include "support/team.h"

#define GO_OR_STAY \
    "{'gamma': 0.5, 'states': [0, 1], 'transitions': [[0, 'go', 1, 1, 1], [0, 'stay', 0, 1, 0], [1, 'stay', 1, " \
    "1, 0]]}"
#define RELU_WEIGHTS(actions, last) \
    "'init': {'weights': {'activation': 'relu', 'actions': " actions ", 'layers': [" \
    "{'weights': [[1], [2]], 'bias': [0]}, " last "]}}"
#define LAST_LAYER "{'weights': [[3, 4]], 'bias': [0, 1]}"

static Call dry_run(const char *fields)
{
    return (Call){"POST", "/jobs?dry_run=true", text_of("{'mdp': 1, %s}", fields)};
}

static void assert_network(const Daemon *d, const char *fields, const char *expected)
{
    g_autoptr(json_t) plan = expect(d, 200, dry_run(text_of("'algorithm': 'pg', %s", fields)));
    assert_json(at(plan, "spec.network"), expected);
}

TEST(network_specs, the_shape_has_defaults)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", GO_OR_STAY);
    assert_network(d, "'network': {}", "{'hidden': [64, 64], 'activation': 'tanh'}");
    assert_network(d, "'network': {'hidden': []}", "{'hidden': [], 'activation': 'tanh'}");
    assert_network(d, "'network': {'activation': 'relu', 'hidden': [3.0]}",
                   "{'hidden': [3], 'activation': 'relu'}");
    assert_network(d, "'network': {}, " RELU_WEIGHTS("['stay', 'go']", LAST_LAYER),
                   "{'hidden': [1], 'activation': 'relu'}");
    g_autoptr(json_t) table = expect(d, 200, dry_run("'algorithm': 'pg', 'network': null"));
    g_assert_null(json_object_get(at(table, "spec"), "network"));
}

TEST(network_specs, mistakes_are_named)
{
    const char *const cases[][2] = {
        {"'network': true", "network: must be an object|hidden"},
        {"'network': {'hiden': [3]}", "network.hidden"},
        {"'network': {'hidden': 64}", "network.hidden: |[64, 64]"},
        {"'network': {'hidden': [4, 1025]}", "network.hidden: entry 1|1024"},
        {"'network': {'hidden': [1, 1, 1, 1, 1, 1, 1, 1, 1]}", "network.hidden: |at most 8"},
        {"'network': {}, 'features': 'one_hot'", "features: does not apply"},
        {"'network': {}, 'init': {'logits': [[0, 0], [0]]}", "init.logits: |a network"},
        {"'network': {}, 'critic_samples': 3", "critic_samples: |critic.draws"},
        {"'features': 'one_hot', 'critic': {'draws': 9}, 'critic_samples': 3", "critic_samples: |critic.draws"},
        {"'features': 'one_hot', 'critic': {'steps': 9}", "critic.steps: |no network"},
        {"'critic': {'draws': 9}", "critic.draws: |critic_samples"},
        {RELU_WEIGHTS("['go', 'stay']", LAST_LAYER), "init.weights: |add \"network\": {}"},
        {"'network': {}, 'init': {'weights': [1, 2]}", "init.weights: |layers"},
        {"'network': {'hidden': []}, " RELU_WEIGHTS("['go', 'stay']", LAST_LAYER), "it has 2 layers|makes 1"},
        {"'network': {'hidden': [2]}, " RELU_WEIGHTS("['go', 'stay']", LAST_LAYER),
         "layers[0].weights[0] |2 numbers"},
        {"'network': {'activation': 'tanh'}, " RELU_WEIGHTS("['go', 'stay']", LAST_LAYER), "relu|tanh"},
        {"'network': {}, " RELU_WEIGHTS("['go', 'wait']", LAST_LAYER), "actions lacks|stay"},
        {"'network': {}, " RELU_WEIGHTS("['go', 'go']", LAST_LAYER), "go|twice"},
        {"'network': {}, " RELU_WEIGHTS("['go', 'stay']", "{'weights': [], 'bias': [0, 0]}"),
         "layers[1].weights has 0 rows, and needs 1"},
        {"'network': {}, " RELU_WEIGHTS("['go', 'stay']", "{'weights': [[0, 0]], 'bias': [0, null]}"),
         "layers[1].bias[1] must be a number"},
    };
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", GO_OR_STAY);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, dry_run(text_of("'algorithm': 'dynac', 'gradient': 'sampled', %s", cases[i][0])),
                       cases[i][1]);
}

TEST(network_specs, members_are_swept_alone)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", GO_OR_STAY);
    const char *sweep =
        "{'base': {'mdp': 1}, 'sweep': {'algorithm': ['pg', 'value_iteration'], 'network.hidden': [[2], [3, 4]]}}";
    g_autoptr(json_t) plans = expect(d, 200, (Call){"POST", "/experiments?dry_run=true", sweep});
    g_assert_cmpuint(json_array_size(at(plans, "jobs")), ==, 3);
    assert_json(at(plans, "jobs.1.spec.network"), "{'hidden': [3, 4], 'activation': 'tanh'}");
}

TEST(network_specs, a_filled_in_spec_can_be_posted_again)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'frozen_lake', 'gamma': 0.9}");
    const char *const algorithms[] = {"'dynpg'",
                                      "'dynac'",
                                      "'pg'",
                                      "'dynpg', 'gradient': 'sampled'",
                                      "'dynac', 'gradient': 'sampled'",
                                      "'pg', 'gradient': 'sampled'",
                                      "'actor_critic'"};
    const char *const options[] = {"'update': 'clip'",
                                   "'update': 'natural'",
                                   "'update': 'trust_region'",
                                   "'optimizer': {'kind': 'sgd'}",
                                   "'optimizer': {'kind': 'momentum'}",
                                   "'schedule': {'step_size': 0.01}",
                                   "'log_barrier': 0"};
    for (size_t i = 0; i < G_N_ELEMENTS(algorithms) * G_N_ELEMENTS(options); i++) {
        const char *spec = text_of("{'mdp': 1, 'network': {}, 'algorithm': %s, %s}",
                                   algorithms[i / G_N_ELEMENTS(options)], options[i % G_N_ELEMENTS(options)]);
        g_autoptr(json_t) first = expect(d, 200, (Call){"POST", "/jobs?dry_run=true", spec});
        g_autofree char *filled = json_to_text(at(first, "spec"));
        g_autoptr(json_t) second = expect(d, 200, (Call){"POST", "/jobs?dry_run=true", filled});
        g_assert_true(json_equal(at(first, "spec"), at(second, "spec")));
    }
}
