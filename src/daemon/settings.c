#include "daemon/settings.h"

#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "daemon/machine.h"

#define AT(member) offsetof(Settings, member)

/* Of the machine's memory; the rest is for the system, and for the cache, which takes a sixth as much again. */
static const double jobs_share = 0.6;
/* Of the memory and the queue. */
static const double user_share = 0.75;

static const Field fields[] = {
    {"data", FIELD_TEXT, AT(data), "Where everything is kept (default: $XDG_STATE_HOME/dynpg)", .max = 4096},
    {"listen", FIELD_TEXT, AT(listen), "HOST:PORT to serve (default: " USUAL_ADDRESS ")", .max = 300,
     .fallback_text = USUAL_ADDRESS},
    {"workers", FIELD_COUNT, AT(workers), "Threads that compute (default: all usable cores)", 1, .max = 1024},
    {"memory", FIELD_TEXT, AT(memory),
     "What jobs and requests may take, such as 8G (default: 60% of the machine or cgroup)", .max = 40},
    {"disk", FIELD_TEXT, AT(disk), "What the database may take, such as 100G (default: the file system)",
     .max = 40},
    {"queue", FIELD_COUNT, AT(queue), "The most jobs that are queued or running (default: 100000)", 1, 1e7,
     .fallback = 1e5},
    {"user-memory", FIELD_TEXT, AT(user_memory), "One user's share of the memory (default: three quarters)",
     .max = 40},
    {"user-disk", FIELD_TEXT, AT(user_disk), "One user's share of the disk (default: nine tenths)", .max = 40},
    {"user-queue", FIELD_COUNT, AT(user_queue), "One user's share of the queue (default: three quarters)", 1,
     .max = 1e7},
    {"tls-certificate", FIELD_TEXT, AT(tls_certificate), "A PEM file with the certificate chain, to serve HTTPS",
     .max = 4096},
    {"tls-key", FIELD_TEXT, AT(tls_key), "A PEM file with its key", .max = 4096},
    {"hsts", FIELD_NUMBER, AT(hsts_seconds),
     "Seconds for which browsers refuse plain HTTP on every port of this host (default: they are not told)", 0, 1e9,
     .fallback = -1},
    {"behind-proxy", FIELD_FLAG, AT(is_behind_proxy),
     .help = "A proxy provides TLS, so plain HTTP may listen beyond loopback"},
    {"url", FIELD_TEXT, AT(url), "Where users reach the server, for links (default: from each request)",
     .max = 1000},
    {"show-link", FIELD_FLAG, AT(shows_link), .help = "Print the sign-in link even if output is not a terminal"},
    {"slurm-folder", FIELD_TEXT, AT(slurm.folder),
     "A folder that the cluster's nodes share; it allows jobs for Slurm", .max = 3000},
    {"slurm-partition", FIELD_TEXT, AT(slurm.partition), "Their partition (default: Slurm's)", .max = 1000},
    {"slurm-account", FIELD_TEXT, AT(slurm.account), "Their account (default: Slurm's)", .max = 1000},
    {"slurm-time", FIELD_TEXT, AT(slurm.time), "A task's time limit, such as 4:00:00 (default: Slurm's)",
     .max = 40},
    {"slurm-memory", FIELD_TEXT, AT(slurm.memory), "A task's memory, such as 8G (default: Slurm's)", .max = 40},
    {"slurm-cpus", FIELD_COUNT, AT(slurm.cpus), "A task's cores (default: 1)", 1, 1024, .fallback = 1},
    {"slurm-options", FIELD_TEXT, AT(slurm.options), "More options for sbatch, such as --qos=long", .max = 4096},
    {"slurm-tasks", FIELD_COUNT, AT(slurm.tasks), "The most tasks that a job is split into (default: 100)", 1,
     10000, .fallback = 100},
    {"slurm-jobs", FIELD_COUNT, AT(slurm.jobs), "A user's jobs that are with Slurm at once (default: 4)", 1, 1000,
     .fallback = 4},
    {"slurm-attempts", FIELD_COUNT, AT(slurm.attempts), "How often a task is submitted at most (default: 3)", 1,
     100, .fallback = 3},
    {"slurm-poll", FIELD_NUMBER, AT(slurm.poll_seconds), "Seconds between two calls of squeue (default: 10)", 0.05,
     3600, .fallback = 10},
    {"slurm-program", FIELD_TEXT, AT(slurm.program), "The path of dynpg on the nodes (default: as here)",
     .max = 4096},
    {0},
};
enum { FIELDS = G_N_ELEMENTS(fields) - 1 };

