#include "executors/slurm/commands.h"

#include <string.h>

#include "support/number.h"

static const double patience_seconds = 60;

struct Slurm {
    const SlurmSettings *settings;
    char **options;
    char *clusters; /* as --clusters takes them; NULL for the local one */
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
    return g_environ_setenv(environment, "SLURM_TIME_FORMAT", "%s", true);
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

/* Where sbatch would send the tasks. The last option wins, and any option over the environment. */
static char *find_clusters(char **options)
{
    static const char *const names[] = {"-M", "--clusters", "--cluster", NULL};
    const char *clusters = g_getenv("SBATCH_CLUSTERS");
    if (!clusters || !*clusters)
        clusters = g_getenv("SLURM_CLUSTERS");
    for (size_t i = 0; options && options[i]; i++) {
        if (g_strv_contains(names, options[i]))
            clusters = options[i + 1];
        else if (g_str_has_prefix(options[i], "-M"))
            clusters = options[i] + strlen("-M");
        else if (g_str_has_prefix(options[i], "--clusters=") || g_str_has_prefix(options[i], "--cluster="))
            clusters = strchr(options[i], '=') + 1;
    }
    return clusters && *clusters ? g_strdup(clusters) : NULL;
}

Slurm *slurm_open(const SlurmSettings *settings, const atomic_bool *is_stopping, GError **error)
{
    char **options = NULL;
    if (!find_commands(error) || !split_options(settings->options, &options, error))
        return NULL;
    Slurm *slurm = g_new(Slurm, 1);
    *slurm = (Slurm){
        settings, options, find_clusters(options), {environment_without_habits(), patience_seconds, is_stopping}};
    return slurm;
}

void slurm_free(Slurm *slurm)
{
    g_strfreev(slurm->options);
    g_free(slurm->clusters);
    g_strfreev(slurm->terms.environment);
    g_free(slurm);
}

static char *run(const Slurm *slurm, GStrvBuilder *command, GError **error)
{
    g_auto(GStrv) arguments = g_strv_builder_end(command);
    return child_run((const char *const *)arguments, &slurm->terms, error);
}

static void add_option(GStrvBuilder *command, const char *name, const char *value)
{
    if (value)
        g_strv_builder_add_many(command, name, value, NULL);
}

static bool cancel_on(const Slurm *slurm, const char *clusters, const char *name, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_strv_builder_add_many(command, "scancel", "--me", "--name", name, NULL);
    add_option(command, "--clusters", clusters);
    g_autofree char *output = run(slurm, command, error);
    return output;
}

bool slurm_cancel(const Slurm *slurm, const char *name, GError **error)
{
    return cancel_on(slurm, slurm->clusters, name, error);
}

static bool is_watched(const Slurm *slurm, const char *cluster)
{
    g_auto(GStrv) names = g_strsplit(slurm->clusters ? slurm->clusters : "", ",", -1);
    for (size_t i = 0; names[i]; i++)
        if (g_ascii_strcasecmp(names[i], cluster) == 0 || g_ascii_strcasecmp(names[i], "all") == 0)
            return true;
    return false;
}

/* sbatch answers "ID" or "ID;CLUSTER". A site's wrapper or defaults can choose a cluster that squeue is not asked
 * about, where the tasks would count as lost while they run. */
static bool check_destination(const Slurm *slurm, const char *name, const char *answer, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new("^[0-9]+;([!-~]+)$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *cluster = g_regex_match(form, answer, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
    return !cluster || is_watched(slurm, cluster) ||
           (cancel_on(slurm, cluster, name, error) &&
            fail(error, PROBLEM_UNAVAILABLE,
                 "sbatch sent the tasks to the cluster %s; name it with --clusters in slurm-options", cluster));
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
    add_option(command, "--clusters", slurm->clusters);
    g_strv_builder_add_many(command, "--job-name", name, "--array", indices, "--chdir", folder, "--output=%a.log",
                            "--open-mode=truncate", "--nodes=1", "--ntasks=1", "--no-requeue", "--parsable", NULL);
    g_strv_builder_addv(command, (const char **)script_and_arguments);
    g_autoptr(GError) refusal = NULL;
    g_autofree char *answer = run(slurm, command, &refusal);
    if (answer)
        return check_destination(slurm, name, answer, error);
    bool is_passing = refusal->code == PROBLEM_BUSY || slurm_refusal_is_passing(refusal->message);
    return fail(error, is_passing ? PROBLEM_BUSY : PROBLEM_UNAVAILABLE, "%s", refusal->message);
}

char *slurm_list_tasks(const Slurm *slurm, GError **error)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    /* The reason is last, since it can have spaces. */
    g_strv_builder_add_many(command, "squeue", "--me", "--all", "--array", "--states=all", "--sort=i", "--noheader",
                            "--format=%K %V %T %j %r", NULL);
    add_option(command, "--clusters", slurm->clusters);
    return run(slurm, command, error);
}

bool slurm_next_task(char **rest, SlurmTask *task)
{
    for (char *line; (line = strsep(rest, "\n"));) {
        const char *index = strsep(&line, " "), *submitted = strsep(&line, " "), *state = strsep(&line, " "),
                   *name = strsep(&line, " ");
        /* Such as the heading "CLUSTER: name". */
        if (!line)
            continue;
        *task = (SlurmTask){
            name, state, line, UINT64_MAX, g_ascii_strtoll(submitted, NULL, 10), slurm_end_of_state(state)};
        guint64 number;
        if (g_ascii_string_to_unsigned(index, 10, 0, UINT32_MAX, &number, NULL))
            task->index = number;
        return true;
    }
    return false;
}
