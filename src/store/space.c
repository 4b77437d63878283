#include "store/space.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    RESERVE_BYTES = 8 << 20,
    RESERVE_STEP_BYTES = 256 << 10,
    TIGHT_BYTES = 64 << 20,
    SHORT_WAIT_MILLISECONDS = 100, /* for readers; most are done by then */
};

struct Space {
    char *folder, *reserve, *log;
    int database;
};

static off_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : 0;
}

static bool has_reserve(const Space *space) { return size_of(space->reserve) >= RESERVE_BYTES; }

double space_free_bytes(const Space *space)
{
    struct statvfs disk = {0};
    statvfs(space->folder, &disk);
    off_t owed = MAX(RESERVE_BYTES - size_of(space->reserve), 0);
    return MAX((double)disk.f_bavail * (double)disk.f_frsize - (double)owed, 0);
}

bool space_is_tight(const Space *space) { return !has_reserve(space) || space_free_bytes(space) < TIGHT_BYTES; }

/* Makes a file at least so long, with blocks behind all that is added, or leaves it as it was. Sets errno. */
static bool grow(int file, off_t size)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return false;
    int cause = size > status.st_size ? posix_fallocate(file, status.st_size, size - status.st_size) : 0;
    if (cause && ftruncate(file, status.st_size) == 0)
        errno = cause;
    return !cause;
}

static bool grow_path(const char *path, off_t size)
{
    int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool has_grown = file >= 0 && grow(file, size);
    int cause = errno;
    if (file >= 0)
        close(file);
    errno = cause;
    return has_grown;
}

/* In steps, so that it keeps what there is from other programs. Sets errno. */
static bool fill_reserve(const Space *space)
{
    for (off_t size = size_of(space->reserve); size < RESERVE_BYTES; size += RESERVE_STEP_BYTES)
        if (!grow_path(space->reserve, MIN(size + RESERVE_STEP_BYTES, RESERVE_BYTES)))
            return false;
    return true;
}

/* Returns how much it has let go of. */
static off_t cut_reserve(const Space *space, off_t wanted)
{
    off_t size = size_of(space->reserve), cut = MIN(size, wanted);
    return truncate(space->reserve, size - cut) == 0 ? cut : 0;
}

/* The log gets half at once, before whatever filled the disk takes that too. False if nothing was left. */
static bool spend_reserve(const Space *space, off_t wanted)
{
    off_t cut = cut_reserve(space, wanted);
    grow_path(space->log, size_of(space->log) + cut / 2);
    return cut > 0;
}

/* Afterwards the log is written from its start. It keeps its blocks while they stand in for the reserve. */
static bool fold_log(Db *db, bool keeps_blocks, int milliseconds)
{
    int mode = keeps_blocks ? SQLITE_CHECKPOINT_RESTART : SQLITE_CHECKPOINT_TRUNCATE;
    sqlite3_busy_timeout(db->connection, milliseconds);
    bool is_folded = sqlite3_wal_checkpoint_v2(db->connection, NULL, mode, NULL, NULL) == SQLITE_OK;
    sqlite3_busy_timeout(db->connection, BUSY_MILLISECONDS);
    return is_folded;
}

bool space_give_back(Space *space, Db *db)
{
    /* Blocks that pass between log and reserve for every small change would be lost to other programs bit by bit.
     */
    bool keeps_blocks = !fill_reserve(space) && size_of(space->log) <= RESERVE_BYTES / 4;
    bool is_folded = fold_log(db, keeps_blocks, space_is_tight(space) ? SHORT_WAIT_MILLISECONDS : 0);
    return fill_reserve(space) && is_folded;
}

typedef struct {
    const Space *space;
    Db *db;
    Urgency urgency;
    ChangeFunction *apply;
    void *argument;
} Transaction;

static void secure_room(const Transaction *transaction)
{
    Db *db = transaction->db;
    int64_t size = db_run(db, "PRAGMA page_count") * db_run(db, "PRAGMA page_size");
    if (!db->error && !((transaction->urgency != URGENCY_ORDINARY || fill_reserve(transaction->space)) &&
                        grow(transaction->space->database, size)))
        db_refuse_io(db);
}

/* Returns whether it failed for lack of space. */
static bool lacks_space(const Transaction *transaction)
{
    Db *db = transaction->db;
    g_clear_error(&db->error);
    int64_t changes = sqlite3_total_changes64(db->connection);
    db_run(db, "BEGIN IMMEDIATE");
    transaction->apply(db, transaction->argument);
    /* What changes nothing needs no room, such as the results of a job that was deleted meanwhile. */
    if (sqlite3_total_changes64(db->connection) != changes)
        secure_room(transaction);
    db_run(db, "COMMIT");
    db_roll_back(db);
    return g_error_matches(db->error, PROBLEM, PROBLEM_DISK_FULL);
}

static void commit_somehow(const Transaction *transaction)
{
    const Space *space = transaction->space;
    Db *db = transaction->db;
    if (!lacks_space(transaction))
        return;
    bool is_folded = fold_log(db, !has_reserve(space), SHORT_WAIT_MILLISECONDS);
    if (is_folded && !lacks_space(transaction))
        return;
    if (transaction->urgency == URGENCY_ORDINARY || (transaction->urgency == URGENCY_COLLECTING && !is_folded))
        return;
    bool lacks = true;
    for (off_t step = RESERVE_STEP_BYTES; lacks && spend_reserve(space, step); step *= 2)
        lacks = lacks_space(transaction);
    if (lacks && !is_folded && fold_log(db, true, BUSY_MILLISECONDS))
        lacks_space(transaction);
    fill_reserve(space);
}

bool space_transact(Space *space, Db *db, Urgency urgency, ChangeFunction *apply, void *argument, GError **error)
{
    /* While a long read keeps the write-ahead log from being reset, garbage collection would only fill the log. */
    if (urgency == URGENCY_COLLECTING && space_is_tight(space) &&
        !fold_log(db, !has_reserve(space), SHORT_WAIT_MILLISECONDS))
        return fail(error, PROBLEM_UNAVAILABLE, "the log cannot be folded into the database now");
    commit_somehow(&(Transaction){space, db, urgency, apply, argument});
    return db_check(db, error);
}

Space *space_new(const char *folder)
{
    Space *space = g_new(Space, 1);
    *space = (Space){g_strdup(folder), g_build_filename(folder, "reserve", NULL), .database = -1};
    cut_reserve(space, RESERVE_STEP_BYTES);
    return space;
}

bool space_attach(Space *space, const char *database, GError **error)
{
    space->log = g_strconcat(database, "-wal", NULL);
    space->database = open(database, O_RDWR | O_CLOEXEC);
    if (space->database < 0)
        return fail_io(error, "open it");
    fill_reserve(space);
    return true;
}

void space_free(Space *space)
{
    if (space->database >= 0)
        close(space->database);
    /* It takes back the blocks of the log, which is gone now, or those of a start that has failed. */
    if (g_file_test(space->reserve, G_FILE_TEST_EXISTS))
        fill_reserve(space);
    g_free(space->folder);
    g_free(space->reserve);
    g_free(space->log);
    g_free(space);
}
