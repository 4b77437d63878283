/* Which method won, and its confirmation on fresh seeds. */
#include "results/aggregate.h"
#include "support/team.h"

static void free_scores(void *scores) { g_array_unref(scores); }

/* The expected values are from NumPy and SciPy, by rliable's definitions, with 200,000 resamples. A bootstrap that
 * ignored the models would give 0.242 to 0.566. */
TEST(rankings, scores_are_aggregated_as_by_rliable)
{
    const double scales[] = {1, 0.3, 0.5}, shifts[] = {-0.1, 0, 0.5};
    g_autoptr(GPtrArray) models = g_ptr_array_new_with_free_func(free_scores);
    for (int model = 0; model < 3; model++) {
        g_ptr_array_add(models, g_array_new(false, false, sizeof(double)));
        for (int k = 10 * model; k < 10 * model + 10; k++)
            g_array_append_vals(models->pdata[model],
                                &(double){k * 37 % 101 / 100.0 * scales[model] + shifts[model]}, 1);
    }
    Aggregate found;
    g_assert_true(aggregate_scores(models, &found, NULL));
    assert_near(found.iqm, 0.399, 1e-15);
    assert_near(found.mean, 0.4160333333333333, 1e-15);
    assert_near(found.median, 0.353, 1e-15);
    const double above[] = {28, 18, 13, 6, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(above); i++)
        assert_near(found.profile[25 * i], above[i] / 30, 1e-15);
    /* With 2000 resamples, each end has a standard error of 0.003. */
    assert_near(found.iqm_interval.low, 0.3064, 0.009);
    assert_near(found.iqm_interval.high, 0.4973, 0.009);
    assert_near(found.profile_low[50], 10.5 / 30, 0.51 / 30);
    assert_near(found.profile_high[50], 16.0 / 30, 1e-15);
}

/* On both, closed is 2p − 1 for a chance p of the first action. */
static Daemon *daemon_with_choices(void)
{
    Daemon *d = daemon_running();
    for (int reward = 1; reward <= 2; reward++)
        create(d, "/mdps", "{'gamma': 0.5, 'transitions': [[0, 0, null, 1, %d], [0, 1, null, 1, 0]]}", reward);
    return d;
}

static void post_policy(const Daemon *d, int job, int seed, double chance)
{
    expect_status(d, 200,
                  (Call){"POST", text_of("/jobs/%d/points?seed=%d&last=true", job, seed),
                         text_of("{'steps': [1], 'probabilities': [[[%.17g, %.17g]]]}", chance, 1 - chance)});
}

static void post_closed(const Daemon *d, int job, double first, double second)
{
    post_policy(d, job, 0, (first + 1) / 2);
    post_policy(d, job, 1, (second + 1) / 2);
}

static void assert_noted(const json_t *ranking, const char *words, bool is_expected)
{
    bool is_found = false;
    for (size_t i = 0; i < json_array_size(at(ranking, "notes")); i++)
        is_found |= strstr(text_at(ranking, text_of("notes.%zu", i)), words) != NULL;
    if (is_found != is_expected)
        g_error("the notes %s \"%s\"", is_found ? "have" : "lack", words);
}

TEST(rankings, each_method_has_its_best_setting_on_each_model)
{
    g_autoptr(Daemon) d = daemon_with_choices();
    create(d, "/experiments",
           "{'base': {'algorithm': 'external', 'seeds': 2}, 'sweep': {'mdp': [1, 2]}, 'methods': ["
           "{'base': {'method': 'plain'}}, {'base': {'method': 'tuned'}, 'sweep': {'params.eta': [1, 2, 3]}},"
           "{'base': {'method': 'partial', 'mdp': 1}}]}");
    g_autoptr(json_t) early = get(d, "/experiments/1/ranking");
    assert_json(at(early, "groups"), "[]");
    assert_noted(early, "9 jobs have not ended", true);

    /* On MDP 1 the best run is not the best job's, and two jobs tie. */
    const double closed[][2] = {{0, 0.25}, {-0.5, 0.5}, {0.5, 0.75}, {0.75, 0.5}, {1, 0},
                                {0, 0},    {0.25, 0},   {0.25, 1},   {1, 1}};
    for (int i = 0; i < 9; i++)
        post_closed(d, i + 1, closed[i][0], closed[i][1]);
    g_autoptr(json_t) ranking = get(d, "/experiments/1/ranking");
    const json_t *groups = at(ranking, "groups"), *best = at(groups, "0.best");
    assert_each(groups, "group", "['tuned', 'plain', 'partial']");
    assert_each(groups, "missing", "[[], [], [1]]");
    assert_each(groups, "closed.iqm", "[0.625, 0.125, 1]");
    assert_each(best, "job", "[4, 8]");
    assert_each(best, "closed", "[0.625, 0.625]");
    assert_each(best, "settings", "[{'params.eta': 2}, {'params.eta': 3}]");
    assert_each(best, "edges", "[[], ['params.eta']]");
    assert_each(best, "at_edge", "[false, true]");
    /* A run that is at a level is not above it. */
    assert_json(at(ranking, "levels.50"), "0.5");
    assert_each(groups, "profile.49", "[0.75, 0.25, 1]");
    assert_each(groups, "profile.50", "[0.5, 0, 1]");
    assert_noted(ranking, "flatter", true);
    assert_noted(ranking, "1 winner lies at the edge", true);
    assert_noted(ranking, "1 group lacks", true);
    g_autoptr(json_t) again = get(d, "/experiments/1/ranking");
    g_assert_true(json_equal(ranking, again));

    g_autoptr(json_t) by_both = get(d, "/experiments/1/ranking?by=algorithm,params.eta");
    assert_json(at(by_both, "groups.0.group"), "['tuned', 3]");
    assert_json(at(by_both, "groups.0.title"), "'tuned, params.eta = 3'");
    assert_noted(by_both, "flatter", false);
    expect_problem(d, 422, (Call){"GET", "/experiments/1/ranking?by=algoritm"}, "by:|algorithm");
    expect_problem(d, 422, (Call){"POST", "/experiments/1/confirm"}, "external");
    g_autoptr(Reply) table = send_call(d, (Call){"GET", "/experiments/1/ranking?format=csv"});
    assert_contains(table->body->str, "\n2,\"plain\",");
    g_autoptr(Reply) paper = send_call(d, (Call){"GET", "/experiments/1/ranking?format=latex"});
    assert_contains(paper->body->str, "tuned & $62.5\\%$");
}

