/* The real daemon on a scratch folder, and calls to it through libcurl. In JSON texts, ' stands for ". */
#ifndef TESTS_DAEMON_H
#define TESTS_DAEMON_H

#include <stdbool.h>
#include <stdint.h>

#include "support/checks.h"
#include "support/json.h"

/* Polls until the condition holds. The deadline only keeps a failure from hanging. */
#define AWAIT(condition) \
    do { \
        for (int64_t end_ = g_get_monotonic_time() + 4 * G_TIME_SPAN_MINUTE; !(condition); g_usleep(10000)) \
            if (g_get_monotonic_time() > end_) \
                g_error("%s: waited in vain for %s", G_STRLOC, #condition); \
    } while (0)

/* A formatted path or body that lives until the program ends. */
const char *text_of(const char *format, ...) G_GNUC_PRINTF(1, 2);

typedef struct {
    char *folder, *data, *log;
    char **options;       /* added to the command line */
    char **environment;   /* may be changed between starts */
    unsigned descriptors; /* a limit, unless 0 */
    GPid pid;
    char *address, *token;
} Daemon;

/* Not started yet. The options are separated by spaces. */
Daemon *daemon_new(const char *options);
void daemon_start(Daemon *daemon);
Daemon *daemon_running(void);

/* False if it ends before it serves. */
bool daemon_try_start(Daemon *daemon);

/* From its next start on, tests/faults/shim.c stands between it and the system. */
void daemon_load_faults(Daemon *daemon);

/* "full", "broken" or "crash"; NULL ends the fault. */
void daemon_set_fault(const Daemon *daemon, const char *fault);

void daemon_setenv(Daemon *daemon, const char *name, const char *value);
void remove_tree(const char *path);

/* Sends the signal, and returns the wait status. */
int daemon_signal(Daemon *daemon, int signal);

/* SIGTERM, which must end it with status 0, then a new start. */
void daemon_restart(Daemon *daemon);

/* Also checks that it stops cleanly, which is when the sanitizers report. */
void daemon_free(Daemon *daemon);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Daemon, daemon_free)

char *daemon_log(const Daemon *daemon);

/* A connection to it, on which the text has been sent. Its window is small, so that an unread answer stalls. */
int daemon_connect(const Daemon *daemon, const char *text);

/* The most memory that it has had. */
double daemon_peak_bytes(const Daemon *daemon);
double daemon_cpu_seconds(const Daemon *daemon);

/* Of the files that it has open and that have no name. */
double daemon_scratch_bytes(const Daemon *daemon);

/* Allocations beyond the cap fail. The sanitizers reserve terabytes, so under them it does nothing. */
void daemon_cap_memory(const Daemon *daemon, size_t bytes);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

/* Runs the program to its end with these arguments. Returns the exit status, and what it printed. */
int program_run(char **output, const char *format, ...) G_GNUC_PRINTF(2, 3);

typedef struct {
    const char *method, *path; /* a path that starts with // is not under /api/v1 */
    const char *body;
    size_t size;       /* of a body that is sent as it is; 0 for a JSON text */
    const char *token; /* NULL for the administrator's, "" for none */
    const char *headers[4];
    double timeout; /* gives up quietly after so many seconds */
} Call;

typedef struct {
    long status; /* 0 without an answer */
    GString *headers, *body;
    json_t *json;
} Reply;

Reply *send_call(const Daemon *daemon, Call call);
void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

/* The value of a header, or NULL. The caller frees it. */
char *reply_header(const Reply *reply, const char *name);

/* The answer, which must have this status. */
json_t *expect(const Daemon *daemon, long status, Call call);
void expect_status(const Daemon *daemon, long status, Call call);
json_t *get(const Daemon *daemon, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Posts a JSON text, and returns the new id. */
int create(const Daemon *daemon, const char *path, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The job must end in this state. */
void await_state(const Daemon *daemon, int job, const char *state);

/* Posts a job and waits for it to succeed. */
int run_job(const Daemon *daemon, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The call must be refused with a problem document whose detail has all these words, separated by |. */
void expect_problem(const Daemon *daemon, long status, Call call, const char *words);

/* Follows a path such as "runs.0.gap", which must exist. -1 is an array's last entry. */
json_t *at(const json_t *value, const char *path);
double number_at(const json_t *value, const char *path);
const char *text_at(const json_t *value, const char *path);

void assert_json(const json_t *value, const char *expected);

/* The same for the list of what each of a list's entries has at the path. */
void assert_each(const json_t *list, const char *path, const char *expected);

/* The call must be refused with this field at fault. */
void expect_fault(const Daemon *daemon, long status, Call call, const char *field);

/* Two jobs' runs, policy and trace for a seed must be the same, timing aside. */
void assert_same_results(const Daemon *first, int first_job, const Daemon *second, int second_job,
                         const char *query);

/* Waits until the job has stored a checkpoint. */
void await_checkpoint(const Daemon *daemon, int job);

bool job_has_ended(const Daemon *daemon, int job);

/* A job on MDP 1, each of whose seeds has as many steps as a trial job takes in so many seconds. The machine's load
 * changes, so a test that must catch the job under way looks whether it has, and else tries a longer one. */
const char *spec_that_lasts(const Daemon *daemon, double seconds, int seeds, const char *method);

/* Posts such a job, waits for its first checkpoint and interrupts it; with longer ones, until it had not ended by
 * then. Returns the job, and in *spec its spec. */
int interrupt_job_under_way(Daemon *daemon, int seeds, void (*interrupt)(Daemon *daemon, int job),
                            const char **spec);

#define MACHINE \
    "{'name': 'machine', 'gamma': 0.9, 'states': ['good', 'worn', 'scrap'], 'initial': {'good': 1}, " \
    "'transitions': [" \
    "{'state': 'good', 'action': 'run', 'next': 'worn', 'probability': 0.3, 'reward': 1, 'reward_std': 0.5}," \
    "['good', 'run', 'good', 0.7, 1], ['worn', 'sell', null, 1, 4], ['worn', 'run', 'scrap', 1, 0.5]]}"
#define COMMITTAL "{'generator': 'committal'}"
#define SAMPLED_PG "'algorithm': 'pg', 'gradient': 'sampled', 'schedule': {'kind': 'constant', 'step_size': 0.001}"
#define ENDLESS SAMPLED_PG ", 'stop': {'interactions': 1e15}"

#endif
