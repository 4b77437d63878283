#include <zlib.h>

#include "formats/npy.h"
#include "formats/source.h"
#include "results/archive.h"
#include "support/files.h"
#include "support/team.h"

static Daemon *daemon_with_results(void)
{
    Daemon *d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments",
           "{'base': {'mdp': 1, " SAMPLED_PG ", 'seeds': 3, 'stop': {'interactions': 3000}, "
           "'trace': {'every': 10, 'watch': [['worn', 'sell']]}}, 'sweep': {'gamma': [0.5, 0.9]}}");
    json_decref(await_experiment(d, 1, "succeeded"));
    return d;
}

static Reply *download(const Daemon *d, const char *path, const char *header)
{
    Reply *reply = send_call(d, (Call){"GET", path, .headers = {header}});
    g_assert_cmpint(reply->status, ==, 200);
    return reply;
}

/* The column must have the numbers that the JSON answer has at the pattern, in which # is the row. */
static void assert_column(const Daemon *d, const char *path, const char *title, const char *pattern,
                          const char *list)
{
    g_autoptr(json_t) json = get(d, "%s", path);
    g_autoptr(Reply) csv = download(d, text_of("%s?format=csv", path), NULL);
    assert_contains(csv->headers->str, "text/csv");
    bool is_quoted = false;
    for (char *letter = csv->body->str; *letter; letter++) {
        is_quoted ^= *letter == '"';
        if (is_quoted && *letter == ',')
            *letter = ' ';
    }
    g_string_replace(csv->body, "\"", "", 0);
    g_auto(GStrv) lines = g_strsplit(g_strchomp(csv->body->str), "\n", -1);
    g_auto(GStrv) titles = g_strsplit(lines[0], ",", -1);
    g_assert_true(g_strv_contains((const char *const *)titles, title));
    g_assert_cmpuint(g_strv_length(lines), ==, json_array_size(at(json, list)) + 1);
    for (size_t row = 0; lines[row + 1]; row++) {
        g_auto(GStrv) cells = g_strsplit(lines[row + 1], ",", -1);
        g_autoptr(GString) place = g_string_new(pattern);
        g_string_replace(place, "#", text_of("%zu", row), 1);
        g_assert_cmpuint(g_strv_length(cells), ==, g_strv_length(titles));
        for (size_t i = 0; titles[i]; i++)
            if (strcmp(titles[i], title) == 0)
                assert_near(g_ascii_strtod(cells[i], NULL), number_at(json, place->str), 0);
    }
}

TEST(exports, csv_has_the_numbers_of_json)
{
    g_autoptr(Daemon) d = daemon_with_results();
    assert_column(d, "/jobs/1/trace", "gap", "gap.#", "gap");
    assert_column(d, "/jobs/1/trace", "watch_0", "watch.0.#", "gap");
    assert_column(d, "/jobs/1/summary", "interactions", "x.#", "x");
    assert_column(d, "/jobs/1/summary", "gap_max.iqm", "gap_max.iqm.#", "x");
    const char *const columns[] = {"seed", "value", "gap", "gap_max", "steps", "interactions", "epochs", "seconds"};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        assert_column(d, "/jobs/1/runs", columns[i], text_of("runs.#.%s", columns[i]), "runs");
    assert_column(d, "/experiments/1/comparison", "differs.gamma", "jobs.#.differs.gamma", "jobs");
    assert_column(d, "/experiments/1/comparison", "beats_baseline", "jobs.#.beats_baseline", "jobs");
}

TEST(exports, labels_stay_text)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps",
           "{'gamma': 0.5, 'states': ['=1+1', 'a,b', -3], 'transitions': [['=1+1', '@x', null, 1, 1], "
           "['a,b', '+y', null, 1, 2], [-3, '-z', null, 1, -4]]}");
    run_job(d, "{'mdp': 1, 'algorithm': 'dynpg', 'name': '=2+2'}");
    g_autoptr(Reply) policy = download(d, "/jobs/1/policy?format=csv", NULL);
    g_assert_cmpstr(policy->body->str, ==,
                    "state,action,probability,value\n"
                    "\"'=1+1\",\"'@x\",1,1\n\"a,b\",\"'+y\",1,2\n-3,\"'-z\",1,-4\n");
    g_autoptr(Reply) comparison = download(d, "/comparison?jobs=1&format=csv", NULL);
    assert_contains(comparison->body->str, "\n1,\"'=2+2\",\"succeeded\",");
}

