/* Jobs whose method runs elsewhere, and the points that their clients post. */
#include "formats/npy.h"
#include "support/files.h"
#include "support/team.h"

/* A policy's gap is its chance of the worse action. */
#define CHOICE \
    "{'gamma': 0.5, 'states': ['here'], 'transitions': [['here', 'better', null, 1, 1], " \
    "['here', 'worse', null, 1, 0]]}"
#define OWN "'mdp': 1, 'algorithm': 'external', 'method': 'mine'"

static Daemon *daemon_with(const char *mdp)
{
    Daemon *d = daemon_running();
    create(d, "/mdps", "%s", mdp);
    return d;
}

static Call points(int job, const char *query, const char *body)
{
    return (Call){"POST", text_of("/jobs/%d/points%s", job, query), body};
}

/* On CHOICE, with ten interactions a step. */
static Call point(int job, const char *query, int steps, double gap)
{
    return points(job, query,
                  text_of("{'steps': [%d], 'interactions': [%d], 'probabilities': [[[%.17g, %.17g]]]}", steps,
                          10 * steps, 1 - gap, gap));
}

static void assert_answer(const Daemon *d, const char *path, const char *member, const char *expected)
{
    g_autoptr(json_t) answer = get(d, "%s", path);
    assert_json(at(answer, member), expected);
}

static bool is_in_state(const Daemon *d, int job, const char *state)
{
    g_autoptr(json_t) found = get(d, "/jobs/%d", job);
    return strcmp(text_at(found, "state"), state) == 0;
}

/* An .npz whose steps count from the first. */
static Call packed(int job, double first, Shape shape, const double *probabilities)
{
    size_t count = shape.extent[0];
    g_autofree double *steps = g_new(double, count);
    for (size_t i = 0; i < count; i++)
        steps[i] = first + (double)i;
    const double *next_step = steps;
    const NpyMember members[] = {{"steps", "<f8", sizeof(double), {1, {count}, count}, npy_fill_number, &next_step},
                                 {"probabilities", "<f8", sizeof(double), shape, npy_fill_number, &probabilities}};
    g_autoptr(FILE) file = tmpfile();
    g_assert_true(npz_write(members, G_N_ELEMENTS(members), file, NULL));
    GMappedFile *bytes = g_mapped_file_new_from_fd(fileno(file), false, NULL);
    g_test_queue_destroy((GDestroyNotify)g_mapped_file_unref, bytes);
    Call call = points(job, "", g_mapped_file_get_contents(bytes));
    call.size = g_mapped_file_get_length(bytes);
    return call;
}

TEST(external, policies_are_scored_as_evaluate_scores_them)
{
    const char *const policies[] = {"[[1], [0.25, 0.75], []]", "{'good': {'run': 1}, 'worn': {'sell': 1}}"};
    const char *const problems[][2] = {
        {"", ""}, {", 'gamma': 0.5", "?gamma=0.5"}, {", 'gamma': 1", "?gamma=1"}, {", 'horizon': 3", "?horizon=3"}};
    g_autoptr(Daemon) d = daemon_with(MACHINE);
    for (size_t i = 0; i < G_N_ELEMENTS(problems); i++) {
        int job = create(d, "/jobs", "{" OWN "%s}", problems[i][0]);
        const char *body = text_of("{'steps': [0, 7], 'probabilities': [%s, %s]}", policies[0], policies[1]);
        g_autoptr(json_t) scores = expect(d, 200, points(job, "?last=true", body));
        g_autoptr(json_t) trace = get(d, "/jobs/%d/trace", job);
        g_autoptr(json_t) policy = get(d, "/jobs/%d/policy", job);
        for (size_t k = 0; k < G_N_ELEMENTS(policies); k++) {
            g_autoptr(json_t) alone = expect(d, 200,
                                             (Call){"POST", text_of("/mdps/1/evaluate%s", problems[i][1]),
                                                    text_of("{'probabilities': %s}", policies[k])});
            for (const char *const *name = (const char *[]){"value", "gap", "gap_max", NULL}; *name; name++) {
                assert_near(number_at(scores, text_of("%s.%zu", *name, k)), number_at(alone, *name), 1e-14);
                g_assert_true(json_equal(at(trace, *name), at(scores, *name)));
            }
            if (k == 1)
                assert_near(number_at(policy, "values.0"), number_at(alone, "values.0"), 1e-14);
        }
        assert_json(at(policy, "probabilities"), "[[1], [1, 0], []]");
        g_assert_true(is_in_state(d, job, "succeeded"));
    }
}

