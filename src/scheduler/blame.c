#include "scheduler/blame.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "support/log.h"

_Thread_local int64_t blamed_job;

static const int fatal_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
static struct sigaction earlier_actions[NSIG];
static int record = -1;

static void on_fatal_signal(int number, siginfo_t *about, void *context)
{
    (void)context;
    bool is_own = about->si_code > 0 || about->si_pid == getpid();
    if (is_own && blamed_job && write(record, &blamed_job, sizeof blamed_job) > 0)
        fsync(record);
    sigaction(number, &earlier_actions[number], NULL);
    raise(number);
}

GHashTable *blame_start(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "crashes", NULL);
    GHashTable *counts = g_hash_table_new(NULL, NULL);
    record = open(path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    for (int64_t job; read(record, &job, sizeof job) == sizeof job;) {
        void *key = GSIZE_TO_POINTER((size_t)job);
        g_hash_table_insert(counts, key, GSIZE_TO_POINTER(GPOINTER_TO_SIZE(g_hash_table_lookup(counts, key)) + 1));
    }
    struct sigaction action = {.sa_sigaction = on_fatal_signal, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < G_N_ELEMENTS(fatal_signals); i++)
        sigaction(fatal_signals[i], &action, &earlier_actions[fatal_signals[i]]);
    return counts;
}

void blame_clear(void)
{
    if (ftruncate(record, 0) != 0)
        log_line("cannot clear the record of crashes");
}
