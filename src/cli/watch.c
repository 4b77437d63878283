#include "cli/watch.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/chart.h"
#include "cli/commands.h"
#include "cli/display.h"
#include "cli/interrupt.h"
#include "cli/terminal.h"
#include "protocol/terms.h"
#include "support/sync.h"

enum { QUIET_WAIT_SECONDS = 20, TIMEOUT_SECONDS = 60, PATIENCE_MINUTES = 10, RETRY_MICROSECONDS = 250000 };

typedef struct {
    Client *client;
    const Subject *subject;
    Bars *bars;
    json_t *document, *results;
    double began, lost_since; /* 0 while the server answers */
    double chart_due;
    bool wants_results, is_paused;
} Watch;

static bool is_in(const Watch *watch, JobState state)
{
    return g_strcmp0(json_text_at(watch->document, "state"), job_state_names[state]) == 0;
}

/* Why the job is in this state, or the experiment's first jobs that are. */
static void say_reasons(const Watch *watch, JobState state)
{
    g_autofree char *path =
        g_strdup_printf("%s/jobs?state=%s&sort=created&limit=10", watch->subject->path, job_state_names[state]);
    g_autoptr(GError) ignored = NULL;
    g_autoptr(json_t) list = watch->subject->kind == SUBJECT_JOB ? json_pack("{s[O]}", "jobs", watch->document)
                                                                 : client_get(watch->client, path, NULL, &ignored);
    for (size_t i = 0; i < json_array_size(json_object_get(list, "jobs")); i++) {
        const json_t *job = json_array_get(json_object_get(list, "jobs"), i);
        if (json_text_at(job, "error"))
            print_line(stderr, "dynpg: job %.0f: %s", json_number_at(job, "id"), json_text_at(job, "error"));
    }
}

static void mention_new_pause(Watch *watch)
{
    bool was_paused = watch->is_paused;
    watch->is_paused = is_in(watch, JOB_PAUSED);
    if (was_paused || !watch->is_paused)
        return;
    bars_clear(watch->bars);
    print_line(stderr, "dynpg: %s is paused; waiting until it is resumed or cancelled", watch->subject->name);
    say_reasons(watch, JOB_PAUSED);
}

/* Curves take a twentieth of the time at most, since the server reads every run's trace for them. */
static void renew_chart(Watch *watch)
{
    double began = monotonic_seconds();
    if (began < watch->chart_due)
        return;
    g_autoptr(json_t) curves = subject_curves(watch->client, watch->subject, watch->document);
    bars_set_chart(watch->bars, chart_text(curves, STDERR_FILENO));
    watch->chart_due = began + MAX(1, 20 * (monotonic_seconds() - began));
}

static bool draw(Watch *watch, GError **error)
{
    g_autoptr(json_t) subjects = json_pack("[O]", watch->document);
    if (watch->subject->kind == SUBJECT_EXPERIMENT) {
        g_autofree char *path =
            g_strconcat(watch->subject->path, "/jobs?state=running&sort=created&limit=10", NULL);
        g_autoptr(json_t) running = client_get(watch->client, path, NULL, error);
        if (!running)
            return false;
        json_array_extend(subjects, json_object_get(running, "jobs"));
    }
    renew_chart(watch);
    bars_draw(watch->bars, subjects);
    return true;
}

/* The server answers at once when the work ends. It is asked less often as time passes, to spare its log. */
static bool advance(Watch *watch, GError **error)
{
    if (has_ended(watch->document)) {
        watch->client->timeout = 0;
        watch->results = watch->wants_results
                             ? subject_results(watch->client, watch->subject, watch->document, error)
                             : json_object();
        return watch->results;
    }
    mention_new_pause(watch);
    subject_warn(watch->client, watch->document, NULL, watch->bars);
    if (watch->bars && watch->lost_since == 0 && !draw(watch, error))
        return false;
    double elapsed = monotonic_seconds() - watch->began;
    double seconds = watch->lost_since > 0 ? 0
                     : watch->bars         ? CLAMP(elapsed / 30, 0.2, 2)
                                           : CLAMP(elapsed, 1, QUIET_WAIT_SECONDS);
    g_autofree char *path = g_strdup_printf("%s?wait=%.1f", watch->subject->path, seconds);
    json_t *document = client_get(watch->client, path, NULL, error);
    if (document) {
        json_decref(watch->document);
        watch->document = document;
        /* Only after a wait, since all work is queued for a moment. */
        subject_explain_waiting(watch->client, watch->subject, document, watch->bars);
    }
    return document;
}

