#ifndef HTTP_LISTEN_H
#define HTTP_LISTEN_H

#include "support/problem.h"

typedef struct {
    int socket;
    char address[80]; /* HOST:PORT as a browser on this machine reaches it, with the port that was bound */
    bool is_loopback;
} Endpoint;

/* Listens on HOST:PORT or [HOST]:PORT. Port 0 takes any free one. */
bool endpoint_open(const char *where, Endpoint *endpoint, GError **error);

#endif
