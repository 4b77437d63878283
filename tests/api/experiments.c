#include "support/json_out.h"
#include "support/team.h"

static Daemon *daemon_with_mdps(void)
{
    Daemon *d = daemon_running();
    create(d, "/mdps", COMMITTAL);
    create(d, "/mdps", MACHINE);
    return d;
}

static void assert_listed(const Daemon *d, const char *kind, const char *query, const char *expected)
{
    g_autoptr(json_t) list = get(d, "/%s?%s", kind, query);
    g_autoptr(json_t) ids = json_array();
    for (size_t i = 0; i < json_array_size(at(list, kind)); i++)
        json_array_append(ids, at(list, text_of("%s.%zu.id", kind, i)));
    g_test_message("%s?%s", kind, query);
    assert_json(ids, expected);
    if (!strstr(query, "limit"))
        assert_near(number_at(list, "total"), (double)json_array_size(ids), 0);
}

TEST(experiments, a_sweep_leaves_out_what_does_not_apply)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    create(d, "/experiments",
           "{'base': {'algorithm': 'dynpg', 'seeds': 3, 'stop': {'steps': 5}}, "
           "'sweep': {'mdp': [1, 2], 'gradient': ['exact', 'sampled'], 'batch': [1, 2]}}");
    g_autoptr(json_t) experiment = await_experiment(d, 1, "succeeded");
    assert_json(at(experiment, "jobs"), "[1, 2, 3, 4, 5, 6]");
    assert_json(at(experiment, "progress"), "{'jobs': 6, 'ended_jobs': 6, 'fraction': 1}");
    g_autoptr(json_t) list = get(d, "/experiments/1/jobs?sort=created");
    g_assert_null(json_object_get(at(list, "jobs.0.spec"), "batch"));
    assert_json(at(list, "jobs.2.spec.batch"), "2");
    assert_json(at(list, "jobs.2.spec.seeds"), "3");
    assert_json(at(list, "jobs.3.spec.mdp"), "2");
}

TEST(experiments, a_sampled_sweep_can_have_an_exact_yardstick)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    const char *sweep = "{'base': {'mdp': 1, 'gradient': 'sampled', 'seeds': 3, 'stop': {'interactions': 50}}, "
                        "'sweep': {'algorithm': ['dynpg', 'value_iteration'], 'batch': [1, 2]}}";
    g_autoptr(json_t) experiment = await_experiment(d, create_as(d, NULL, "/experiments", sweep), "succeeded");
    assert_json(at(experiment, "jobs"), "[1, 2, 3]");
    g_autoptr(json_t) comparison = get(d, "/experiments/1/comparison?points=2");
    assert_json(at(comparison, "jobs.1.differs.gradient"), "'sampled'");
    assert_json(at(comparison, "jobs.2.differs.gradient"), "'exact'");
    assert_json(at(comparison, "axis"), "'steps'");
    expect_problem(d, 422,
                   (Call){"POST", "/experiments",
                          "{'base': {'mdp': 1, 'algorithm': 'value_iteration', 'gradient': 'sampled'}}"},
                   "gradient|none of the jobs");
}

#define EVERY_LEARNER "'algorithm': ['dynpg', 'pg', 'npg', 'psdp', 'ppo', 'trpo', 'actor_critic', 'q_learning']"

static json_t *plan_sweep(const Daemon *d, const char *base, const char *sweep)
{
    return expect(
        d, 200,
        (Call){"POST", "/experiments?dry_run=true", text_of("{'base': {'mdp': 1%s}, 'sweep': {%s}}", base, sweep)});
}

TEST(experiments, an_algorithm_keeps_the_gradient_and_update_that_it_must_have)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    g_autoptr(json_t) plans =
        plan_sweep(d, ", 'gradient': 'exact', 'update': 'natural', 'seeds': 3", EVERY_LEARNER);
    const char *const updates[] = {"natural", "natural",      "natural", "greedy",
                                   "clip",    "trust_region", "natural", NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(updates); i++) {
        const json_t *spec = at(plans, text_of("jobs.%zu.spec", i));
        g_assert_cmpstr(json_text_at(spec, "update"), ==, updates[i]);
        g_assert_cmpstr(json_text_at(spec, "gradient"), ==, i < 4 ? "exact" : "sampled");
        g_assert_cmpint(json_integer_at(spec, "seeds"), ==, i < 4 ? 0 : 3);
    }
    const char *only_presets = "{'base': {'mdp': 1, 'update': 'plain'}, 'sweep': {'algorithm': ['ppo', 'npg']}}";
    expect_problem(d, 422, (Call){"POST", "/experiments", only_presets}, "update: applies to none");
}

