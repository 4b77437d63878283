#include "support/child.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/files.h"
#include "support/sync.h"

enum { LOOK_MICROSECONDS = 5000, LAST_WORDS_BYTES = 400 };

static char *read_end(int descriptor, off_t most)
{
    off_t end = lseek(descriptor, 0, SEEK_END), size = CLAMP(end, 0, most);
    char *text = g_malloc0((size_t)size + 1);
    if (pread(descriptor, text, (size_t)size, end - size) < 0)
        text[0] = '\0';
    return text;
}

char *last_words(int descriptor)
{
    g_autofree char *end = read_end(descriptor, LAST_WORDS_BYTES);
    return g_utf8_make_valid(g_strdelimit(g_strstrip(end), "\n", ' '), -1);
}

/* Between fork and exec. A group of its own lets a site's wrapper script be killed with all that it started. */
static void set_apart(void *unused)
{
    (void)unused;
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
}

/* False if it had to be killed. */
static bool await_exit(GPid child, const ChildTerms *terms, int *status)
{
    for (double end = monotonic_seconds() + terms->seconds; monotonic_seconds() < end && !*terms->is_stopping;
         g_usleep(LOOK_MICROSECONDS))
        if (waitpid(child, status, WNOHANG) == child)
            return true;
    kill(-child, SIGKILL);
    waitpid(child, status, 0);
    return false;
}

/* Unlike a pipe it never fills, and unlike a file it needs no disk. */
static FILE *memory_file(void) { return fdopen(memfd_create("output", MFD_CLOEXEC), "r"); }

static bool run_into(const char *const *arguments, const ChildTerms *terms, int output, int messages,
                     GError **error)
{
    g_autoptr(GError) failure = NULL;
    GPid child;
    int status;
    if (!g_spawn_async_with_fds(NULL, (char **)arguments, terms->environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, set_apart, NULL, &child, -1,
                                output, messages, &failure))
        return fail(error, PROBLEM_UNAVAILABLE, "%s", failure->message);
    bool has_exited = await_exit(child, terms, &status);
    g_autofree char *words = last_words(messages);
    if (!has_exited)
        return fail(error, PROBLEM_BUSY, "%s %s%s%s", arguments[0],
                    *terms->is_stopping ? "was interrupted" : "did not answer in time", *words ? ": " : "", words);
    return g_spawn_check_wait_status(status, &failure) ||
           fail(error, PROBLEM_UNAVAILABLE, "%s failed: %s", arguments[0], *words ? words : failure->message);
}

char *child_run(const char *const *arguments, const ChildTerms *terms, GError **error)
{
    g_autoptr(FILE) output = memory_file();
    g_autoptr(FILE) messages = memory_file();
    bool has_run = output && messages ? run_into(arguments, terms, fileno(output), fileno(messages), error)
                                      : fail_io(error, "keep a program's output");
    return has_run ? read_end(fileno(output), INT_MAX) : NULL;
}