static GArray *array_in(const Reply *npz, const char *name)
{
    g_autoptr(FILE) file = tmpfile();
    fwrite(npz->body->str, 1, npz->body->len, file);
    g_autoptr(Source) source = source_open(file, g_get_tmp_dir(), NULL);
    g_autoptr(Npy) array = npy_open(source->zip, name, NULL);
    GArray *numbers = g_array_set_size(g_array_new(false, false, sizeof(double)), (guint)npy_shape(array)->size);
    g_assert_true(npy_numbers(array, (double *)(void *)numbers->data, numbers->len, NULL));
    return numbers;
}

TEST(exports, an_npz_has_every_seeds_trace)
{
    g_autoptr(Daemon) d = daemon_with_results();
    g_autoptr(Reply) npz = download(d, "/jobs/2/traces", NULL);
    g_autoptr(GArray) seeds = array_in(npz, "seed");
    g_autoptr(GArray) gaps = array_in(npz, "gap");
    size_t row = 0;
    for (int seed = 0; seed < 3; seed++) {
        g_autoptr(json_t) trace = get(d, "/jobs/2/trace?seed=%d", seed);
        for (size_t i = 0; i < json_array_size(at(trace, "gap")); i++, row++) {
            g_assert_cmpuint(row, <, gaps->len);
            assert_near(g_array_index(seeds, double, row), seed, 0);
            assert_near(g_array_index(gaps, double, row), number_at(trace, text_of("gap.%zu", i)), 0);
        }
    }
    g_assert_cmpuint(row, ==, gaps->len);
}

static void assert_unpacks_to(const GString *packed, const GString *plain)
{
    g_autofree Bytef *unpacked = g_malloc(plain->len + 1);
    z_stream stream = {(Bytef *)packed->str, (uInt)packed->len, .next_out = unpacked, (uInt)plain->len + 1};
    g_assert_cmpint(inflateInit2(&stream, MAX_WBITS + 16), ==, Z_OK);
    g_assert_cmpint(inflate(&stream, Z_FINISH), ==, Z_STREAM_END);
    g_assert_cmpuint(stream.total_out, ==, plain->len);
    g_assert_cmpint(memcmp(unpacked, plain->str, plain->len), ==, 0);
    inflateEnd(&stream);
}

TEST(exports, an_npz_has_the_weights)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    run_job(d, "{'mdp': 1, " SAMPLED_PG ", 'features': 'one_hot', 'stop': {'steps': 9}}");
    g_autoptr(json_t) json = get(d, "/jobs/1/weights");
    g_autoptr(Reply) npz = download(d, "/jobs/1/weights?format=npz", NULL);
    g_autoptr(GArray) weights = array_in(npz, "weights");
    g_assert_cmpuint(weights->len, ==, 3);
    for (guint i = 0; i < weights->len; i++)
        assert_near(g_array_index(weights, double, i), number_at(json, text_of("weights.%u", i)), 0);
}

TEST(exports, large_answers_compress)
{
    g_autoptr(Daemon) d = daemon_with_results();
    run_job(d, "{'mdp': 1, " SAMPLED_PG ", 'stop': {'steps': 70000}, 'trace': {'every': 1}}");
    /* The second is large enough to go through a file. */
    const char *const paths[] = {"/jobs/1/summary", "/jobs/3/trace"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Reply) plain = download(d, paths[i], "Accept-Encoding: gzip;q=0");
        g_autoptr(Reply) packed = download(d, paths[i], "Accept-Encoding: br, gzip");
        g_assert_nonnull(plain->json);
        g_assert_cmpint(plain->body->len > 4 << 20, ==, i == 1);
        assert_contains(packed->headers->str, "Content-Encoding: gzip");
        assert_unpacks_to(packed->body, plain->body);
    }
}

