/* One SQLite connection. Its first error sticks, and later calls do nothing, so callers check once at the end. */
#ifndef STORE_DB_H
#define STORE_DB_H

#include <sqlite3.h>

#include "support/json.h"
#include "support/problem.h"

typedef struct {
    sqlite3 *connection;
    GHashTable *statements; /* by their text */
    GError *error;
    bool has_shrunk; /* pages were given up, which the file does not show yet */
} Db;

enum { BUSY_MILLISECONDS = 5000 };

typedef struct {
    int type; /* SQLITE_INTEGER, …; 0 ends the list */
    int64_t integer;
    double real;
    const void *data;
} Value;

#define INT(x) ((Value){SQLITE_INTEGER, .integer = (int64_t)(x)})
#define REAL(x) ((Value){SQLITE_FLOAT, .real = (x)})
#define TEXT(x) ((Value){SQLITE_TEXT, .data = (x)})
#define BYTES(pointer, size) ((Value){SQLITE_BLOB, .integer = (int64_t)(size), .data = (pointer)})
/* For a function of ours to read with sqlite3_value_pointer. To SQL it is NULL. */
#define POINTER(x) ((Value){SQLITE_NULL, .data = (x)})
#define DB_POINTER_TYPE "dynpg"
/* NULL for 0 */
#define ID(x) ((Value){(x) ? SQLITE_INTEGER : SQLITE_NULL, .integer = (int64_t)(x)})

Db *db_open(const char *path, int flags, GError **error);
void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)

/* Sets the error, unless there is one. Always false. */
bool db_refuse(Db *db, Problem problem, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* The same from errno, after a failed call on one of the database's files. */
bool db_refuse_io(Db *db);

/* A statement with its values bound, which are not copied; NULL after an error. It is kept for next time. */
sqlite3_stmt *db_bind(Db *db, const char *sql, const Value *values);
#define db_query(db, ...) db_query_(db, __VA_ARGS__, (Value){0})
#define db_query_(db, sql, ...) db_bind(db, sql, (const Value[]){__VA_ARGS__})

/* Whether there is another row. A loop that leaves early calls sqlite3_reset. */
bool db_next(Db *db, sqlite3_stmt *statement);

/* Runs a statement, and returns the first column of its first row, or 0. */
int64_t db_finish(Db *db, sqlite3_stmt *statement);
#define db_run(db, ...) db_finish(db, db_query(db, __VA_ARGS__))

/* Several statements, without values. */
void db_script(Db *db, const char *sql);

/* Each row as an object by column name. A column named "x:json" is parsed; ":json" is merged into the row. */
json_t *db_rows(Db *db, sqlite3_stmt *statement);

/* The first row, or NULL. */
json_t *db_row(Db *db, sqlite3_stmt *statement);

/* Ends a transaction that is still open, even after an error. */
void db_roll_back(Db *db);

/* Hands over the error, if there is one, and clears it. */
bool db_check(Db *db, GError **error);

#endif
