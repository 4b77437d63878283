#include "http/form.h"

#include <string.h>

#define FORM_TYPE MHD_HTTP_POST_ENCODING_MULTIPART_FORMDATA

enum { BUFFER_BYTES = 1 << 16, MAX_FIELD_BYTES = 64 << 20 };

struct Form {
    Request *request;
    struct MHD_PostProcessor *processor;
    GHashTable *fields; /* GString by name */
    char *file_name;
    size_t file_size;
    bool has_file;
    GError *error;
};

static bool is_parameter(const Form *form, const char *name)
{
    for (const Field *field = form->request->route->query; field->name; field++)
        if (g_strcmp0(field->name, name) == 0)
            return true;
    return false;
}

static bool take_field(Form *form, const char *name, const char *data, uint64_t offset, size_t size)
{
    GString *text = g_hash_table_lookup(form->fields, name);
    if (!text)
        g_hash_table_insert(form->fields, g_strdup(name), text = g_string_new(NULL));
    if (offset != text->len || text->len > MAX_FIELD_BYTES)
        return invalid(&form->error, "%s: the form's field comes twice, or is too long", name);
    return g_string_append_len(text, data, (gssize)size);
}

static enum MHD_Result take_part(void *argument, enum MHD_ValueKind kind, const char *name, const char *file_name,
                                 const char *type, const char *encoding, const char *data, uint64_t offset,
                                 size_t size)
{
    (void)kind, (void)type, (void)encoding;
    Form *form = argument;
    if (is_parameter(form, name))
        return take_field(form, name, data, offset, size);
    if (offset != form->file_size)
        return invalid(&form->error,
                       "the form must have one file beside the query parameters' fields; \"%.60s\" is a second",
                       name ? name : "");
    if (file_name && !form->file_name)
        form->request->query.upload.file_name = form->file_name =
            g_utf8_make_valid(file_name, (gssize)strnlen(file_name, MAX_NAME_BYTES / 3));
    form->has_file = true;
    form->file_size += size;
    return fwrite(data, 1, size, form->request->upload) == size || fail_io(&form->error, "keep the upload");
}

static void free_text(void *text) { g_string_free(text, true); }

/* libmicrohttpd takes all that follows the first "boundary=" for the boundary, and reads the header by itself. So
 * the header, which lies in the connection's buffer, is shortened to that one parameter. */
static bool keep_only_boundary(char *type)
{
    /* The first branch steps over other parameters' quoted values. */
    g_autoptr(GRegex) pattern =
        g_regex_new("\"(?:[^\"\\\\]|\\\\.)*+\"(*SKIP)(*FAIL)|;\\s*boundary=(\"[^\"]+\"|[^\\s\";][^\";]*)",
                    G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern, type, 0, &match))
        return false;
    g_autofree char *boundary = g_match_info_fetch(match, 1);
    g_snprintf(type, strlen(type) + 1, FORM_TYPE ";boundary=%s", g_strchomp(boundary));
    return true;
}

Form *form_open(Request *request)
{
    char *type =
        (char *)MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_CONTENT_TYPE);
    if (!type || g_ascii_strncasecmp(type, FORM_TYPE, strlen(FORM_TYPE)) != 0)
        return NULL;
    Form *form = g_new(Form, 1);
    *form = (Form){request, .fields = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_text)};
    if (keep_only_boundary(type))
        form->processor = MHD_create_post_processor(request->connection, BUFFER_BYTES, take_part, form);
    else
        (void)malformed(&form->error, "Content-Type: the form's boundary is missing");
    return form;
}

static bool refuse(Form *form, GError **error)
{
    if (!form->error)
        return malformed(error, "the multipart form is malformed or cut short");
    g_propagate_error(error, g_steal_pointer(&form->error));
    return false;
}

bool form_take(Form *form, const char *data, size_t size, GError **error)
{
    return (form->processor && MHD_post_process(form->processor, data, size) == MHD_YES) || refuse(form, error);
}

bool form_finish(Form *form, json_t *query, GError **error)
{
    if (!form->processor || MHD_destroy_post_processor(g_steal_pointer(&form->processor)) != MHD_YES || form->error)
        return refuse(form, error);
    if (!form->has_file)
        return malformed(error, "the form has no file, or another boundary than its Content-Type names");
    GHashTableIter fields;
    g_hash_table_iter_init(&fields, form->fields);
    for (void *name, *value; g_hash_table_iter_next(&fields, &name, &value);) {
        const char *text = g_strstrip(((GString *)value)->str);
        if (json_object_get(query, name))
            return invalid(error, "%s: is given both in the query and in the form", (char *)name);
        /* A browser sends the fields that were left empty, too. */
        if (*text && json_object_set_new(query, name, json_string(text)) != 0)
            return malformed(error, "%s: the form's field is not UTF-8", (char *)name);
    }
    return fields_read_query(form->request->route->query, query, &form->request->query, error);
}

void form_free(Form *form)
{
    g_clear_pointer(&form->processor, MHD_destroy_post_processor);
    g_hash_table_unref(form->fields);
    g_clear_error(&form->error);
    g_free(form->file_name);
    g_free(form);
}
