/* The OpenAPI description: the schemas of schema/openapi.json, with paths from the route table and bodies from the
 * tables of fields. */
#include <string.h>

#include "http/routes.h"
#include "scheduler/batch.h"
#include "spec/kind.h"

static json_t *reference(const char *name)
{
    return json_pack("{so}", "$ref", json_sprintf("#/components/schemas/%s", name));
}

static json_t *new_object(void)
{
    return json_pack("{ss s{} sb}", "type", "object", "properties", "additionalProperties", false);
}

static json_t *or_null(json_t *schema)
{
    json_t *type = json_object_get(schema, "type");
    if (json_is_string(type))
        json_object_set_new(schema, "type", json_pack("[Os]", type, "null"));
    json_array_append_new(json_object_get(schema, "enum"), json_null());
    return schema;
}

/* In a request, null stands for a member that is left out. */
static json_t *as_request(json_t *schema)
{
    const char *name;
    json_t *member;
    json_object_foreach (json_object_get(schema, "properties"), name, member) {
        const json_t *required = json_object_get(schema, "required");
        bool is_required = false;
        for (size_t i = 0; i < json_array_size(required); i++)
            is_required |= strcmp(json_string_value(json_array_get(required, i)), name) == 0;
        as_request(is_required ? member : or_null(member));
    }
    return schema;
}

static json_t *add_fields(json_t *schema, const Field *fields)
{
    for (const Field *field = fields; field->name; field++) {
        g_auto(GStrv) path = g_strsplit(field->name, ".", 2);
        json_t *properties = json_object_get(schema, "properties");
        if (path[1] && !json_object_get(properties, path[0]))
            json_object_set_new(properties, path[0], new_object());
        json_t *member = field_schema(field);
        if (field->flags & FIELD_GROUP)
            json_object_update_new(member, new_object());
        json_object_set_new(path[1] ? json_object_get(json_object_get(properties, path[0]), "properties")
                                    : properties,
                            path[path[1] != NULL], member);
        if (field->flags & FIELD_REQUIRED && !field->excluded) {
            json_object_update_missing_new(schema, json_pack("{s[]}", "required"));
            json_array_append_new(json_object_get(schema, "required"), json_string(field->name));
        }
    }
    return schema;
}

static json_t *request_of(json_t *schema, const Field *fields) { return as_request(add_fields(schema, fields)); }

static json_t *content_of(const char *name)
{
    if (strchr(name, '/') || strcmp(name, "File") == 0)
        return json_pack("{s{}}", strchr(name, '/') ? name : "*/*");
    return json_pack("{s{so}}", "application/json", "schema", reference(name));
}

static bool streams_to_an_end(const Route *route) { return g_str_has_suffix(route->path, "{id}/events"); }

static json_t *header_parameter(const char *name)
{
    return json_pack("{ss ss s{ss}}", "name", name, "in", "header", "schema", "type", "string");
}

/* Of a format other than JSON. */
static const char *media_type_of(const char *format)
{
    return strcmp(format, "csv") == 0     ? "text/csv"
           : strcmp(format, "latex") == 0 ? "text/x-tex"
                                          : "application/zip";
}

static json_t *responses_of(const Route *route)
{
    json_t *responses = json_pack("{s{ss s{s{so}}}}", "default", "description", "A problem", "content",
                                  "application/problem+json", "schema", reference("Problem"));
    bool creates = route->answer && route->answer[0] == '*';
    json_t *content = route->answer ? content_of(route->answer + creates) : NULL;
    for (const Field *field = route->query; field->name; field++) {
        if (strcmp(field->name, "dry_run") == 0)
            json_object_set_new(responses, "200",
                                json_pack("{ss so}", "description", "A dry run", "content",
                                          content_of(route_kind(route) == RECORD_JOB ? "DryRun" : "DryRuns")));
        for (size_t i = 1; !creates && strcmp(field->name, "format") == 0 && field->choices[i]; i++)
            json_object_set_new(content, media_type_of(field->choices[i]), json_object());
    }
    if (streams_to_an_end(route))
        json_object_set_new(responses, "204",
                            json_pack("{ss}", "description", "It has ended, as Last-Event-ID shows to be known"));
    json_object_set_new(responses,
                        !content  ? "204"
                        : creates ? "201"
                                  : "200",
                        json_pack("{ss so*}", "description", route->summary, "content", content));
    return responses;
}

