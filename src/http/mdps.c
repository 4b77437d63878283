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

bool get_solution(Request *request, GError **error)
{
    const Catalog *catalog = &request->services->catalog;
    DynpgHost host = scheduler_host(request->services->scheduler);
    g_autoptr(Lease) mdp_lease = NULL;
    g_autoptr(Lease) solution_lease = NULL;
    const StoredMdp *mdp = catalog_mdp(catalog, request->id, &mdp_lease, error);
    double gamma = mdp && isnan(request->query.gamma) ? mdp->gamma : request->query.gamma;
    const DynpgSolution *solution =
        mdp ? catalog_solution(catalog, mdp, gamma, &host, &solution_lease, error) : NULL;
    if (!solution)
        return false;

    const Model *model = mdp->model;
    Span span = request_span(request, model->mdp.state_count);
    g_autoptr(json_t) head = json_pack("{sf so si}", "gamma", gamma, "error_bound",
                                       json_number_or_null(solution->error_bound), "total", model->mdp.state_count);
    GString *out = g_string_new("{");
    out_members(out, head);
    out_key(out, "states");
    out_labels(out, &model->states, span.begin, span.end);
    out_key(out, "values");
    out_numbers(out, solution->values + span.begin, span.end - span.begin);
    out_key(out, "greedy");
    out_open(out, '[');
    for (uint32_t s = span.begin; s < span.end; s++)
        if (model->mdp.action_count[s])
            out_label(out, model_action(model, model->mdp.first_pair[s] + solution->greedy[s]));
        else
            out_null(out);
    return reply_json_text(request, g_string_append(out, "]}"));
}

bool list_generators(Request *request, GError **error)
{
    (void)error;
    json_t *generators = generators_describe();
    return reply_json(
        request, MHD_HTTP_OK,
        json_pack("{so sI}", "generators", generators, "total", (json_int_t)json_array_size(generators)));
}