TEST(experiments, algorithms_that_sample_by_default_share_a_budget)
{
    const char *const sweeps[][2] = {{", 'gradient': 'sampled'", EVERY_LEARNER},
                                     {"", "'algorithm': ['q_learning', 'ppo'], 'gamma': [0.5, 0.99]"},
                                     {", 'gradient': 'sampled', 'algorithm': 'pg'", "'horizon': [2, 200]"}};
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'frozen_lake'}");
    for (size_t i = 0; i < G_N_ELEMENTS(sweeps); i++) {
        g_autoptr(json_t) plans = plan_sweep(d, sweeps[i][0], sweeps[i][1]);
        for (size_t job = 1; job < json_array_size(at(plans, "jobs")); job++)
            assert_near(number_at(plans, text_of("jobs.%zu.spec.stop.interactions", job)),
                        number_at(plans, "jobs.0.spec.stop.interactions"), 0);
    }
}

TEST(experiments, every_algorithm_is_swept_extended_and_imported)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments",
           "{'base': {'mdp': 1, 'gradient': 'sampled', 'seeds': 2, 'stop': {'interactions': 999}, "
           "'schedule': {'kind': 'constant', 'step_size': 0.1, 'steps': 4}}, 'sweep': {" EVERY_LEARNER "}}");
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(json_t) table = get(d, "/experiments/1/comparison?points=3");
    assert_json(at(table, "swept"), "['algorithm']");
    assert_json(at(table, "axis"), "'interactions'");
    for (int job = 1; job <= 8; job++) {
        g_autoptr(json_t) longer =
            expect(d, 200, (Call){"POST", text_of("/jobs/%d/extend", job), "{'stop': {'interactions': 5000}}"});
        g_autofree char *spec = json_to_text(at(longer, "spec"));
        await_state(d, job, "succeeded");
        assert_same_results(d, job, d, run_job(d, "%s", spec), "?seed=1");
    }
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
}

TEST(experiments, optimisers_and_lists_are_swept)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments",
           "{'base': {'mdp': 1, 'algorithm': 'pg', 'schedule': {'kind': 'list'}, 'optimizer': {'beta': 0.5}, "
           "'stop': {'steps': 5}}, 'sweep': {'optimizer.kind': ['sgd', 'momentum', 'adam'], "
           "'schedule.step_sizes': [[1, 0.5], [0.1]]}}");
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(json_t) table = get(d, "/experiments/1/comparison");
    assert_json(at(table, "swept"), "['schedule.step_sizes', 'optimizer.kind']");
    g_assert_cmpuint(json_array_size(at(table, "jobs")), ==, 6);
    const json_t *differs = at(table, "jobs.2.differs");
    assert_json(json_object_get(differs, "schedule.step_sizes"), "[1, 0.5]");
    assert_json(json_object_get(differs, "optimizer.beta"), "0.5");
    assert_json(json_object_get(differs, "optimizer.beta1"), "null");
}

TEST(experiments, all_jobs_are_made_or_none)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    const char *const refusals[][2] = {
        {"{'jobs': [" QUICK_JOB ", {'mdp': 9, 'algorithm': 'pg'}]}", "jobs[1]|mdp"},
        {"{'base': " QUICK_JOB ", 'sweep': {'gamma': [0.5, 2]}}", "gamma"},
        {"{'base': " QUICK_JOB ", 'sweep': {'gama': [0.5]}}", "gama|gamma"},
        {"{'base': " QUICK_JOB ", 'sweep': {'gamma.x.y': [0.5]}}", "gamma"},
        {"{'base': " QUICK_JOB ", 'sweep': {'': [0.5]}}", "field"},
        {"{'base': " QUICK_JOB ", 'sweep': {'gamma': []}}", "gamma|list"},
        {"{'base': " QUICK_JOB ", 'sweep': {'gamma': 0.5}}", "gamma|list"},
        {"{'base': " QUICK_JOB ", 'sweep': {'batch': [1, 2]}}", "batch|none of the jobs"},
        {"{'jobs': []}", "jobs"},
        {"{'jobs': [1]}", "jobs[0]"},
        {"{'name': 'empty'}", "either"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++)
        expect_problem(d, 422, (Call){"POST", "/experiments", refusals[i][0]}, refusals[i][1]);
    expect_status(d, 200, (Call){"POST", "/experiments?dry_run=true", "{'jobs': [" QUICK_JOB "]}"});
    assert_listed(d, "jobs", "", "[]");
    assert_listed(d, "experiments", "", "[]");
}

