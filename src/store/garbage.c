#include "store/garbage.h"

#include "store/blobs.h"

/* Where space is tight, steps are small enough for the reserve to hold their log. */
enum { SWEPT_BYTES = 2 << 20, TIGHTLY_SWEPT_BYTES = 256 << 10, ROW_BYTES = 1024, SPARE_PAGES = 128 };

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
            INT(job))) {
        blobs_unstage_job(db, job);
        db_run(db, "DELETE FROM deleted_jobs WHERE job = ?", INT(job));
    }
    return size + ROW_BYTES;
}

static int64_t sweep_blob(Db *db)
{
    int64_t blob = db_run(db, "SELECT blob FROM loose_blobs WHERE NOT staged LIMIT 1");
    return blob ? blob_delete_part(db, blob) + ROW_BYTES : 0;
}

typedef struct {
    bool is_tight, has_garbage, has_spare_pages;
} Step;

/* Pages are moved only after the garbage is gone, unless the space is needed at once. */
static void take_step(Db *db, void *argument)
{
    const Step *step = argument;
    int64_t most = step->is_tight ? TIGHTLY_SWEPT_BYTES : SWEPT_BYTES;
    for (int64_t swept = 0, freed = step->has_garbage; freed && swept < most && !db->error; swept += freed)
        freed = sweep_job(db) + sweep_blob(db);
    if (step->has_spare_pages && (step->is_tight || !step->has_garbage)) {
        db_run(db, step->is_tight ? "PRAGMA incremental_vacuum(128)" : "PRAGMA incremental_vacuum(256)");
        db->has_shrunk = true;
    }
}

Chores collect_garbage(Db *db, Space *space)
{
    Step step = {space_is_tight(space)};
    step.has_garbage = db_run(
        db, "SELECT EXISTS (SELECT * FROM loose_blobs WHERE NOT staged) OR EXISTS (SELECT * FROM deleted_jobs)");
    step.has_spare_pages = db_run(db, "PRAGMA freelist_count") > (step.is_tight ? 0 : SPARE_PAGES);
    if (!db_check(db, NULL))
        return CHORES_LATER;
    if (step.has_garbage || step.has_spare_pages)
        return space_transact(space, db, URGENCY_COLLECTING, take_step, &step, NULL) ? CHORES_GO_ON : CHORES_LATER;
    if ((db->has_shrunk || step.is_tight) && !space_give_back(space, db))
        return CHORES_LATER;
    db->has_shrunk = false;
    return CHORES_DONE;
}