/* Random policies on a random model, of which the last are all but deterministic. The daemon scores these in
 * blocks. */
TEST(external, a_score_depends_neither_on_its_batch_nor_on_the_processor)
{
    enum { STATES = 43, ACTIONS = 3, PAIRS = STATES * ACTIONS, COUNT = 11 };
    double policies[COUNT][STATES][ACTIONS];
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t i = 0; i < COUNT; i++)
        for (size_t s = 0; s < STATES; s++) {
            double *row = policies[i][s];
            row[1] = pow(g_rand_double(random) / 2, (double)(1 + i * i));
            row[2] = g_rand_double(random) / 2;
            row[0] = 1 - row[1] - row[2];
        }
    const char *garnet = "{'generator': 'garnet', 'gamma': 0.99, 'params': {'states': 43, 'actions': 3}}";
    g_autoptr(Daemon) d = daemon_with(garnet);
    g_autoptr(Daemon) portable = daemon_new("--workers 1");
    daemon_setenv(portable, "DYNPG_CPU", "portable");
    daemon_start(portable);
    create(portable, "/mdps", "%s", garnet);
    create(portable, "/jobs", "{" OWN "}");
    create(d, "/jobs", "{" OWN "}");
    g_autoptr(json_t) together =
        expect(d, 200,
               packed(1, 0, (Shape){3, {COUNT, STATES, ACTIONS}, (size_t)COUNT * PAIRS}, (const double *)policies));
    for (size_t i = 0; i < COUNT; i++) {
        g_autoptr(json_t) alone =
            expect(portable, 200, packed(1, (double)i, (Shape){2, {1, PAIRS}, PAIRS}, (const double *)policies[i]));
        g_assert_true(json_equal(at(alone, "value.0"), json_array_get(at(together, "value"), i)));
        g_autoptr(Reply) policy = send_call(portable, (Call){"GET", "/jobs/1/policy"});
        g_autoptr(json_t) evaluated =
            expect(d, 200, (Call){"POST", "/mdps/1/evaluate", policy->body->str, policy->body->len});
        for (int s = 0; s < STATES; s++)
            assert_near(number_at(policy->json, text_of("values.%d", s)),
                        number_at(evaluated, text_of("values.%d", s)), number_at(evaluated, "resolution"));
    }
}

TEST(external, a_job_runs_until_its_last_run_ends)
{
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    create(d, "/jobs",
           "{" OWN ", 'gradient': 'sampled', 'seeds': 2, 'first_seed': 5, 'stop': {'steps': 4}, 'trace': {'watch': "
           "[['here', 'better']]}}");
    g_autoptr(Listening) events =
        listening_start(d, "/jobs/1/events", text_of("Authorization: Bearer %s", d->token));
    assert_answer(d, "/jobs/1/summary", "x", "[]");
    expect_status(d, 409, (Call){"GET", "/jobs/1/policy"});
    expect_status(d, 200, point(1, "?seed=5", 0, 0.5));
    expect_status(d, 200, point(1, "?seed=5&last=true", 4, 0.25));
    expect_status(d, 200, point(1, "?seed=6", 2, 0.75));
    assert_answer(d, "/jobs/1", "progress",
                  "{'seeds': 2, 'finished_seeds': 1, 'fraction': 0.75, 'seconds_left': null, 'points': 3}");
    assert_answer(d, "/jobs?state=running&algorithm=external", "total", "1");
    expect_problem(d, 409, point(1, "?seed=5", 5, 0), "seed 5 has ended");

    expect_status(d, 200, points(1, "?seed=6&last=true", "{'steps': [], 'probabilities': []}"));
    assert_contains(listening_await_end(events), "\"succeeded\"");
    assert_answer(d, "/jobs/1", "gap", "0.5");
    assert_answer(d, "/jobs/1/runs", "runs.1.stop_reason", "'finished'");
    assert_answer(d, "/jobs/1/trace", "watch", "[[0.5, 0.75]]");
    /* The second run does not count before its first point. */
    assert_answer(d, "/jobs/1/summary", "x", "[0, 40]");
    assert_answer(d, "/jobs/1/summary", "count", "[1, 2]");
    assert_answer(d, "/jobs/1/summary", "gap.mean", "[0.5, 0.5]");
}

