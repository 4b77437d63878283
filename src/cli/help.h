/* A command's --help. The manual page and the shells' completion are made from this text. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include <glib.h>

/* What the summary has from a line "Examples:" on is printed last. The arguments may be NULL. */
void help_print(const char *command, const char *arguments, const char *summary, const GOptionEntry *entries);

#endif
