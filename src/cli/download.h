/* From one of the API's routes into a file or a stream, in a format that the user chose. */
#ifndef CLI_DOWNLOAD_H
#define CLI_DOWNLOAD_H

#include "cli/client.h"

/* It owns its members. */
typedef struct {
    char *format, *output; /* the latter may be "-" */
    gboolean overwrites;
    char *path;
    json_t *query;       /* without the format */
    bool has_one_format; /* such a route takes no parameter for it */
} Download;

void download_clear(Download *download);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Download, download_clear)

/* The last, svg, is drawn here from a ranking's JSON. */
extern const char *const download_formats[];
const char *download_suffix(const char *format);

/* Without a format, takes the one in the output's name, or else the first. Refuses all but those offered. */
bool download_choose_format(Download *download, const char *const *offered, GError **error);

/* To a regular file, whole or not at all. */
bool download_to_file(Client *client, const Download *download, GError **error);

/* To any output, and says which file it wrote. */
bool download_for_user(Client *client, const Download *download, GError **error);

#endif
