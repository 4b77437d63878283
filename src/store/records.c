#include <string.h>

#include "store/internal.h"

static const char *const tables[] = {"mdps", "experiments", "jobs"}, *const nouns[] = {"MDP", "experiment", "job"};
const char *const list_orders[] = {"-created", "created", "-name", "name", NULL};
const char *const job_list_orders[] = {"-created", "created", "-name", "name", "-gap",
                                       "gap",      "-state",  "state", NULL};

bool refuse_absent(Db *db, RecordKind kind, int64_t id)
{
    return db_refuse(db, PROBLEM_NOT_FOUND, "there is no %s %" G_GINT64_FORMAT, nouns[kind], id);
}

bool record_exists(Db *db, RecordKind kind, int64_t id)
{
    static const char *const queries[] = {"SELECT id FROM mdps WHERE id = ?",
                                          "SELECT id FROM experiments WHERE id = ?",
                                          "SELECT id FROM jobs WHERE id = ?"};
    return db_run(db, queries[kind], INT(id));
}

json_t *found(Db *db, json_t *row, RecordKind kind, int64_t id, GError **error)
{
    if (!row)
        refuse_absent(db, kind, id);
    return checked(db, row, error);
}

int64_t origin_recall(Db *db, const Origin *origin)
{
    g_autoptr(json_t) row =
        origin->key ? db_row(db, db_query(db, "SELECT fingerprint, made FROM requests WHERE owner = ? AND key = ?",
                                          TEXT(origin->owner), TEXT(origin->key)))
                    : NULL;
    if (row && strcmp(json_text_at(row, "fingerprint"), origin->fingerprint) != 0)
        db_refuse(db, PROBLEM_INVALID, "Idempotency-Key: this key was used for another request");
    return json_integer_at(row, "made");
}

void origin_remember(Db *db, const Origin *origin, int64_t made)
{
    if (!origin->key)
        return;
    db_run(db, "DELETE FROM requests WHERE rowid IN (SELECT rowid FROM requests ORDER BY rowid LIMIT 2) AND "
               "created < unixepoch() - 7 * 86400");
    db_run(db, "INSERT INTO requests (owner, key, fingerprint, made) VALUES (?, ?, ?, ?)", TEXT(origin->owner),
           TEXT(origin->key), TEXT(origin->fingerprint), INT(made));
}

bool records_recall(Snapshot *snapshot, const Origin *origin, int64_t *made, GError **error)
{
    *made = origin_recall(snapshot->db, origin);
    return db_check(snapshot->db, error);
}

void details_write(Db *db, RecordKind kind, int64_t id, const Details *details)
{
    g_autoptr(GString) text = g_string_new(details->name);
    if (details->notes)
        g_string_append_printf(text, "\n%s", details->notes);
    db_run(db, "DELETE FROM tags WHERE kind = ? AND id = ?", TEXT(tables[kind]), INT(id));
    for (size_t i = 0; i < json_array_size(details->tags); i++) {
        const char *tag = json_string_value(json_array_get(details->tags, i));
        db_run(db, "INSERT OR IGNORE INTO tags VALUES (?, ?, ?)", TEXT(tables[kind]), TEXT(tag), INT(id));
        g_string_append_printf(text, "\n%s", tag);
    }
    g_autofree char *search = text->len ? g_utf8_casefold(text->str, -1) : NULL,
                    *tags = json_dumps(details->tags, JSON_COMPACT);
    g_autofree char *sql =
        g_strconcat("UPDATE ", tables[kind],
                    " SET name = ?, notes = ?, tags = coalesce(?, '[]'), search = ? WHERE id = ?", NULL);
    db_run(db, sql, TEXT(details->name), TEXT(details->notes), TEXT(tags), TEXT(search), INT(id));
}

typedef struct {
    RecordKind kind;
    int64_t id;
    const json_t *changes;
} Edit;

static json_t *details_of(Db *db, RecordKind kind, int64_t id)
{
    g_autofree char *sql = g_strconcat("SELECT " RECORD_COLUMNS " FROM ", tables[kind], " WHERE id = ?", NULL);
    json_t *row = db_row(db, db_query(db, sql, INT(id)));
    if (!row)
        refuse_absent(db, kind, id);
    return row;
}