TEST(external, what_was_acknowledged_survives_a_kill_and_may_be_sent_again)
{
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    create(d, "/jobs", "{" OWN "}");
    expect_status(d, 200, points(1, "", "{'steps': [0, 1], 'probabilities': [[[0, 1]], [[0.5, 0.5]]]}"));
    daemon_signal(d, SIGKILL);
    daemon_start(d);
    g_assert_true(is_in_state(d, 1, "running"));
    assert_answer(d, "/jobs/1/trace", "gap", "[1, 0.5]");
    assert_answer(d, "/jobs/1/policy", "probabilities", "[[0.5, 0.5]]");

    Call overlapping = points(1, "", "{'steps': [1, 4], 'probabilities': [[[0.5, 0.5]], [[0.75, 0.25]]]}");
    for (int i = 0; i < 2; i++) {
        g_autoptr(json_t) scores = expect(d, 200, overlapping);
        assert_json(at(scores, "gap"), "[0.5, 0.25]");
    }
    expect_status(d, 200, points(1, "", "{'steps': [0], 'probabilities': [[[0, 1]]]}"));
    assert_answer(d, "/jobs/1/policy", "probabilities", "[[0.75, 0.25]]");
    expect_problem(d, 409, points(1, "", "{'steps': [1, 9], 'probabilities': [[[1, 0]], [[1, 0]]]}"),
                   "point 0|another policy");
    expect_problem(d, 409, points(1, "", "{'steps': [2], 'probabilities': [[[1, 0]]]}"), "steps: point 0 has 2|4");
    for (int i = 0; i < 2; i++)
        expect_status(d, 200,
                      points(1, "?last=true", "{'steps': [4], 'epochs': [1], 'probabilities': [[[1, 0]]]}"));
    expect_problem(d, 409, point(1, "", 5, 0), "ended as succeeded");
    assert_answer(d, "/jobs/1/trace", "steps", "[0, 1, 4, 4]");
    assert_answer(d, "/jobs/1", "progress.points", "4");
}

typedef struct {
    const Daemon *daemon;
    Call call;
} Sending;

static void *send_points(void *argument)
{
    const Sending *sending = argument;
    expect_status(sending->daemon, 200, sending->call);
    return NULL;
}

TEST(external, a_long_batch_that_arrives_several_times_at_once_is_stored_once)
{
    enum { COUNT = 20000, SENDERS = 4 };
    g_autofree double *policies = g_new(double, 2 * (size_t)COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        policies[2 * i + 1] = (double)(i % 1024) / 1024;
        policies[2 * i] = 1 - policies[2 * i + 1];
    }
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    create(d, "/jobs", "{" OWN "}");
    Sending sending = {d, packed(1, 0, (Shape){3, {COUNT, 1, 2}, 2 * (size_t)COUNT}, policies)};
    GThread *senders[SENDERS];
    for (size_t i = 0; i < SENDERS; i++)
        senders[i] = g_thread_new("sender", send_points, &sending);
    for (size_t i = 0; i < SENDERS; i++)
        g_thread_join(senders[i]);
    expect_status(d, 200, packed(1, 8192, (Shape){2, {12000, 2}, 24000}, policies));
    g_autoptr(json_t) trace = get(d, "/jobs/1/trace");
    g_assert_cmpuint(json_array_size(at(trace, "gap")), ==, 8192 + 12000);
    for (size_t i = 0; i < 8192 + 12000; i++)
        g_assert_cmpfloat(json_number_value(json_array_get(at(trace, "gap"), i)), ==, (double)(i % 1024) / 1024);
}

