/* How the commands find a daemon of the same user on the same machine. */
#ifndef CLI_LOCAL_H
#define CLI_LOCAL_H

#include "support/problem.h"

/* Where the settings and the data are unless a flag or a setting says otherwise. The caller frees them. */
char *local_config_path(void);
char *local_default_data(void);

/* For the daemon: notes its address in its folder. The note counts until the returned descriptor is closed, so the
 * admin's token never goes to whatever takes the port later. −1 if it could not be written. */
int local_publish(const char *folder, const char *url);

/* The URL of the daemon that serves the folder now, or NULL. The caller frees it, as with those below. */
char *local_url(const char *folder);

/* The usual data folder if it is being served, else that of the daemon that started last if it is, else NULL. */
char *local_folder(void);

char *local_token(const char *folder, GError **error);

#endif