TEST(rankings, a_run_without_a_value_is_the_worst)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'gamma': 1, 'transitions': [[0, 0, null, 1, -2], [0, 1, 0, 1, -1]]}");
    create(d, "/experiments",
           "{'base': {'mdp': 1, 'algorithm': 'external', 'seeds': 4}, 'methods': ["
           "{'base': {'method': 'never'}}, {'base': {'method': 'once'}}, {'base': {'method': 'tuned'}, 'sweep': "
           "{'params.eta': [1, 2]}}]}");
    const double chances[][4] = {{0, 0, 1, 1}, {0, 1, 1, 1}, {0, 1, 1, 1}, {0.5, 0.5, 0.5, 0.5}};
    for (int job = 0; job < 4; job++)
        for (int seed = 0; seed < 4; seed++)
            post_policy(d, job + 1, seed, chances[job][seed]);
    g_autoptr(json_t) ranking = get(d, "/experiments/1/ranking");
    const json_t *groups = at(ranking, "groups");
    assert_each(groups, "group", "['once', 'tuned', 'never']");
    assert_each(groups, "best.0.job", "[2, 4, 1]");
    assert_each(groups, "without_value", "[1, 0, 2]");
    assert_each(groups, "closed.iqm", "[1, 0, null]");
    assert_each(groups, "closed.mean", "[null, 0, null]");
    assert_each(groups, "closed.ci_low", "[null, 0, null]");
    assert_each(groups, "profile.1", "[0.75, 0, 0.5]");
    assert_noted(ranking, "3 runs of the winners have no value", true);
}

