/* The daemon's settings: flags, over a configuration file, over defaults. */
#ifndef DAEMON_SETTINGS_H
#define DAEMON_SETTINGS_H

#include "executors/slurm/commands.h"
#include "scheduler/control.h"

#define USUAL_ADDRESS "127.0.0.1:8642"

typedef struct {
    const char *data, *listen, *url, *tls_certificate, *tls_key, *memory, *disk, *user_memory, *user_disk;
    uint64_t workers, queue, user_queue;
    double hsts_seconds; /* negative if it is not set */
    bool is_behind_proxy, shows_link;
    SlurmSettings slurm;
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

/* Gives the lab its budgets, from the settings or else the machine, and its catalog. The caller frees the cache. */
bool settings_equip(const Settings *settings, Store *store, JobService *service, GError **error);

#endif
