/* Keeps idle and slow clients from using up the connections. When they run short, the one that has gone longest
 * without a request being served is closed, unauthenticated ones first. The HTTP threads call these. */
#ifndef HTTP_CONNECTIONS_H
#define HTTP_CONNECTIONS_H

#include <microhttpd.h>
#include <stdbool.h>

/* Before the server starts with so many places, and after it has stopped. */
void connections_start(unsigned places);
void connections_stop(void);

/* An MHD_NotifyConnectionCallback. */
void connections_notify(void *unused, struct MHD_Connection *connection, void **context,
                        enum MHD_ConnectionNotificationCode code);

typedef enum { CONNECTION_STRANGE, CONNECTION_KNOWN, CONNECTION_SERVED, CONNECTION_STANDINGS } Standing;

/* CONNECTION_KNOWN notes that it has shown a valid token or sent more of a body. CONNECTION_SERVED notes that it is
 * being served, and must stay open. */
void connections_note(struct MHD_Connection *connection, Standing standing);

/* Whether the client has closed its side. A suspended connection does not notice that by itself. */
bool connection_is_closed(struct MHD_Connection *connection);

/* Whether connections should close after their answers, and leave their places to those who wait. */
bool connections_are_crowded(void);

unsigned connections_count(void);

#endif