TEST(experiments, one_grows_and_is_cancelled_and_deleted_whole)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    json_decref(await_experiment(d, create(d, "/experiments", "{'jobs': [" QUICK_JOB "]}"), "succeeded"));
    g_autoptr(json_t) grown = expect(
        d, 201,
        (Call){"POST", "/experiments/1/jobs", "{'base': " ENDLESS_JOB ", 'sweep': {'first_seed': [0, 1, 2]}}"});
    assert_json(at(grown, "jobs"), "[1, 2, 3, 4]");
    assert_json(at(grown, "ended"), "null");
    assert_json(at(grown, "progress.ended_jobs"), "1");
    assert_near(number_at(grown, "progress.fraction"), 0.25, 0.01);
    expect_problem(d, 409, (Call){"GET", "/experiments/1/bundle"}, "job 2 has not ended");
    create(d, "/experiments", "{'jobs': [" ENDLESS_JOB "]}");
    await_checkpoint(d, 2);
    g_autoptr(json_t) running = get(d, "/experiments/1");
    assert_json(at(running, "state"), "'running'");

    g_autoptr(Listening) events =
        listening_start(d, "/experiments/1/events", text_of("Authorization: Bearer %s", d->token));
    g_autoptr(json_t) cancelled = expect(d, 200, (Call){"POST", "/experiments/1/cancel"});
    assert_json(at(cancelled, "state"), "'cancelled'");
    assert_contains(listening_await_end(events), "\"state\":\"cancelled\"");
    assert_listed(d, "jobs", "state=cancelled", "[4, 3, 2]");
    g_autoptr(json_t) list = get(d, "/experiments");
    assert_json(at(list, "experiments.1.progress"), "{'jobs': 4, 'ended_jobs': 4, 'fraction': 1}");
    g_assert_cmpstr(text_at(list, "experiments.1.ended"), >=, text_at(list, "experiments.0.created"));

    expect_status(d, 204, (Call){"DELETE", "/experiments/1"});
    assert_listed(d, "jobs", "", "[5]");
    expect_status(d, 204, (Call){"DELETE", "/experiments/2"});
    expect_status(d, 404, (Call){"GET", "/jobs/5/trace"});
    expect_status(d, 404, (Call){"GET", "/experiments/2/jobs"});
    expect_status(d, 404, (Call){"POST", "/experiments/2/jobs", "{'jobs': [" QUICK_JOB "]}"});
    expect_status(d, 204, (Call){"DELETE", "/mdps/1"});
}

TEST(experiments, names_notes_and_tags_are_edited_and_found)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    create(d, "/experiments", "{'jobs': [" QUICK_JOB "]}");
    const char *const kinds[] = {"mdps", "experiments", "jobs"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const char *path = text_of("/%s/1", kinds[i]);
        expect_status(d, 200, (Call){"PATCH", path, "{'name': 'First', 'notes': 'Größe 5%', 'tags': ['old']}"});
        g_autoptr(json_t) edited = expect(d, 200, (Call){"PATCH", path, "{'name': null, 'tags': ['new']}"});
        assert_json(at(edited, "name"), "null");
        assert_json(at(edited, "notes"), "'Größe 5%'");
        assert_json(at(edited, "tags"), "['new']");
        assert_listed(d, kinds[i], "tag=new&owner=admin&text=GR%C3%96SSE+5%25", "[1]");
        assert_listed(d, kinds[i], "tag=old", "[]");
        assert_listed(d, kinds[i], "text=first", "[]");
        assert_listed(d, kinds[i], "text=_", "[]");
        expect_problem(d, 422, (Call){"PATCH", path, "{'owner': 'member-a'}"}, "owner");
        expect_problem(d, 422, (Call){"PATCH", path, "{'tags': [1]}"}, "tags");
    }
}

