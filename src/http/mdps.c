#include "store/mdps.h"

#include "formats/generators/generator.h"

#include "http/routes.h"
#include "support/files.h"
#include "support/json_out.h"

static json_t *mdp_document(const Request *request, int64_t id, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot ? mdps_get(snapshot, id, error) : NULL;
}

bool post_mdp(Request *request, GError **error)
{
    request->query.upload.scratch_folder = store_folder(request->services->store);
    request->query.upload.most_transitions = job_service_most_transitions(&request->services->job_service);
    g_autoptr(json_t) names = request->query.upload.refusal = json_object();
    g_autoptr(Upload) upload = upload_read(request->upload, &request->query.upload, error);
    if (!upload)
        /* From these a client can ask its user which name is which. */
        return json_object_size(names) && (*error)->code == PROBLEM_INVALID &&
               reply_problem_with(request, names, error);
    g_autofree char *content = g_strdup_printf("%s %a %s", json_text_at(upload->facts, "hash"), upload->gamma,
                                               upload->name ? upload->name : "");
    Origin origin = request_origin(request, content);
    int64_t id =
        catalog_add(&request->services->job_service.catalog, upload, &origin, &(Details){upload->name}, error);
    return id && reply_json(request, MHD_HTTP_OK, mdp_document(request, id, error)) &&
           reply_locate(request, "mdps", id);
}

bool edit_mdp(Request *request, GError **error) { return edit_record(request, error) && get_mdp(request, error); }

bool list_mdps(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, error);
    return snapshot && reply_json(request, MHD_HTTP_OK,
                                  mdps_list(snapshot, &request->query.filter, request->query.page, error));
}

bool get_mdp(Request *request, GError **error)
{
    return reply_json(request, MHD_HTTP_OK, mdp_document(request, request->id, error));
}

bool get_definition(Request *request, GError **error)
{
    g_autoptr(Lease) lease = NULL;
    g_autoptr(json_t) document = mdp_document(request, request->id, error);
    const StoredMdp *mdp =
        document ? catalog_mdp(&request->services->job_service.catalog, request->id, &lease, error) : NULL;
    if (!mdp)
        return false;
    const Format *format = format_to_write(request->query.format);
    Export export = {mdp->model, json_text_at(document, "name"), mdp->gamma, json_member(document, "grid")};
    g_autoptr(FILE) file = claim_scratch(NULL, format->size(&export), error)
                               ? scratch_file(store_folder(request->services->store), error)
                               : NULL;
    return file && format->write(&export, file, error) && reply_file(request, format->media_type, file) &&
           reply_name(request, "", format->extension);
}

/* Adds to the refusal the jobs that stand in the way, and whose they are. */
static bool reply_in_use(Request *request, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(request->services->store, NULL);
    g_autoptr(json_t) users = snapshot ? mdps_users(snapshot, request->id, request->principal.user, NULL) : NULL;
    json_int_t others = json_integer_at(users, "others");
    if (!users)
        return false;
    if (others) {
        g_autoptr(GError) refusal = g_steal_pointer(error);
        (void)fail(error, PROBLEM_CONFLICT,
                   "%s. %" JSON_INTEGER_FORMAT " of them %s not yours, such as job %" JSON_INTEGER_FORMAT " of %s",
                   refusal->message, others, others == 1 ? "is" : "are",
                   json_integer_at(json_array_get(json_object_get(users, "jobs"), 0), "id"),
                   json_text_at(json_array_get(json_object_get(users, "jobs"), 0), "owner"));
    }
    return reply_problem_with(request, users, error);
}

bool delete_mdp(Request *request, GError **error)
{
    if (catalog_delete(&request->services->job_service.catalog, request->id, error))
        return reply_empty(request);
    return (*error)->code == PROBLEM_CONFLICT && reply_in_use(request, error);
}

bool list_generators(Request *request, GError **error)
{
    (void)error;
    json_t *generators = generators_describe();
    return reply_json(
        request, MHD_HTTP_OK,
        json_pack("{so sI}", "generators", generators, "total", (json_int_t)json_array_size(generators)));
}
