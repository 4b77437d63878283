#ifndef CLI_WATCH_H
#define CLI_WATCH_H

#include "cli/subject.h"

/* Follows a job or an experiment from this document to its end, and prints its results. Returns the exit status. */
int watch(Client *client, const Subject *subject, json_t *document);

#define WATCH_OPTION(flag) \
    { \
        "watch", 'w', 0, G_OPTION_ARG_NONE, flag, "Shows progress until the end, then the results." \
    }

#endif
