#ifndef SUPPORT_FILES_H
#define SUPPORT_FILES_H

#include <stdio.h>

#include "support/problem.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(FILE, fclose)

/* An empty file without a name in this folder, for what is too large for memory. */
FILE *scratch_file(const char *folder, GError **error);

/* Appends the rest of one stream to another, whose errors are the caller's to find. */
void copy_stream(FILE *from, FILE *to);

/* A file that appears under its path whole, or not at all. Until it is published, its name starts with a dot. */
typedef struct {
    FILE *file;
    char *path, *hidden_path;
    bool keeps_old; /* what has the path already; publishing then fails with PROBLEM_CONFLICT */
} NewFile;

bool new_file_open(NewFile *new, const char *path, GError **error);
bool new_file_publish(NewFile *new, GError **error);
/* Removes it, unless it was published. */
void new_file_clear(NewFile *new);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(NewFile, new_file_clear)

/* With all that is in it. Links are not followed. True if it is gone. */
bool folder_remove(const char *folder);

#endif
