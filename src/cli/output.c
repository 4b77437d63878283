#include "cli/output.h"

#include <stdlib.h>
#include <string.h>

bool output_is_special(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

bool output_open(NewFile *output, const char *path, bool overwrites, GError **error)
{
    if (!*path || strcmp(path, "-") == 0 || output_is_special(path))
        return invalid(error, "--output: \"%s\" is not a regular file", path);
    if (!overwrites && g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK))
        return fail(error, PROBLEM_CONFLICT, "%s exists; --force replaces it", path);
    g_autofree char *linked = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    if (!new_file_open(output, linked ? linked : path, error))
        return false;
    output->keeps_old = !overwrites;
    return true;
}
