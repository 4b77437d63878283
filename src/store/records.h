/* What MDPs, experiments and jobs have in common: an owner, a name, notes and tags; and lists of them. */
#ifndef STORE_RECORDS_H
#define STORE_RECORDS_H

#include "store/store.h"

/* Who makes something. With an idempotency key, a second request with the same fingerprint gets what the first one
 * made. */
typedef struct {
    const char *owner, *key, *fingerprint;
} Origin;

/* Sets *made to the id that a request with this key made, or to 0. Fails if that request had another
 * fingerprint. */
bool records_recall(Snapshot *snapshot, const Origin *origin, int64_t *made, GError **error);

enum { ANY_REVISION = -1 };

/* Changes those of name, notes, tags, a job's priority and an experiment's view that the object has, unless the
 * record is at another revision than this. */
bool records_edit(Store *store, RecordKind kind, int64_t id, int64_t revision, const json_t *changes,
                  GError **error);

/* An object of the bytes that each owner has stored. */
json_t *records_stored_bytes(Snapshot *snapshot, GError **error);

/* The caller frees it. NULL, with an error, if there is no such record. */
char *records_owner(Snapshot *snapshot, RecordKind kind, int64_t id, GError **error);

/* Whether the record is the experiment, one of its jobs, or one of their MDPs. Otherwise the error is that of a
 * record that does not exist. */
bool records_belong(Snapshot *snapshot, RecordKind kind, int64_t id, int64_t experiment, GError **error);

/* The ids, as int64_t, of a list's page, and how many records pass the filter. */
GArray *records_page(Snapshot *snapshot, RecordKind kind, const Filter *filter, Page page, int64_t *total,
                     GError **error);

#endif
