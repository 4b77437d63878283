/* The file that --output names. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "support/files.h"

#define FORCE_OPTION(flag) \
    { \
        "force", 'f', 0, G_OPTION_ARG_NONE, flag, "Replaces a file that exists." \
    }

/* Whether it is a pipe, a device or a folder, none of which may be replaced. */
bool output_is_special(const char *path);

/* Call it before the work, so that a wrong path costs nothing. A link stays, and its file is replaced. */
bool output_open(NewFile *output, const char *path, bool overwrites, GError **error);

#endif
