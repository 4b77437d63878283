#include "support/log.h"

#include <stdio.h>

static gboolean is_silent;

void log_silence(void) { is_silent = TRUE; }

void log_line(const char *format, ...)
{
    if (is_silent)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *escaped = g_strescape(message, "\"");
    fprintf(stderr, "dynpg: %s\n", escaped);
}
