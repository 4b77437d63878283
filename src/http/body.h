/* Taking in a request's body. A long one waits in a scratch file, so that connections hold little memory. */
#ifndef HTTP_BODY_H
#define HTTP_BODY_H

#include "http/form.h"

/* Closing a connection with unread data can destroy the answer, so a refused body is read if it is small. */
enum { DRAINED_BYTES = 4 << 20 };

size_t body_limit(const Request *request);
size_t body_announced_size(const Request *request);

/* On an HTTP thread: before the first byte, and for each part, with the size that the body has with it. The form
 * may be NULL. */
bool body_begin(Request *request, GError **error);
bool body_take(Request *request, Form *form, const char *part, size_t size, size_t total, GError **error);

/* Before each run of the handler: a file is at its end, and any other body in request->body. */
bool body_prepare(Request *request, GError **error);

/* After each run of the handler: frees what body_prepare has read. */
void body_put_away(Request *request);

#endif