static json_t *body_of(const Route *route)
{
    json_t *content = content_of(route->body);
    if (route->flags & ROUTE_TAKES_FILE && json_object_get(content, "application/json"))
        json_object_set_new(content, "application/zip", json_object());
    return json_pack("{so}", "content", content);
}

static json_t *operation_of(const Route *route)
{
    static const char *const needs[] = {
        "no token", "any token", "an invitation's token", "a viewer, or a share link of its experiment",
        "a viewer", "a member",  "its owner or an admin", "an admin"};
    json_t *parameters = json_array();
    if (strchr(route->path, '{'))
        json_array_append_new(parameters, json_pack("{ss ss sb s{ss}}", "name", "id", "in", "path", "required",
                                                    true, "schema", "type", "integer"));
    for (const Field *field = route->query; field->name; field++)
        json_array_append_new(parameters, json_pack("{ss ss sb so}", "name", field->name, "in", "query", "required",
                                                    field->flags & FIELD_REQUIRED, "schema", field_schema(field)));
    if (route->answer && route->answer[0] == '*')
        json_array_append_new(parameters, header_parameter("Idempotency-Key"));
    if (streams_to_an_end(route))
        json_array_append_new(parameters, header_parameter("Last-Event-ID"));
    return json_pack("{ss so so so* so* so}", "summary", route->summary, "description",
                     json_sprintf("Needs %s.", needs[route->need]), "parameters", parameters, "requestBody",
                     route->body ? body_of(route) : NULL, "security",
                     route->need == NEED_NOTHING ? json_array() : NULL, "responses", responses_of(route));
}

static void add_specs(json_t *schemas)
{
    const Field *const kinds[] = {trained_kind.fields, external_kind.fields};
    json_t *stored = json_array(), *planned = json_array(), *posted = json_array();
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_array_append_new(stored, add_fields(new_object(), kinds[i]));
        /* A dry run stores no model, so it shows a generator's call. */
        json_array_append_new(planned, add_fields(new_object(), kinds[i]));
        json_set_path(json_array_get(planned, i), "properties.mdp.type", json_pack("[ss]", "integer", "object"));
        json_array_append_new(posted, request_of(add_fields(new_object(), kinds[i]), job_labelling_fields));
    }
    json_object_update_new(schemas, json_pack("{s{so} s{so} s{so}}", "Spec", "oneOf", stored, "PlannedSpec",
                                              "oneOf", planned, "NewJob", "oneOf", posted));
}

bool get_openapi(Request *request, GError **error)
{
    const EmbeddedFile *file = embedded_files;
    while (strcmp(file->path, "schema/openapi.json") != 0)
        file++;
    json_t *document = json_parse_object(file->data, file->size, error), *paths = json_object();
    json_t *schemas = json_at_path(document, "components.schemas");
    add_specs(schemas);
    json_object_update_new(schemas,
                           json_pack("{so so so so so so so}", "Failure", request_of(new_object(), failure_fields),
                                     "Labelling", request_of(new_object(), labelling_fields), "JobLabelling",
                                     request_of(new_object(), job_labelling_fields), "ExperimentLabelling",
                                     request_of(new_object(), experiment_labelling_fields), "NewToken",
                                     request_of(new_object(), token_fields), "Acceptance",
                                     request_of(new_object(), acceptance_fields), "NewShare",
                                     request_of(new_object(), share_fields)));
    for (const Route *route = routes; route->method; route++) {
        g_autofree char *method = g_ascii_strdown(route->method, -1);
        json_object_update_missing_new(paths, json_pack("{s{}}", route->path));
        json_object_set_new(json_object_get(paths, route->path), method, operation_of(route));
    }
    json_object_set_new(document, "paths", paths);
    json_object_set_new(json_object_get(document, "info"), "version", json_string(PACKAGE_VERSION));
    json_object_set_new(document, "servers",
                        json_pack("[{ss#}]", "url", request->base_url, (int)strlen(request->base_url) - 1));
    return reply_json(request, MHD_HTTP_OK, document);
}
