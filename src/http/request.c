#include "http/request.h"

#include <string.h>

RecordKind route_kind(const Route *route)
{
    return strstr(route->path, "/mdps")          ? RECORD_MDP
           : strstr(route->path, "/experiments") ? RECORD_EXPERIMENT
                                                 : RECORD_JOB;
}

void request_note_revision(Request *request, const json_t *record)
{
    if (json_is_integer(json_object_get(record, "revision")))
        g_snprintf(request->revision, sizeof request->revision, "%" JSON_INTEGER_FORMAT "-",
                   json_integer_at(record, "revision"));
}

int64_t revision_in(const char *if_match)
{
    if (!if_match || strcmp(if_match, "*") == 0)
        return ANY_REVISION;
    const char *digits = if_match + strspn(if_match, "W/\"");
    /* What is no record's ETag matches no revision. */
    return digits[strspn(digits, "0123456789")] == '-' && *digits != '-' ? g_ascii_strtoll(digits, NULL, 10)
                                                                         : INT64_MAX;
}

json_t *request_json(const Request *request, GError **error)
{
    return json_parse_object((const char *)request->body->data, request->body->len, error);
}

Origin request_origin(Request *request, const char *more)
{
    if (request->idempotency_key) {
        Digester digester;
        digester_start(&digester);
        digester_add(&digester, request->path, strlen(request->path) + 1);
        digester_add(&digester, request->body->data, request->body->len);
        digester_add(&digester, more, more ? strlen(more) : 0);
        request->fingerprint = digester_finish(&digester);
    }
    return (Origin){request->principal.user, request->idempotency_key, request->fingerprint.text};
}

Span request_span(const Request *request, uint32_t total)
{
    uint64_t begin = MIN(request->query.page.offset, total);
    return (Span){(uint32_t)begin, (uint32_t)MIN(begin + request->query.page.limit, total)};
}
