#include "http/last_uses.h"

#include "store/users.h"
#include "support/sync.h"

enum { ROUND_SECONDS = 60 };

typedef struct {
    int64_t token; /* its key */
    int64_t microseconds;
    char *user;
} Use;

struct LastUses {
    Store *store;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t stops;
    GHashTable *recent; /* a set of Use */
    uint64_t noted;     /* counts the uses */
    bool is_stopping;
};

static void free_use(void *use)
{
    g_free(((Use *)use)->user);
    g_free(use);
}

void last_uses_note(LastUses *uses, int64_t token, const char *user)
{
    LOCK(&uses->lock);
    Use *use = g_hash_table_lookup(uses->recent, &token);
    if (!use) {
        use = g_new(Use, 1);
        *use = (Use){token, .user = g_strdup(user)};
        g_hash_table_add(uses->recent, use);
    }
    use->microseconds = g_get_real_time();
    uses->noted++;
}

/* As the store writes times, in which form they sort. */
static json_t *time_text(int64_t microseconds)
{
    g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(microseconds / G_USEC_PER_SEC);
    g_autofree char *seconds = g_date_time_format(time, "%FT%T");
    return json_sprintf("%s.%03dZ", seconds, (int)(microseconds / 1000 % 1000));
}

static void keep_later(json_t *object, const char *key, json_t *time)
{
    if (g_strcmp0(json_string_value(time), json_text_at(object, key)) > 0)
        json_object_set(object, key, time);
}

/* With the lock. As users_store_last_uses takes them. */
static json_t *recent_times(const LastUses *uses)
{
    json_t *tokens = json_object(), *users = json_object();
    GHashTableIter entries;
    g_hash_table_iter_init(&entries, uses->recent);
    for (void *entry; g_hash_table_iter_next(&entries, &entry, NULL);) {
        const Use *use = entry;
        g_autofree char *id = g_strdup_printf("%" G_GINT64_FORMAT, use->token);
        g_autoptr(json_t) time = time_text(use->microseconds);
        json_object_set(tokens, id, time);
        if (use->user)
            keep_later(users, use->user, time);
    }
    return json_pack("{so so}", "tokens", tokens, "users", users);
}

json_t *last_uses_update(LastUses *uses, json_t *page)
{
    pthread_mutex_lock(&uses->lock);
    g_autoptr(json_t) times = recent_times(uses);
    pthread_mutex_unlock(&uses->lock);
    size_t i;
    json_t *row;
    json_array_foreach (json_object_get(page, "users"), i, row)
        keep_later(row, "last_used", json_object_get(json_object_get(times, "users"), json_text_at(row, "name")));
    json_array_foreach (json_object_get(page, json_member(page, "shares") ? "shares" : "tokens"), i, row) {
        g_autofree char *id = g_strdup_printf("%" JSON_INTEGER_FORMAT, json_integer_at(row, "id"));
        keep_later(row, "last_used", json_object_get(json_object_get(times, "tokens"), id));
    }
    return page;
}

static gboolean is_before(void *use, void *unused, void *microseconds)
{
    (void)unused;
    return ((const Use *)use)->microseconds < *(const int64_t *)microseconds;
}

/* Called with the lock, which it lets go of meanwhile. */
static bool store_recent(LastUses *uses)
{
    /* What is stored now stays for another round, for readers whose snapshot is older. */
    int64_t outdated = g_get_real_time() - (int64_t)2 * ROUND_SECONDS * G_USEC_PER_SEC;
    g_autoptr(json_t) times = recent_times(uses);
    pthread_mutex_unlock(&uses->lock);
    bool is_stored = users_store_last_uses(uses->store, times, NULL);
    pthread_mutex_lock(&uses->lock);
    if (is_stored)
        g_hash_table_foreach_remove(uses->recent, is_before, &outdated);
    return is_stored;
}

static void *store_until_stopped(void *argument)
{
    LastUses *uses = argument;
    uint64_t stored = 0;
    LOCK(&uses->lock);
    for (bool is_last = false; !is_last;) {
        for (double due = monotonic_seconds() + ROUND_SECONDS; !uses->is_stopping && monotonic_seconds() < due;)
            wait_until(&uses->stops, &uses->lock, due);
        is_last = uses->is_stopping;
        uint64_t noted = uses->noted;
        if (noted != stored && store_recent(uses))
            stored = noted;
    }
    return NULL;
}

LastUses *last_uses_start(Store *store)
{
    LastUses *uses = g_new(LastUses, 1);
    *uses = (LastUses){store, .recent = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_use, NULL)};
    pthread_mutex_init(&uses->lock, NULL);
    condition_init(&uses->stops);
    uses->thread = thread_start("last uses", store_until_stopped, uses);
    return uses;
}

void last_uses_stop(LastUses *uses)
{
    {
        LOCK(&uses->lock);
        uses->is_stopping = true;
        pthread_cond_signal(&uses->stops);
    }
    pthread_join(uses->thread, NULL);
    g_hash_table_unref(uses->recent);
    g_free(uses);
}