static void edit(Db *db, void *argument)
{
    const Edit *change = argument;
    g_autoptr(json_t) row = details_of(db, change->kind, change->id);
    json_object_update(row, (json_t *)change->changes);
    details_write(db, change->kind, change->id,
                  &(Details){json_text_at(row, "name"), json_text_at(row, "notes"), json_member(row, "tags")});
    if (json_object_get(row, "priority"))
        db_run(db, "UPDATE jobs SET priority = ? WHERE id = ?", INT(json_number_at(row, "priority")),
               INT(change->id));
}

bool records_edit(Store *store, RecordKind kind, int64_t id, const json_t *changes, GError **error)
{
    return writer_commit(store->writer, (Change){edit, &(Edit){kind, id, changes}}, error);
}

char *records_owner(Snapshot *snapshot, RecordKind kind, int64_t id, GError **error)
{
    g_autoptr(json_t) row = checked(snapshot->db, details_of(snapshot->db, kind, id), error);
    return g_strdup(json_text_at(row, "owner"));
}

bool records_belong(Snapshot *snapshot, RecordKind kind, int64_t id, int64_t experiment, GError **error)
{
    static const char *const queries[] = {
        "SELECT id FROM jobs INDEXED BY jobs_by_experiment WHERE mdp = ? AND experiment = ? LIMIT 1",
        "SELECT ? = ?", "SELECT id FROM jobs WHERE id = ? AND experiment = ?"};
    if (!db_run(snapshot->db, queries[kind], INT(id), INT(experiment)))
        refuse_absent(snapshot->db, kind, id);
    return db_check(snapshot->db, error);
}

static void add_condition(GString *where, bool applies, const char *condition)
{
    if (applies)
        g_string_append_printf(where, " %s %s", where->len ? "AND" : "WHERE", condition);
}

json_t *records_list(Db *db, RecordKind kind, const char *select, const Filter *filter, Page page, GError **error)
{
    g_autofree char *text = filter->text && filter->text[0] ? g_utf8_casefold(filter->text, -1) : NULL;
    g_autoptr(GString) where = g_string_new(NULL);
    add_condition(where, filter->owner, "owner = ?1");
    add_condition(where, filter->tag, "id IN (SELECT id FROM tags WHERE kind = ?2 AND tag = ?3)");
    add_condition(where, text, "search IS NOT NULL AND instr(search, ?4)");
    add_condition(where, filter->state, "state = ?5");
    add_condition(where, filter->algorithm, "algorithm = ?6");
    add_condition(where, filter->mdp, "mdp = ?7");
    add_condition(where, filter->experiment, "experiment = ?8");
    const char *order = job_list_orders[filter->order], *direction = order[0] == '-' ? "DESC" : "ASC",
               *column = order + (order[0] == '-');
    g_autofree char *sorting = filter->order < 2
                                   ? g_strconcat("id ", direction, NULL)
                                   : g_strdup_printf("%s %s NULLS LAST, id %s", column, direction, direction);

    /* The page's ids come from an index alone, so that rows that are skipped are never read. */
    g_autofree char *count = g_strdup_printf("SELECT count(*) FROM %s%s", tables[kind], where->str);
    g_autofree char *rows =
        g_strdup_printf("%s WHERE id IN (SELECT id FROM %s%s ORDER BY %s LIMIT ?9 OFFSET ?10) ORDER BY %s", select,
                        tables[kind], where->str, sorting, sorting);
    const Value values[] = {TEXT(filter->owner),
                            TEXT(tables[kind]),
                            TEXT(filter->tag),
                            TEXT(text),
                            TEXT(filter->state),
                            TEXT(filter->algorithm),
                            INT(filter->mdp),
                            INT(filter->experiment),
                            INT(page.limit),
                            INT(page.offset),
                            {0}};
    json_t *list = db_rows(db, db_bind(db, rows, values));
    size_t listed = json_array_size(list);
    bool has_all = listed < page.limit && (listed || !page.offset);
    return page_of(db, tables[kind], list,
                   has_all ? (int64_t)(page.offset + listed) : db_finish(db, db_bind(db, count, values)), page,
                   error);
}
