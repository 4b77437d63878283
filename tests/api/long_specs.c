/* Lists and comparisons leave out the long members of specs. */
#include "support/json_out.h"
#include "support/team.h"

/* MACHINE has three pairs. */
static const char *job_with_features(int last)
{
    g_autoptr(GString) row = g_string_new("[");
    for (int i = 0; i < 400; i++)
        g_string_append(row, "0.125, ");
    return text_of(
        "{'mdp': 1, 'algorithm': 'pg', 'stop': {'steps': 1}, 'features': {'matrix': [[%s0]], [%s1], %s%d]], []]}}",
        row->str, row->str, row->str, last);
}

TEST(long_specs, are_abridged_in_lists_and_comparisons)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    const int last_features[] = {2, 2, 3};
    for (size_t i = 0; i < G_N_ELEMENTS(last_features); i++)
        run_job(d, "%s", job_with_features(last_features[i]));
    g_autoptr(Reply) list = send_call(d, (Call){"GET", "/jobs?sort=created"});
    g_assert_cmpuint(list->body->len, <, 5000);
    g_autoptr(json_t) job = get(d, "/jobs/1");
    g_autofree char *features = json_to_text(at(job, "spec.features"));
    g_assert_cmpfloat(number_at(list->json, "jobs.0.spec.features.omitted.bytes"), ==, (double)strlen(features));
    g_assert_cmpfloat(number_at(list->json, "jobs.0.spec.epsilon"), ==, number_at(job, "spec.epsilon"));
    g_autoptr(json_t) whole = get(d, "/jobs?sort=created&whole_specs=true");
    g_assert_true(json_equal(at(whole, "jobs.0.spec"), at(job, "spec")));

    g_autoptr(json_t) same = get(d, "/comparison?jobs=1,2");
    assert_json(at(same, "fields"), "[]");
    g_autoptr(json_t) other = get(d, "/comparison?jobs=1,3");
    assert_json(at(other, "swept"), "['features']");
    g_assert_true(json_equal(at(other, "jobs.1.differs.features"), at(list->json, "jobs.2.spec.features")));

    g_autofree char *abridged = json_to_text(at(list->json, "jobs.0.spec"));
    expect_problem(d, 422, (Call){"POST", "/jobs", abridged}, "features: |GET /jobs/ID");
}
