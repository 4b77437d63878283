/* Who uses a data folder. SQLite's log needs memory that all its users share, so they must be on one host. A shared
 * file system may keep its locks to each host, so the daemon also names its host in the file "host". */
#ifndef STORE_FOLDER_LOCK_H
#define STORE_FOLDER_LOCK_H

#include "support/problem.h"

typedef struct FolderLock FolderLock;

/* Keeps out other daemons of this host. Fails if the folder is in use, here or elsewhere. */
FolderLock *folder_lock_take(const char *folder, GError **error);

/* Keeps out other hosts too. This takes a block of the disk. */
bool folder_lock_name_host(FolderLock *lock, GError **error);

void folder_lock_release(FolderLock *lock);

/* Fails if another host serves the folder, or has crashed while it did. */
bool folder_check_host(const char *folder, GError **error);

#endif
