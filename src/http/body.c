#include "http/body.h"

#include <stdlib.h>

#include "http/headers.h"
#include "support/files.h"

/* What control parses is on nobody's account. */
enum { MAX_BODY_BYTES = 64 << 20, MAX_CONTROL_BYTES = 256 << 10, SHORT_BYTES = 64 << 10 };

size_t body_limit(const Request *request)
{
    if (!request->route || !request->route->body)
        return DRAINED_BYTES;
    if (request->route->flags & ROUTE_CONTROL)
        return MAX_CONTROL_BYTES;
    return request->route->flags & ROUTE_TAKES_FILE ? MAX_UPLOAD_BYTES : MAX_BODY_BYTES;
}

size_t body_announced_size(const Request *request)
{
    const char *length = header_of(request, MHD_HTTP_HEADER_CONTENT_LENGTH);
    return length ? strtoull(length, NULL, 10) : 0;
}

static bool takes_file(const Request *request) { return request->route->flags & ROUTE_TAKES_FILE; }

/* Holds the place for a body of this size, and moves it to a file once it is long. */
static bool make_room(Request *request, size_t size, GError **error)
{
    if (size > body_limit(request))
        return fail(error, PROBLEM_TOO_LARGE, "the body is larger than the limit of %g MiB",
                    (double)body_limit(request) / (1 << 20));
    if (!request->route->body)
        return true;
    bool is_short = size <= SHORT_BYTES && !takes_file(request) && !request->upload;
    if (is_short)
        return true;
    if ((double)size > request->holding.amount.scratch) {
        Lack lack = account_upload_lack(request->holding.account, request->holding.amount.scratch, (double)size);
        if (lack)
            return refuse_for_lack(lack, error);
        holding_set(&request->holding, (Claim){.scratch = (double)size});
    }
    if (!request->upload && !(request->upload = scratch_file(store_folder(request->services->store), error)))
        return false;
    if (request->body->len)
        fwrite(request->body->data, 1, request->body->len, request->upload);
    g_byte_array_set_size(request->body, 0);
    return true;
}

bool body_begin(Request *request, GError **error)
{
    return make_room(request, body_announced_size(request), error);
}

bool body_take(Request *request, Form *form, const char *part, size_t size, size_t total, GError **error)
{
    if (!make_room(request, total, error))
        return false;
    if (form)
        return form_take(form, part, size, error);
    if (request->upload)
        return fwrite(part, 1, size, request->upload) == size || fail_io(error, "keep the upload");
    if (request->route->body)
        g_byte_array_append(request->body, (const guint8 *)part, (guint)size);
    return true;
}

bool body_prepare(Request *request, GError **error)
{
    if (request->upload && (fseek(request->upload, 0, SEEK_END) != 0 || ferror(request->upload)))
        return fail_io(error, "keep the upload");
    if (!request->upload || takes_file(request))
        return true;
    size_t size = (size_t)ftell(request->upload);
    if (!claim_memory(NULL, (double)size, error))
        return false;
    rewind(request->upload);
    g_byte_array_set_size(request->body, (guint)size);
    return fread(request->body->data, 1, size, request->upload) == size || fail_io(error, "read the body");
}

void body_put_away(Request *request)
{
    if (request->upload)
        g_free(g_byte_array_steal(request->body, NULL));
}
