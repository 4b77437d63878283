#include "store/search.h"

#include <string.h>

#include "dynpg/algorithm.h"
#include "support/number.h"

/* A bit for each word. Words beyond these do not count. */
typedef uint32_t WordSet;
enum { MOST_WORDS = 32, MOST_CANDIDATES = 2000, MOST_TRIED_WORDS = 3 };

/* Most of what lists show of a job is shared with many others, so it is matched once, before the rows are read. */
struct Search {
    RecordKind kind;
    char **words;
    size_t count;
    WordSet all;
    WordSet shared;                    /* the words that something other than a row's own text has */
    GHashTable *by_id[RECORD_JOB + 1]; /* by kind: the words that each record has */
    GHashTable *by_owner, *by_algorithm;
    WordSet broad;       /* the words that an owner or an algorithm has */
    GString *candidates; /* a JSON list of the only jobs that can match, if they are few */
};

char *sorting_key(const char *name)
{
    g_autofree char *folded = name ? g_utf8_casefold(name, -1) : NULL;
    return folded ? g_utf8_normalize(folded, -1, G_NORMALIZE_NFKD) : NULL;
}

/* In a text whose case is folded. */
static WordSet words_in(const Search *search, const char *text)
{
    WordSet found = 0;
    for (size_t i = 0; text && i < search->count; i++)
        found |= (WordSet)(strstr(text, search->words[i]) != NULL) << i;
    return found;
}

static WordSet words_of(GHashTable *table, const void *key)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, key));
}

static void note_id(Search *search, RecordKind kind, int64_t id, WordSet words)
{
    void *key = GSIZE_TO_POINTER((size_t)id);
    if (words)
        g_hash_table_insert(search->by_id[kind], key, GUINT_TO_POINTER(words | words_of(search->by_id[kind], key)));
    search->shared |= words;
}

static void note_name(Search *search, GHashTable *table, const char *name, WordSet words)
{
    if (words)
        g_hash_table_insert(table, g_strdup(name), GUINT_TO_POINTER(words));
    search->shared |= words;
    search->broad |= words;
}

/* "12" and "#12" are a listed record's id; "experiment 3" is how a list shows one without a name. */
static void note_ids(Search *search)
{
    static const char *const nouns[] = {"mdp", "experiment", "job"};
    for (size_t i = 0; i < search->count; i++) {
        const char *word = search->words[i];
        int64_t id;
        if (!g_ascii_string_to_signed(word + (word[0] == '#'), 10, 1, INT64_MAX, &id, NULL))
            continue;
        note_id(search, search->kind, id, (WordSet)1 << i);
        for (RecordKind kind = 0; i && kind <= RECORD_JOB; kind++)
            if (strcmp(search->words[i - 1], nouns[kind]) == 0)
                note_id(search, kind, id, (WordSet)3 << (i - 1));
    }
}

/* Only by a whole name, since a part of one would find all that the user has. */
static void note_owners(Search *search, Db *db)
{
    for (sqlite3_stmt *rows = db_query(db, "SELECT name FROM users"); db_next(db, rows);) {
        const char *name = (const char *)sqlite3_column_text(rows, 0);
        g_autofree char *folded = g_utf8_casefold(name, -1);
        g_auto(GStrv) parts = g_strsplit(folded, " ", -1);
        WordSet words = 0;
        for (size_t i = 0; i < search->count; i++)
            words |= (WordSet)g_strv_contains((const char *const *)parts, search->words[i]) << i;
        note_name(search, search->by_owner, name, words);
    }
}

static void note_algorithms(Search *search)
{
    for (DynpgAlgorithm algorithm = 0; job_algorithm_names[algorithm]; algorithm++) {
        const char *name = job_algorithm_names[algorithm];
        g_autofree char *title =
            dynpg_algorithm_names[algorithm] ? g_utf8_casefold(dynpg_algorithm_title(algorithm), -1) : NULL;
        note_name(search, search->by_algorithm, name, words_in(search, name) | words_in(search, title));
    }
}

