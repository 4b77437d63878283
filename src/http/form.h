/* A multipart/form-data body, as browsers and curl -F send it: one file, and fields that count as query parameters.
 */
#ifndef HTTP_FORM_H
#define HTTP_FORM_H

#include "http/request.h"

typedef struct Form Form;

/* NULL if the body is not a form. The file goes to the request's upload. */
Form *form_open(Request *request);
bool form_take(Form *form, const char *data, size_t size, GError **error);

/* Adds the fields to the query object, and reads the request's query again. */
bool form_finish(Form *form, json_t *query, GError **error);
void form_free(Form *form);

#endif
