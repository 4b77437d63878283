/* The jobs that a command line picks: by ids, by runs of ids such as 4-9, or by the filters of a list. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "cli/client.h"

void selection_add_options(Options *options);
bool selection_has_filters(const Options *options);

/* Their ids, each once, from the arguments after the command's name or else from the filters. Never empty. */
json_t *selection_read(Client *client, int argc, char **argv, GError **error);

#endif
