/* What a request's headers and query say. The HTTP threads call these. */
#ifndef HTTP_HEADERS_H
#define HTTP_HEADERS_H

#include "http/request.h"

/* The request's line and headers may take half of a connection's memory, which leaves room for those of the answer.
 */
enum { CONNECTION_BYTES = 64 << 10 };

/* NULL if it is absent. */
const char *header_of(const Request *request, const char *name);

/* Fills in the request's members that come from headers, and adds its parameters to the query, as texts. */
bool headers_read(Request *request, json_t *query, GError **error);

#endif
