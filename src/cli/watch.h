#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "cli/subject.h"

/* Follows a job or an experiment from this document to its end, and prints its results. Returns the exit status. */
int watch(Client *client, const Subject *subject, json_t *document);

/* Only follows it, and returns its last document. The advice is the command that goes on after Ctrl-C. */
json_t *watch_to_end(Client *client, const Subject *subject, json_t *document, const char *advice, GError **error);

#define WATCH_OPTION(flag) \
    { \
        "watch", 'w', 0, G_OPTION_ARG_NONE, flag, "Shows progress until the end, then the results." \
    }

#endif
