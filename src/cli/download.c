#include "cli/download.h"

#include <string.h>
#include <unistd.h>

#include "cli/display.h"
#include "cli/figure.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/terminal.h"

const char *const download_formats[] = {"csv", "json", "npz", "latex", "svg", NULL};

void download_clear(Download *download)
{
    g_free(download->format);
    g_free(download->output);
    g_free(download->path);
    json_decref(download->query);
}

const char *download_suffix(const char *format) { return strcmp(format, "latex") == 0 ? "tex" : format; }

static const char *format_in_name(const char *name, const char *otherwise)
{
    const char *dot = name ? strrchr(name, '.') : NULL;
    for (const char *const *format = download_formats; dot && *format; format++)
        if (strcmp(dot + 1, download_suffix(*format)) == 0)
            return *format;
    return otherwise;
}

bool download_choose_format(Download *download, const char *const *offered, GError **error)
{
    if (!download->format)
        download->format = g_strdup(format_in_name(download->output, offered[0]));
    g_autofree char *choices = join_choices(offered);
    return g_strv_contains(offered, download->format) ||
           invalid(error, "comes as %s, not as %s", choices, download->format);
}

static bool fetch(Client *client, const Download *download, FILE *file, GError **error)
{
    if (strcmp(download->format, "svg") == 0) {
        g_autoptr(json_t) ranking = client_get(client, download->path, download->query, error);
        return ranking && figure_write(ranking, file, error);
    }
    g_autoptr(json_t) query = json_copy(download->query);
    /* JSON is every route's default. */
    if (!download->has_one_format && strcmp(download->format, "json") != 0)
        json_object_set_new(query, "format", json_string(download->format));
    return client_download(client, download->path, query, file, error);
}

static bool to_terminal(Client *client, const Download *download, GError **error)
{
    if (strcmp(download->format, "npz") == 0)
        return invalid(error, "an .npz is not for a terminal; name a file with --output");
    g_autoptr(FILE) file = tmpfile();
    if (!(file || fail_io(error, "make a temporary file")) || !fetch(client, download, file, error))
        return false;
    rewind(file);
    g_autofree char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;)
        print_line(stdout, "%s", g_strchomp(line));
    return true;
}

static bool to_stream(Client *client, const Download *download, FILE *stream, GError **error)
{
    return (stream || fail_io(error, "open the output")) &&
           (isatty(fileno(stream)) ? to_terminal(client, download, error)
                                   : fetch(client, download, stream, error)) &&
           (fflush(stream) == 0 || fail_io(error, "write the file"));
}

static bool to_new_file(Client *client, const Download *download, GError **error)
{
    g_auto(NewFile) output = {0};
    return output_open(&output, download->output, download->overwrites, error) &&
           fetch(client, download, output.file, error) && new_file_publish(&output, error);
}

bool download_to_file(Client *client, const Download *download, GError **error)
{
    interrupt_catch();
    bool is_whole = to_new_file(client, download, error);
    interrupt_obey();
    return is_whole;
}

bool download_for_user(Client *client, const Download *download, GError **error)
{
    if (strcmp(download->output, "-") == 0)
        return to_stream(client, download, stdout, error);
    if (output_is_special(download->output)) {
        g_autoptr(FILE) stream = fopen(download->output, "we");
        return to_stream(client, download, stream, error);
    }
    if (!download_to_file(client, download, error))
        return false;
    g_autofree char *name = g_filename_display_name(download->output);
    g_autoptr(json_t) receipt = json_pack("{ss}", "file", name);
    if (client->wants_json)
        display_json(receipt);
    else
        print_line(stdout, "Wrote %s", name);
    return true;
}