static void note_records(Search *search, Db *db, RecordKind kind, const char *sql)
{
    for (sqlite3_stmt *rows = db_query(db, sql); db_next(db, rows);)
        note_id(search, kind, sqlite3_column_int64(rows, 0),
                words_in(search, (const char *)sqlite3_column_text(rows, 1)));
}

/* False once they are too many. */
static bool add_candidates(Db *db, sqlite3_stmt *rows, GString *list, size_t *count)
{
    while (db_next(db, rows)) {
        g_string_append(g_string_append_c(list, ','), integer_text(sqlite3_column_int64(rows, 0)).text);
        if (++*count > MOST_CANDIDATES) {
            sqlite3_reset(rows);
            return false;
        }
    }
    return true;
}

/* The jobs that have one of the words, from indexes that are much smaller than all the jobs. NULL if they are many.
 */
static GString *jobs_with_word(const Search *search, Db *db, size_t word)
{
    static const char *const queries[] = {[RECORD_MDP] = "SELECT id FROM jobs WHERE mdp = ?",
                                          [RECORD_EXPERIMENT] = "SELECT id FROM jobs WHERE experiment = ?",
                                          [RECORD_JOB] = "SELECT ?"};
    g_autoptr(GString) list = g_string_new("[0");
    size_t count = 0;
    for (RecordKind kind = 0; kind <= RECORD_JOB; kind++) {
        GHashTableIter each;
        g_hash_table_iter_init(&each, search->by_id[kind]);
        for (void *id, *words; g_hash_table_iter_next(&each, &id, &words);)
            if (GPOINTER_TO_UINT(words) >> word & 1 &&
                !add_candidates(db, db_query(db, queries[kind], INT(GPOINTER_TO_SIZE(id))), list, &count))
                return NULL;
    }
    const char *sql = "SELECT id FROM jobs INDEXED BY jobs_to_search WHERE search IS NOT NULL AND instr(search, ?)";
    return add_candidates(db, db_query(db, sql, TEXT(search->words[word])), list, &count)
               ? g_string_append_c(g_steal_pointer(&list), ']')
               : NULL;
}

/* One rare word is enough. */
static void find_candidates(Search *search, Db *db)
{
    for (size_t word = 0, tried = 0; word < search->count && tried < MOST_TRIED_WORDS && !search->candidates;
         word++)
        if (!(search->broad >> word & 1)) {
            search->candidates = jobs_with_word(search, db, word);
            tried++;
        }
}