TEST(exports, a_large_table_has_each_row_once)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    run_job(d, "{'mdp': 1, " SAMPLED_PG ", 'stop': {'steps': 70000}, 'trace': {'every': 1}}");
    g_autoptr(Reply) csv = download(d, "/jobs/1/trace?format=csv", NULL);
    g_assert_cmpuint(csv->body->len, >, 4 << 20);
    const char *end = csv->body->str + csv->body->len;
    long rows = 0;
    for (const char *line = csv->body->str; (line = memchr(line, '\n', (size_t)(end - line))) && ++line < end;
         rows++)
        g_assert_cmpint(g_ascii_strtoll(line, NULL, 10), ==, rows);
    g_assert_cmpint(rows, ==, 70001);
}

TEST(exports, a_large_policy_arrives_whole)
{
    enum { STATES = 5000 };
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(GString) transitions = g_string_new(NULL);
    for (int state = 0; state < STATES; state++)
        g_string_append_printf(transitions, "%s[%d, '%0900d', null, 1, %d]", state ? "," : "", state, state, state);
    create(d, "/mdps", "{'gamma': 0.5, 'states': %d, 'transitions': [%s]}", STATES, transitions->str);
    run_job(d, "{'mdp': 1, 'algorithm': 'policy_iteration'}");
    g_autoptr(Reply) solution = download(d, "/mdps/1/solution", NULL);
    g_assert_cmpuint(solution->body->len, >, 4 << 20);
    g_autoptr(json_t) policy = get(d, "/jobs/1/policy");
    g_autoptr(json_t) score =
        expect(d, 200, (Call){"POST", "/mdps/1/evaluate", solution->body->str, solution->body->len});
    g_assert_true(json_equal(at(policy, "greedy"), at(solution->json, "greedy")));
    g_assert_true(json_equal(at(policy, "actions"), at(score, "actions")));
    assert_near(number_at(policy, "values.-1"), STATES - 1, 0);
}

TEST(exports, a_tag_changes_with_the_answer_alone)
{
    g_autoptr(Daemon) d = daemon_with_results();
    const char *const paths[] = {"/jobs/1/runs", "/jobs/1/summary?format=csv", "/jobs/1/traces",
                                 "/experiments/1/comparison", "/experiments/1/bundle"};
    const char *conditions[G_N_ELEMENTS(paths)];
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(Reply) first = download(d, paths[i], "Accept-Encoding: gzip");
        g_autofree char *tag = reply_header(first, "ETag");
        conditions[i] = text_of("If-None-Match: %s", tag);
    }
    daemon_restart(d);
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        expect_status(d, 304, (Call){"GET", paths[i], .headers = {conditions[i]}});
    expect_status(d, 200, (Call){"POST", "/jobs/1/extend", "{'seeds': 4}"});
    await_state(d, 1, "succeeded");
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        expect_status(d, 200, (Call){"GET", paths[i], .headers = {conditions[i]}});
}

TEST(exports, a_bundle_carries_every_kind_of_job)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/mdps", COMMITTAL);
    create(d, "/experiments",
           "{'jobs': [{'mdp': 1, 'algorithm': 'dynpg', 'keep_policies': true, 'tags': ['kept']}, "
           "{'mdp': 1, 'algorithm': 'dynpg', 'horizon': 4, 'gamma': 1}, "
           "{'mdp': 2, 'algorithm': 'pg', 'trace': {'entropy': true}}, {'mdp': 1, 'algorithm': 'value_iteration', "
           "'horizon': 3}, "
           "{'mdp': 2, 'algorithm': 'dynac', 'keep_policies': true}, {'mdp': 1, 'algorithm': 'policy_iteration'}, "
           "{'mdp': 2, 'algorithm': 'value_iteration', 'keep_policies': true}, " ENDLESS_JOB "]}");
    for (int job = 1; job < 8; job++)
        await_state(d, job, "succeeded");
    await_checkpoint(d, 8);
    expect_status(d, 200, (Call){"POST", "/jobs/8/cancel"});
    g_autoptr(Reply) bundle = download(d, "/experiments/1/bundle", NULL);
    g_autoptr(Daemon) second = daemon_running();
    expect_status(second, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    for (int job = 1; job <= 8; job++)
        assert_same_results(d, job, second, job, "");
    g_autoptr(Reply) again = download(second, "/experiments/1/bundle", NULL);
    g_assert_true(g_string_equal(again->body, bundle->body));
}

