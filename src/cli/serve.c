#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands.h"
#include "http/listen.h"
#include "http/server.h"
#include "support/log.h"
#include "support/sync.h"

enum { MOST_WORKERS = 1024, SHUTDOWN_MICROSECONDS = 1700000 };

typedef struct {
    char *data, *listen;
    int workers;
    gboolean shows_link;
} Options;

static int usable_cores(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : (int)g_get_num_processors();
}

static Server *start(Services *services, const Options *options, Endpoint *endpoint, GError **error)
{
    size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (!(services->store = store_open(options->data, error)) || !endpoint_open(options->listen, endpoint, error) ||
        !(services->access = access_open(store_folder(services->store), error)))
        return NULL;
    services->catalog = (Catalog){services->store, cache_new(MIN(memory / 8, (size_t)2 << 30))};
    services->workers = (unsigned)options->workers;
    services->parking = parking_new();
    services->scheduler = scheduler_start(&services->catalog, (unsigned)options->workers,
                                          (Listener){parking_wake, services->parking}, error);
    return services->scheduler ? server_start(endpoint->socket, services, error) : NULL;
}

static void stop(Services *services, Server *server)
{
    if (services->scheduler)
        scheduler_stop(services->scheduler);
    if (services->parking)
        parking_close(services->parking);
    g_clear_pointer(&server, server_stop);
    g_clear_pointer(&services->store, store_close);
    g_clear_pointer(&services->scheduler, scheduler_free);
    g_clear_pointer(&services->parking, parking_free);
    g_clear_pointer(&services->catalog.cache, cache_free);
    g_clear_pointer(&services->access, access_free);
}

/* Whatever was acknowledged is on disk already, so work that cannot be interrupted is simply left. */
static void *exit_in_time(void *unused)
{
    (void)unused;
    g_usleep(SHUTDOWN_MICROSECONDS);
    _exit(EXIT_SUCCESS);
}

static void announce(const Services *services, const Options *options, const Endpoint *endpoint)
{
    log_line("serving http://%s/ from %s with %d workers and %s kernels", endpoint->address,
             store_folder(services->store), options->workers, dynpg_kernels_name());
    if (!endpoint->is_loopback)
        log_line("this address is open to other machines, and tokens cross the network unencrypted");
    /* Elsewhere than on a terminal, output ends up in a log. Browsers do not send the part after # to anyone. */
    if (options->shows_link || isatty(STDOUT_FILENO))
        printf("\nSign in: http://%s/#token=%s\n\n", endpoint->address, access_admin_token(services->access));
    else
        log_line("sign in with the token in %s/admin.token", store_folder(services->store));
    fflush(stdout);
}

static int serve(const Options *options)
{
    /* Blocked before any thread starts, so that only sigwait sees them. */
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    umask(077);

    Services services = {0};
    Endpoint endpoint;
    g_autoptr(GError) error = NULL;
    Server *server = start(&services, options, &endpoint, &error);
    if (server) {
        announce(&services, options, &endpoint);
        sigwait(&signals, &(int){0});
        pthread_detach(thread_start("deadline", exit_in_time, NULL));
    }
    stop(&services, server);
    if (error)
        return report(error);
    log_line("stopped");
    return EXIT_SUCCESS;
}

int serve_command(int argc, char **argv)
{
    g_autofree char *data = NULL, *listen = NULL;
    g_autofree char *default_data = g_build_filename(g_get_user_state_dir(), "dynpg", NULL);
    Options options = {.workers = usable_cores()};
    const GOptionEntry entries[] = {
        {"data", 0, 0, G_OPTION_ARG_FILENAME, &data, "Where everything is kept (default: $XDG_STATE_HOME/dynpg)",
         "DIR"},
        {"listen", 0, 0, G_OPTION_ARG_FILENAME, &listen, "The address to serve (default: 127.0.0.1:8642)",
         "HOST:PORT"},
        {"workers", 0, 0, G_OPTION_ARG_INT, &options.workers, "Threads that compute (default: all usable cores)",
         "N"},
        {"show-link", 0, 0, G_OPTION_ARG_NONE, &options.shows_link,
         "Print the sign-in link even if output is not a terminal", NULL},
        {0},
    };
    if (!parse_options(&argc, &argv, NULL, "Runs the experiment server until it gets SIGTERM or SIGINT.", entries))
        return EXIT_MISUSE;
    if (options.workers < 1 || options.workers > MOST_WORKERS) {
        fprintf(stderr, "dynpg: --workers must be from 1 to %d\n", MOST_WORKERS);
        return EXIT_MISUSE;
    }
    options.data = data ? data : default_data;
    options.listen = listen ? listen : "127.0.0.1:8642";
    return serve(&options);
}
