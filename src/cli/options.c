#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/help.h"
#include "cli/terminal.h"
#include "support/json_out.h"

struct Options {
    GArray *entries;   /* of GOptionEntry */
    GHashTable *given; /* from a Field to the char * that its entry fills */
    GHashTable *lists; /* the same for the char ** of an option that is repeated */
    GHashTable *flags; /* from "--flag" to "--flag=true" */
    GPtrArray *owned;  /* the entries' texts */
};

static void free_given(void *given)
{
    g_free(*(char **)given);
    g_free(given);
}

static void free_list(void *list)
{
    g_strfreev(*(char ***)list);
    g_free(list);
}

Options *options_new(const GOptionEntry *entries)
{
    Options *options = g_new(Options, 1);
    *options = (Options){
        g_array_new(true, true, sizeof(GOptionEntry)), g_hash_table_new_full(NULL, NULL, NULL, free_given),
        g_hash_table_new_full(NULL, NULL, NULL, free_list),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free), g_ptr_array_new_with_free_func(g_free)};
    options_add_entries(options, entries);
    return options;
}

void options_free(Options *options)
{
    g_array_unref(options->entries);
    g_hash_table_unref(options->given);
    g_hash_table_unref(options->lists);
    g_hash_table_unref(options->flags);
    g_ptr_array_unref(options->owned);
    g_free(options);
}

void options_add_entries(Options *options, const GOptionEntry *entries)
{
    for (; entries && entries->long_name; entries++)
        g_array_append_vals(options->entries, entries, 1);
}

char *option_name(const char *field_name) { return g_strdelimit(g_strdup(field_name), "._", '-'); }

static char *own(Options *options, char *text)
{
    g_ptr_array_add(options->owned, text);
    return text;
}

static char *placeholder(const Field *field)
{
    static const char *const by_type[] = {
        [FIELD_COUNT] = "N", [FIELD_NUMBER] = "X", [FIELD_TEXT] = "TEXT", [FIELD_JSON] = "JSON"};
    return field->choices ? g_strjoinv("|", (char **)field->choices) : g_strdup(by_type[field->type]);
}

static char *explanation(const Field *field)
{
    g_autoptr(json_t) schema = field_schema(field);
    const json_t *fallback = json_member(schema, "default");
    if (!fallback || field->type == FIELD_FLAG || strstr(field->help, "efault"))
        return g_strdup(field->help);
    g_autofree char *text =
        json_is_string(fallback) ? g_strdup(json_string_value(fallback)) : json_to_text(fallback);
    return g_strdup_printf("%s Default: %s.", field->help, text);
}

void options_add_field(Options *options, const Field *field, const char *name)
{
    char **given = g_new0(char *, 1);
    name = own(options, option_name(name ? name : field->name));
    /* As a file name, a value is not converted from the locale's character set. */
    GOptionEntry entry = {name, .arg = G_OPTION_ARG_FILENAME, given, own(options, explanation(field)),
                          own(options, placeholder(field))};
    g_array_append_val(options->entries, entry);
    if (g_str_has_suffix(field->name, ".kind")) {
        entry.long_name = own(options, g_strndup(name, strlen(name) - strlen(".kind")));
        entry.description = own(options, g_strdup_printf("Short for --%s.", name));
        g_array_append_val(options->entries, entry);
    }
    g_hash_table_insert(options->given, (void *)field, given);
    if (field->type == FIELD_FLAG)
        g_hash_table_insert(options->flags, g_strconcat("--", name, NULL), g_strconcat("--", name, "=true", NULL));
}

void options_add_fields(Options *options, const Field *fields)
{
    for (; fields->name; fields++)
        options_add_field(options, fields, NULL);
}

void options_add_repeated(Options *options, const Field *field)
{
    char ***list = g_new0(char **, 1);
    GOptionEntry entry = {own(options, option_name(field->name)), .arg = G_OPTION_ARG_FILENAME_ARRAY, list,
                          field->help, own(options, placeholder(field))};
    g_array_append_val(options->entries, entry);
    g_hash_table_insert(options->lists, (void *)field, list);
}

const char *const *options_repeated(const Options *options, const Field *field)
{
    return *(const char *const **)g_hash_table_lookup(options->lists, field);
}

const char *options_text(const Options *options, const Field *field)
{
    char **given = g_hash_table_lookup(options->given, field);
    return given ? *given : NULL;
}

