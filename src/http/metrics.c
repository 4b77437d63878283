/* What the server counts, in Prometheus's text format. */
#include <stdatomic.h>

#include "http/connections.h"
#include "http/routes.h"
#include "support/number.h"

enum { STATUS_CLASSES = 6 };
static const double bucket_ends[] = {0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, INFINITY};

static atomic_ulong answers[STATUS_CLASSES], in_bucket[G_N_ELEMENTS(bucket_ends)], microseconds;

void metrics_count_request(unsigned status, double seconds)
{
    answers[MIN(status / 100, STATUS_CLASSES - 1)]++;
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_ends); i++)
        in_bucket[i] += seconds <= bucket_ends[i];
    microseconds += (unsigned long)(seconds * 1e6);
}

static void declare(GString *out, const char *name, const char *type, const char *help)
{
    g_string_append_printf(out, "# HELP dynpg_%s %s\n# TYPE dynpg_%s %s\n", name, help, name, type);
}

static void sample(GString *out, const char *name, const char *label, const char *text, double value)
{
    g_string_append_printf(out, "dynpg_%s", name);
    if (label)
        g_string_append_printf(out, "{%s=\"%s\"}", label, text);
    g_string_append_printf(out, " %s\n", number_text(value).text);
}

static void write_requests(GString *out)
{
    declare(out, "requests_total", "counter", "Requests, by the class of their status; 0xx got no answer.");
    for (size_t i = 0; i < STATUS_CLASSES; i++)
        sample(out, "requests_total", "status", (char[]){(char)('0' + i), 'x', 'x', 0}, (double)answers[i]);
    declare(out, "request_duration_seconds", "histogram",
            "From a request's headers to its end; waits and streams included.");
    double all = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(bucket_ends); i++)
        sample(out, "request_duration_seconds_bucket", "le",
               isinf(bucket_ends[i]) ? "+Inf" : number_text(bucket_ends[i]).text,
               all = MAX(all, (double)in_bucket[i]));
    sample(out, "request_duration_seconds_sum", NULL, NULL, (double)microseconds / 1e6);
    sample(out, "request_duration_seconds_count", NULL, NULL, all);
}

bool get_metrics(Request *request, GError **error)
{
    (void)error;
    const JobService *service = &request->services->job_service;
    Load load = scheduler_load(service->scheduler);
    StoreUsage usage = store_usage(service->catalog.store);
    const struct {
        const char *name, *help;
        double value;
    } singles[] = {
        {"jobs_queued", "Jobs that wait for a place, memory or disk.", (double)load.queued},
        {"jobs_running", "Jobs that share the workers.", (double)load.running},
        {"workers", "Threads that compute.", service->budgets.workers},
        {"worker_busy_seconds_total", "Time that workers have spent on jobs.", load.busy_seconds},
        {"memory_reserved_bytes", "Memory set aside for running jobs and large requests.", load.used_memory},
        {"memory_budget_bytes", "Memory that jobs may take.", service->budgets.memory_bytes},
        {"database_bytes", "The size of the database.", usage.database_bytes},
        {"write_ahead_log_bytes", "The size of its log.", usage.log_bytes},
        {"disk_free_bytes", "Free space in the data folder's file system.", usage.free_bytes},
        {"disk_failing", "1 while results wait because the disk does not take them.",
         store_is_failing(service->catalog.store)},
        {"connections", "Open connections.", connections_count()},
    };
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(singles); i++) {
        declare(out, singles[i].name, g_str_has_suffix(singles[i].name, "_total") ? "counter" : "gauge",
                singles[i].help);
        sample(out, singles[i].name, NULL, NULL, singles[i].value);
    }
    declare(out, "jobs_stopped_total", "counter", "Jobs that have left the workers, by their state.");
    for (JobState state = JOB_PAUSED; state < JOB_STATES; state++)
        sample(out, "jobs_stopped_total", "state", job_state_names[state], (double)load.ended[state]);
    write_requests(out);
    return reply_text(request, MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", out);
}