TEST(external, wrong_points_are_refused_with_their_place)
{
#define RIGHT "[[1], [0.5, 0.5], []]"
    const char *const cases[][2] = {
        {"'probabilities': [" RIGHT "]", "steps: is missing"},
        {"'steps': [0]", "probabilities: is missing"},
        {"'step': [0], 'probabilities': [" RIGHT "]", "step|steps"},
        {"'steps': 0, 'probabilities': " RIGHT, "steps: must be a list"},
        {"'steps': [0, 1], 'probabilities': [" RIGHT "]", "probabilities: has 1 entries, and steps has 2"},
        {"'steps': [0], 'seconds': [1, 2], 'probabilities': [" RIGHT "]", "seconds: has 2 entries"},
        {"'steps': [0], 'seconds': [-1], 'probabilities': [" RIGHT "]", "seconds: point 0"},
        {"'steps': [0, 1.5], 'probabilities': [" RIGHT ", " RIGHT "]", "steps: point 1|whole number"},
        {"'steps': [0, null], 'probabilities': [" RIGHT ", " RIGHT "]", "steps: point 1|a number"},
        {"'steps': [3, 2], 'probabilities': [" RIGHT ", " RIGHT "]", "steps: point 1 has 2|3"},
        {"'steps': [3, 3], 'probabilities': [" RIGHT ", " RIGHT "]", "steps: point 1 needs more"},
        {"'steps': [3], 'epochs': [4], 'probabilities': [" RIGHT "]", "point 0|4 epochs in 3 steps"},
        {"'steps': [0, 1], 'probabilities': [" RIGHT ", [[1], [0.5, 0.4], []]]", "point 1|worn|0.9"},
        {"'steps': [0, 1], 'probabilities': [" RIGHT ", [[1], [1.5, -0.5], []]]", "point 1|worn"},
        {"'steps': [0, 1], 'probabilities': [" RIGHT ", [[1], [1], []]]", "point 1|worn|2"},
        {"'steps': [0], 'probabilities': [[[1]]]", "point 0|3 states"},
    };
    g_autoptr(Daemon) d = daemon_with(MACHINE);
    create(d, "/jobs", "{" OWN "}");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, points(1, "", text_of("{%s}", cases[i][0])), cases[i][1]);
    const double numbers[] = {1, 0.5, 0.5, 1, NAN, 0};
    expect_problem(d, 422, packed(1, 0, (Shape){2, {2, 3}, 6}, numbers), "point 1|worn|nan");
    expect_problem(d, 422, packed(1, 0, (Shape){3, {1, 3, 2}, 6}, numbers),
                   "[1][3] by point and pair|not [1][3][2]");
    expect_problem(d, 400, points(1, "", "steps,probabilities"), "JSON|.npz");
    expect_problem(d, 400, points(1, "", "{'steps': [0"), "line 1");
    expect_problem(d, 422, points(1, "?last=true", "{'steps': [], 'probabilities': []}"),
                   "last: |without a policy");
    assert_answer(d, "/jobs/1", "progress.points", "0");

    const char *right = "{'steps': [0], 'probabilities': [" RIGHT "]}";
    create(d, "/jobs", "{" OWN ", 'gradient': 'sampled', 'seeds': 2}");
    expect_problem(d, 422, points(2, "", right), "seed: is missing");
    expect_problem(d, 404, points(2, "?seed=2", right), "seed");
    expect_problem(d, 422, points(2, "?seed=1", right), "interactions: is missing");
    expect_problem(d, 409, points(run_job(d, QUICK_JOB), "", right), "computes this job itself");
}

TEST(external, wrong_specs_are_refused)
{
    const char *const cases[][2] = {
        {"'algorithm': 'external'", "method"},
        {"'algorithm': 'external', 'method': 'two\\nlines'", "method: |one line"},
        {"'algorithm': 'external', 'method': 'mine', 'params': [1]", "params: |an object"},
        {"'algorithm': 'external', 'method': 'mine', 'params': {'a.b': 1}", "params: |without a dot"},
        {"'algorithm': 'external', 'method': 'mine', 'entropy': 1", "entropy"},
        {"'algorithm': 'external', 'method': 'mine', 'executor': 'local'", "executor"},
        {"'algorithm': 'pg', 'method': 'mine'", "method"},
        {"'algorithm': 'pg', 'executor': 'external'", "executor"},
    };
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_problem(d, 422, (Call){"POST", "/jobs", text_of("{'mdp': 1, %s}", cases[i][0])}, cases[i][1]);
}