TEST(exports, runs_that_any_budget_ended_are_imported)
{
    static const char *const methods[] = {
        "'algorithm': 'dynpg'",
        "'algorithm': 'dynpg', 'schedule': {'kind': 'constant', 'step_size': 0.1, 'steps': 1}",
        "'algorithm': 'dynpg', 'schedule': {'kind': 'constant', 'step_size': 0.1, 'steps': 5}, 'batch': 3",
        "'algorithm': 'dynac'",
        "'algorithm': 'dynac', 'schedule': {'kind': 'constant', 'step_size': 0.1, 'steps': 5}",
        "'algorithm': 'pg'"};
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    g_autoptr(GString) jobs = g_string_new(
        "{'mdp': 1, 'algorithm': 'dynpg', 'schedule': {'kind': 'theory'}, 'gamma': 0.5, 'epsilon': 1},");
    for (size_t i = 0; i < G_N_ELEMENTS(methods); i++)
        for (int budget = 1; budget < 1000; budget *= 7) {
            const char *job = text_of("{'mdp': 1, %s", methods[i]);
            g_string_append_printf(jobs, "%s, 'gradient': 'sampled', 'stop': {'interactions': %d}},", job, budget);
            g_string_append_printf(jobs, "%s, 'gradient': 'sampled', 'stop': {'steps': %d}},", job, budget);
            if (!strstr(job, "batch"))
                g_string_append_printf(jobs, "%s, 'stop': {'steps': %d}},", job, budget);
        }
    create(d, "/experiments", "{'jobs': [%.*s]}", (int)jobs->len - 1, jobs->str);
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(Reply) bundle = download(d, "/experiments/1/bundle", NULL);
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
}

/* Sets one number; a negative index counts from the end. */
typedef struct {
    size_t array;
    int index;
    double value;
} Forgery;

/* With right checksums. Forgeries end with a zeroed one. */
static GBytes *forged(const Reply *bundle, const Forgery *forgeries)
{
    g_autoptr(FILE) original = tmpfile();
    fwrite(bundle->body->str, 1, bundle->body->len, original);
    g_autoptr(Source) source = source_open(original, g_get_tmp_dir(), NULL);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func(g_free);
    NpyMember members[BUNDLE_ARRAYS];
    const double *next[BUNDLE_ARRAYS];
    for (size_t i = 0; i < BUNDLE_ARRAYS; i++) {
        g_autoptr(Npy) array = npy_open(source->zip, bundle_array_names[i], NULL);
        Shape shape = *npy_shape(array);
        double *words = g_new(double, shape.size);
        g_assert_true(npy_words(array, words, shape.size, NULL));
        for (const Forgery *forgery = forgeries; forgery->array; forgery++)
            if (forgery->array == i)
                words[forgery->index + (forgery->index < 0 ? (int)shape.size : 0)] = forgery->value;
        g_ptr_array_add(arrays, words);
        next[i] = words;
        members[i] = (NpyMember){bundle_array_names[i], i < BUNDLE_RUNS ? "<u8" : "<f8",
                                 sizeof(double),        shape,
                                 npy_fill_number,       &next[i]};
    }
    g_autoptr(FILE) file = tmpfile();
    g_assert_true(npz_write(members, BUNDLE_ARRAYS, file, NULL) && fflush(file) == 0);
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fileno(file), false, NULL);
    return g_mapped_file_get_bytes(mapped);
}

static Call import_of(GBytes *bundle)
{
    return (Call){"POST", "/experiments/import", g_bytes_get_data(bundle, NULL), g_bytes_get_size(bundle)};
}

