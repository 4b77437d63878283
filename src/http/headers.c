#include "http/headers.h"

#include <string.h>

enum { MAX_KEY_BYTES = 255 };

const char *header_of(const Request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

typedef struct {
    json_t *query;
    GError **error;
} Gathering;

static enum MHD_Result gather_parameter(void *argument, enum MHD_ValueKind kind, const char *name,
                                        const char *value)
{
    (void)kind;
    const Gathering *gathering = argument;
    if (json_object_get(gathering->query, name))
        return invalid(gathering->error, "%.100s: the query parameter is given twice", name);
    return !name[0] || json_object_set_new(gathering->query, name, json_string(value ? value : "")) == 0 ||
           malformed(gathering->error, "%.100s: the query parameter is not UTF-8", name);
}

/* Where users reach the dashboard, with a slash at its end. */
static char *base_url_of(const Request *request)
{
    const Services *services = request->services;
    if (services->public_url)
        return g_strconcat(services->public_url, g_str_has_suffix(services->public_url, "/") ? "" : "/", NULL);
    const char *host = header_of(request, MHD_HTTP_HEADER_HOST), *prefix = header_of(request, "X-Forwarded-Prefix");
    bool is_secure = services->has_tls || g_strcmp0(header_of(request, "X-Forwarded-Proto"), "https") == 0;
    char *url = g_strconcat(is_secure ? "https://" : "http://", host ? host : "localhost", prefix ? prefix : "",
                            prefix && g_str_has_suffix(prefix, "/") ? "" : "/", NULL);
    return g_strcanon(url, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-._~:/[]%", '_');
}

/* In a list such as "br, gzip; q=0.5", a weight of 0 refuses the coding. */
static bool accepts_gzip(const char *encodings)
{
    g_auto(GStrv) codings = g_strsplit(encodings ? encodings : "", ",", -1);
    for (size_t i = 0; codings[i]; i++) {
        g_auto(GStrv) parts = g_strsplit_set(codings[i], ";=", 3);
        if (parts[0] && g_ascii_strcasecmp(g_strstrip(parts[0]), "gzip") == 0)
            return g_strv_length(parts) < 3 || g_ascii_strtod(parts[2], NULL) > 0;
    }
    return false;
}

bool headers_read(Request *request, json_t *query, GError **error)
{
    const char *key = header_of(request, "Idempotency-Key");
    if (MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size >
        CONNECTION_BYTES / 2)
        return fail(error, PROBLEM_TOO_LARGE,
                    "the address and the headers take more than %d KiB; send a long initial in the file, or as a "
                    "field of a form",
                    CONNECTION_BYTES / 2 >> 10);
    if (key && (strlen(key) - 1 >= MAX_KEY_BYTES || !g_str_is_ascii(key)))
        return invalid(error, "Idempotency-Key: must be 1 to %d ASCII characters", MAX_KEY_BYTES);
    request->accepts_gzip = accepts_gzip(header_of(request, MHD_HTTP_HEADER_ACCEPT_ENCODING));
    request->known_tags = g_strdup(header_of(request, MHD_HTTP_HEADER_IF_NONE_MATCH));
    request->expected_revision = revision_in(header_of(request, MHD_HTTP_HEADER_IF_MATCH));
    request->idempotency_key = g_strdup(key);
    request->base_url = base_url_of(request);
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, gather_parameter,
                              &(Gathering){query, error});
    return !*error;
}
