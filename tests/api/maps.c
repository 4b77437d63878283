/* Observations, and maps over two of their dimensions. */
#include "support/team.h"

/* In each state, taking pays the state's number and ends, and leaving pays 2.5. */
static int create_observed(const Daemon *d, int states, const char *observations, const char *more)
{
    g_autoptr(GString) labels = g_string_new(NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    for (int s = 0; s < states; s++) {
        g_string_append_printf(labels, "%s%d", s ? ", " : "", s);
        g_string_append_printf(rows, "%s[%d, 'take', null, 1, %d], [%d, 'leave', null, 1, 2.5]", s ? ", " : "", s,
                               s, s);
    }
    return create(d, "/mdps", "{'gamma': 0.5, 'states': [%s], 'transitions': [%s], 'observations': %s%s}",
                  labels->str, rows->str, observations, more);
}

#define CUBE "[[0, 0, 0], [2, 0, 0], [0, 1, 0], [2, 1, 0], [0, 0, 7], [2, 0, 7], [0, 1, 7], [2, 1, 7]]"

TEST(maps, observations_are_paged)
{
    g_autoptr(Daemon) d = daemon_running();
    create_observed(d, 8, CUBE, ", 'observation_names': ['a', 'b', 'c']");
    g_autoptr(json_t) page = get(d, "/mdps/1/observations?offset=6&limit=5");
    assert_json(page,
                "{'total': 8, 'names': ['a', 'b', 'c'], 'states': [6, 7], 'observations': [[0, 1, 7], [2, 1, 7]]}");
    create(d, "/mdps", MACHINE);
    expect_problem(d, 409, (Call){"GET", "/mdps/2/observations"}, "no observations");
    expect_problem(d, 409, (Call){"GET", "/mdps/2/map"}, "no observations");
    expect_problem(d, 422, (Call){"GET", "/mdps/1/map?y=3"}, "y: |0 to 2");
    expect_problem(d, 422, (Call){"GET", "/mdps/1/map?x=1"}, "y: |another");
    expect_problem(d, 422, (Call){"GET", "/mdps/1/map?at=8"}, "at: |mean|0 to 7");
}

TEST(maps, a_grid_is_sliced_through_its_start)
{
    g_autoptr(Daemon) d = daemon_running();
    create_observed(d, 8, CUBE, ", 'initial': {'1': 0.25, '5': 0.75}");
    g_autoptr(json_t) usual = get(d, "/mdps/1/map");
    assert_json(
        usual, "{'x': {'name': 'observation 0', 'edges': [-1, 1, 3]}, 'y': {'name': 'observation 1', 'edges': "
               "[-0.5, 0.5, 1.5]}, 'through': [2, 0, 7], 'actions': ['take', 'leave'], 'states': [[1, 1], [1, 1]], "
               "'optimal_value': [[4, 5], [6, 7]], 'optimal_action': [[0, 0], [0, 0]]}");
    g_autoptr(json_t) chosen = get(d, "/mdps/1/map?x=1&y=0&at=0");
    assert_json(at(chosen, "optimal_action"), "[[1, 1], [1, 0]]");
    g_autoptr(json_t) mean = get(d, "/mdps/1/map?at=mean");
    assert_json(at(mean, "through"), "null");
    assert_json(at(mean, "optimal_value"), "[[3.25, 3.75], [4.25, 5]]");
}

TEST(maps, a_policy_is_held_against_the_optimum)
{
    g_autoptr(Daemon) d = daemon_running();
    create_observed(d, 3, "[[0, 0], [1, 1], [1, 1]]", "");
    run_job(d, "{'mdp': 1, 'algorithm': 'pg', 'init': {'policy': [[0.75, 0.25], [0.5, 0.5], [0.25, 0.75]]}, "
               "'schedule': {'kind': 'constant', 'step_size': 1e-20}, 'stop': {'steps': 1}}");
    g_autoptr(json_t) map = get(d, "/jobs/1/map");
    assert_json(at(map, "states"), "[[1, 0], [0, 2]]");
    assert_json(at(map, "action"), "[[0, null], [null, 1]]");
    assert_near(number_at(map, "action_probability.1.1"), 0.625, 1e-14);
    assert_near(number_at(map, "value.1.1"), (1.75 + 2.375) / 2, 1e-14);
    assert_near(number_at(map, "loss.0.0"), 0.75 * 2.5, 1e-14);
}

TEST(maps, the_last_kept_epoch_is_the_returned_policy)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'mountain_car', 'params': {'bins': 6}}");
    const char *const kinds[] = {"'keep_policies': true, 'stop': {'epochs': 3}", "'horizon': 3"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        int job = run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', %s}", kinds[i]);
        g_autoptr(json_t) returned = get(d, "/jobs/%d/map", job);
        g_autoptr(json_t) last = get(d, "/jobs/%d/map?epoch=2", job);
        g_autoptr(json_t) first = get(d, "/jobs/%d/map?epoch=0", job);
        g_assert_true(json_equal(at(returned, "action"), at(last, "action")));
        assert_near(number_at(last, "value.2.2"), number_at(returned, "value.2.2"), 1e-9);
        g_assert_cmpint(number_at(first, "optimal_value.2.2") == -1, ==, i == 1);
    }
}

TEST(maps, scattered_states_each_fall_in_their_cell)
{
    enum { STATES = 400 };
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GString) observations = g_string_new(NULL);
    int places[STATES][2];
    for (int s = 0; s < STATES; s++) {
        places[s][0] = g_rand_int_range(random, -5000, 5000);
        places[s][1] = g_rand_int_range(random, 0, 300);
        g_string_append_printf(observations, "%s[%d, %d, %d]", s ? ", " : "[", places[s][0], places[s][1], s);
    }
    g_autoptr(Daemon) d = daemon_running();
    create_observed(d, STATES, g_string_append_c(observations, ']')->str, "");
    g_autoptr(json_t) map = get(d, "/mdps/1/map");
    assert_json(at(map, "through"), "null");
    int counts[20][20] = {0};
    for (int s = 0; s < STATES; s++) {
        int cell[2] = {0};
        for (int axis = 0; axis < 2; axis++) {
            const json_t *edges = at(map, axis ? "y.edges" : "x.edges");
            g_assert_cmpuint(json_array_size(edges), ==, 21);
            for (size_t i = 1; i < 20; i++)
                cell[axis] += json_number_value(json_array_get(edges, i)) <= places[s][axis];
        }
        counts[cell[1]][cell[0]]++;
    }
    for (int i = 0; i < 400; i++) {
        const char *cell = text_of("%d.%d", i / 20, i % 20);
        int row = i / 20;
        g_assert_cmpfloat(number_at(at(map, "states"), cell), ==, counts[row][i % 20]);
        g_assert_cmpint(json_is_null(at(at(map, "optimal_value"), cell)), ==, !counts[i / 20][i % 20]);
    }
}