TEST(exports, counts_that_no_run_can_have_are_refused)
{
#define RACING "'algorithm': 'dynpg', 'gradient': 'sampled', 'stop': {'interactions': 500}"
#define EXACT "'algorithm': 'dynpg', 'stop': {'epochs': 5}"
#define EPISODIC EXACT ", 'gamma': 1"
#define TIMED "'algorithm': 'dynpg', 'stop': {'seconds': 0.001}"
    enum { LAST_POINT = -DYNPG_COLUMNS };
    static const struct {
        const char *spec;
        Forgery forgeries[5];
        const char *words;
    } cases[] = {
        {EXACT, {{BUNDLE_RUNS, DYNPG_EPOCHS, 1e9}}, "jobs[0]: the run of seed 0|1000000000 epochs|from 0 to 5"},
        {EXACT, {{BUNDLE_RUNS, DYNPG_INTERACTIONS, 7}}, "7 interactions|from 0 to 0"},
        {EXACT, {{BUNDLE_RUNS, DYNPG_STEPS, 1e9}}, "1000000000 steps, and its trace ends at"},
        {EXACT, {{BUNDLE_RUNS, DYNPG_STEPS, 5.5}}, "5.5 steps|whole number"},
        {EXACT, {{BUNDLE_RUNS, DYNPG_SECONDS, -1}}, "negative time"},
        {EXACT, {{BUNDLE_RUNS, DYNPG_GAP, NAN}}, "not a finite number"},
        {EXACT, {{BUNDLE_TRACES, LAST_POINT + DYNPG_GAP, NAN}}, "not a finite number"},
        {EPISODIC, {{BUNDLE_RUNS, DYNPG_GAP, INFINITY}}, "not a finite number"},
        {EPISODIC, {{BUNDLE_POLICIES, 0, NAN}}, "not a finite number"},
        {EXACT, {{BUNDLE_RUNS, RUN_SEED, 1}}, "not one of its job's"},
        {EXACT, {{BUNDLE_RUNS, RUN_POLICY_SIZE, 1e9}}, "1000000000 numbers of \"policies\""},
        {EXACT, {{BUNDLE_RUNS, RUN_POINTS, 1e7}}, "70000000 numbers of \"traces\""},
        {EXACT,
         {{BUNDLE_RUNS, RUN_POINTS, 1}, {BUNDLE_RUNS, RUN_STOP_REASON, DYNPG_STOP_CANCELLED}},
         "\"traces\" holds more"},
        {EXACT, {{BUNDLE_TRACES, LAST_POINT + DYNPG_EPOCHS, 1e9}}, "in its trace|1000000000 epochs"},
        {EXACT, {{BUNDLE_TRACES, LAST_POINT + DYNPG_EPOCHS, 0}}, "runs backwards"},
        {"'algorithm': 'pg', 'stop': {'steps': 9}", {{BUNDLE_RUNS, DYNPG_EPOCHS, 1}}, "1 epochs|from 0 to 0"},
        {"'algorithm': 'pg', 'stop': {'steps': 9}", {{BUNDLE_RUNS, DYNPG_STEPS, 10}}, "10 steps|from 0 to 9"},
        {"'algorithm': 'dynpg', 'horizon': 3", {{BUNDLE_RUNS, DYNPG_EPOCHS, 4}}, "4 epochs|from 0 to 3"},
        {TIMED, {{BUNDLE_RUNS, DYNPG_EPOCHS, 1e9}}, "1000000000 epochs in|steps"},
        {RACING, {{BUNDLE_RUNS, DYNPG_INTERACTIONS, 1}}, "steps in 1 interactions"},
        {RACING,
         {{BUNDLE_RUNS, DYNPG_EPOCHS, 1e9},
          {BUNDLE_RUNS, DYNPG_STEPS, 1e9},
          {BUNDLE_RUNS, DYNPG_INTERACTIONS, 1e9},
          {BUNDLE_RUNS, RUN_STOP_REASON, DYNPG_STOP_CANCELLED}},
         "1000000000 steps|from 0 to 500"},
    };
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(Daemon) second = daemon_running();
    create(d, "/mdps", MACHINE);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        int experiment = create(d, "/experiments", "{'jobs': [{'mdp': 1, %s}]}", cases[i].spec);
        json_decref(await_experiment(d, experiment, "succeeded"));
        g_autoptr(Reply) bundle = download(d, text_of("/experiments/%d/bundle", experiment), NULL);
        g_autoptr(GBytes) copy = forged(bundle, (Forgery[]){{0}});
        g_autoptr(GBytes) wrong = forged(bundle, cases[i].forgeries);
        expect_status(d, 201, import_of(copy));
        expect_problem(second, 422, import_of(wrong), cases[i].words);
    }
    g_autoptr(json_t) mdps = get(second, "/mdps");
    assert_json(at(mdps, "total"), "0");
}

