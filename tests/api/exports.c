#include <zlib.h>

#include "formats/npy.h"
#include "formats/source.h"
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
