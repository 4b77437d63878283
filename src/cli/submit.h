#ifndef CLI_SUBMIT_H
#define CLI_SUBMIT_H

#include "cli/client.h"
#include "cli/models.h"

/* Stores the new models and queues the request, with its forecast and warnings. Returns the job or experiment that
 * was made; after a dry run, NULL without an error. */
json_t *submit(Client *client, Models *models, json_t *request, bool is_dry_run, GError **error);

#endif
