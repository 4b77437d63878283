#include "http/connections.h"

#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "support/sync.h"

/* A connection may hold a scratch file too, and the rest of the daemon needs some descriptors. */
enum { MOST_CONNECTIONS = 4096, OTHER_DESCRIPTORS = 256 };

typedef struct {
    int socket;
    GQueue *list; /* NULL once it has been told to close */
    GList link;
} Connection;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static GQueue lists[CONNECTION_STANDINGS];
static unsigned limit;

unsigned connections_limit(void)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = MAX(files.rlim_cur, MIN(files.rlim_max, 2 * MOST_CONNECTIONS + OTHER_DESCRIPTORS));
    setrlimit(RLIMIT_NOFILE, &files);
    return limit = (unsigned)MIN((MAX(files.rlim_cur, 2 * OTHER_DESCRIPTORS) - OTHER_DESCRIPTORS) / 2,
                                 MOST_CONNECTIONS);
}

static void move(Connection *connection, GQueue *list)
{
    if (connection->list)
        g_queue_unlink(connection->list, &connection->link);
    if ((connection->list = list))
        g_queue_push_tail_link(list, &connection->link);
}

static unsigned count(void)
{
    return lists[CONNECTION_STRANGE].length + lists[CONNECTION_KNOWN].length + lists[CONNECTION_SERVED].length;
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
    /* Some strangers stay, since every client is one at first. */
    GQueue *spare = lists[CONNECTION_STRANGE].length > limit / 8 || !lists[CONNECTION_KNOWN].length
                        ? &lists[CONNECTION_STRANGE]
                        : &lists[CONNECTION_KNOWN];
    if (count() >= limit / 4 * 3 && spare->length) {
        Connection *oldest = spare->head->data;
        shutdown(oldest->socket, SHUT_RDWR);
        move(oldest, NULL);
    }
    Connection *fresh = *context = g_new(Connection, 1);
    *fresh = (Connection){socket_of(connection), .link.data = fresh};
    move(fresh, &lists[CONNECTION_STRANGE]);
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

unsigned connections_count(void)
{
    LOCK(&lock);
    return count();
}