static bool read_file(const char *given, json_t *texts, GError **error)
{
    g_autofree char *usual = g_build_filename(g_get_user_config_dir(), "dynpg", "dynpg.conf", NULL);
    const char *path = given ? given : usual;
    g_autoptr(GKeyFile) file = g_key_file_new();
    if (!given && !g_file_test(path, G_FILE_TEST_EXISTS))
        return true;
    if (!g_key_file_load_from_file(file, path, G_KEY_FILE_NONE, error))
        return fail_at(error, "%s: ", path);
    g_auto(GStrv) groups = g_key_file_get_groups(file, NULL);
    g_auto(GStrv) keys = g_key_file_get_keys(file, "serve", NULL, NULL);
    if (g_strv_length(groups) > (keys != NULL))
        return invalid(error, "%s: all settings belong under [serve]", path);
    const char *known[FIELDS + 1] = {0};
    for (size_t i = 0; i < FIELDS; i++)
        known[i] = fields[i].name;
    for (size_t i = 0; keys && keys[i]; i++) {
        g_autofree char *value = g_key_file_get_value(file, "serve", keys[i], NULL);
        if (!g_strv_contains(known, keys[i]))
            return refuse_unknown("setting", keys[i], known, error) || fail_at(error, "%s: ", path);
        json_object_set_new(texts, keys[i], json_string_nocheck(g_strstrip(value)));
    }
    return true;
}

static json_t *default_texts(void)
{
    g_autofree char *data = g_build_filename(g_get_user_state_dir(), "dynpg", NULL);
    return json_pack("{so}", "data", json_string_nocheck(data));
}

char *settings_usual_data(void)
{
    g_autoptr(json_t) texts = default_texts();
    read_file(NULL, texts, NULL);
    return g_strdup(json_text_at(texts, "data"));
}

bool settings_read(Settings *settings, bool takes_all, int *argc, char ***argv, const char *arguments,
                   const char *summary)
{
    g_autofree char *path = NULL;
    g_autoptr(Options) options = options_new(
        (GOptionEntry[]){{"config", 0, 0, G_OPTION_ARG_FILENAME, &path,
                          "Settings, under the flags (default: $XDG_CONFIG_HOME/dynpg/dynpg.conf)", "FILE"},
                         {0}});
    for (size_t i = 0; i < (takes_all ? FIELDS : 1); i++)
        options_add_field(options, &fields[i], NULL);
    if (!options_parse(options, argc, argv, arguments, summary))
        return false;
    g_autoptr(GError) error = NULL;
    settings->texts = default_texts();
    bool is_read = read_file(path, settings->texts, &error);
    json_object_update_new(settings->texts, options_texts(options, fields));
    if (!is_read || !fields_read_query(fields, settings->texts, settings, &error))
        report(error);
    return !error;
}

void settings_clear(Settings *settings) { json_decref(settings->texts); }

/* From a text such as 512M or 2.5G; NULL leaves the default that *bytes holds. */
static bool read_size(const char *name, const char *text, double *bytes, GError **error)
{
    static const char units[] = "KMGT";
    if (!text)
        return true;
    char *rest;
    *bytes = g_ascii_strtod(text, &rest);
    const char *unit = *rest ? strchr(units, g_ascii_toupper(*rest)) : NULL;
    *bytes = unit ? ldexp(*bytes, 10 * (int)(unit - units + 1)) : *bytes;
    return (*bytes >= 1 && isfinite(*bytes) && (!*rest || (unit && strspn(rest + 1, "iB") == strlen(rest + 1)))) ||
           invalid(error, "%s: must be a size such as 512M or 8G, not \"%s\"", name, text);
}

bool settings_equip(const Settings *settings, Store *store, JobService *service, GError **error)
{
    const SlurmSettings *slurm = &settings->slurm;
    service->budgets = (Budgets){settings->workers ? (unsigned)settings->workers : machine_cores(),
                                 jobs_share * machine_memory(),
                                 store_usage(store).disk_bytes,
                                 settings->queue,
                                 slurm->folder ? slurm->jobs : 0,
                                 slurm->tasks * slurm->cpus};
    if (!read_size("memory", settings->memory, &service->budgets.memory_bytes, error) ||
        !read_size("disk", settings->disk, &service->budgets.disk_bytes, error))
        return false;
    Budgets *budgets = &service->budgets;
    budgets->user_jobs =
        settings->user_queue ? settings->user_queue : (uint64_t)ceil(user_share * (double)settings->queue);
    budgets->user_memory_bytes = user_share * budgets->memory_bytes;
    if (!read_size("user-memory", settings->user_memory, &budgets->user_memory_bytes, error) ||
        !read_size("user-disk", settings->user_disk, &budgets->user_disk_bytes, error))
        return false;
    service->catalog = (Catalog){store, cache_new((size_t)MIN(service->budgets.memory_bytes / 6, 0x1p31))};
    return true;
}
