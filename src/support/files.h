#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include <stdio.h>

#include "support/problem.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* An empty file without a name in this folder, for what is too large for memory. */
FILE *scratch_file(const char *folder, GError **error);

#endif
