/* The server itself, and signing in to it. */
#include "http/routes.h"

bool get_health(Request *request, GError **error)
{
    (void)error;
    return reply_json(request, MHD_HTTP_OK, json_pack("{ss}", "status", "ok"));
}

bool get_server(Request *request, GError **error)
{
    (void)error;
    return reply_json(request, MHD_HTTP_OK,
                      json_pack("{ss si ss so}", "version", PACKAGE_VERSION, "numerics", DYNPG_NUMERICS_VERSION,
                                "kernels", dynpg_kernels_name(), "spec_fields", fields_describe(spec_fields)));
}

static bool reply_cookie(Request *request, bool signs_in)
{
    g_autofree char *cookie = access_cookie(request->services->access, signs_in);
    return reply_empty(request) && MHD_add_response_header(request->response, MHD_HTTP_HEADER_SET_COOKIE, cookie);
}

bool post_session(Request *request, GError **error)
{
    (void)error;
    return reply_cookie(request, true);
}

bool delete_session(Request *request, GError **error)
{
    (void)error;
    return reply_cookie(request, false);
}
