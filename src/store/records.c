#include <string.h>

#include "store/internal.h"
#include "store/search.h"
#include "support/number.h"

static const char *const tables[] = {"mdps", "experiments", "jobs"}, *const nouns[] = {"MDP", "experiment", "job"};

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

/* What else a search finds it by: an MDP's generator, or an external job's method. */
static void add_maker(Db *db, RecordKind kind, int64_t id, GString *text)
{
    static const char *const queries[] = {
        [RECORD_MDP] = "SELECT json_extract(facts, '$.generator') AS maker FROM mdps WHERE id = ?",
        [RECORD_JOB] =
            "SELECT json_extract(spec, '$.method') AS maker FROM jobs CROSS JOIN specs ON job = id WHERE id = ? "
            "AND algorithm = '" EXTERNAL "'"};
    g_autoptr(json_t) row = queries[kind] ? db_row(db, db_query(db, queries[kind], INT(id))) : NULL;
    if (json_text_at(row, "maker"))
        g_string_append_printf(text, "\n%s", json_text_at(row, "maker"));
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
    add_maker(db, kind, id, text);
    g_autofree char *search = text->len ? g_utf8_casefold(text->str, -1) : NULL, *key = sorting_key(details->name),
                    *tags = json_dumps(details->tags, JSON_COMPACT);
    g_autofree char *sql = g_strconcat(
        "UPDATE ", tables[kind],
        " SET name = ?, notes = ?, tags = coalesce(?, '[]'), search = ?, sort_name = ? WHERE id = ?", NULL);
    db_run(db, sql, TEXT(details->name), TEXT(details->notes), TEXT(tags), TEXT(search), TEXT(key), INT(id));
    g_autofree char *view = json_dumps(details->view, JSON_COMPACT);
    if (kind == RECORD_EXPERIMENT)
        db_run(db, "UPDATE experiments SET view = ? WHERE id = ?", TEXT(view), INT(id));
}

typedef struct {
    RecordKind kind;
    int64_t id, revision;
    const json_t *changes;
} Edit;

static json_t *details_of(Db *db, RecordKind kind, int64_t id)
{
    static const char *const own_columns[] = {"", ", view AS 'view:json'", ", priority"};
    g_autofree char *sql =
        g_strconcat("SELECT " RECORD_COLUMNS, own_columns[kind], " FROM ", tables[kind], " WHERE id = ?", NULL);
    json_t *row = db_row(db, db_query(db, sql, INT(id)));
    if (!row)
        refuse_absent(db, kind, id);
    return row;
}

static void edit(Db *db, void *argument)
{
    const Edit *change = argument;
    g_autoptr(json_t) row = details_of(db, change->kind, change->id);
    if (row && change->revision != ANY_REVISION && change->revision != json_integer_at(row, "revision"))
        db_refuse(db, PROBLEM_CHANGED, "the %s was edited after you read it; read it again, and edit that",
                  nouns[change->kind]);
    g_autoptr(json_t) before = json_copy(row);
    json_object_update(row, (json_t *)change->changes);
    if (json_equal(row, before))
        return;
    details_write(db, change->kind, change->id,
                  &(Details){json_text_at(row, "name"), json_text_at(row, "notes"), json_member(row, "tags"),
                             json_member(row, "view")});
    if (change->kind == RECORD_JOB)
        db_run(db, "UPDATE jobs SET priority = ? WHERE id = ?", INT(json_number_at(row, "priority")),
               INT(change->id));
    g_autofree char *sql =
        g_strconcat("UPDATE ", tables[change->kind], " SET revision = revision + 1 WHERE id = ?", NULL);
    db_run(db, sql, INT(change->id));
}

bool records_edit(Store *store, RecordKind kind, int64_t id, int64_t revision, const json_t *changes,
                  GError **error)
{
    return writer_commit(store->writer, (Change){edit, &(Edit){kind, id, revision, changes}}, error);
}

