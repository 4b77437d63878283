#include "store/mdps.h"

#include "formats/generators/generator.h"

#include "http/routes.h"
#include "support/files.h"

static json_t *mdp_document(const Request *request, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot ? mdps_get(snapshot, id, error) : NULL;
}

bool post_mdp(Request *request, GError **error)
{
    request->query.upload.scratch_folder = store_folder(request->services->store);
    g_autoptr(Upload) upload = upload_read(request->upload, &request->query.upload, error);
    int64_t id = upload ? catalog_add(&request->services->catalog, upload, error) : 0;
    return id && reply_created(request, "mdps", mdp_document(request, id, error));
}

bool list_mdps(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot && reply_json(request, MHD_HTTP_OK, mdps_list(snapshot, request->query.page, error));
}

bool get_mdp(Request *request, GError **error)
{
    return reply_json(request, MHD_HTTP_OK, mdp_document(request, request->id, error));
}

bool get_definition(Request *request, GError **error)
{
    g_autoptr(Lease) lease = NULL;
    g_autoptr(json_t) document = mdp_document(request, request->id, error);
    const StoredMdp *mdp = document ? catalog_mdp(&request->services->catalog, request->id, &lease, error) : NULL;
    g_autoptr(FILE) file = mdp ? scratch_file(store_folder(request->services->store), error) : NULL;
    const Format *format = format_to_write(request->query.format);
    g_autofree char *name = g_strdup_printf("mdp-%" G_GINT64_FORMAT ".%s", request->id, format->extension);
    return file && format->write(&(Export){mdp->model, json_text_at(document, "name"), mdp->gamma}, file, error) &&
           reply_file(request, format->media_type, name, file);
}

bool delete_mdp(Request *request, GError **error)
{
    return catalog_delete(&request->services->catalog, request->id, error) && reply_empty(request);
}

bool list_generators(Request *request, GError **error)
{
    (void)error;
    json_t *generators = generators_describe();
    return reply_json(
        request, MHD_HTTP_OK,
        json_pack("{so sI}", "generators", generators, "total", (json_int_t)json_array_size(generators)));
}
