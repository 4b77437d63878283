/* Who may start, and who works next: the queue by itself, without threads or a store. */
#include "scheduler/queue.h"

#include "support/checks.h"

enum { MEGABYTE = 1000000 };

typedef struct {
    Budgets budgets;
    Queue queue;
    GPtrArray *jobs;
} Fixture;

static Fixture *fixture_new(void)
{
    Fixture *f = g_new0(Fixture, 1);
    f->budgets = (Budgets){.workers = 2,
                           .memory_bytes = 100 * MEGABYTE,
                           .disk_bytes = 1000 * MEGABYTE,
                           .user_memory_bytes = 75 * MEGABYTE};
    f->queue = (Queue){&f->budgets, ledger_new(&f->budgets)};
    ledger_note_disk(f->queue.ledger, (DiskView){.free_bytes = INFINITY}, NULL);
    f->jobs = g_ptr_array_new_with_free_func(g_free);
    return f;
}

static void fixture_free(Fixture *f)
{
    queue_clear(&f->queue);
    ledger_free(f->queue.ledger);
    g_ptr_array_unref(f->jobs);
    g_free(f);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fixture, fixture_free)

static Job *submit(Fixture *f, const char *owner, double seconds, double memory_megabytes, double disk_megabytes)
{
    Job *job = g_new(Job, 1);
    *job = (Job){.id = f->jobs->len + 1,
                 .seeds = 1,
                 .cost = {seconds, memory_megabytes * MEGABYTE, .disk_bytes = disk_megabytes * MEGABYTE}};
    g_ptr_array_add(f->jobs, job);
    queue_add(&f->queue, job, owner);
    queue_admit(&f->queue);
    return job;
}

static void finish(Fixture *f, Job *job)
{
    queue_remove(&f->queue, job);
    queue_admit(&f->queue);
}

static bool is_open(const Job *job) { return job->phase == PHASE_OPEN; }

static bool is_wanted(Job *job) { return is_open(job); }

static void work(Fixture *f, int turns)
{
    for (int i = 0; i < turns; i++)
        queue_charge(queue_next(&f->queue, is_wanted), 0.01);
}

TEST(queue, users_share_the_time_equally_and_their_jobs_by_priority)
{
    g_autoptr(Fixture) f = fixture_new();
    Job *usual = submit(f, "a", 100, 1, 0), *urgent = submit(f, "a", 100, 1, 0),
        *others = submit(f, "b", 100, 1, 0);
    queue_set_priority(urgent, 2);
    work(f, 1000);
    assert_near(others->seconds, 5, 0.02);
    assert_near(urgent->seconds, 4, 0.05);
    assert_near(usual->seconds, 1, 0.05);
}

TEST(queue, a_user_who_comes_late_is_not_owed_the_time_before)
{
    g_autoptr(Fixture) f = fixture_new();
    submit(f, "a", 100, 1, 0);
    work(f, 1000);
    Job *late = submit(f, "b", 100, 1, 0);
    work(f, 100);
    assert_near(late->seconds, 0.5, 0.02);
}

TEST(queue, a_small_job_starts_and_works_before_its_users_long_ones)
{
    g_autoptr(Fixture) f = fixture_new();
    for (int i = 0; i < 100; i++)
        submit(f, "a", 100, 0.1, 0);
    g_assert_cmpuint(f->queue.waiting_count, >, 0);
    work(f, 100);
    Job *small = submit(f, "a", 0.01, 0.1, 0);
    g_assert_true(queue_next(&f->queue, is_wanted) == small);
}

TEST(queue, a_job_that_waits_for_memory_is_overtaken_only_by_those_that_cannot_delay_it)
{
    g_autoptr(Fixture) f = fixture_new();
    Job *first = submit(f, "a", 100, 50, 0), *large = submit(f, "b", 100, 70, 0);
    Job *modest = submit(f, "c", 100, 20, 0), *too_much = submit(f, "d", 100, 20, 0);
    g_assert_true(!is_open(large) && is_open(modest) && !is_open(too_much));
    assert_contains(queue_waits_for(&f->queue, large), "memory");
    finish(f, first);
    g_assert_true(is_open(large));
}

TEST(queue, only_a_single_job_may_exceed_its_users_share_of_the_memory)
{
    g_autoptr(Fixture) f = fixture_new();
    Job *first = submit(f, "a", 100, 70, 0), *second = submit(f, "a", 100, 10, 0);
    assert_contains(queue_waits_for(&f->queue, second), "their share");
    g_assert_cmpint(queue_note_growth(&f->queue, first, 0, 80 * MEGABYTE), ==, LACKS_NOTHING);
    g_assert_cmpint(queue_note_growth(&f->queue, first, 0, 101 * MEGABYTE), ==, LACKS_MEMORY);
    finish(f, first);
    finish(f, second);
    assert_near(ledger_memory(f->queue.ledger, FOR_JOBS), 0, 0);
}

TEST(queue, the_disk_is_promised_once_and_a_job_that_lacks_it_holds_up_no_other)
{
    g_autoptr(Fixture) f = fixture_new();
    Job *writer = submit(f, "a", 100, 1, 800), *large = submit(f, "b", 100, 1, 300);
    assert_contains(queue_waits_for(&f->queue, large), "disk");
    queue_note_growth(&f->queue, writer, 500 * MEGABYTE, 0);
    ledger_note_disk(f->queue.ledger, (DiskView){500 * MEGABYTE, INFINITY, queue_promised_disk(&f->queue)}, NULL);
    g_assert_true(is_open(submit(f, "b", 100, 1, 190)));
    g_assert_false(is_open(large));
}