TEST(rankings, winners_are_confirmed_on_fresh_seeds)
{
    g_autoptr(Daemon) d = daemon_with_choices();
    create(d, "/experiments",
           "{'name': 'tuning', 'base': {'mdp': 1, 'stop': {'steps': 20}}, 'methods': ["
           "{'base': {'name': 'slow', " SAMPLED_PG ", 'seeds': 3}, 'sweep': {'schedule.step_size': [0.001, 0.1]}},"
           "{'base': {'name': 'exact', 'algorithm': 'policy_iteration'}},"
           "{'base': {'name': 'mine', 'algorithm': 'external', 'method': 'mine', 'first_seed': 1, 'seeds': 4}}]}");
    for (int seed = 1; seed <= 4; seed++)
        post_policy(d, 4, seed, 1);
    json_decref(await_experiment(d, 1, "succeeded"));
    expect_status(d, 201, (Call){"POST", "/experiments/1/jobs", "{'jobs': [" ENDLESS_JOB "]}"});
    expect_problem(d, 409, (Call){"POST", "/experiments/1/confirm"}, "1 of its jobs has not ended");
    expect_status(d, 200, (Call){"POST", "/jobs/5/cancel"});

    Call confirm = {"POST", "/experiments/1/confirm?by=name&seeds=6", .headers = {"Idempotency-Key: once"}};
    for (int attempt = 0; attempt < 2; attempt++) {
        g_autoptr(json_t) made = expect(d, 201, confirm);
        assert_json(at(made, "jobs"), "[6, 7]");
        assert_json(at(made, "confirms"), "1");
        assert_contains(text_at(made, "notes"), "Leaves out the external winners (1 of 3)");
    }
    json_decref(await_experiment(d, 2, "succeeded"));
    g_autoptr(json_t) winner = get(d, "/jobs/7");
    assert_json(at(winner, "spec.schedule.step_size"), "0.1");
    g_autoptr(json_t) runs = get(d, "/jobs/7/runs");
    assert_each(at(runs, "runs"), "seed", "[5, 6, 7, 8, 9, 10]");
    g_autoptr(json_t) ranking = get(d, "/experiments/2/ranking");
    assert_json(at(ranking, "confirmed"), "true");
    assert_each(at(ranking, "groups"), "group", "['exact', 'slow']");
    assert_json(at(ranking, "groups.0.closed.ci_low"), "null");
    assert_json(at(ranking, "groups.1.best.0.settings"), "{'schedule.step_size': 0.1}");
    assert_json(at(ranking, "groups.1.best.0.at_edge"), "true");
    assert_noted(ranking, "flatter", false);

    assert_json(at(ranking, "fresh_seeds"), "true");
    assert_json(at(ranking, "groups.1.best.0.tried"), "2");

    expect_status(d, 200, (Call){"POST", "/jobs/delete", "{'jobs': [1]}"});
    g_autoptr(json_t) pruned = get(d, "/experiments/1/ranking?by=name");
    assert_noted(pruned, "Each winner was picked", true);
    assert_noted(pruned, "1 winner lies at the edge", true);

    expect_status(d, 200, (Call){"POST", "/jobs/move", "{'jobs': [2], 'experiment': 2}"});
    expect_status(d, 200, (Call){"POST", "/jobs/move", "{'jobs': [7]}"});
    g_autoptr(json_t) mixed = get(d, "/experiments/2/ranking");
    assert_json(at(mixed, "confirmed"), "false");
    assert_noted(mixed, "1 job was not made by a confirmation", true);
    expect_status(d, 200, (Call){"POST", "/jobs/delete", "{'jobs': [2]}"});
    g_autoptr(json_t) exact = get(d, "/experiments/2/ranking");
    assert_json(at(exact, "confirmed"), "true");
    assert_json(at(exact, "fresh_seeds"), "false");
    assert_noted(exact, "fresh seeds", false);
    expect_status(d, 200, (Call){"POST", "/jobs/move", "{'jobs': [7], 'experiment': 2}"});

    g_autoptr(json_t) cancelled = expect(d, 200, (Call){"POST", "/jobs/cancel", "{'jobs': [6, 7]}"});
    assert_json(at(cancelled, "unchanged"), "[6, 7]");

    expect_status(d, 204, (Call){"DELETE", "/experiments/1"});
    g_autoptr(json_t) alone = get(d, "/experiments/2/ranking");
    g_assert_true(json_equal(alone, ranking));

    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/2/bundle"});
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    g_autoptr(json_t) copy = get(d, "/experiments/3/ranking");
    const char *const kept[] = {"by",
                                "confirmed",
                                "fresh_seeds",
                                "groups.1.best.0.settings",
                                "groups.1.best.0.edges",
                                "groups.1.best.0.tried"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        g_assert_true(json_equal(at(copy, kept[i]), at(ranking, kept[i])));
}

TEST(rankings, an_edge_is_the_end_of_a_list_that_could_be_longer)
{
    g_autoptr(Daemon) d = daemon_with_choices();
    create(d, "/experiments",
           "{'base': {'mdp': 1, 'algorithm': 'external', 'method': 'm', 'seeds': 2}, 'methods': ["
           "{'sweep': {'params.eta': [0.01, 0.1]}}, {'base': {'params': {'baseline': true}}, 'sweep': "
           "{'params.eta': [1, 10]}}]}");
    for (int job = 1; job <= 4; job++)
        post_closed(d, job, job == 3, 0);
    g_autoptr(json_t) own = get(d, "/experiments/1/ranking");
    assert_json(at(own, "groups.0.best.0.edges"), "['params.eta']");
    expect_status(d, 201,
                  (Call){"POST", "/experiments/1/jobs",
                         "{'jobs': [{'mdp': 1, 'algorithm': 'external', 'method': 'm', 'params': {'baseline': "
                         "true, 'eta': 0.5}}]}"});
    g_autoptr(json_t) widened = get(d, "/experiments/1/ranking");
    assert_json(at(widened, "groups.0.best.0.edges"), "[]");

    create(d, "/experiments",
           "{'base': {'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'constant', 'step_size': 1}, 'stop': "
           "{'steps': 20}}, 'sweep': {'entropy': [0, 5]}}");
    json_decref(await_experiment(d, 2, "succeeded"));
    g_autoptr(json_t) bounded = get(d, "/experiments/2/ranking");
    assert_json(at(bounded, "groups.0.best.0.settings"), "{'entropy': 0}");
    assert_json(at(bounded, "groups.0.best.0.edges"), "[]");
}
