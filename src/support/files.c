#include "support/files.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/cost.h"

FILE *scratch_file(const char *folder, GError **error)
{
    if (!claim_descriptor(error))
        return NULL;
    g_autofree char *path = g_build_filename(folder, "scratch-XXXXXX", NULL);
    bool is_memory = cost_scratch_is_memory();
    int descriptor =
        is_memory ? memfd_create("scratch", MFD_CLOEXEC) : g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (descriptor < 0) {
        fail_io(error, "make a scratch file");
        return NULL;
    }
    if (!is_memory)
        g_unlink(path);
    return fdopen(descriptor, "w+");
}

void copy_stream(FILE *from, FILE *to)
{
    char block[1 << 16];
    for (size_t size; (size = fread(block, 1, sizeof block, from));)
        fwrite(block, 1, size, to);
}

bool new_file_open(NewFile *new, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path), *hidden = g_build_filename(folder, ".dynpg-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(hidden, O_RDWR | O_CLOEXEC, 0666);
    if (descriptor < 0)
        return fail_io(error, "write it") || fail_at(error, "%s: ", path);
    *new = (NewFile){fdopen(descriptor, "w+"), g_strdup(path), g_steal_pointer(&hidden)};
    return true;
}

/* NFS cannot rename without replacing, so there a look beforehand has to do. */
static bool put_in_place(const NewFile *new, GError **error)
{
    if (new->keeps_old && renameat2(AT_FDCWD, new->hidden_path, AT_FDCWD, new->path, RENAME_NOREPLACE) == 0)
        return true;
    if (new->keeps_old && g_lstat(new->path, &(GStatBuf){0}) == 0)
        return fail(error, PROBLEM_CONFLICT, "it exists");
    return g_rename(new->hidden_path, new->path) == 0 || fail_io(error, "write it");
}

bool new_file_publish(NewFile *new, GError **error)
{
    bool is_on_disk = fflush(new->file) == 0 && !ferror(new->file) && fsync(fileno(new->file)) == 0;
    if (!(is_on_disk ? put_in_place(new, error) : fail_io(error, "write it")))
        return fail_at(error, "%s: ", new->path);
    g_clear_pointer(&new->hidden_path, g_free);
    return true;
}

void new_file_clear(NewFile *new)
{
    g_clear_pointer(&new->file, fclose);
    if (new->hidden_path)
        g_unlink(new->hidden_path);
    g_free(new->hidden_path);
    g_free(new->path);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return g_remove(path);
}

bool folder_remove(const char *folder)
{
    enum { MOST_DESCRIPTORS = 4 };
    return nftw(folder, remove_entry, MOST_DESCRIPTORS, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}
