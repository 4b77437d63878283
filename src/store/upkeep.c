#include "store/upkeep.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>

#include "store/blobs.h"
#include "store/folder_lock.h"
#include "store/migrate.h"
#include "support/digest.h"

static Db *open_uri(const char *path, const char *query, GError **error)
{
    g_autofree char *escaped = g_uri_escape_string(path, NULL, false),
                    *uri = g_strconcat("file:", escaped, query, NULL);
    g_autoptr(Db) db = db_open(uri, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI, error);
    return db && migrate_inspect(db, error) ? g_steal_pointer(&db) : NULL;
}

static Db *open_to_read(const char *folder, GError **error)
{
    if (!folder_check_host(folder, error))
        return NULL;
    g_autofree char *path = g_build_filename(folder, "dynpg.db", NULL);
    g_autoptr(GError) failure = NULL;
    Db *db = open_uri(path, "", &failure);
    /* The first reader writes the log's index to a file. Without room for that, it can keep one in memory. */
    if (g_error_matches(failure, PROBLEM, PROBLEM_DISK_FULL)) {
        g_clear_error(&failure);
        db = open_uri(path, "?readonly_shm=1", &failure);
    }
    if (!db)
        g_propagate_prefixed_error(error, g_steal_pointer(&failure), "%s: ", path);
    return db;
}

static bool sync_path(const char *path, GError **error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_synced = (descriptor >= 0 && fsync(descriptor) == 0) || fail_io(error, "write the backup");
    if (descriptor >= 0)
        close(descriptor);
    return is_synced;
}

static bool copy_token(const char *folder, const char *target, GError **error)
{
    g_autofree char *from = g_build_filename(folder, "admin.token", NULL),
                    *to = g_build_filename(target, "admin.token", NULL), *token = NULL;
    return !g_file_get_contents(from, &token, NULL, NULL) ||
           g_file_set_contents_full(to, token, -1, G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

bool store_back_up(const char *folder, const char *target, GError **error)
{
    g_autoptr(Db) db = open_to_read(folder, error);
    g_autofree char *partial = g_build_filename(target, "partial.db", NULL),
                    *whole = g_build_filename(target, "dynpg.db", NULL);
    if (!db)
        return false;
    if (g_mkdir_with_parents(target, 0700) != 0)
        return fail_io(error, "make the backup's folder");
    if (g_file_test(whole, G_FILE_TEST_EXISTS))
        return fail(error, PROBLEM_CONFLICT, "%s exists already; a backup needs a new folder", whole);
    /* It gets its name only once it is whole. */
    g_unlink(partial);
    db_run(db, "VACUUM INTO ?", TEXT(partial));
    if (!db_check(db, error) || !sync_path(partial, error) || !copy_token(folder, target, error)) {
        g_unlink(partial);
        return false;
    }
    return g_rename(partial, whole) == 0 ? sync_path(target, error) : fail_io(error, "write the backup");
}

static void verify_rows(Db *db)
{
    /* Each names what is wrong, in its first row. */
    static const char *const checks[] = {
        "SELECT integrity_check AS fault FROM pragma_integrity_check WHERE integrity_check != 'ok'",
        "SELECT 'a row of ' || \"table\" || ' refers to none of ' || parent AS fault FROM pragma_foreign_key_check",
        "SELECT 'job ' || id || ' has no spec' AS fault FROM jobs LEFT JOIN specs ON job = id WHERE NOT "
        "json_valid(coalesce(spec, ''))",
        "SELECT 'blob ' || blob || ' is missing' AS fault FROM (SELECT policy AS blob FROM runs UNION ALL SELECT "
        "checkpoint FROM runs "
        "WHERE checkpoint UNION ALL SELECT start FROM mdps) WHERE blob << 20 NOT IN (SELECT id FROM blob_parts) OR "
        "blob IN (SELECT blob FROM loose_blobs)",
        "SELECT 'the trace of job ' || job || ', seed ' || seed || ' has a hole' AS fault FROM trace_chunks WHERE "
        "job IN (SELECT id FROM jobs) "
        "GROUP BY job, seed HAVING sum(points) != max(first_point + points)",
        "SELECT 'job ' || id || ' lacks runs' AS fault FROM jobs WHERE state = 'succeeded' AND seeds != (SELECT "
        "count(stop_reason) FROM runs WHERE job = id)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
        g_autofree char *sql = g_strconcat(checks[i], " LIMIT 1", NULL);
        g_autoptr(json_t) row = db_row(db, db_query(db, sql));
        if (row)
            db_refuse(db, PROBLEM_INTERNAL, "%s", json_text_at(row, "fault"));
    }
}

static void verify_models(Db *db)
{
    g_autoptr(json_t) models = db_rows(
        db,
        db_query(db,
                 "SELECT blob, digest, min(id) AS id FROM models LEFT JOIN mdps USING (digest) GROUP BY digest"));
    for (size_t i = 0; i < json_array_size(models); i++) {
        const json_t *model = json_array_get(models, i);
        g_autoptr(GBytes) bytes = blob_read_all(db, json_integer_at(model, "blob"));
        if (bytes && strcmp(digest_of(bytes, NULL).text, json_text_at(model, "digest")) != 0)
            db_refuse(db, PROBLEM_INTERNAL,
                      "the transitions of MDP %" JSON_INTEGER_FORMAT " do not match their digest",
                      json_integer_at(model, "id"));
    }
}

bool store_verify(const char *folder, char **report, GError **error)
{
    g_autoptr(Db) db = open_to_read(folder, error);
    if (!db)
        return false;
    db_run(db, "BEGIN");
    verify_rows(db);
    verify_models(db);
    g_autoptr(json_t) counts =
        db_row(db, db_query(db, "SELECT printf('%d MDPs, %d experiments and %d jobs', (SELECT count(*) FROM mdps), "
                                "(SELECT count(*) FROM experiments), (SELECT count(*) FROM jobs)) AS text"));
    *report = g_strdup(json_text_at(counts, "text"));
    return db_check(db, error) || fail_at(error, "%s is damaged: ", folder);
}
