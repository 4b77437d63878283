#include "cli/settings.h"

#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"

#define AT(member) offsetof(Settings, member)

static const Field fields[] = {
    {"data", FIELD_TEXT, AT(data), "Where everything is kept (default: $XDG_STATE_HOME/dynpg)", .max = 4096},
    {"listen", FIELD_TEXT, AT(listen), "HOST:PORT to serve (default: " USUAL_ADDRESS ")", .max = 300,
     .fallback_text = USUAL_ADDRESS},
    {"workers", FIELD_COUNT, AT(workers), "Threads that compute (default: all usable cores)", 1, .max = 1024},
    {"memory", FIELD_TEXT, AT(memory), "What jobs may take, such as 8G (default: 60% of the machine or cgroup)",
     .max = 40},
    {"disk", FIELD_TEXT, AT(disk), "What the database may take, such as 100G (default: the file system)",
     .max = 40},
    {"queue", FIELD_COUNT, AT(queue), "The most jobs that are queued or running (default: 100000)", 1, 1e7,
     .fallback = 1e5},
    {"tls-certificate", FIELD_TEXT, AT(tls_certificate), "A PEM file with the certificate chain, to serve HTTPS",
     .max = 4096},
    {"tls-key", FIELD_TEXT, AT(tls_key), "A PEM file with its key", .max = 4096},
    {"behind-proxy", FIELD_FLAG, AT(is_behind_proxy),
     .help = "A proxy provides TLS, so plain HTTP may listen beyond loopback"},
    {"url", FIELD_TEXT, AT(url), "Where users reach the server, for links (default: from each request)",
     .max = 1000},
    {"show-link", FIELD_FLAG, AT(shows_link), .help = "Print the sign-in link even if output is not a terminal"},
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

bool settings_size(const char *name, const char *text, double *bytes, GError **error)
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
