/* Waits and streams keep their connections for long, so their number is capped: in all, and for each token so that
 * one client cannot take them from the others. */
#include "http/request.h"
#include "support/sync.h"

enum { MOST_HOLDS = 2048, MOST_PER_TOKEN = 512 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *by_token;
static unsigned total;

static unsigned count(int64_t token, int change)
{
    void *key = GSIZE_TO_POINTER((size_t)token);
    by_token = by_token ? by_token : g_hash_table_new(NULL, NULL);
    unsigned held = GPOINTER_TO_UINT(g_hash_table_lookup(by_token, key)) + (unsigned)change;
    total += (unsigned)change;
    if (held)
        g_hash_table_insert(by_token, key, GUINT_TO_POINTER(held));
    else
        g_hash_table_remove(by_token, key);
    return held;
}

bool request_hold(Request *request, GError **error)
{
    LOCK(&lock);
    unsigned most = MIN(MOST_HOLDS, request->services->most_connections / 2);
    if (request->is_held)
        return true;
    if (total >= most || count(request->principal.token, 0) >= MIN(MOST_PER_TOKEN, most / 4 * 3))
        return fail(error, PROBLEM_BUSY, "too many waits and event streams are open; close some");
    return (request->is_held = count(request->principal.token, 1));
}

void request_let_go(Request *request)
{
    LOCK(&lock);
    if (request->is_held)
        count(request->principal.token, -1);
}