Search *search_new(Db *db, RecordKind kind, const char *text)
{
    g_autofree char *folded = g_utf8_casefold(text ? text : "", -1);
    g_autoptr(Search) search = g_new(Search, 1);
    *search = (Search){kind, g_strsplit_set(folded, " \t\n", -1),
                       .by_owner = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       .by_algorithm = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    for (RecordKind each = 0; each <= RECORD_JOB; each++)
        search->by_id[each] = g_hash_table_new(NULL, NULL);
    for (char **word = search->words; *word; word++)
        if (**word && search->count < MOST_WORDS)
            search->words[search->count++] = *word;
        else
            g_free(*word);
    search->words[search->count] = NULL;
    if (!search->count)
        return NULL;
    search->all = (WordSet)((UINT64_C(1) << search->count) - 1);
    note_ids(search);
    note_owners(search, db);
    if (kind == RECORD_JOB) {
        note_algorithms(search);
        note_records(search, db, RECORD_EXPERIMENT, "SELECT id, search FROM experiments WHERE search IS NOT NULL");
        note_records(search, db, RECORD_MDP, "SELECT id, search FROM mdps WHERE search IS NOT NULL");
        if (search->shared)
            find_candidates(search, db);
    }
    return g_steal_pointer(&search);
}

void search_free(Search *search)
{
    g_strfreev(search->words);
    for (RecordKind kind = 0; kind <= RECORD_JOB; kind++)
        g_hash_table_unref(search->by_id[kind]);
    g_hash_table_unref(search->by_owner);
    g_hash_table_unref(search->by_algorithm);
    if (search->candidates)
        g_string_free(search->candidates, true);
    g_free(search);
}

const char *search_condition(const Search *search)
{
    if (search->kind != RECORD_JOB)
        return "has_words(?4, search, id, owner)";
    /* Reading a column takes most of the time, and so does a row without a text. */
    if (!search->shared)
        return "search IS NOT NULL AND has_words(?4, search)";
#define HAS_WORDS "has_words(?4, search, id, owner, algorithm, experiment, mdp)"
    if (search->candidates)
        return "id IN (SELECT value FROM json_each(?12)) AND " HAS_WORDS;
    return search->shared == search->all ? HAS_WORDS : "search IS NOT NULL AND " HAS_WORDS;
}

const char *search_candidates(const Search *search)
{
    return search && search->candidates ? search->candidates->str : NULL;
}

static WordSet words_by_name(GHashTable *table, sqlite3_value *name)
{
    return g_hash_table_size(table) ? words_of(table, sqlite3_value_text(name)) : 0;
}

static WordSet words_by_id(GHashTable *table, sqlite3_value *id)
{
    return g_hash_table_size(table) ? words_of(table, GSIZE_TO_POINTER((size_t)sqlite3_value_int64(id))) : 0;
}

/* has_words(search, text[, id, owner[, algorithm, experiment, mdp]]): whether a row has every word somewhere. */
static void has_words(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    enum { SEARCH, OWN_TEXT, OWN_ID, OWNER, ALGORITHM, EXPERIMENT, MDP };
    const Search *search = sqlite3_value_pointer(arguments[SEARCH], DB_POINTER_TYPE);
    WordSet found = words_in(search, (const char *)sqlite3_value_text(arguments[OWN_TEXT]));
    if (count > OWNER)
        found |= words_by_id(search->by_id[search->kind], arguments[OWN_ID]) |
                 words_by_name(search->by_owner, arguments[OWNER]);
    if (count > MDP)
        found |= words_by_name(search->by_algorithm, arguments[ALGORITHM]) |
                 words_by_id(search->by_id[RECORD_EXPERIMENT], arguments[EXPERIMENT]) |
                 words_by_id(search->by_id[RECORD_MDP], arguments[MDP]);
    sqlite3_result_int(context, found == search->all);
}

static bool is_number(sqlite3_value *value)
{
    return sqlite3_value_type(value) == SQLITE_INTEGER || sqlite3_value_type(value) == SQLITE_FLOAT;
}

/* relation(a, b): IS_BELOW, IS_EQUAL, IS_ABOVE or IS_UNLIKE. */
static void relation(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    if (is_number(arguments[0]) && is_number(arguments[1])) {
        double a = sqlite3_value_double(arguments[0]), b = sqlite3_value_double(arguments[1]);
        sqlite3_result_int(context, a < b ? IS_BELOW : a > b ? IS_ABOVE : IS_EQUAL);
        return;
    }
    bool is_equal = g_strcmp0((const char *)sqlite3_value_text(arguments[0]),
                              (const char *)sqlite3_value_text(arguments[1])) == 0;
    sqlite3_result_int(context, is_equal ? IS_EQUAL : IS_UNLIKE);
}

static void casefold(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    sqlite3_result_text(context, g_utf8_casefold(text ? text : "", -1), -1, g_free);
}

static void give_sorting_key(sqlite3_context *context, int count G_GNUC_UNUSED, sqlite3_value **arguments)
{
    sqlite3_result_text(context, sorting_key((const char *)sqlite3_value_text(arguments[0])), -1, g_free);
}

void search_register(Db *db)
{
    const int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    sqlite3_create_function(db->connection, "has_words", -1, flags, NULL, has_words, NULL, NULL);
    sqlite3_create_function(db->connection, "relation", 2, flags, NULL, relation, NULL, NULL);
    sqlite3_create_function(db->connection, "casefold", 1, flags, NULL, casefold, NULL, NULL);
    sqlite3_create_function(db->connection, "sorting_key", 1, flags, NULL, give_sorting_key, NULL, NULL);
}
