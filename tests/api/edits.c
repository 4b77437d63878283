/* One person's edit or deletion does not erase another's work. */
#include "support/team.h"

static const char *tag_of(const Daemon *d, Call call)
{
    g_autoptr(Reply) reply = send_call(d, call);
    g_assert_cmpint(reply->status, ==, 200);
    g_autofree char *tag = reply_header(reply, "ETag");
    return text_of("If-Match: %s", tag);
}

TEST(edits, a_stale_edit_is_refused)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments", "{'jobs': [" ENDLESS_JOB "]}");
    const char *const paths[] = {"/mdps/1", "/jobs/1", "/experiments/1"}, *tags[3];
    for (size_t i = 0; i < 3; i++)
        tags[i] = tag_of(d, (Call){"GET", paths[i]});
    /* The job's progress is no edit. */
    await_checkpoint(d, 1);
    for (size_t i = 0; i < 3; i++) {
        expect_status(d, 200, (Call){"PATCH", paths[i], "{'notes': null}", .headers = {tags[i]}});
        const char *next = tag_of(d, (Call){"PATCH", paths[i], "{'notes': 'first'}", .headers = {tags[i]}});
        expect_problem(d, 412, (Call){"PATCH", paths[i], "{'notes': 'second'}", .headers = {tags[i]}}, "edited");
        expect_problem(d, 412, (Call){"PATCH", paths[i], "{'notes': 'second'}", .headers = {"If-Match: \"abc\""}},
                       "edited");
        g_autoptr(json_t) named = expect(d, 200, (Call){"PATCH", paths[i], "{'name': 'both'}", .headers = {next}});
        assert_json(at(named, "notes"), "'first'");
        expect_status(d, 200, (Call){"PATCH", paths[i], "{'notes': 'any'}", .headers = {"If-Match: *"}});
    }
}

TEST(edits, an_experiment_remembers_its_view)
{
    g_autoptr(Daemon) d = daemon_running();
    create(d, "/mdps", MACHINE);
    create(d, "/experiments", "{'jobs': [" QUICK_JOB "]}");
    expect_status(d, 200, (Call){"PATCH", "/experiments/1", "{'view': {'show': 'reached'}}"});
    g_autoptr(json_t) named = expect(d, 200, (Call){"PATCH", "/experiments/1", "{'name': 'figure'}"});
    assert_json(at(named, "view"), "{'show': 'reached'}");
    expect_problem(d, 422, (Call){"PATCH", "/experiments/1", "{'view': {'show': 1}}"}, "view|texts");
    expect_problem(d, 422, (Call){"PATCH", "/jobs/1", "{'view': {}}"}, "view|unknown");
}

TEST(edits, owning_an_experiment_gives_no_right_over_the_jobs_of_others)
{
    g_autoptr(Daemon) d = daemon_running();
    const char *member = token_for(d, "member-a", "member").token;
    create(d, "/mdps", MACHINE);
    create_as(d, member, "/experiments", "{'jobs': [" ENDLESS_JOB "]}");
    create(d, "/experiments/1/jobs", "{'jobs': [" ENDLESS_JOB "]}");
    expect_status(d, 200, (Call){"POST", "/experiments/1/cancel", .token = member});
    await_state(d, 1, "cancelled");
    expect_status(d, 204, (Call){"DELETE", "/experiments/1", .token = member});
    expect_status(d, 404, (Call){"GET", "/jobs/1"});
    g_autoptr(json_t) left = get(d, "/jobs/2");
    assert_json(at(left, "experiment"), "null");
    assert_json(at(left, "ended"), "null");
}
