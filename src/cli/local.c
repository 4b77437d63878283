#include "cli/local.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

#include "daemon/settings.h"
#include "support/log.h"

static char *note_path(const char *folder) { return g_build_filename(folder, "address", NULL); }

static char *latest_path(void) { return g_build_filename(g_get_user_runtime_dir(), "dynpg-latest", NULL); }

int local_publish(const char *folder, const char *url)
{
    g_autofree char *path = note_path(folder), *latest = latest_path();
    int note = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    /* The host is named because a cluster's machines share their home folders. */
    if (note < 0 || dprintf(note, "%s\n%s\n", url, g_get_host_name()) < 0 ||
        fcntl(note, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0) {
        log_line("cannot write %s, so commands need --server and a token", path);
        return note < 0 ? -1 : (close(note), -1);
    }
    /* A system service has nowhere to put the link, and no use for it. */
    g_unlink(latest);
    G_GNUC_UNUSED int ignored = symlink(folder, latest);
    return note;
}

char *local_url(const char *folder)
{
    g_autofree char *path = note_path(folder);
    struct flock lock = {.l_type = F_RDLCK};
    char text[512] = "";
    int note = open(path, O_RDONLY | O_CLOEXEC);
    if (note < 0)
        return NULL;
    bool is_served =
        fcntl(note, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && read(note, text, sizeof text - 1) > 0;
    close(note);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    return is_served && lines[0] && g_strcmp0(lines[1], g_get_host_name()) == 0 ? g_strdup(lines[0]) : NULL;
}

char *local_folder(void)
{
    g_autofree char *link = latest_path(), *usual = settings_usual_data(), *latest = g_file_read_link(link, NULL);
    const char *const candidates[] = {usual, latest, NULL};
    for (size_t i = 0; candidates[i]; i++) {
        g_autofree char *url = local_url(candidates[i]);
        if (url)
            return g_strdup(candidates[i]);
    }
    return NULL;
}

char *local_token(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "admin.token", NULL);
    char *token = NULL;
    return g_file_get_contents(path, &token, NULL, error) ? g_strstrip(token) : NULL;
}