TEST(exports, a_bundle_that_does_not_fit_is_refused_before_anything_is_stored)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", "{'generator': 'garnet', 'params': {'states': 500, 'actions': 4}}");
    create(
        d, "/experiments",
        "{'jobs': [{'mdp': 1, 'algorithm': 'value_iteration', 'keep_policies': true, 'stop': {'epochs': 2200}}]}");
    json_decref(await_experiment(d, 1, "succeeded"));
    g_autoptr(Reply) bundle = download(d, "/experiments/1/bundle", NULL);
    Call import = {"POST", "/experiments/import", bundle->body->str, bundle->body->len};
    /* The run's policies take 35 MB, and reading takes twice that. */
    static const struct {
        const char *options;
        long status;
        const char *words;
    } servers[] = {{"--memory 64M", 422, "the request would need|of memory"},
                   {"--disk 30M", 507, "the disk has no room"}};
    for (size_t i = 0; i < G_N_ELEMENTS(servers); i++) {
        g_autoptr(Daemon) small = daemon_new(servers[i].options);
        daemon_start(small);
        expect_problem(small, servers[i].status, import, servers[i].words);
        g_assert_cmpint(create(small, "/mdps", MACHINE), ==, 1);
    }
    expect_status(d, 201, import);
}

TEST(exports, a_damaged_bundle_leaves_nothing_behind)
{
    g_autoptr(Daemon) d = daemon_with_results();
    g_autoptr(Reply) bundle = download(d, "/experiments/1/bundle", NULL);
    GString *bytes = bundle->body;
    expect_status(d, 400, (Call){"POST", "/experiments/import", bytes->str, bytes->len / 2});
    for (size_t tenth = 1; tenth < 10; tenth++) {
        bytes->str[bytes->len * tenth / 10] ^= 1;
        g_autoptr(Reply) refusal = send_call(d, (Call){"POST", "/experiments/import", bytes->str, bytes->len});
        g_assert_true(refusal->status == 400 || refusal->status == 422);
        bytes->str[bytes->len * tenth / 10] ^= 1;
    }
    g_autoptr(json_t) mdps = get(d, "/mdps");
    g_autoptr(json_t) jobs = get(d, "/jobs");
    assert_json(at(mdps, "total"), "1");
    assert_json(at(jobs, "total"), "2");
}

TEST(exports, a_generated_world_keeps_its_grid_and_its_parameters)
{
    g_autoptr(Daemon) d = daemon_running();
    g_autoptr(json_t) made =
        expect(d, 201, (Call){"POST", "/mdps", "{'generator': 'gridworld', 'params': {'map': ['S#', '.G']}}"});
    g_autoptr(Reply) file = send_call(d, (Call){"GET", "/mdps/1/definition"});
    g_autoptr(json_t) read = expect(d, 201, (Call){"POST", "/mdps", file->body->str, file->body->len});
    assert_json(at(read, "grid.cells"), "'S#.G'");
    g_assert_true(json_equal(at(read, "grid"), at(made, "grid")) && json_equal(at(read, "hash"), at(made, "hash")));
    g_autoptr(json_t) other =
        expect(d, 201, (Call){"POST", "/mdps", "{'gamma': 0.5, 'grid': [[1]], 'transitions': [[0, 0, 0, 1, 1]]}"});
    assert_json(at(other, "grid"), "null");
    assert_contains(text_at(other, "remarks.0"), "grid was left out");

    create(d, "/experiments", "{'jobs': [" QUICK_JOB "," ENDLESS_JOB "]}");
    await_state(d, 1, "succeeded");
    expect_problem(d, 409, (Call){"GET", "/experiments/1/bundle"}, "job 2 has not ended");
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle?ended_only=true"});
    g_autoptr(json_t) imported =
        expect(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    assert_json(at(imported, "jobs"), "[3]");
    assert_contains(text_at(imported, "notes"), "leaves out 1 of 2 jobs");
    g_autoptr(json_t) carried = get(d, "/mdps/4");
    const char *const kept[] = {"generator", "params", "grid"};
    for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
        g_assert_true(json_equal(at(carried, kept[i]), at(made, kept[i])));
}
