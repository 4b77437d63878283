#include "http/request.h"

#include <string.h>

RecordKind route_kind(const Route *route)
{
    return strstr(route->path, "/mdps")          ? RECORD_MDP
           : strstr(route->path, "/experiments") ? RECORD_EXPERIMENT
                                                 : RECORD_JOB;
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
