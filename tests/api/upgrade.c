/* What release 0.1.0 stored. Its experiment 1 has jobs 1 to 9 with every kind of column and policy, and jobs 10 to
 * 15 are paused in the middle of a run of each method. */
#include <sqlite3.h>

#include "support/json_out.h"
#include "support/team.h"

enum { ENDED_JOBS = 9, TOO_NEAR_ONE = 9, LAST_JOB = 15 };

/* Sampled DynPG and sampled PG draw other random numbers today. */
static bool has_other_numerics(int job) { return job == 4 || job == 6 || job == 13 || job == 15; }

static char *stored_file(const char *name, size_t *size)
{
    g_autofree char *path = g_build_filename(g_getenv("DYNPG_SOURCE"), "tests", "stored", name, NULL);
    char *contents;
    g_assert_true(g_file_get_contents(path, &contents, size, NULL));
    return contents;
}

static void run_sql(const Daemon *d, const char *script)
{
    sqlite3 *database;
    g_assert_cmpint(sqlite3_open(text_of("%s/dynpg.db", d->data), &database), ==, SQLITE_OK);
    g_assert_cmpint(sqlite3_exec(database, script, NULL, NULL, NULL), ==, SQLITE_OK);
    sqlite3_close(database);
}

/* The script changes the folder before the daemon sees it. */
static Daemon *released_daemon(const char *script)
{
    Daemon *d = daemon_new("--workers 2");
    g_autofree char *dump = stored_file("001-every-method.sql", NULL);
    g_mkdir_with_parents(d->data, 0700);
    run_sql(d, dump);
    run_sql(d, script);
    daemon_start(d);
    return d;
}

static int run_again(const Daemon *d, int job)
{
    g_autoptr(json_t) stored = get(d, "/jobs/%d", job);
    g_autofree char *spec = json_to_text(at(stored, "spec"));
    return run_job(d, "%s", spec);
}

static void assert_described_alike(const Daemon *d, int old, int new)
{
    g_autoptr(json_t) before = get(d, "/jobs/%d/summary", old);
    g_autoptr(json_t) after = get(d, "/jobs/%d/summary", new);
    g_autoptr(json_t) job = get(d, "/jobs/%d", new);
    assert_near(number_at(before, "optimal_value"), number_at(after, "optimal_value"), 1e-15);
    /* The trace of a run that starts elsewhere does not tell the uniform policy's gap. */
    if (json_member(before, "uniform_gap") || !json_member(at(job, "spec"), "init"))
        assert_near(number_at(before, "uniform_gap"), number_at(after, "uniform_gap"), 1e-15);
    json_object_update_new(after, json_pack("{sO sO}", "optimal_value", at(before, "optimal_value"), "uniform_gap",
                                            at(before, "uniform_gap")));
    g_autoptr(json_t) old_policy = get(d, "/jobs/%d/policy", old);
    g_autoptr(json_t) new_policy = get(d, "/jobs/%d/policy", new);
    if (has_other_numerics(old)) {
        g_assert_cmpuint(json_object_size(before), ==, json_object_size(after));
        g_assert_cmpuint(json_object_size(old_policy), ==, json_object_size(new_policy));
        return;
    }
#ifdef __x86_64__ /* where the stored results were measured */
    g_assert_true(json_equal(before, after));
    g_assert_true(json_equal(old_policy, new_policy));
#endif
}

static void assert_ended_jobs_are_whole(const Daemon *d)
{
    for (int job = 1; job < TOO_NEAR_ONE; job++)
        assert_described_alike(d, job, run_again(d, job));
    g_autoptr(json_t) kept = get(d, "/jobs/1/decomposition");
    assert_json(at(kept, "epochs"), "[0, 1, 2, 3, 4]");
    json_decref(get(d, "/jobs/5/decomposition"));
    expect_problem(d, 409, (Call){"GET", "/jobs/4/decomposition"}, "run it again with keep_policies");
    g_autoptr(json_t) table = get(d, "/experiments/1/comparison");
    g_assert_true(json_equal(at(table, "swept"), at(table, "fields")));

    /* Today this spec would be refused. */
    g_autoptr(json_t) imprecise = get(d, "/jobs/%d", TOO_NEAR_ONE);
    assert_contains(text_at(imprecise, "warnings.0"), "float64");
    assert_json(at(imprecise, "closed"), "null");
    const char *const parts[] = {"runs", "trace", "summary", "policy"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        json_decref(get(d, "/jobs/%d/%s", TOO_NEAR_ONE, parts[i]));
    expect_status(d, 200, (Call){"GET", "/experiments/1/bundle"});
}

TEST(upgrade, released_results_are_described)
{
    g_autoptr(Daemon) d = released_daemon("");
    assert_ended_jobs_are_whole(d);
    expect_status(d, 200, (Call){"POST", "/jobs/5/extend", "{'seeds': 3}"});
    await_state(d, 5, "succeeded");
    expect_problem(d, 409, (Call){"POST", "/jobs/4/extend", "{'seeds': 3}"}, "other numerics");
}

TEST(upgrade, owners_and_holders_of_tokens_become_users)
{
    g_autoptr(Daemon) d = released_daemon(
        "UPDATE jobs SET owner = 'member-a' WHERE id = 12; DELETE FROM tokens; INSERT INTO tokens "
        "(kind, user, role, digest, cookie_digest) VALUES ('token', 'viewer-a', 'viewer', '1', '2')");
    g_autoptr(json_t) page = get(d, "/users");
    assert_json(at(page, "total"), "3");
    assert_json(at(page, "users.1.name"), "'member-a'");
    assert_json(at(page, "users.1.status"), "'inactive'");
    assert_json(at(page, "users.1.jobs.paused"), "1");
    assert_json(at(page, "users.2.role"), "'viewer'");
}

TEST(upgrade, long_specs_are_abridged_in_lists)
{
    g_autoptr(Daemon) d = released_daemon("UPDATE specs SET spec = json_set(spec, '$.features', "
                                          "json_array(hex(zeroblob(5000)))) WHERE job = 1");
    g_autoptr(json_t) list = get(d, "/jobs?sort=created");
    assert_json(at(list, "jobs.0.spec.features.omitted.bytes"), "10004");
    g_autoptr(json_t) whole = get(d, "/jobs/1");
    g_assert_cmpuint(strlen(text_at(whole, "spec.features.0")), ==, 10000);
    g_autoptr(json_t) plain = get(d, "/jobs/2");
    g_assert_true(json_equal(at(list, "jobs.1"), plain));
}

TEST(upgrade, a_released_bundle_is_imported)
{
    g_autoptr(Daemon) d = daemon_running();
    size_t size;
    g_autofree char *bundle = stored_file("001-bundle.npz", &size);
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle, size});
    assert_ended_jobs_are_whole(d);
}

