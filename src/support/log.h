#ifndef SUPPORT_LOG_H
#define SUPPORT_LOG_H

#include <glib.h>

/* Writes one line to standard error. Control characters are escaped, so users' text cannot forge another. */
void log_line(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* For a command whose user did not ask for a log. Call it before any thread starts. */
void log_silence(void);

#endif
