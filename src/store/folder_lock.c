#include "store/folder_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct FolderLock {
    char *folder, *note;
    int descriptor;
    bool has_named_host;
};

/* Empty where it is hidden, as from the systemd service. */
static char *boot_id(void)
{
    char *id = NULL;
    return g_file_get_contents("/proc/sys/kernel/random/boot_id", &id, NULL, NULL) ? g_strstrip(id) : g_strdup("");
}

/* A container may have a new name each time it starts. Under the same kernel, the lock tells whether the one that
 * left the note is still there. */
static bool check_note(const char *note, bool may_be_locked, GError **error)
{
    g_autofree char *text = NULL, *boot = boot_id();
    g_auto(GStrv) lines = g_strsplit(g_file_get_contents(note, &text, NULL, NULL) ? text : "", "\n", -1);
    if (g_strv_length(lines) < 2 || strcmp(lines[0], g_get_host_name()) == 0 ||
        (!may_be_locked && *boot && strcmp(lines[1], boot) == 0))
        return true;
    return fail(error, PROBLEM_CONFLICT,
                "the host %s is using this data folder, and its database cannot be shared between hosts; run the "
                "command there. If dynpg no longer runs there, as after a crash, remove %s",
                lines[0], note);
}

static bool is_locked(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "lock", NULL);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_free = descriptor >= 0 && flock(descriptor, LOCK_SH | LOCK_NB) == 0;
    if (descriptor >= 0)
        close(descriptor);
    return !is_free;
}

bool folder_check_host(const char *folder, GError **error)
{
    g_autofree char *note = g_build_filename(folder, "host", NULL);
    /* The lock is tried last, since that turns away a daemon that starts at this moment. */
    return check_note(note, true, NULL) || check_note(note, is_locked(folder), error) ||
           fail_at(error, "%s: ", folder);
}

static bool take(FolderLock *lock, GError **error)
{
    g_autofree char *path = g_build_filename(lock->folder, "lock", NULL);
    lock->descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock->descriptor < 0)
        return fail_io(error, "write to the data folder");
    bool is_ours = flock(lock->descriptor, LOCK_EX | LOCK_NB) == 0;
    if (!is_ours && errno != EWOULDBLOCK)
        return fail_io(error, "lock the data folder");
    if (!check_note(lock->note, !is_ours, error))
        return false;
    return is_ours || fail(error, PROBLEM_CONFLICT, "another dynpg is using this data folder");
}

FolderLock *folder_lock_take(const char *folder, GError **error)
{
    FolderLock *lock = g_new(FolderLock, 1);
    *lock = (FolderLock){g_strdup(folder), g_build_filename(folder, "host", NULL), -1};
    if (!take(lock, error))
        g_clear_pointer(&lock, folder_lock_release);
    return lock;
}

bool folder_lock_name_host(FolderLock *lock, GError **error)
{
    g_autofree char *boot = boot_id();
    if (g_file_test(lock->note, G_FILE_TEST_EXISTS)) {
        if (!check_note(lock->note, false, error))
            return false;
        unlink(lock->note);
    }
    /* Of two hosts that start at once, only one can make it. */
    int note = open(lock->note, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (note < 0 && errno == EEXIST)
        return fail(error, PROBLEM_CONFLICT, "another host has just begun to use this data folder");
    lock->has_named_host = note >= 0;
    bool is_written = (note >= 0 && dprintf(note, "%s\n%s\n", g_get_host_name(), boot) > 0 && fsync(note) == 0) ||
                      fail_io(error, "write to the data folder");
    if (note >= 0)
        close(note);
    return is_written;
}

void folder_lock_release(FolderLock *lock)
{
    /* Unless somebody took this host for dead, and another has the folder now. */
    if (lock->has_named_host && check_note(lock->note, true, NULL))
        unlink(lock->note);
    if (lock->descriptor >= 0)
        close(lock->descriptor);
    g_free(lock->folder);
    g_free(lock->note);
    g_free(lock);
}