json_t *options_texts(const Options *options, const Field *fields)
{
    json_t *texts = json_object();
    for (; fields->name; fields++)
        if (options_text(options, fields))
            json_object_set_new(texts, fields->name, json_string_nocheck(options_text(options, fields)));
    return texts;
}

json_t *option_value(const char *word)
{
    /* People write .95 */
    g_autofree char *spelled = g_strconcat(word[0] == '.' ? "0" : "", word, NULL);
    json_t *value = json_loads(spelled, JSON_DECODE_ANY, NULL);
    return value ? value : json_string_nocheck(word);
}

json_t *option_file(const char *path, GError **error)
{
    json_error_t failure = {0};
    json_t *value = strcmp(path, "-") == 0 ? json_loadf(stdin, JSON_REJECT_DUPLICATES, &failure)
                                           : json_load_file(path, JSON_REJECT_DUPLICATES, &failure);
    if (!value && (g_str_has_suffix(path, ".npz") || g_str_has_suffix(path, ".csv")) && failure.line > 0)
        (void)invalid(error, "%s: must be JSON, as \"dynpg export --format json\" writes it", path);
    else if (!value && failure.line > 0)
        (void)invalid(error, "%s, line %d: %s", path, failure.line, failure.text);
    else if (!value)
        (void)invalid(error, "%s", failure.text);
    return value;
}

json_t *options_values(const Options *options, const Field *fields)
{
    json_t *values = options_texts(options, fields), *text;
    const char *name;
    json_object_foreach (values, name, text)
        json_object_set_new(values, name, option_value(json_string_value(text)));
    return values;
}

/* GLib's message ends with the option as it was typed, with a value that may be a secret. */
static void suggest_option(const GOptionEntry *entries, GError **error)
{
    const char *typed = strchr((*error)->message, '-');
    if (!typed)
        return;
    g_autofree char *name = g_strndup(typed, strcspn(typed, "="));
    g_autoptr(GPtrArray) known = g_ptr_array_new_with_free_func(g_free);
    for (; entries->long_name; entries++)
        g_ptr_array_add(known, g_strconcat("--", entries->long_name, NULL));
    g_ptr_array_add(known, NULL);
    g_clear_error(error);
    refuse_unknown("option", name, (const char *const *)known->pdata, error);
}

static void drop_separator(int *argc, char **argv)
{
    int i = 1;
    while (i < *argc && strcmp(argv[i], "--") != 0)
        i++;
    if (i < *argc)
        memmove(&argv[i], &argv[i + 1], (size_t)((*argc)-- - i) * sizeof *argv);
}

static bool parse_entries(int *argc, char ***argv, const char *arguments, const char *summary,
                          const GOptionEntry *entries)
{
    g_autofree char *name = g_strconcat("dynpg ", (*argv)[0], NULL);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GError) error = NULL;
    gboolean wants_help = false;
    const GOptionEntry help[] = {{"help", 'h', 0, G_OPTION_ARG_NONE, &wants_help}, {0}};
    g_set_prgname(name);
    g_option_context_set_help_enabled(context, false);
    g_option_context_add_main_entries(context, entries, NULL);
    g_option_context_add_main_entries(context, help, NULL);
    if (g_option_context_parse(context, argc, argv, &error))
        drop_separator(argc, *argv);
    if (!error && wants_help) {
        help_print(name, arguments, summary, entries);
        exit(EXIT_SUCCESS);
    }
    if (!error && *argc > 1 && !arguments)
        (void)invalid(&error, "Unexpected argument %s", (*argv)[1]);
    if (error && g_error_matches(error, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION))
        suggest_option(entries, &error);
    if (error)
        print_line(stderr, "dynpg: %s (see \"%s --help\")", error->message, name);
    return !error;
}

bool options_parse(Options *options, int *argc, char ***argv, const char *arguments, const char *summary)
{
    /* GLib's optional values would take the next argument, which may be a file. */
    for (int i = 1; i < *argc && strcmp((*argv)[i], "--") != 0; i++)
        if (g_hash_table_contains(options->flags, (*argv)[i]))
            (*argv)[i] = g_hash_table_lookup(options->flags, (*argv)[i]);
    return parse_entries(argc, argv, arguments, summary, (const GOptionEntry *)(void *)options->entries->data);
}
