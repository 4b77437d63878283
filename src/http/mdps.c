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

/* The problem, with the members from which a client can ask its user which name is which. It takes the error. */
static bool reply_refused_names(Request *request, json_t *names, GError **error)
{
    g_autofree char *detail = g_utf8_make_valid((*error)->message, -1);
    g_autoptr(json_t) problem =
        json_pack("{ss ss si ss ss*}", "type", "about:blank", "title", MHD_get_reason_phrase_for(PROBLEM_INVALID),
                  "status", PROBLEM_INVALID, "detail", detail, "field", problem_field(*error));
    json_object_update(problem, names);
    g_clear_error(error);
    GString *text = g_string_new(NULL);
    out_json(text, problem);
    return reply_text(request, PROBLEM_INVALID, "application/problem+json", g_string_append_c(text, '\n'));
}

bool post_mdp(Request *request, GError **error)
{
    request->query.upload.scratch_folder = store_folder(request->services->store);
    request->query.upload.most_transitions = job_service_most_transitions(&request->services->job_service);
    g_autoptr(json_t) names = request->query.upload.refusal = json_object();
    g_autoptr(Upload) upload = upload_read(request->upload, &request->query.upload, error);
    if (!upload)
        return json_object_size(names) && (*error)->code == PROBLEM_INVALID &&
               reply_refused_names(request, names, error);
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
    Export export = {mdp->model, json_text_at(document, "name"), mdp->gamma};
    g_autoptr(FILE) file = claim_scratch(NULL, format->size(&export), error)
                               ? scratch_file(store_folder(request->services->store), error)
                               : NULL;
    return file && format->write(&export, file, error) && reply_file(request, format->media_type, file) &&
           reply_name(request, "", format->extension);
}

bool delete_mdp(Request *request, GError **error)
{
    return catalog_delete(&request->services->job_service.catalog, request->id, error) && reply_empty(request);
}

bool list_generators(Request *request, GError **error)
{
    (void)error;
    json_t *generators = generators_describe();
    return reply_json(
        request, MHD_HTTP_OK,
        json_pack("{so sI}", "generators", generators, "total", (json_int_t)json_array_size(generators)));
}