TEST(external, a_silent_client_pauses_its_job_until_it_posts_again)
{
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    create(d, "/jobs", "{" OWN "}");
    create(d, "/jobs", "{" OWN ", 'timeout': 1}");
    expect_status(d, 200, point(2, "", 0, 0.5));
    AWAIT(is_in_state(d, 2, "paused"));
    g_autoptr(json_t) silent = get(d, "/jobs/2");
    assert_contains(text_at(silent, "error"), "silent for 1 s");
    g_assert_true(is_in_state(d, 1, "running"));
    daemon_restart(d);
    g_assert_true(is_in_state(d, 2, "paused"));
    expect_status(d, 200, point(2, "?last=true", 1, 0.25));
    assert_answer(d, "/jobs/2", "state", "'succeeded'");
    assert_answer(d, "/jobs/2", "error", "null");
    assert_answer(d, "/jobs/2/trace", "gap", "[0.5, 0.25]");
}

TEST(external, a_job_can_be_cancelled_or_failed_but_not_steered)
{
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    for (int job = 1; job <= 2; job++)
        expect_status(d, 200, point(create(d, "/jobs", "{" OWN "}"), "", 0, 0.5));
    expect_problem(d, 409, (Call){"POST", "/jobs/1/pause"}, "runs elsewhere");
    expect_problem(d, 409, (Call){"POST", "/jobs/1/resume"}, "runs elsewhere");
    expect_problem(d, 409, (Call){"POST", "/jobs/1/extend", "{'seeds': 2}"}, "runs elsewhere");
    expect_status(d, 200, (Call){"POST", "/jobs/1/cancel"});
    expect_problem(d, 409, point(1, "", 1, 0), "ended as cancelled");
    Call failure = {"POST", "/jobs/2/fail", "{'error': 'out of ideas'}"};
    expect_problem(d, 409, (Call){"POST", "/jobs/1/fail", failure.body}, "ended as cancelled");
    expect_status(d, 200, failure);
    expect_status(d, 200, failure);
    assert_answer(d, "/jobs/2", "state", "'failed'");
    assert_answer(d, "/jobs/2", "error", "'out of ideas'");
    for (int job = 1; job <= 2; job++) {
        assert_answer(d, text_of("/jobs/%d/trace", job), "gap", "[0.5]");
        assert_answer(d, text_of("/jobs/%d/runs", job), "runs.0.stop_reason", "'cancelled'");
        expect_status(d, 204, (Call){"DELETE", text_of("/jobs/%d", job)});
        expect_status(d, 404, point(job, "", 1, 0));
    }
}

/* Jobs 1 and 2 are external, and job 3 is the server's own. */
static Daemon *daemon_with_sweep(void)
{
    Daemon *d = daemon_with(CHOICE);
    create(d, "/experiments",
           "{'base': {'mdp': 1, 'method': 'mine'}, 'sweep': {'algorithm': ['external', 'dynpg'], 'params.eta': [1, "
           "2]}}");
    expect_status(d, 200, point(1, "", 0, 0.75));
    expect_status(d, 200, point(1, "?last=true", 4, 0.5));
    expect_status(d, 200, point(2, "?last=true", 8, 0.25));
    json_decref(await_experiment(d, 1, "succeeded"));
    return d;
}

TEST(external, jobs_are_compared_by_their_params)
{
    g_autoptr(Daemon) d = daemon_with_sweep();
    g_autoptr(json_t) own = get(d, "/comparison?jobs=1,2&points=3");
    assert_json(at(own, "swept"), "['params.eta']");
    assert_json(at(own, "jobs.1.differs"), "{'params.eta': 2}");
    assert_json(at(own, "jobs.1.beats_baseline"), "1");
    assert_json(at(own, "jobs.0.curves.mean"), "[0.75, 0.5, 0.5]");
    assert_json(at(own, "jobs.1.curves.mean"), "[null, null, 0.25]");

    g_autoptr(json_t) all = expect(d, 200,
                                   (Call){"GET", "/experiments/1/comparison",
                                          .token = secret_from(d, NULL, "/experiments/1/shares", NULL).token});
    assert_json(at(all, "swept"), "['algorithm', 'method', 'params.eta']");
    assert_json(at(all, "jobs.0.method"), "'mine'");
    assert_json(at(all, "jobs.2.method"), "null");
}

