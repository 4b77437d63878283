/* The HTTP server. */
#ifndef HTTP_SERVER_H
#define HTTP_SERVER_H

#include "http/request.h"

typedef struct Server Server;

typedef struct {
    char *certificate, *key; /* PEM texts; both NULL for plain HTTP */
    char *strict_transport;  /* the value of Strict-Transport-Security, or NULL to send none */
} Tls;

/* Serves on a listening socket, which it takes over. The services and tls must outlive it. */
Server *server_start(int socket, const Services *services, const Tls *tls, GError **error);

/* Answers what is under way, and frees the server. The parking must be closed first. */
void server_stop(Server *server);

#endif
