#include "http/request.h"

#include <unistd.h>

bool reply_response(Request *request, unsigned status, const char *type, struct MHD_Response *response)
{
    if (request->response)
        MHD_destroy_response(request->response);
    request->status = status;
    request->response = response;
    if (response && type)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return response;
}

bool reply_text(Request *request, unsigned status, const char *type, GString *text)
{
    if (!text)
        return false;
    size_t size = text->len;
    return reply_response(
        request, status, type,
        MHD_create_response_from_buffer_with_free_callback(size, g_string_free(text, false), g_free));
}

bool reply_empty(Request *request) { return reply_text(request, MHD_HTTP_NO_CONTENT, NULL, g_string_new(NULL)); }

bool reply_json_text(Request *request, GString *text)
{
    return text && reply_text(request, MHD_HTTP_OK, "application/json", g_string_append_c(text, '\n'));
}

static GString *line_of(json_t *value)
{
    if (!value)
        return NULL;
    GString *text = g_string_sized_new(1024);
    out_json(text, value);
    json_decref(value);
    return g_string_append_c(text, '\n');
}

bool reply_json(Request *request, unsigned status, json_t *value)
{
    return reply_text(request, status, "application/json", line_of(value));
}

bool reply_file(Request *request, const char *type, const char *name, FILE *file)
{
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s\"", name);
    fseek(file, 0, SEEK_END);
    return reply_response(request, MHD_HTTP_OK, type,
                          MHD_create_response_from_fd64((uint64_t)ftell(file), dup(fileno(file)))) &&
           MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
}

bool reply_created(Request *request, const char *collection, json_t *resource)
{
    g_autofree char *location =
        g_strdup_printf("%s/%" JSON_INTEGER_FORMAT, collection, json_integer_at(resource, "id"));
    return reply_json(request, MHD_HTTP_CREATED, resource) &&
           MHD_add_response_header(request->response, MHD_HTTP_HEADER_LOCATION, location);
}

void reply_problem(Request *request, const GError *error)
{
    unsigned status = (unsigned)error->code;
    g_autofree char *detail = g_utf8_make_valid(error->message, -1);
    json_t *problem = json_pack("{ss ss si ss}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status),
                                "status", error->code, "detail", detail);
    reply_text(request, status, "application/problem+json", line_of(problem));
    if (status == PROBLEM_UNAUTHORISED)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (status == PROBLEM_BUSY || status == PROBLEM_UNAVAILABLE)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_RETRY_AFTER, "2");
}

json_t *request_json(const Request *request, GError **error)
{
    return json_parse_object((const char *)request->body->data, request->body->len, error);
}

Span request_span(const Request *request, uint32_t total)
{
    uint64_t begin = MIN(request->query.page.offset, total);
    return (Span){(uint32_t)begin, (uint32_t)MIN(begin + request->query.page.limit, total)};
}