/* A daemon that restarts goes on with its jobs. */
static bool is_worth_retrying(Watch *watch, const GError *failure)
{
    if (!g_error_matches(failure, PROBLEM, PROBLEM_UNAVAILABLE) && !g_error_matches(failure, PROBLEM, PROBLEM_BUSY))
        return false;
    if (watch->lost_since == 0) {
        watch->lost_since = monotonic_seconds();
        bars_clear(watch->bars);
        print_line(stderr, "dynpg: %s; trying again for %d minutes", failure->message, PATIENCE_MINUTES);
    }
    g_usleep(RETRY_MICROSECONDS);
    return monotonic_seconds() < watch->lost_since + 60 * PATIENCE_MINUTES;
}

/* Ctrl-C ends the process, with the advice on what to do next. */
static void follow(Watch *watch, const char *advice, GError **error)
{
    watch->bars = bars_new();
    watch->began = monotonic_seconds();
    watch->client->timeout = TIMEOUT_SECONDS;
    interrupt_catch();
    print_line(stderr, "Watching %s", watch->subject->name);
    while (!watch->results && !was_interrupted() && !*error) {
        if (advance(watch, error))
            watch->lost_since = 0;
        else if (was_interrupted() || is_worth_retrying(watch, *error))
            g_clear_error(error);
    }
    bars_free(watch->bars);
    if (was_interrupted() && !has_ended(watch->document))
        print_line(stderr, "dynpg: %s goes on; see \"%s\" or \"dynpg cancel %s\"", watch->subject->name, advice,
                   watch->subject->name);
    interrupt_obey();
}

json_t *watch_to_end(Client *client, const Subject *subject, json_t *document, const char *advice, GError **error)
{
    Watch state = {client, subject, .document = json_incref(document)};
    follow(&state, advice, error);
    json_decref(state.results);
    if (*error)
        g_clear_pointer(&state.document, json_decref);
    else if (is_in(&state, JOB_FAILED))
        say_reasons(&state, JOB_FAILED);
    return state.document;
}

int watch(Client *client, const Subject *subject, json_t *document)
{
    Watch state = {client, subject, .document = json_incref(document), .wants_results = true};
    g_autoptr(GError) error = NULL;
    g_autofree char *advice = g_strconcat("dynpg watch ", subject->name, NULL);
    follow(&state, advice, &error);
    bool has_succeeded = !error && is_in(&state, JOB_SUCCEEDED);
    if (error) {
        report(error);
    } else {
        subject_present(client, subject, state.document, state.results);
        fflush(stdout);
        if (!has_succeeded) {
            print_line(stderr, "dynpg: %s has ended as %s", subject->name, text_or_dash(state.document, "state"));
            say_reasons(&state, JOB_FAILED);
        }
    }
    json_decref(state.document);
    json_decref(state.results);
    return has_succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int watch_command(int argc, char **argv)
{
    g_autoptr(Client) client = client_new(NULL);
    g_autoptr(GError) error = NULL;
    Subject subject;
    if (!client_parse(
            client, &argc, &argv, "[job|experiment] ID",
            "Shows progress until the end, then the results. It fails unless all jobs succeed. Ctrl-C leaves "
            "them running.\n"
            "Examples:\n"
            "  dynpg watch 7\n"
            "  dynpg watch experiment 3 --json | jq '.results[].gap.mean'"))
        return EXIT_MISUSE;
    g_autoptr(json_t) document = subject_read(&subject, argc, argv, SUBJECT_EXPERIMENT, &error)
                                     ? client_get(client, subject.path, NULL, &error)
                                     : NULL;
    if (!document)
        return report_by_cause(error);
    /* An experiment's own document has no warnings, and its end may be far off. */
    if (subject.kind == SUBJECT_EXPERIMENT && !has_ended(document))
        subject_warn_of_jobs(client, &subject);
    return watch(client, &subject, document);
}
