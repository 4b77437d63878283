/* Byte strings of any size. A large one is staged part by part, and then published by the small transaction
 * that refers to it. */
#ifndef STORE_BLOBS_H
#define STORE_BLOBS_H

#include "store/internal.h"

typedef struct {
    int64_t id; /* 0 without bytes */
    GBytes *bytes;
} Blob;

/* Borrows the bytes, which may be NULL. */
Blob blob_new(Store *store, GBytes *bytes);

/* Stages it, waiting for the disk or through the writer's queue. */
bool blob_stage(Store *store, Blob blob, GError **error);
void blob_stage_later(Store *store, Blob blob, int64_t job);

/* Gives up a staged blob that will not be published. If the disk fails, the next start does. */
void blob_abandon(Store *store, Blob blob);

/* The same for all that a deleted job had staged. */
void blobs_unstage_job(Db *db, int64_t job);

/* What blob_publish writes. */
size_t blob_published_size(Blob blob);
void blob_publish(Db *db, Blob blob);

void blob_read(Db *db, int64_t id, size_t offset, size_t size, void *out);

/* NULL after an error. */
GBytes *blob_read_all(Db *db, int64_t id);

/* At start-up: gives up what was being staged, and returns the highest id in use. */
int64_t blobs_recover(Db *db);

/* Deletes one part of a loose blob, and returns its size. */
int64_t blob_delete_part(Db *db, int64_t blob);

#endif