TEST(external, jobs_travel_in_a_bundle_and_are_left_out_of_a_reproduction)
{
    g_autoptr(Daemon) d = daemon_with_sweep();
    create(d, "/experiments/1/jobs", "{'jobs': [{" OWN ", 'seeds': 2, 'horizon': 2}]}");
    expect_status(d, 200, point(4, "?seed=1", 3, 0.5));
    expect_status(d, 200, (Call){"POST", "/jobs/4/fail", "{'error': 'out of ideas'}"});
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    g_autoptr(Daemon) other = daemon_running();
    expect_status(other, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    for (int job = 1; job <= 4; job++) {
        assert_same_results(d, job, other, job, job == 4 ? "?seed=1" : "");
        g_autoptr(json_t) before = get(d, "/jobs/%d", job);
        g_autoptr(json_t) after = get(other, "/jobs/%d", job);
        for (const char *const *name =
                 (const char *[]){"spec", "state", "error", "progress", "gap", "numerics", NULL};
             *name; name++)
            g_assert_true(json_equal(at(before, *name), at(after, *name)));
    }
    expect_status(other, 409, point(1, "", 9, 0));

    expect_status(other, 201, (Call){"POST", "/experiments/1/reproduce"});
    g_autoptr(json_t) repeat = await_experiment(other, 2, "succeeded");
    assert_contains(text_at(repeat, "notes"), "(3 of 4), whose methods ran elsewhere");
    g_autoptr(json_t) agreement = get(other, "/experiments/2/agreement");
    assert_json(at(agreement, "agrees"), "true");
    assert_json(at(agreement, "compared"), "1");
    assert_json(at(agreement, "jobs.1.outcome"), "'not_compared'");
    assert_contains(text_at(agreement, "jobs.1.reason"), "ran elsewhere");
    expect_status(other, 204, (Call){"DELETE", "/jobs/3"});
    expect_problem(other, 422, (Call){"POST", "/experiments/1/reproduce"}, "all of its jobs are external");
}

TEST(external, the_last_policy_is_drawn_on_a_map)
{
    g_autoptr(Daemon) d = daemon_with("{'gamma': 0.5, 'states': [0], 'observations': [[0, 0]], 'transitions': [[0, "
                                      "'better', 0, 1, 1], [0, 'worse', 0, 1, 0]]}");
    create(d, "/jobs", "{" OWN "}");
    create(d, "/jobs", "{" OWN ", 'horizon': 2}");
    for (int job = 1; job <= 2; job++)
        expect_status(d, 200, point(job, "", 0, 0.75));
    assert_answer(d, "/jobs/1/map", "loss", "[[1.5]]");
    assert_answer(d, "/jobs/2/map", "loss", "[[1.125]]");
    assert_answer(d, "/jobs/2/map?epoch=0", "loss", "[[0.75]]");
    assert_answer(d, "/jobs/2/policy", "sequence", "[[[0.25, 0.75]], [[0.25, 0.75]]]");
    expect_problem(d, 409, (Call){"GET", "/jobs/1/policy?epoch=0"}, "only the last policy");
    expect_status(d, 409, (Call){"GET", "/jobs/1/weights"});
    expect_problem(d, 422, (Call){"GET", "/jobs/1/decomposition"}, "external does not have");
}

TEST(external, points_count_towards_their_owners_share_of_the_disk)
{
    enum { COUNT = 20000, MOST_BATCHES = 10 };
    g_autofree double *policies = g_new0(double, 2 * (size_t)COUNT);
    for (size_t i = 0; i < COUNT; i++)
        policies[2 * i] = 1;
    g_autoptr(Daemon) d = daemon_new("--user-disk 4M");
    daemon_start(d);
    create(d, "/mdps", CHOICE);
    create(d, "/jobs", "{" OWN "}");
    long status = 200;
    int batches = 0;
    for (; status == 200 && batches < MOST_BATCHES; batches++) {
        g_autoptr(Reply) reply =
            send_call(d, packed(1, batches * COUNT, (Shape){2, {COUNT, 2}, 2 * (size_t)COUNT}, policies));
        status = reply->status;
    }
    g_assert_cmpint(status, ==, 507);
    g_assert_cmpint(batches, ==, 4);
    assert_answer(d, "/jobs/1", "progress.points", "60000");
}

TEST(external, points_that_the_disk_refuses_are_not_acknowledged)
{
    g_autoptr(Daemon) d = daemon_new("--workers 1");
    daemon_load_faults(d);
    daemon_start(d);
    create(d, "/mdps", CHOICE);
    create(d, "/jobs", "{" OWN "}");
    daemon_set_fault(d, "broken");
    expect_status(d, 503, point(1, "", 0, 0.5));
    daemon_set_fault(d, NULL);
    AWAIT(({
        g_autoptr(Reply) reply = send_call(d, point(1, "", 0, 0.25));
        reply->status == 200;
    }));
    assert_answer(d, "/jobs/1/trace", "gap", "[0.25]");
}

TEST(external, a_run_that_sends_no_seconds_has_none)
{
    g_autoptr(Daemon) d = daemon_with(CHOICE);
    create(d, "/experiments", "{'jobs': [{" OWN ", 'seeds': 2}]}");
    expect_status(d, 200, point(1, "?seed=0&last=true", 1, 0.5));
    expect_status(d, 200,
                  points(1, "?seed=1&last=true",
                         "{'steps': [0, 1], 'seconds': [0, 2], 'probabilities': [[[1, 0]], [[1, 0]]]}"));
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    for (int job = 1; job <= 2; job++) {
        g_autoptr(json_t) runs = get(d, "/jobs/%d/runs", job);
        assert_each(at(runs, "runs"), "seconds", "[null, 2]");
        assert_answer(d, text_of("/jobs/%d/trace?seed=0", job), "seconds", "[null]");
        assert_answer(d, text_of("/jobs/%d/trace?seed=1", job), "seconds", "[0, 2]");
    }
    assert_answer(d, "/comparison?jobs=1&axis=seconds&points=2", "jobs.0.curves.mean", "[null, null]");
}

TEST(external, rows_of_terminal_states_are_ignored)
{
    g_autoptr(Daemon) d =
        daemon_with("{'gamma': 0.5, 'terminal_states': [1], 'transitions': [[0, 0, 1, 1, 1], [0, 1, 1, 1, 0]]}");
    create(d, "/jobs", "{" OWN "}");
    expect_status(
        d, 200,
        points(1, "", "{'steps': [0, 1], 'probabilities': [[[0.75, 0.25], [0.5, 0.5]], [[1, 0], [0, 0]]]}"));
    assert_answer(d, "/jobs/1/trace", "gap", "[0.25, 0]");
    expect_status(d, 200, (Call){"POST", "/mdps/1/evaluate", "{'probabilities': [[1, 0], [0.5, 0.5]]}"});
}

TEST(external, a_policys_states_are_sorted_by_loss_and_filtered)
{
    /* The hall leads to the attic whatever is done, so it loses without a fault of its own. */
    g_autoptr(Daemon) d =
        daemon_with("{'gamma': 0.5, 'states': ['Hall', 'cellar', 'attic', 'yard'], 'transitions': ["
                    "['Hall', 'a', 'attic', 1, 0], ['Hall', 'b', 'attic', 1, 0], ['cellar', 'a', null, 1, 1], "
                    "['cellar', 'b', null, 1, 0],"
                    "['attic', 'a', null, 1, 0], ['attic', 'b', null, 1, 8], ['yard', 'a', null, 1, 1], ['yard', "
                    "'b', null, 1, 0]]}");
    create(d, "/jobs", "{" OWN "}");
    expect_status(
        d, 200, points(1, "?last=true", "{'steps': [0], 'probabilities': [[[0, 1], [0.5, 0.5], [1, 0], [1, 0]]]}"));
    assert_answer(d, "/jobs/1/policy?sort=loss", "loss", "[8, 4, 0.5, 0]");
    assert_answer(d, "/jobs/1/policy?sort=loss", "choice_loss", "[8, 0, 0.5, 0]");
    assert_answer(d, "/jobs/1/policy?wrong=true", "states", "['cellar', 'attic']");
    assert_answer(d, "/jobs/1/policy?text=hA", "positions", "[0]");
    g_autoptr(json_t) page = get(d, "/jobs/1/policy?wrong=true&sort=loss&offset=1&limit=5");
    assert_json(
        page,
        "{'seed': 0, 'epoch': null, 'total': 2, 'wrong': 2, 'positions': [1], 'states': ['cellar'], 'actions': "
        "[['a', 'b']],"
        "'probabilities': [[0.5, 0.5]], 'greedy': ['a'], 'values': [0.5], 'optimal': ['a'], 'optimal_values': [1],"
        "'loss': [0.5], 'choice_loss': [0.5], 'is_wrong': [true]}");
}
