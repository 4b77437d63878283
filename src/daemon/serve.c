#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/local.h"
#include "daemon/machine.h"
#include "daemon/settings.h"
#include "executors/external/silence.h"
#include "executors/slurm/cluster.h"
#include "http/connections.h"
#include "http/listen.h"
#include "http/server.h"
#include "support/descriptors.h"
#include "support/log.h"
#include "support/sync.h"

enum { SHUTDOWN_MICROSECONDS = 1700000 };
static const double tick_seconds = 5;

typedef struct {
    Services services;
    Endpoint endpoint;
    Tls tls;
    Server *server;
    Cluster *cluster; /* NULL without Slurm */
    SilenceWatch *silence_watch;
} Daemon;

/* From the file that the setting names, or else from the service's credential of the same name, if there is one. */
static bool read_pem(const char *name, const char *path, char **text, GError **error)
{
    g_autofree char *credential = path ? NULL : service_credential(name);
    if ((!path && !credential) || g_file_get_contents(path ? path : credential, text, NULL, error))
        return true;
    if (!g_error_matches(*error, G_FILE_ERROR, G_FILE_ERROR_ACCES))
        return fail_at(error, "%s: ", name);
    g_clear_error(error);
    return invalid(error, "%s: this user may not read %s; for a systemd service, use LoadCredential=%s:%s instead",
                   name, path ? path : credential, name, path ? path : "FILE");
}

static bool open_endpoint(Daemon *daemon, const Settings *settings, GError **error)
{
    Tls *tls = &daemon->tls;
    if (!read_pem("tls-certificate", settings->tls_certificate, &tls->certificate, error) ||
        !read_pem("tls-key", settings->tls_key, &tls->key, error))
        return false;
    if (!tls->key != !tls->certificate)
        return invalid(error, "TLS needs both --tls-certificate and --tls-key");
    if (settings->hsts_seconds >= 0) {
        if (!tls->key)
            return invalid(error, "hsts: needs --tls-certificate and --tls-key; behind a proxy, set it there");
        tls->strict_transport = g_strdup_printf("max-age=%.0f", settings->hsts_seconds);
    }
    if (!endpoint_open(settings->listen, &daemon->endpoint, error))
        return false;
    return daemon->endpoint.is_loopback || tls->key || settings->is_behind_proxy ||
           invalid(error,
                   "%s is open to other machines, where tokens would travel in the clear; give --tls-certificate "
                   "and --tls-key, or --behind-proxy if a proxy provides TLS",
                   settings->listen);
}

/* By itself, glibc comes to keep up to 64 MiB of freed blocks in each thread's heap, where no budget sees them.
 * Using them again saves a sixth of a solve's time, so only a small budget keeps less. */
static void limit_kept_blocks(double memory_bytes)
{
    int kept = (int)CLAMP(memory_bytes / 64, 8 << 20, 64 << 20);
    mallopt(M_MMAP_THRESHOLD, kept / 2);
    mallopt(M_TRIM_THRESHOLD, kept);
}

static bool start(Daemon *daemon, const Settings *settings, GError **error)
{
    Services *services = &daemon->services;
    JobService *service = &services->job_service;
    if (settings->url && !g_str_has_prefix(settings->url, "http://") &&
        !g_str_has_prefix(settings->url, "https://"))
        return invalid(error, "url: must start with http:// or https://");
    if (!descriptors_suffice(error) || !(services->store = store_open(settings->data, error)) ||
        !open_endpoint(daemon, settings, error) || !(services->access = access_open(services->store, error)) ||
        !settings_equip(settings, services->store, service, error))
        return false;
    service->budgets.has_clients = true;
    limit_kept_blocks(service->budgets.memory_bytes);
    services->parking = parking_new();
    services->public_url = settings->url;
    services->has_tls = daemon->tls.key;
    services->most_connections = descriptor_budget().connections;
    connections_start(services->most_connections);
    service->scheduler =
        scheduler_start(&service->catalog, &service->budgets, (Listener){parking_wake, services->parking}, error);
    return service->scheduler && (daemon->silence_watch = silence_watch_start(service)) &&
           (!settings->slurm.folder || (daemon->cluster = cluster_start(service, &settings->slurm, error))) &&
           (daemon->server = server_start(daemon->endpoint.socket, services, &daemon->tls, error));
}

