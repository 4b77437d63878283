/* The HTTP server. */
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H

#include "http/request.h"

typedef struct Server Server;

/* Serves on a listening socket, which it takes over. The services must outlive it. */
Server *server_start(int socket, const Services *services, GError **error);

/* Answers what is under way, and frees the server. The parking must be closed first. */
void server_stop(Server *server);

#endif
