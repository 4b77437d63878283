#include "jobs/slurm.h"

#include <string.h>

#include "formats/number.h"

static const double patience_seconds = 60;

struct Slurm {
    const SlurmSettings *settings;
    char **options;
    ChildTerms terms;
};

/* People keep such variables in their profiles, where they would hide tasks or their errors, make scancel ask back,
 * or make sbatch wait for the tasks' end. */
static char **environment_without_habits(void)
{
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (size_t i = 0; names[i]; i++)
        if (g_str_has_prefix(names[i], "SQUEUE_") || g_str_has_prefix(names[i], "SCANCEL_") ||
            g_strv_contains((const char *[]){"SBATCH_ERROR", "SBATCH_WAIT", NULL}, names[i]))
            environment = g_environ_unsetenv(environment, names[i]);
    return environment;
}

static bool find_commands(GError **error)
{
    static const char *const commands[] = {"sbatch", "squeue", "scancel"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autofree char *path = g_find_program_in_path(commands[i]);
        if (!path)
            return invalid(error, "slurm-folder is set, but %s is not on the PATH", commands[i]);
    }
    return true;
}

static bool split_options(const char *text, char ***options, GError **error)
{
    return !text || !*text || g_shell_parse_argv(text, NULL, options, error) || fail_at(error, "slurm-options: ");
}

Slurm *slurm_open(const SlurmSettings *settings, const atomic_bool *is_stopping, GError **error)
{
    char **options = NULL;
    if (!find_commands(error) || !split_options(settings->options, &options, error))
        return NULL;
    Slurm *slurm = g_new(Slurm, 1);
    *slurm = (Slurm){settings, options, {environment_without_habits(), patience_seconds, is_stopping}};
    return slurm;
}

void slurm_free(Slurm *slurm)
{
    g_strfreev(slurm->options);
    g_strfreev(slurm->terms.environment);
    g_free(slurm);
}

static bool run(const Slurm *slurm, const char *const *arguments, GError **error)
{
    g_autofree char *output = child_run(arguments, &slurm->terms, error);
    return output;
}

static void add_option(GStrvBuilder *command, const char *name, const char *value)
{
    if (value)
        g_strv_builder_add_many(command, name, value, NULL);
}

bool slurm_submit(const Slurm *slurm, const char *name, const char *indices, const char *folder,
                  const char *const *script_and_arguments, GError **error)
{
    const SlurmSettings *settings = slurm->settings;
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add(command, "sbatch");
    add_option(command, "--partition", settings->partition);
    add_option(command, "--account", settings->account);
    add_option(command, "--time", settings->time);
    add_option(command, "--mem", settings->memory);
    add_option(command, "--cpus-per-task", integer_text((int64_t)settings->cpus).text);
    if (slurm->options)
        g_strv_builder_addv(command, (const char **)slurm->options);
    /* Last, so that they win. Slurm's own requeueing would escape the count of attempts. */
    g_strv_builder_add_many(command, "--job-name", name, "--array", indices, "--chdir", folder, "--output=%a.log",
                            "--open-mode=truncate", "--nodes=1", "--ntasks=1", "--no-requeue", NULL);
    g_strv_builder_addv(command, (const char **)script_and_arguments);
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    return run(slurm, (const char *const *)arguments, error);
}

bool slurm_cancel(const Slurm *slurm, const char *name, GError **error)
{
    return run(slurm, (const char *[]){"scancel", "--me", "--name", name, NULL}, error);
}

static const char *as_end_state(const char *state)
{
    static const char *const ends[] = {"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                       "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
    for (size_t i = 0; i < G_N_ELEMENTS(ends); i++)
        if (strcmp(state, ends[i]) == 0)
            return ends[i];
    return NULL;
}

bool slurm_visit_tasks(const Slurm *slurm, TaskVisitor *visit, void *argument, GError **error)
{
    static const char *const arguments[] = {
        "squeue", "--me", "--all", "--array", "--states=all", "--sort=i", "--noheader", "--format=%K %T %j", NULL};
    g_autofree char *output = child_run(arguments, &slurm->terms, error);
    for (char *rest = output, *line; (line = strsep(&rest, "\n"));) {
        const char *index = strsep(&line, " "), *state = strsep(&line, " ");
        guint64 number;
        bool has_index = g_ascii_string_to_unsigned(index, 10, 0, UINT32_MAX, &number, NULL);
        if (line)
            visit(argument, &(SlurmTask){line, has_index ? number : UINT64_MAX, as_end_state(state)});
    }
    return output;
}