TEST(experiments, lists_filter_and_sort)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    create_as(d, token_for(d, "member-a", "member").token, "/experiments",
              "{'jobs': [{'mdp': 2, 'algorithm': 'pg', 'stop': {'steps': 1}, 'name': 'b', 'tags': ['x'], "
              "'schedule': {'kind': 'constant', 'step_size': 0.01}}, "
              "{'mdp': 2, 'algorithm': 'policy_iteration', 'name': 'c', 'tags': ['x', 'y']}]}");
    json_decref(await_experiment(d, 1, "succeeded"));
    await_checkpoint(d, create(d, "/jobs", ENDLESS_JOB));
    const char *const lists[][2] = {
        {"", "[3, 2, 1]"},
        {"state=running", "[3]"},
        {"state=succeeded", "[2, 1]"},
        {"algorithm=pg", "[3, 1]"},
        {"mdp=1", "[3]"},
        {"experiment=1", "[2, 1]"},
        {"owner=member-a&algorithm=pg", "[1]"},
        {"tag=y", "[2]"},
        {"tag=x&text=B", "[1]"},
        {"tag=x&sort=gap", "[2, 1]"},
        {"sort=created", "[1, 2, 3]"},
        {"sort=name", "[1, 2, 3]"},
        {"sort=-name", "[2, 1, 3]"},
        {"sort=gap", "[2, 1, 3]"},
        {"sort=-gap", "[1, 2, 3]"},
        {"sort=state", "[3, 1, 2]"},
        {"sort=gap&limit=2&offset=1", "[1, 3]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        assert_listed(d, "jobs", lists[i][0], lists[i][1]);
    g_autoptr(json_t) page = get(d, "/jobs?tag=x&limit=1");
    assert_json(at(page, "total"), "2");
    expect_problem(d, 422, (Call){"GET", "/jobs?sort=size"}, "sort|gap");
}

TEST(experiments, lists_of_many_matches_are_counted_and_sorted)
{
    enum { JOBS = 2400 };
    g_autoptr(Daemon) d = daemon_with_mdps();
    g_autoptr(GString) jobs = g_string_new(NULL);
    for (int job = 1; job <= JOBS; job++)
        g_string_append_printf(
            jobs, "%s{'mdp': 2, 'algorithm': 'pg', 'stop': {'steps': 1}, 'name': 'n%04d', 'tags': ['%s']}",
            job > 1 ? "," : "", JOBS - job, job % 10 ? "usual" : "rare");
    create(d, "/experiments", "{'jobs': [%s]}", jobs->str);
    const char *const filters[] = {"tag=usual", "text=USUAL", "tag=usual&mdp=2&owner=admin",
                                   "text=usual&experiment=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        assert_listed(d, "jobs", text_of("%s&limit=2", filters[i]), "[2399, 2398]");
        assert_listed(d, "jobs", text_of("%s&sort=-name&offset=8&limit=2", filters[i]), "[9, 11]");
        g_autoptr(json_t) page = get(d, "/jobs?%s&sort=gap&limit=1", filters[i]);
        assert_json(at(page, "total"), "2160");
    }
}

TEST(experiments, agreement_waits_for_both_sides_and_notices_a_difference)
{
    g_autoptr(Daemon) d = daemon_with_mdps();
    create(d, "/experiments", "{'jobs': [" ENDLESS_JOB "]}");
    create_as(d, NULL, "/experiments/1/reproduce", NULL);
    expect_status(d, 200, (Call){"POST", "/jobs/1/cancel"});
    g_autoptr(json_t) open = get(d, "/experiments/2/agreement");
    assert_json(at(open, "agrees"), "null");
    assert_json(at(open, "jobs.0.outcome"), "'waiting'");
    await_checkpoint(d, 2);
    expect_status(d, 200, (Call){"POST", "/jobs/2/cancel"});
    g_autoptr(json_t) different = get(d, "/experiments/2/agreement");
    assert_contains(text_at(different, "jobs.0.reason"), "cancelled");
    assert_json(at(different, "agrees"), "false");
}
