/* From a handler's text or file to a response. */
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "http/request.h"
#include "support/files.h"

enum { SPILLED_BYTES = 1 << 20, COMPRESSED_BYTES = 16 << 10, BLOCK_BYTES = 1 << 16 };

bool reply_response(Request *request, unsigned status, const char *type, struct MHD_Response *response)
{
    if (request->response)
        MHD_destroy_response(request->response);
    request->status = status;
    request->response = response;
    request->answer = (Claim){0};
    if (response && type)
        MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
    return response;
}

void reply_discard(Request *request)
{
    reply_response(request, 0, NULL, NULL);
    g_clear_pointer(&request->spill, fclose);
    request->writing = (Claim){0};
    request->looks_at = 0;
    request->revision[0] = '\0';
}

static bool is_cacheable(const Request *request, unsigned status)
{
    return status == MHD_HTTP_OK && strcmp(request->route->method, MHD_HTTP_METHOD_GET) == 0;
}

/* Weak, since it is the same with and without compression. */
static bool reply_tagged(Request *request, const char *type, Digester *digester, struct MHD_Response *response)
{
    g_autofree char *tag = g_strdup_printf("W/\"%s%.32s\"", request->revision, digester_finish(digester).text);
    bool is_known =
        is_cacheable(request, MHD_HTTP_OK) && request->known_tags && strstr(request->known_tags, tag + 2);
    return reply_response(request, is_known ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK, type, response) &&
           MHD_add_response_header(response, MHD_HTTP_HEADER_ETAG, tag) &&
           MHD_add_response_header(response, MHD_HTTP_HEADER_VARY, MHD_HTTP_HEADER_ACCEPT_ENCODING);
}

/* Compression is left out where there is no room for it. */
static bool reply_stream(Request *request, const char *type, FILE *file, bool compresses)
{
    g_auto(Claim) packing = {0};
    fseek(file, 0, SEEK_END);
    if (compresses && !claim_scratch(&packing, (double)ftell(file) / 2, NULL))
        return false;
    g_autoptr(FILE) packed = compresses ? scratch_file(store_folder(request->services->store), NULL) : NULL;
    gzFile packer = packed ? gzdopen(dup(fileno(packed)), "wb1") : NULL;
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    Digester digester;
    digester_start(&digester);
    rewind(file);
    for (size_t size; cost_go_on(NULL) && (size = fread(block, 1, BLOCK_BYTES, file));) {
        digester_add(&digester, block, size);
        if (packer)
            gzwrite(packer, block, (unsigned)size);
    }
    int failure = Z_OK;
    if (packer)
        gzerror(packer, &failure);
    bool is_packed = packer && gzclose(packer) == Z_OK && failure == Z_OK;
    FILE *sent = is_packed ? packed : file;
    fseek(sent, 0, SEEK_END);
    size_t size = (size_t)ftell(sent);
    rewind(sent);
    struct MHD_Response *response = NULL;
    if (fileno(sent) >= 0) {
        response = MHD_create_response_from_fd64(size, dup(fileno(sent)));
    } else {
        char *copy = g_malloc(size);
        response = MHD_create_response_from_buffer_with_free_callback(fread(copy, 1, size, sent), copy, g_free);
    }
    bool is_made = reply_tagged(request, type, &digester, response) &&
                   (!is_packed || MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_ENCODING, "gzip"));
    request->answer =
        fileno(sent) >= 0 && !cost_scratch_is_memory() ? (Claim){.scratch = (double)size} : (Claim){(double)size};
    return is_made;
}

FILE *reply_scratch(const Request *request, double bytes, GError **error)
{
    return claim_scratch(NULL, bytes, error) ? scratch_file(store_folder(request->services->store), error) : NULL;
}

bool reply_file(Request *request, const char *type, FILE *file)
{
    return reply_stream(request, type, file, request->accepts_gzip && !g_str_has_suffix(type, "zip"));
}

static void move_to_spill(const Request *request, GString *text, size_t size)
{
    ssize_t written = write(fileno(request->spill), text->str, size);
    g_string_erase(text, 0, MAX(written, 0));
}

bool reply_spill(Request *request, GString *text)
{
    if (text->len < request->looks_at + BLOCK_BYTES)
        return true;
    bool spills = is_cacheable(request, MHD_HTTP_OK) && (request->spill || text->len > SPILLED_BYTES);
    double spilled = request->spill ? (double)lseek(fileno(request->spill), 0, SEEK_CUR) : 0;
    /* More than is needed yet, so that the work has to start again only a few times. */
    double needed = spilled + (double)text->len, scratch = request->writing.scratch;
    if (claim_memory(&request->writing, 2 * (double)text->len, NULL) && spills && needed > scratch)
        claim_scratch(&request->writing, 1.5 * needed, NULL);
    /* Work that has changed something goes on without its claims, since its answer must arrive. */
    bool goes_on = cost_go_on(NULL);
    if (goes_on && spills && !request->spill)
        request->spill = scratch_file(store_folder(request->services->store), NULL);
    /* What a full disk does not take stays in memory, so that reads go on. The last character tells whether a comma
     * is due. */
    if (!goes_on)
        g_string_erase(text, 0, (gssize)text->len - 1);
    else if (request->spill)
        move_to_spill(request, text, text->len - 1);
    request->looks_at = text->len;
    return goes_on;
}

