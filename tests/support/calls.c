#include <curl/curl.h>
#include <stdlib.h>

#include "support/daemon.h"
#include "support/json_out.h"
#include "support/sync.h"

#define FORMATTED(name, format) \
    va_list values; \
    va_start(values, format); \
    g_autofree char *(name) = g_strdup_vprintf(format, values); \
    va_end(values)

const char *text_of(const char *format, ...)
{
    FORMATTED(text, format);
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GStringChunk *texts;
    LOCK(&lock);
    texts = texts ? texts : g_string_chunk_new(4096);
    return g_string_chunk_insert_const(texts, text);
}

static char *requoted(const char *text) { return g_strdelimit(g_strdup(text), "'", '"'); }

static size_t collect(char *data, size_t size, size_t count, void *text)
{
    g_string_append_len(text, data, (gssize)(size * count));
    return size * count;
}

Reply *send_call(const Daemon *daemon, Call call)
{
    Reply *reply = g_new(Reply, 1);
    *reply = (Reply){0, g_string_new(NULL), g_string_new(NULL)};
    g_autofree char *url = g_str_has_prefix(call.path, "//")
                               ? g_strconcat(daemon->address, call.path + 1, NULL)
                               : g_strconcat(daemon->address, "/api/v1", call.path, NULL);
    g_autofree char *json = call.body && !call.size ? requoted(call.body) : NULL;
    g_autofree char *bearer = g_strconcat("Authorization: Bearer ", call.token ? call.token : daemon->token, NULL);
    struct curl_slist *headers = call.token && !call.token[0] ? NULL : curl_slist_append(NULL, bearer);
    for (size_t i = 0; i < G_N_ELEMENTS(call.headers) && call.headers[i]; i++)
        headers = curl_slist_append(headers, call.headers[i]);

    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, call.method);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)(1000 * (call.timeout > 0 ? call.timeout : 300)));
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, collect);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, reply->body);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, reply->headers);
    if (call.body) {
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)(json ? strlen(json) : call.size));
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, json ? json : call.body);
    }
    if (curl_easy_perform(curl) == CURLE_OK)
        curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &reply->status);
    curl_easy_cleanup(curl);
    curl_slist_free_all(headers);
    reply->json = json_loadb(reply->body->str, reply->body->len, 0, NULL);
    return reply;
}

void reply_free(Reply *reply)
{
    g_string_free(reply->headers, true);
    g_string_free(reply->body, true);
    json_decref(reply->json);
    g_free(reply);
}

char *reply_header(const Reply *reply, const char *name)
{
    g_autofree char *start = g_strconcat("\n", name, ": ", NULL);
    const char *line = strcasestr(reply->headers->str, start);
    return line ? g_strndup(line + strlen(start), strcspn(line + strlen(start), "\r")) : NULL;
}

static Reply *send_expecting(const Daemon *daemon, long status, Call call)
{
    Reply *reply = send_call(daemon, call);
    if (reply->status != status) {
        g_autofree char *log = daemon_log(daemon);
        g_error("%s %s %.300s answered %ld, not %ld: %.500s\n%s", call.method, call.path,
                call.body && !call.size ? call.body : "", reply->status, status, reply->body->str,
                log + (strlen(log) > 4000 ? strlen(log) - 4000 : 0));
    }
    return reply;
}

json_t *expect(const Daemon *daemon, long status, Call call)
{
    g_autoptr(Reply) reply = send_expecting(daemon, status, call);
    return json_incref(reply->json);
}

void expect_status(const Daemon *daemon, long status, Call call)
{
    reply_free(send_expecting(daemon, status, call));
}

json_t *get(const Daemon *daemon, const char *format, ...)
{
    FORMATTED(path, format);
    return expect(daemon, 200, (Call){"GET", path});
}

int create(const Daemon *daemon, const char *path, const char *format, ...)
{
    FORMATTED(body, format);
    g_autoptr(json_t) resource = expect(daemon, 201, (Call){"POST", path, body});
    return (int)number_at(resource, "id");
}

void await_state(const Daemon *daemon, int job, const char *state)
{
    g_autoptr(json_t) found = get(daemon, "/jobs/%d?wait=250", job);
    if (strcmp(text_at(found, "state"), state) != 0)
        g_error("job %d is not %s: %s", job, state, json_to_text(found));
}

int run_job(const Daemon *daemon, const char *format, ...)
{
    FORMATTED(body, format);
    int job = create(daemon, "/jobs", "%s", body);
    await_state(daemon, job, "succeeded");
    return job;
}

