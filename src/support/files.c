#include "support/files.h"

#include <fcntl.h>
#include <glib/gstdio.h>

FILE *scratch_file(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "scratch-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        fail_io(error, "make a scratch file");
        return NULL;
    }
    g_unlink(path);
    return fdopen(descriptor, "w+");
}
