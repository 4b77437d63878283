/* The daemon's settings: flags, over a configuration file, over defaults. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "formats/fields.h"

#define USUAL_ADDRESS "127.0.0.1:8642"

typedef struct {
    const char *data, *listen, *url, *tls_certificate, *tls_key, *memory, *disk;
    uint64_t workers, queue;
    bool is_behind_proxy, shows_link;
    json_t *texts; /* which the above point into */
} Settings;

/* Takes the flags out of the arguments: all, or only --data and --config. False, after saying why, if they are
 * wrong. */
bool settings_read(Settings *settings, bool takes_all, int *argc, char ***argv, const char *arguments,
                   const char *summary);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)

/* The data folder if no flag names one. The caller frees it. */
char *settings_usual_data(void);

/* From a text such as 512M or 2.5G; NULL leaves the default that *bytes holds. */
bool settings_size(const char *name, const char *text, double *bytes, GError **error);

#endif
