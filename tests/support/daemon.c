#include "support/daemon.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *program(void) { return g_getenv("DYNPG") ? g_getenv("DYNPG") : "./dynpg"; }

Daemon *daemon_new(const char *options)
{
    Daemon *daemon = g_new0(Daemon, 1);
    daemon->folder = g_dir_make_tmp("dynpg-test-XXXXXX", NULL);
    daemon->data = g_build_filename(daemon->folder, "data", NULL);
    daemon->log = g_build_filename(daemon->folder, "log", NULL);
    daemon->options = g_strsplit(options, " ", -1);
    daemon->environment = g_get_environ();
    /* Away from the user's own settings, and from the link to their daemon. */
    daemon_setenv(daemon, "XDG_CONFIG_HOME", daemon->folder);
    daemon_setenv(daemon, "XDG_RUNTIME_DIR", daemon->folder);
    return daemon;
}

char *daemon_log(const Daemon *daemon)
{
    char *text;
    g_assert_true(g_file_get_contents(daemon->log, &text, NULL, NULL));
    return text;
}

static void set_up_child(void *argument)
{
    const Daemon *daemon = argument;
    /* A failed assertion must not leave a daemon behind, nor a crash its core. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    if (daemon->descriptors)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){daemon->descriptors, daemon->descriptors});
}

static char *await_address(const Daemon *daemon)
{
    for (;; g_usleep(1000)) {
        g_autofree char *log = daemon_log(daemon);
        const char *start = strstr(log, "serving "), *end = start ? strstr(start, "/ from") : NULL;
        if (end)
            return g_strndup(start + strlen("serving "), (size_t)(end - start) - strlen("serving "));
        if (waitpid(daemon->pid, NULL, WNOHANG))
            return NULL;
    }
}

bool daemon_try_start(Daemon *daemon)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, program(), "serve", "--data", daemon->data, "--listen", "127.0.0.1:0", NULL);
    g_strv_builder_addv(builder, (const char **)daemon->options);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    int log = open(daemon->log, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    g_assert_true(g_spawn_async_with_fds(NULL, arguments, daemon->environment, G_SPAWN_DO_NOT_REAP_CHILD,
                                         set_up_child, daemon, &daemon->pid, -1, log, log, NULL));
    close(log);
    g_free(daemon->address);
    g_clear_pointer(&daemon->token, g_free);
    daemon->address = await_address(daemon);
    if (!daemon->address) {
        daemon->pid = 0;
        return false;
    }
    g_autofree char *path = g_build_filename(daemon->data, "admin.token", NULL);
    g_assert_true(g_file_get_contents(path, &daemon->token, NULL, NULL));
    g_strstrip(daemon->token);
    return true;
}

void daemon_start(Daemon *daemon)
{
    if (!daemon_try_start(daemon))
        g_error("the daemon did not start: %s", daemon_log(daemon));
}

void daemon_setenv(Daemon *daemon, const char *name, const char *value)
{
    daemon->environment = g_environ_setenv(daemon->environment, name, value, true);
}

void daemon_load_faults(Daemon *daemon)
{
    g_autofree char *build = g_path_get_dirname(program()),
                    *shim = g_build_filename(build, "tests", "faults.so", NULL),
                    *file = g_build_filename(daemon->folder, "fault", NULL);
    daemon_setenv(daemon, "LD_PRELOAD", shim);
    daemon_setenv(daemon, "FAULT_LINK", file);
    daemon_setenv(daemon, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

void daemon_set_fault(const Daemon *daemon, const char *fault)
{
    g_autofree char *file = g_build_filename(daemon->folder, "fault", NULL);
    g_unlink(file);
    g_assert_true(!fault || symlink(fault, file) == 0);
}

Daemon *daemon_running(void)
{
    Daemon *daemon = daemon_new("--workers 2");
    daemon_start(daemon);
    return daemon;
}

int daemon_signal(Daemon *daemon, int signal)
{
    int status;
    g_assert_cmpint(daemon->pid, >, 0);
    kill(daemon->pid, signal);
    waitpid(daemon->pid, &status, 0);
    daemon->pid = 0;
    return status;
}

static void stop_cleanly(Daemon *daemon)
{
    int status = daemon_signal(daemon, SIGTERM);
    g_autofree char *log = daemon_log(daemon);
    if (status != 0 || strstr(log, "Sanitizer") || strstr(log, "CRITICAL") || strstr(log, "WARNING"))
        g_error("the daemon ended with status %d: %s", status, log);
}

void daemon_restart(Daemon *daemon)
{
    stop_cleanly(daemon);
    daemon_start(daemon);
}

void remove_tree(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *inner = g_build_filename(path, name, NULL);
        remove_tree(inner);
    }
    g_remove(path);
}

void daemon_free(Daemon *daemon)
{
    if (daemon->pid)
        stop_cleanly(daemon);
    remove_tree(daemon->folder);
    char *texts[] = {daemon->folder, daemon->data, daemon->log, daemon->address, daemon->token};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        g_free(texts[i]);
    g_strfreev(daemon->options);
    g_strfreev(daemon->environment);
    g_free(daemon);
}

int program_run(char **output, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    g_autofree char *arguments = g_strdup_vprintf(format, values);
    va_end(values);
    g_autofree char *quoted = g_shell_quote(program()), *line = g_strconcat(quoted, " ", arguments, NULL),
                    *out = NULL, *err = NULL;
    int status;
    g_assert_true(g_spawn_command_line_sync(line, &out, &err, &status, NULL));
    *output = g_strconcat(out, err, NULL);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