static void stop(Daemon *daemon)
{
    Services *services = &daemon->services;
    if (services->job_service.scheduler)
        scheduler_stop(services->job_service.scheduler);
    g_clear_pointer(&daemon->silence_watch, silence_watch_stop);
    g_clear_pointer(&daemon->cluster, cluster_stop);
    if (services->parking)
        parking_close(services->parking);
    g_clear_pointer(&daemon->server, server_stop);
    if (services->most_connections)
        connections_stop();
    g_clear_pointer(&services->access, access_free);
    g_clear_pointer(&services->store, store_close);
    g_clear_pointer(&services->job_service.scheduler, scheduler_free);
    g_clear_pointer(&services->parking, parking_free);
    g_clear_pointer(&services->job_service.catalog.cache, cache_free);
    g_free(daemon->tls.certificate);
    g_free(daemon->tls.key);
    g_free(daemon->tls.strict_transport);
}

/* Whatever was acknowledged is on disk already, so work that cannot be interrupted is simply left. */
static void *exit_in_time(void *unused)
{
    (void)unused;
    g_usleep(SHUTDOWN_MICROSECONDS);
    _exit(EXIT_SUCCESS);
}

/* Returns the descriptor of local_publish. */
static int publish(const Daemon *daemon)
{
    g_autoptr(GString) url = g_string_new(daemon->services.has_tls ? "https://" : "http://");
    /* The name also stands for ::1, where someone else may listen. */
    g_string_replace(g_string_append(url, daemon->endpoint.address), "localhost", "127.0.0.1", 1);
    return local_publish(store_folder(daemon->services.store), url->str);
}

static void announce(const Daemon *daemon, const Settings *settings)
{
    const Services *services = &daemon->services;
    g_autofree char *url = g_strdup_printf("http%s://%s/", services->has_tls ? "s" : "", daemon->endpoint.address),
                    *token = access_admin_token(services->access);
    log_line("serving %s from %s with %u workers and %s kernels", url, store_folder(services->store),
             services->job_service.budgets.workers, dynpg_kernels_name());
    /* Elsewhere than on a terminal, output ends up in a log. Browsers do not send the part after # to anyone. */
    if (settings->shows_link || isatty(STDOUT_FILENO))
        printf("\nSign in: %s#token=%s\n\n", settings->url ? settings->url : url, token);
    else
        log_line("sign in with the token in %s/admin.token", store_folder(services->store));
    fflush(stdout);
}

/* The watchdog is fed only while the scheduler and the store still give up their locks. */
static void wait_for_signal(const Daemon *daemon, const sigset_t *signals)
{
    double watchdog = service_watchdog_seconds(),
           period = watchdog > 0 ? MIN(watchdog, tick_seconds) : tick_seconds;
    const struct timespec tick = {(time_t)period, (long)(fmod(period, 1) * 1e9)};
    while (sigtimedwait(signals, NULL, &tick) < 0) {
        Load load = scheduler_load(daemon->services.job_service.scheduler);
        store_revision(daemon->services.store);
        if (watchdog > 0)
            service_notify("WATCHDOG=1");
        if (!load.running)
            malloc_trim(0);
    }
}

int serve_command(int argc, char **argv)
{
    g_auto(Settings) settings = {0};
    if (!settings_read(&settings, true, &argc, &argv, NULL,
                       "Runs the experiment server until it gets SIGTERM or SIGINT.\n"
                       "Examples:\n"
                       "  dynpg serve --workers 4\n"
                       "  dynpg serve --listen 0.0.0.0:8642 --tls-certificate fullchain.pem --tls-key key.pem"))
        return EXIT_MISUSE;
    /* Blocked before any thread starts, so that only this one sees them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    umask(077);

    Daemon daemon = {0};
    g_autoptr(GError) error = NULL;
    if (start(&daemon, &settings, &error)) {
        int note = publish(&daemon);
        announce(&daemon, &settings);
        service_notify("READY=1");
        wait_for_signal(&daemon, &signals);
        service_notify("STOPPING=1");
        if (note >= 0)
            close(note);
        pthread_detach(thread_start("deadline", exit_in_time, NULL));
    }
    stop(&daemon);
    if (error)
        return report(error);
    log_line("stopped");
    return EXIT_SUCCESS;
}