static void take_back_spill(Request *request, GString *text)
{
    g_autoptr(GMappedFile) start = g_mapped_file_new_from_fd(fileno(request->spill), false, NULL);
    if (start && g_mapped_file_get_length(start))
        g_string_prepend_len(text, g_mapped_file_get_contents(start), (gssize)g_mapped_file_get_length(start));
}

bool reply_text(Request *request, unsigned status, const char *type, GString *text)
{
    g_autoptr(GString) owned = text;
    if (!text || (status < MHD_HTTP_BAD_REQUEST && !cost_go_on(NULL)))
        return false;
    if (request->spill && is_cacheable(request, status)) {
        move_to_spill(request, text, text->len);
        if (!text->len)
            return reply_file(request, type, request->spill);
        if (!claim_memory(NULL, 2 * (double)lseek(fileno(request->spill), 0, SEEK_CUR), NULL))
            return false;
        take_back_spill(request, text);
    }
    if (is_cacheable(request, status) && request->accepts_gzip && text->len >= COMPRESSED_BYTES) {
        g_autoptr(FILE) memory = fmemopen(text->str, text->len, "r");
        return memory && reply_stream(request, type, memory, true);
    }
    Digester digester;
    digester_start(&digester);
    bool is_tagged = is_cacheable(request, status) || (status == MHD_HTTP_OK && *request->revision);
    digester_add(&digester, text->str, is_tagged ? text->len : 0);
    size_t size = text->len;
    struct MHD_Response *response = MHD_create_response_from_buffer_with_free_callback(
        size, g_string_free(g_steal_pointer(&owned), false), g_free);
    bool is_made = is_tagged ? reply_tagged(request, type, &digester, response)
                             : reply_response(request, status, type, response);
    request->answer.memory = (double)size;
    return is_made;
}

bool reply_empty(Request *request) { return reply_text(request, MHD_HTTP_NO_CONTENT, NULL, g_string_new(NULL)); }

bool reply_json_text(Request *request, GString *text)
{
    return text && reply_text(request, MHD_HTTP_OK, "application/json", g_string_append_c(text, '\n'));
}

/* What makes an answer long are its lists. */
static void out_spilling(Request *request, GString *out, json_t *value, unsigned depth)
{
    const char *name;
    json_t *member;
    if (!depth || !(json_is_object(value) || json_is_array(value))) {
        out_json(out, value);
        return;
    }
    out_open(out, json_is_array(value) ? '[' : '{');
    json_object_foreach (value, name, member) {
        out_key(out, name);
        out_spilling(request, out, member, depth - 1);
    }
    for (size_t i = 0; i < json_array_size(value) && reply_spill(request, out); i++)
        out_spilling(request, out, json_array_get(value, i), depth - 1);
    out_close(out, json_is_array(value) ? ']' : '}');
}

bool reply_json(Request *request, unsigned status, json_t *value)
{
    if (!value)
        return false;
    request_note_revision(request, value);
    GString *text = g_string_sized_new(1024);
    out_spilling(request, text, value, 2);
    json_decref(value);
    return reply_text(request, status, "application/json", g_string_append_c(text, '\n'));
}

bool reply_name(Request *request, const char *part, const char *extension)
{
    static const char *const kinds[] = {"mdp", "experiment", "job"};
    g_autofree char *record = request->id
                                  ? g_strdup_printf("%s-%" G_GINT64_FORMAT "%s", kinds[route_kind(request->route)],
                                                    request->id, *part ? "-" : "")
                                  : g_strdup("");
    g_autofree char *disposition = g_strdup_printf("attachment; filename=\"%s%s.%s\"", record, part, extension);
    return MHD_add_response_header(request->response, MHD_HTTP_HEADER_CONTENT_DISPOSITION, disposition);
}

bool reply_locate(Request *request, const char *collection, int64_t id)
{
    g_autofree char *location = g_strdup_printf("%sapi/v1/%s/%" G_GINT64_FORMAT, request->base_url, collection, id);
    request->status = MHD_HTTP_CREATED;
    MHD_add_response_header(request->response, MHD_HTTP_HEADER_LOCATION, location);
    return true;
}

static void write_problem(Request *request, const GError *error, json_t *members)
{
    unsigned status = (unsigned)error->code;
    g_autofree char *detail = g_utf8_make_valid(error->message, -1);
    g_autoptr(json_t) problem =
        json_pack("{ss ss si ss ss*}", "type", "about:blank", "title", MHD_get_reason_phrase_for(status), "status",
                  error->code, "detail", detail, "field", problem_field(error));
    json_object_update(problem, members);
    GString *text = g_string_new(NULL);
    out_json(text, problem);
    reply_text(request, status, "application/problem+json", g_string_append_c(text, '\n'));
    if (status == PROBLEM_UNAUTHORISED)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_WWW_AUTHENTICATE, "Bearer");
    if (status == PROBLEM_BUSY || status == PROBLEM_UNAVAILABLE)
        MHD_add_response_header(request->response, MHD_HTTP_HEADER_RETRY_AFTER, "2");
}

void reply_problem(Request *request, const GError *error) { write_problem(request, error, NULL); }

bool reply_problem_with(Request *request, json_t *members, GError **error)
{
    write_problem(request, *error, members);
    g_clear_error(error);
    return true;
}
