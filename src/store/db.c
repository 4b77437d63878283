#include "store/db.h"

#include "support/cost.h"

#include <errno.h>
#include <string.h>

static bool means_full(int cause) { return cause == ENOSPC || cause == EDQUOT || cause == EFBIG; }

static bool refuse_as_full(Db *db)
{
    return db_refuse(db, PROBLEM_DISK_FULL, "the server's disk is full; nothing was stored");
}

bool db_refuse_io(Db *db)
{
    int cause = errno;
    return means_full(cause) ? refuse_as_full(db)
                             : db_refuse(db, PROBLEM_UNAVAILABLE, "database: disk error: %s", g_strerror(cause));
}

static bool succeeded(Db *db, int status)
{
    if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE)
        return true;
    if (db->error)
        return false;
    if (status == SQLITE_FULL || (status == SQLITE_IOERR && means_full(sqlite3_system_errno(db->connection))))
        return refuse_as_full(db);
    bool may_pass = status == SQLITE_IOERR || status == SQLITE_BUSY || status == SQLITE_NOMEM ||
                    status == SQLITE_CANTOPEN || status == SQLITE_READONLY;
    return fail(&db->error, may_pass ? PROBLEM_UNAVAILABLE : PROBLEM_INTERNAL, "database: %s",
                sqlite3_errmsg(db->connection));
}

bool db_refuse(Db *db, Problem problem, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    if (!db->error)
        db->error = g_error_new_valist(PROBLEM, (int)problem, format, values);
    va_end(values);
    return false;
}

static void finalise(void *statement) { sqlite3_finalize(statement); }

Db *db_open(const char *path, int flags, GError **error)
{
    Db *db = g_new0(Db, 1);
    db->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, finalise);
    if (succeeded(db, sqlite3_open_v2(path, &db->connection, flags | SQLITE_OPEN_NOMUTEX, NULL)))
        sqlite3_busy_timeout(db->connection, BUSY_MILLISECONDS);
    if (!db_check(db, error))
        g_clear_pointer(&db, db_close);
    return db;
}

void db_close(Db *db)
{
    g_hash_table_unref(db->statements);
    sqlite3_close(db->connection);
    g_clear_error(&db->error);
    g_free(db);
}

static int bind(sqlite3_stmt *statement, int index, const Value *value)
{
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text(statement, index, value->data, -1, SQLITE_STATIC);
    case SQLITE_BLOB:
        return sqlite3_bind_blob64(statement, index, value->data, (sqlite3_uint64)value->integer, SQLITE_STATIC);
    default:
        return value->data ? sqlite3_bind_pointer(statement, index, (void *)value->data, DB_POINTER_TYPE, NULL)
                           : sqlite3_bind_null(statement, index);
    }
}

sqlite3_stmt *db_bind(Db *db, const char *sql, const Value *values)
{
    if (db->error)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(db->statements, sql);
    if (!statement) {
        if (!succeeded(db,
                       sqlite3_prepare_v3(db->connection, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL)))
            return NULL;
        g_hash_table_insert(db->statements, g_strdup(sql), statement);
    }
    for (int i = 0; values[i].type && i < sqlite3_bind_parameter_count(statement); i++)
        if (!succeeded(db, bind(statement, i + 1, &values[i])))
            return NULL;
    return statement;
}

bool db_next(Db *db, sqlite3_stmt *statement)
{
    int status = statement && !db->error && cost_go_on(&db->error) ? sqlite3_step(statement) : SQLITE_DONE;
    succeeded(db, status);
    if (status != SQLITE_ROW)
        sqlite3_reset(statement);
    return status == SQLITE_ROW;
}

int64_t db_finish(Db *db, sqlite3_stmt *statement)
{
    if (!db_next(db, statement))
        return 0;
    int64_t first = sqlite3_column_int64(statement, 0);
    while (db_next(db, statement))
        continue;
    return first;
}

void db_script(Db *db, const char *sql)
{
    if (!db->error)
        succeeded(db, sqlite3_exec(db->connection, sql, NULL, NULL, NULL));
}

void db_roll_back(Db *db)
{
    if (!sqlite3_get_autocommit(db->connection))
        sqlite3_exec(db->connection, "ROLLBACK", NULL, NULL, NULL);
}

static json_t *column_value(sqlite3_stmt *statement, int column, bool is_json)
{
    switch (sqlite3_column_type(statement, column)) {
    case SQLITE_INTEGER:
        return json_integer(sqlite3_column_int64(statement, column));
    case SQLITE_FLOAT:
        return json_number_or_null(sqlite3_column_double(statement, column));
    case SQLITE_TEXT: {
        const char *text = (const char *)sqlite3_column_text(statement, column);
        return is_json && strcmp(text, "[]") == 0 ? json_array()
               : is_json                          ? json_loads(text, JSON_DECODE_ANY, NULL)
                                                  : json_string(text);
    }
    default:
        return json_null();
    }
}

json_t *db_rows(Db *db, sqlite3_stmt *statement)
{
    json_t *rows = json_array();
    while (db_next(db, statement)) {
        json_t *row = json_object();
        for (int column = 0; column < sqlite3_column_count(statement); column++) {
            const char *name = sqlite3_column_name(statement, column);
            size_t length = strcspn(name, ":");
            json_t *value = column_value(statement, column, name[length]);
            if ((length ? json_object_setn_new_nocheck(row, name, length, value)
                        : json_object_update_new(row, value)) != 0)
                db_refuse(db, PROBLEM_INTERNAL, "database: the column %s is damaged", name);
        }
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *db_row(Db *db, sqlite3_stmt *statement)
{
    g_autoptr(json_t) rows = db_rows(db, statement);
    return db->error ? NULL : json_incref(json_array_get(rows, 0));
}

bool db_check(Db *db, GError **error)
{
    if (!db->error)
        return true;
    g_propagate_error(error, g_steal_pointer(&db->error));
    return false;
}
