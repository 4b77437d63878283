/* The API, over libcurl. Paths are those under /api/v1. A refusal becomes an error with its status and detail, and
 * a server that cannot be reached is PROBLEM_UNAVAILABLE. */
#ifndef CLI_CLIENT_H
#define CLI_CLIENT_H

#include <curl/curl.h>

#include "cli/notices.h"
#include "cli/target.h"
#include "support/files.h"

typedef struct {
    Options *options;
    gboolean wants_json;
    Target target; /* chosen at the first request, unless it is set */
    long timeout;  /* for a request, in seconds; 0 for none */
    Notices *notices;
    CURL *curl;
} Client;

/* With the command's own options, to which more can be added until they are parsed. */
Client *client_new(const GOptionEntry *entries);
void client_free(Client *client);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Client, client_free)

/* As options_parse, with the options that all client commands have. */
bool client_parse(Client *client, int *argc, char ***argv, const char *arguments, const char *summary);

/* The query is an object of texts. It and the body may be NULL. */
json_t *client_get(Client *client, const char *path, const json_t *query, GError **error);
json_t *client_send(Client *client, const char *method, const char *path, const json_t *body, GError **error);
json_t *client_post(Client *client, const char *path, const json_t *query, const json_t *body, GError **error);

/* Posts a form of the file and the texts. The name may be NULL. */
json_t *client_upload(Client *client, const char *path, FILE *file, const char *name, const json_t *texts,
                      GError **error);

bool client_download(Client *client, const char *path, const json_t *query, FILE *file, GError **error);

#endif
