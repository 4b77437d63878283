#include "store/sweep.h"

#include "store/blobs.h"

enum { SWEPT_BYTES = 2 << 20, ROW_BYTES = 1024, SPARE_PAGES = 128 };

/* Each returns about how many bytes it freed; 0 if nothing was left. */
static int64_t sweep_job(Db *db)
{
    int64_t job = db_run(db, "SELECT job FROM deleted_jobs LIMIT 1");
    if (!job)
        return 0;
    int64_t size = db_run(db,
                          "DELETE FROM trace_chunks WHERE rowid = (SELECT rowid FROM trace_chunks WHERE job = ? "
                          "LIMIT 1) RETURNING 56 * points",
                          INT(job));
    if (!size &&
        !db_run(
            db,
            "DELETE FROM runs WHERE job = ?1 AND seed = (SELECT min(seed) FROM runs WHERE job = ?1) RETURNING job",
            INT(job)))
        db_run(db, "DELETE FROM deleted_jobs WHERE job = ?", INT(job));
    return size + ROW_BYTES;
}

static int64_t sweep_blob(Db *db)
{
    int64_t blob = db_run(db, "SELECT blob FROM loose_blobs WHERE NOT staged LIMIT 1");
    return blob ? blob_delete_part(db, blob) + ROW_BYTES : 0;
}

bool sweep(Db *db)
{
    bool has_garbage = db_run(
        db, "SELECT EXISTS (SELECT * FROM loose_blobs WHERE NOT staged) OR EXISTS (SELECT * FROM deleted_jobs)");
    bool has_spare_pages = db_run(db, "PRAGMA freelist_count") > SPARE_PAGES;
    if (has_garbage) {
        db_run(db, "BEGIN IMMEDIATE");
        for (int64_t swept = 0, freed = 1; freed && swept < SWEPT_BYTES && !db->error; swept += freed)
            freed = sweep_job(db) + sweep_blob(db);
        db_run(db, "COMMIT");
        db_roll_back(db);
    } else if (has_spare_pages) {
        db_run(db, "PRAGMA incremental_vacuum(256)");
        db->has_shrunk = true;
    } else if (db->has_shrunk) {
        /* The file is cut only once the log is folded into it. This waits for no reader; the next sweep tries
         * again. */
        sqlite3_busy_timeout(db->connection, 0);
        db->has_shrunk = db_run(db, "PRAGMA wal_checkpoint(TRUNCATE)");
        sqlite3_busy_timeout(db->connection, BUSY_MILLISECONDS);
    }
    /* On a full disk, folding the log in lets it be written from its start again. */
    bool has_failed = !db_check(db, NULL);
    if (has_failed)
        sqlite3_wal_checkpoint(db->connection, NULL);
    return !has_failed && (has_garbage || has_spare_pages);
}
