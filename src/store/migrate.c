#include "store/migrate.h"

#include <string.h>

#include "store/abridged.h"
#include "store/search.h"
#include "support/embedded.h"
#include "support/json_out.h"

enum { APPLICATION_ID = 0x44796E50 }; /* "DynP" */

static GPtrArray *list_migrations(void)
{
    GPtrArray *scripts = g_ptr_array_new();
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        if (g_str_has_suffix(file->path, ".sql"))
            g_ptr_array_add(scripts, (char *)file->data);
    return scripts;
}

bool migrate_inspect(Db *db, GError **error)
{
    g_autoptr(GPtrArray) scripts = list_migrations();
    int64_t version = db_run(db, "PRAGMA user_version");
    bool is_new = !db_run(db, "SELECT count(*) FROM sqlite_schema");
    bool is_ours = db_run(db, "PRAGMA application_id") == APPLICATION_ID;
    if (!db_check(db, error))
        return false;
    if (!is_new && !is_ours)
        return invalid(error, "it is not a dynpg database");
    if (version > scripts->len)
        return invalid(error,
                       "it has format %" G_GINT64_FORMAT " from a newer release, and this one reads up to %u",
                       version, scripts->len);

    return true;
}

/* float64_at(blob, index), with which a migration can read stored results. */
static void float64_at(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *bytes = sqlite3_value_blob(arguments[0]);
    size_t index = (size_t)sqlite3_value_int64(arguments[1]);
    double number = NAN;
    if (index < (size_t)sqlite3_value_bytes(arguments[0]) / sizeof number)
        memcpy(&number, bytes + index * sizeof number, sizeof number);
    sqlite3_result_double(context, number);
}

/* abridge(spec) */
static void abridge(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    g_autoptr(json_t) spec = json_loads((const char *)sqlite3_value_text(arguments[0]), 0, NULL);
    g_autoptr(json_t) abridged = spec_abridge(spec);
    sqlite3_result_text(context, abridged ? json_to_text(abridged) : NULL, -1, g_free);
}

bool migrate(Db *db, GError **error)
{
    g_autoptr(GPtrArray) scripts = list_migrations();
    if (!migrate_inspect(db, error))
        return false;
    int64_t version = db_run(db, "PRAGMA user_version");
    /* The first two take effect only before WAL mode is set. */
    if (version == 0)
        db_script(db, "PRAGMA page_size = 8192; PRAGMA auto_vacuum = INCREMENTAL");
    db_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL");
    sqlite3_create_function(db->connection, "float64_at", 2, SQLITE_UTF8, NULL, float64_at, NULL, NULL);
    sqlite3_create_function(db->connection, "abridge", 1, SQLITE_UTF8, NULL, abridge, NULL, NULL);
    search_register(db);
    for (guint done = (guint)version; done < scripts->len; done++) {
        g_autofree char *script =
            g_strdup_printf("BEGIN IMMEDIATE; %s; PRAGMA application_id = %d; PRAGMA user_version = %u; COMMIT",
                            (const char *)scripts->pdata[done], APPLICATION_ID, done + 1);
        db_script(db, script);
    }
    return db_check(db, error);
}