TEST(upgrade, a_job_from_before_weights_were_kept_goes_on_without_them)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments",
           "{'jobs': [{'mdp': 1, " SAMPLED_PG ", 'features': 'one_hot', 'stop': {'steps': 9}}]}");
    await_state(d, 1, "succeeded");
    daemon_signal(d, SIGTERM);
    run_sql(d, "UPDATE specs SET layout = json_remove(layout, '$.weights', '$.policy[2]');"
               "UPDATE blob_parts SET data = substr(data, 1, length(data) - 3 * 8) "
               "WHERE id = (SELECT policy << 20 FROM runs)");
    daemon_start(d);
    expect_status(d, 200, (Call){"POST", "/jobs/1/extend", "{'seeds': 2}"});
    await_state(d, 1, "succeeded");
    g_autoptr(Reply) bundle = send_call(d, (Call){"GET", "/experiments/1/bundle"});
    expect_status(d, 201, (Call){"POST", "/experiments/import", bundle->body->str, bundle->body->len});
    for (int job = 1; job <= 2; job++)
        expect_problem(d, 409, (Call){"GET", text_of("/jobs/%d/weights?seed=1", job)}, "before weights were kept");

    expect_status(d, 201, (Call){"POST", "/experiments/2/reproduce"});
    await_state(d, 3, "succeeded");
    expect_status(d, 200, (Call){"GET", "/jobs/3/weights"});
    g_autoptr(json_t) agreement = get(d, "/experiments/3/agreement");
    assert_json(at(agreement, "agrees"), "true");
}

TEST(upgrade, reading_validates_no_spec)
{
    g_autoptr(Daemon) d = released_daemon("UPDATE specs SET spec = json_set(spec, '$.retired_field', 1)");
    const char *const paths[] = {"/jobs/2/trace",          "/jobs/2/summary",
                                 "/jobs/1/policy?epoch=2", "/jobs/2/traces",
                                 "/jobs/1/decomposition",  "/experiments/1/comparison?points=5",
                                 "/experiments/1/bundle"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++)
        expect_status(d, 200, (Call){"GET", paths[i]});
}

/* Returns whether the run went on from its checkpoint, in which case its trace keeps the old timings. */
static bool resume_to_the_same_bits(const Daemon *d, int job)
{
    g_autoptr(json_t) paused = get(d, "/jobs/%d", job);
    g_autoptr(json_t) before = get(d, "/jobs/%d/trace", job);
    g_assert_cmpfloat(number_at(paused, "progress.fraction"), >, 0.1);
    expect_status(d, 200, (Call){"POST", text_of("/jobs/%d/resume", job)});
    await_state(d, job, "succeeded");
    g_autoptr(json_t) after = get(d, "/jobs/%d/trace", job);
#ifdef __x86_64__
    assert_same_results(d, job, d, run_again(d, job), "");
#endif
    return json_equal(at(before, "seconds.1"), at(after, "seconds.1"));
}

TEST(upgrade, released_checkpoints_are_restored_unless_the_numerics_differ)
{
    g_autoptr(Daemon) d = released_daemon("");
    for (int job = ENDED_JOBS + 1; job <= LAST_JOB; job++) {
        json_decref(get(d, "/jobs/%d/policy", job));
        g_assert_true(resume_to_the_same_bits(d, job) != has_other_numerics(job));
        g_autoptr(json_t) resumed = get(d, "/jobs/%d", job);
        assert_json(at(resumed, "numerics"), has_other_numerics(job) ? "2" : "1");
    }
}

TEST(upgrade, a_checkpoint_in_another_layout_starts_its_run_again)
{
    /* Bytes 5 to 8 of a checkpoint are its layout's version. */
    g_autoptr(Daemon) d =
        released_daemon("UPDATE blob_parts SET data = CAST(substr(data, 1, 4) || X'63' || substr(data, 6) "
                        "AS BLOB) WHERE id = (SELECT checkpoint << 20 FROM runs WHERE job = 12)");
    g_assert_false(resume_to_the_same_bits(d, 12));
}
