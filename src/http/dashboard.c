/* The static files of web/. */
#include <string.h>

#include "http/routes.h"

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".svg", "image/svg+xml"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++)
        if (g_str_has_suffix(path, types[i][0]))
            return types[i][1];
    return "text/plain; charset=utf-8";
}

bool reply_dashboard(Request *request, const char *path)
{
    g_autofree char *wanted = g_strconcat("web", strcmp(path, "/") == 0 ? "/index.html" : path, NULL);
    const EmbeddedFile *file = embedded_files;
    while (file->path && strcmp(file->path, wanted) != 0)
        file++;
    if (!file->path || path[0] != '/')
        return false;
    g_autofree char *tag = g_strdup_printf("\"%s\"", file->checksum);
    bool is_cached =
        g_strcmp0(MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_IF_NONE_MATCH),
                  tag) == 0;
    reply_response(request, is_cached ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, type_of(wanted),
                   MHD_create_response_from_buffer(file->size, (void *)file->data, MHD_RESPMEM_PERSISTENT));
    MHD_add_response_header(request->response, MHD_HTTP_HEADER_ETAG, tag);
    return true;
}