static bool has_runs(const Daemon *daemon, int job)
{
    g_autoptr(json_t) runs = get(daemon, "/jobs/%d/runs", job);
    return number_at(runs, "total") > 0;
}

void await_checkpoint(const Daemon *daemon, int job) { AWAIT(has_runs(daemon, job)); }

bool job_has_ended(const Daemon *daemon, int job)
{
    g_autoptr(json_t) found = get(daemon, "/jobs/%d", job);
    return !json_is_null(at(found, "ended"));
}

const char *spec_that_lasts(const Daemon *daemon, double seconds, int seeds, const char *method)
{
    /* A job that is still not caught under way at this length never will be. */
    g_assert_cmpfloat(seconds, <, 60);
    int trial = run_job(daemon, "{'mdp': 1, %s, 'stop': {'seconds': %g}}", method, seconds);
    g_autoptr(json_t) runs = get(daemon, "/jobs/%d/runs", trial);
    return text_of("{'mdp': 1, %s, %s'stop': {'steps': %.0f}}", method,
                   seeds > 1 ? text_of("'seeds': %d, ", seeds) : "", number_at(runs, "runs.0.steps"));
}

void expect_problem(const Daemon *daemon, long status, Call call, const char *words)
{
    g_autoptr(Reply) reply = send_expecting(daemon, status, call);
    g_auto(GStrv) parts = g_strsplit(words, "|", -1);
    assert_contains(reply->headers->str, "application/problem+json");
    assert_near(number_at(reply->json, "status"), (double)status, 0);
    for (size_t i = 0; parts[i]; i++)
        assert_contains(text_at(reply->json, "detail"), parts[i]);
}

json_t *at(const json_t *value, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    const json_t *inner = value;
    for (size_t i = 0; steps[i]; i++) {
        long index = strtol(steps[i], NULL, 10);
        inner = json_is_array(inner)
                    ? json_array_get(inner, (size_t)index + (index < 0 ? json_array_size(inner) : 0))
                    : json_object_get(inner, steps[i]);
    }
    if (!inner)
        g_error("there is no %s in %.1000s", path, json_to_text(value));
    return (json_t *)inner;
}

double number_at(const json_t *value, const char *path)
{
    return json_is_number(at(value, path)) ? json_number_value(at(value, path)) : NAN;
}

const char *text_at(const json_t *value, const char *path) { return json_string_value(at(value, path)); }

void assert_json(const json_t *value, const char *expected)
{
    g_autofree char *text = requoted(expected);
    g_autoptr(json_t) wanted = json_loads(text, JSON_DECODE_ANY, NULL);
    if (!json_equal(value, wanted))
        g_error("%.2000s is not %s", json_to_text(value), text);
}

static json_t *timeless(const Daemon *daemon, int job, const char *part, const char *query)
{
    json_t *value = get(daemon, "/jobs/%d/%s%s", job, part, query), *runs = json_object_get(value, "runs");
    json_object_del(value, "seconds");
    for (size_t i = 0; i < json_array_size(runs); i++)
        json_object_del(json_array_get(runs, i), "seconds");
    return value;
}

void assert_same_results(const Daemon *first, int first_job, const Daemon *second, int second_job,
                         const char *query)
{
    const char *const parts[] = {"runs", "policy", "trace"};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_autoptr(json_t) a = timeless(first, first_job, parts[i], i ? query : "");
        g_autoptr(json_t) b = timeless(second, second_job, parts[i], i ? query : "");
        if (!json_equal(a, b))
            g_error("the %s of jobs %d and %d differ:\n%.1500s\n%.1500s", parts[i], first_job, second_job,
                    json_to_text(a), json_to_text(b));
    }
}

int interrupt_job_under_way(Daemon *daemon, int seeds, void (*interrupt)(Daemon *daemon, int job),
                            const char **spec)
{
    for (int halves = 1;; halves *= 2) {
        *spec = spec_that_lasts(daemon, 0.5 * halves, seeds, SAMPLED_PG);
        int job = create(daemon, "/jobs", "%s", *spec);
        await_checkpoint(daemon, job);
        interrupt(daemon, job);
        if (!job_has_ended(daemon, job))
            return job;
    }
}

void assert_each(const json_t *list, const char *path, const char *expected)
{
    g_autoptr(json_t) values = json_array();
    for (size_t i = 0; i < json_array_size(list); i++)
        json_array_append(values, at(json_array_get(list, i), path));
    assert_json(values, expected);
}

void expect_fault(const Daemon *daemon, long status, Call call, const char *field)
{
    g_autoptr(json_t) problem = expect(daemon, status, call);
    g_assert_cmpstr(text_at(problem, "field"), ==, field);
}