json_t *records_stored_bytes(Snapshot *snapshot, GError **error)
{
    Db *db = snapshot->db;
    return checked(
        db, db_row(db, db_query(db, "SELECT json_group_object(owner, bytes) AS ':json' FROM stored_bytes")), error);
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

static void add_condition(GString *conditions, bool applies, const char *condition)
{
    if (applies)
        g_string_append_printf(conditions, " AND %s", condition);
}

/* Up to so many matches are sorted. Among more, walking the index of the order finds a page sooner. */
enum { FEW_MATCHES = 2000 };

/* The filter's and the page's parameters come first, and then ?11, which each query sets for itself. A search's
 * candidates follow, and three for each condition on the spec. */
enum { EXTRA = 10, CANDIDATES, FIRST_OF_SPEC, PARAMETERS = FIRST_OF_SPEC + 3 * MOST_CONDITIONS };

typedef struct {
    Db *db;
    const char *table;
    GString *conditions;
    Value values[PARAMETERS + 1];
} Listing;

static GArray *select_ids(const Listing *listing, const char *source, const char *conditions, const char *rest)
{
    g_autofree char *sql = g_strdup_printf("SELECT id FROM %s WHERE true%s ORDER BY %s", source, conditions, rest);
    GArray *ids = g_array_new(false, false, sizeof(int64_t));
    for (sqlite3_stmt *rows = db_bind(listing->db, sql, listing->values); db_next(listing->db, rows);)
        g_array_append_vals(ids, &(int64_t){sqlite3_column_int64(rows, 0)}, 1);
    return ids;
}

/* In one pass. If the matches are few, it also gives their ids as a JSON list. */
static int64_t count_matches(Listing *listing, const char *source, GString **few)
{
    g_autofree char *count = g_strconcat("SELECT count(*) FROM ", source, NULL);
    if (!listing->conditions->len)
        return db_run(listing->db, count);
    listing->values[EXTRA] = INT(FEW_MATCHES);
    g_autoptr(GArray) ids = select_ids(listing, source, listing->conditions->str, "id LIMIT ?11");
    if (ids->len < FEW_MATCHES) {
        *few = g_string_new("[0");
        for (guint i = 0; i < ids->len; i++)
            g_string_append(g_string_append_c(*few, ','), integer_text(g_array_index(ids, int64_t, i)).text);
        g_string_append_c(*few, ']');
        return ids->len;
    }
    g_autofree char *rest = g_strconcat(count, " WHERE id > ?11", listing->conditions->str, NULL);
    listing->values[EXTRA] = INT(g_array_index(ids, int64_t, ids->len - 1));
    return ids->len + db_finish(listing->db, db_bind(listing->db, rest, listing->values));
}

/* The ids come from indexes, so that rows that are skipped are never read. */
static GArray *find_page(Listing *listing, const Filter *filter, bool walks_index, int64_t *total)
{
    const char *order = job_list_orders[filter->order], *direction = order[0] == '-' ? "DESC" : "ASC",
               *column = order + (order[0] == '-');
    if (strcmp(column, "name") == 0)
        column = "sort_name";
    bool is_by_id = strcmp(column, "created") == 0, has_only_tag = filter->tag && !listing->conditions->len;
    add_condition(listing->conditions, filter->tag, "kind = ?2 AND tag = ?3");
    g_autofree char *source = has_only_tag
                                  ? g_strdup("tags")
                                  : g_strconcat(listing->table, filter->tag ? " JOIN tags USING (id)" : "", NULL);
    g_autoptr(GString) few = NULL;
    *total = count_matches(listing, source, &few);
    g_autofree char *paging =
        is_by_id ? g_strdup_printf("id %s LIMIT ?9 OFFSET ?10", direction)
                 : g_strdup_printf("%s %s NULLS LAST, id %s LIMIT ?9 OFFSET ?10", column, direction, direction);
    if (few) {
        listing->values[EXTRA] = TEXT(few->str);
        return select_ids(listing, listing->table, " AND id IN (SELECT value FROM json_each(?11))", paging);
    }
    g_autofree char *sorted =
        g_strdup_printf("%s%s%s%s", listing->table, walks_index ? " INDEXED BY jobs_by_" : "",
                        walks_index ? column : "", filter->tag ? " CROSS JOIN tags USING (id)" : "");
    return select_ids(listing, is_by_id ? source : sorted, listing->conditions->str, paging);
}

/* The text is the same for any conditions, so that few statements are kept. */
static void add_spec_conditions(Listing *listing, const Conditions *given)
{
    g_string_append(listing->conditions, " AND EXISTS (SELECT 1 FROM specs WHERE job = id");
    for (size_t i = 0, at = FIRST_OF_SPEC; i < MOST_CONDITIONS; i++, at += 3) {
        /* SQLite reads both numbers from their text, so it rounds them alike. */
        g_string_append_printf(listing->conditions,
                               " AND (?%zu IS NULL OR relation(json_extract(coalesce(abridged, spec), ?%zu), "
                               "json_extract(?%zu, '$')) & ?%zu)",
                               at + 1, at + 1, at + 2, at + 3);
        listing->values[at] = TEXT(given->all[i].path);
        listing->values[at + 1] = TEXT(given->all[i].value);
        listing->values[at + 2] = INT(given->all[i].relations);
    }
    g_string_append_c(listing->conditions, ')');
}

static GArray *list_ids(Db *db, RecordKind kind, const Filter *filter, Page page, int64_t *total)
{
    g_autoptr(Search) search = search_new(db, kind, filter->text);
    g_autoptr(GString) conditions = g_string_new(NULL);
    add_condition(conditions, filter->owner, "owner = ?1");
    add_condition(conditions, filter->state, "state = ?5");
    add_condition(conditions, filter->algorithm, "algorithm = ?6");
    add_condition(conditions, filter->mdp, "mdp = ?7");
    add_condition(conditions, filter->experiment, "experiment = ?8");
    add_condition(conditions, search, search ? search_condition(search) : NULL);
    Listing listing = {db,
                       tables[kind],
                       conditions,
                       {TEXT(filter->owner), TEXT(tables[kind]), TEXT(filter->tag), POINTER(search),
                        TEXT(filter->state), TEXT(filter->algorithm), INT(filter->mdp), INT(filter->experiment),
                        INT(page.limit), INT(page.offset), INT(0), TEXT(search_candidates(search))}};
    if (filter->conditions && filter->conditions->count)
        add_spec_conditions(&listing, filter->conditions);
    return find_page(&listing, filter, kind == RECORD_JOB && !filter->experiment && !search_candidates(search),
                     total);
}

GArray *records_page(Snapshot *snapshot, RecordKind kind, const Filter *filter, Page page, int64_t *total,
                     GError **error)
{
    g_autoptr(GArray) ids = list_ids(snapshot->db, kind, filter, page, total);
    return db_check(snapshot->db, error) ? g_steal_pointer(&ids) : NULL;
}

json_t *records_list(Db *db, RecordKind kind, const char *select, const Filter *filter, Page page, GError **error)
{
    int64_t total;
    g_autoptr(GArray) ids = list_ids(db, kind, filter, page, &total);
    g_autofree char *sql = g_strconcat(select, " WHERE id = ?", NULL);
    json_t *list = json_array();
    for (guint i = 0; i < ids->len; i++)
        json_array_append_new(list, db_row(db, db_query(db, sql, INT(g_array_index(ids, int64_t, i)))));
    return page_of(db, tables[kind], list, total, page, error);
}
