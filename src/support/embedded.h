/* The files of schema/ and web/, compiled into the program by build-aux/embed. */
#ifndef SUPPORT_EMBEDDED_H
#define SUPPORT_EMBEDDED_H

#include <stddef.h>

typedef struct {
    const char *path; /* from the top of the source tree */
    const char *data; /* followed by a NUL */
    size_t size;
    const char *checksum;
} EmbeddedFile;

/* In the order of Makefile.am, and closed by an entry without a path. */
extern const EmbeddedFile embedded_files[];

#endif
