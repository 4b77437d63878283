#include "http/connections.h"

#include <poll.h>
#include <sys/socket.h>

#include "support/sync.h"

/* The newest of each standing get some time to speak or listen. With few places, a burst of clients would otherwise
 * push each other out. */
enum { SPARED = 64 };
static const double grace_seconds = 1;

typedef struct {
    int socket;
    GQueue *list; /* NULL once it has been told to close */
    GList link;
    double since; /* it joined the list */
} Connection;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue lists[CONNECTION_STANDINGS];
static unsigned limit; /* 0 once stopped */
static pthread_cond_t is_crowded;
static pthread_t usher;

static void move(Connection *connection, GQueue *list)
{
    if (connection->list)
        g_queue_unlink(connection->list, &connection->link);
    if ((connection->list = list))
        g_queue_push_tail_link(list, &connection->link);
    connection->since = monotonic_seconds();
}

static unsigned count(void)
{
    return lists[CONNECTION_STRANGE].length + lists[CONNECTION_KNOWN].length + lists[CONNECTION_SERVED].length;
}

static bool lacks_room(void) { return count() > limit * 3 / 4; }

/* With the lock. Returns whether it has closed one. */
static bool close_oldest(Standing standing)
{
    Connection *oldest = g_queue_peek_head(&lists[standing]);
    if (!oldest || (lists[standing].length <= SPARED && monotonic_seconds() < oldest->since + grace_seconds))
        return false;
    shutdown(oldest->socket, SHUT_RDWR);
    move(oldest, NULL);
    return true;
}

/* With the lock. Some strangers stay, since every client is one at first. */
static void make_room(void)
{
    while (lacks_room()) {
        bool has_many_strangers = lists[CONNECTION_STRANGE].length > limit / 8 || !lists[CONNECTION_KNOWN].length;
        if (!close_oldest(has_many_strangers ? CONNECTION_STRANGE : CONNECTION_KNOWN))
            return;
    }
}

/* With all places taken nobody is accepted, so nothing else would notice that a grace has ended. */
static void *keep_making_room(void *unused)
{
    (void)unused;
    LOCK(&lock);
    while (limit) {
        make_room();
        wait_until(&is_crowded, &lock, monotonic_seconds() + (lacks_room() ? grace_seconds / 10 : 3600));
    }
    return NULL;
}

void connections_start(unsigned places)
{
    limit = places;
    condition_init(&is_crowded);
    usher = thread_start("connections", keep_making_room, NULL);
}

void connections_stop(void)
{
    {
        LOCK(&lock);
        limit = 0;
        pthread_cond_signal(&is_crowded);
    }
    pthread_join(usher, NULL);
}

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

void connections_notify(void *unused, struct MHD_Connection *connection, void **context,
                        enum MHD_ConnectionNotificationCode code)
{
    (void)unused;
    LOCK(&lock);
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        move(*context, NULL);
        g_free(*context);
        return;
    }
    Connection *fresh = *context = g_new(Connection, 1);
    *fresh = (Connection){socket_of(connection), .link.data = fresh};
    move(fresh, &lists[CONNECTION_STRANGE]);
    make_room();
    if (lacks_room())
        pthread_cond_signal(&is_crowded);
}

void connections_note(struct MHD_Connection *connection, Standing standing)
{
    Connection *known = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    LOCK(&lock);
    if (known && known->list)
        move(known, &lists[standing]);
}

bool connection_is_closed(struct MHD_Connection *connection)
{
    return poll(&(struct pollfd){socket_of(connection), POLLRDHUP, 0}, 1, 0) > 0;
}

bool connections_are_crowded(void)
{
    LOCK(&lock);
    return lacks_room();
}

unsigned connections_count(void)
{
    LOCK(&lock);
    return count();
}
