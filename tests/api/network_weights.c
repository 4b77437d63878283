/* A network's weights on their way in and out. */
#include "support/json_out.h"
#include "support/team.h"

#define OBSERVED_MACHINE \
    "{'gamma': 0.5, 'states': [0, 1], 'observations': [[-1, 1], [1, -1]], 'transitions': " \
    "[[0, 'go', 1, 1, 1], [0, 'stay', 0, 1, 0], [1, 'stay', 1, 1, 0]]}"

TEST(network_weights, outputs_are_matched_by_label)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", OBSERVED_MACHINE);
    int job = run_job(
        d, "{'mdp': 1, 'algorithm': 'pg', 'network': {}, 'optimizer': {'kind': 'sgd'}, 'stop': {'steps': 1}, "
           "'schedule': {'kind': 'constant', 'step_size': 1e-20}, 'init': {'weights': {'activation': 'relu', "
           "'actions': ['stay', 'jump', 'go'], 'layers': [{'weights': [[1], [2]], 'bias': [3]}, "
           "{'weights': [[0.25, 5, 0.5]], 'bias': [1, 7, 2]}]}}}");
    g_autoptr(json_t) weights = get(d, "/jobs/%d/weights", job);
    assert_json(
        weights,
        "{'activation': 'relu', 'actions': ['go', 'stay'], 'layers': [{'weights': [[1], [2]], 'bias': [3]}, "
        "{'weights': [[0.5, 0.25]], 'bias': [2, 1]}]}");
    g_autoptr(Reply) table = send_call(d, (Call){"GET", text_of("/jobs/%d/weights?format=csv", job)});
    g_assert_cmpstr(table->body->str, ==,
                    "layer,input,output,weight\n0,0,0,1\n0,1,0,2\n0,,0,3\n"
                    "1,0,\"go\",0.5\n1,0,\"stay\",0.25\n1,,\"go\",2\n1,,\"stay\",1\n");
}

TEST(network_weights, travel_in_a_bundle)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", OBSERVED_MACHINE);
    create(d, "/mdps", MACHINE);
    int experiment = create(d, "/experiments",
                            "{'base': {'algorithm': 'dynac', 'network': {'hidden': [3]}, 'stop': "
                            "{'epochs': 2}}, 'sweep': {'mdp': [1, 2]}}");
    json_decref(await_experiment(d, experiment, "succeeded"));
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    for (int job = 1; job <= 2; job++) {
        g_autoptr(json_t) original = get(d, "/jobs/%d/weights", job);
        g_autoptr(json_t) copy = get(d, "/jobs/%d/weights", job + 2);
        g_assert_true(json_equal(original, copy));
        g_assert_cmpint(json_is_true(json_object_get(copy, "one_hot")), ==, job == 2);
        g_assert_cmpuint(json_array_size(at(copy, "layers.0.weights")), ==, job == 1 ? 2 : 3);
    }
    json_decref(await_experiment(d, create(d, "/experiments/2/reproduce", "{}"), "succeeded"));
    g_autoptr(json_t) agreement = get(d, "/experiments/3/agreement");
    assert_json(at(agreement, "agrees"), "true");
    g_autoptr(json_t) errors = get(d, "/jobs/3/decomposition");
    assert_json(at(errors, "approximation.measured.0"), "null");
}
