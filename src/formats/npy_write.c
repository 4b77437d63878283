#include <string.h>

#include "formats/npy.h"
#include "support/cost.h"

/* A member as libzip pulls it: the header, then item after item. */
typedef struct {
    const NpyMember *member;
    GString *pending;
    size_t items_left, size;
} Feed;

static GString *header_of(const NpyMember *member)
{
    GString *header = g_string_new_len("\x93NUMPY\1\0\0\0", 10);
    g_string_append_printf(header, "{'descr': '%s', 'fortran_order': %s, 'shape': (", member->type,
                           member->shape.is_fortran ? "True" : "False");
    for (size_t i = 0; i < member->shape.rank; i++)
        g_string_append_printf(header, "%zu, ", member->shape.extent[i]);
    g_string_append(header, "), }");
    g_string_append_printf(header, "%*s\n", (int)(63 - header->len % 64), "");
    header->str[8] = (char)(header->len - 10);
    return header;
}

static size_t pull(Feed *feed, void *data, size_t room)
{
    const NpyMember *member = feed->member;
    size_t before = feed->pending->len,
           items = before < room ? MIN(feed->items_left, (room - before) / member->item_size + 1) : 0;
    char *item = g_string_set_size(feed->pending, before + items * member->item_size)->str + before;
    memset(item, 0, items * member->item_size);
    for (feed->items_left -= items; items--; item += member->item_size)
        member->fill(member->context, item);
    size_t size = MIN(room, feed->pending->len);
    memcpy(data, feed->pending->str, size);
    g_string_erase(feed->pending, 0, (gssize)size);
    return size;
}

static zip_int64_t serve_feed(void *argument, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    Feed *feed = argument;
    switch (command) {
    case ZIP_SOURCE_READ:
        return cost_go_on(NULL) ? (zip_int64_t)pull(feed, data, size) : -1;
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_READ}, data, size);
    case ZIP_SOURCE_STAT:
        /* A fixed date, so that equal arrays give equal files. */
        *(zip_stat_t *)data =
            (zip_stat_t){.valid = ZIP_STAT_SIZE | ZIP_STAT_MTIME, .size = feed->size, .mtime = 86400 * 3660};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_FREE:
        g_string_free(feed->pending, true);
        g_free(feed);
        return 0;
    default:
        return 0;
    }
}

/* Lets libzip write into a file that is already open. */
static zip_int64_t serve_file(void *file, void *data, zip_uint64_t size, zip_source_cmd_t command)
{
    const zip_source_args_seek_t *seek = data;
    switch (command) {
    case ZIP_SOURCE_WRITE:
        return fwrite(data, 1, size, file) == size ? (zip_int64_t)size : -1;
    case ZIP_SOURCE_SEEK_WRITE:
        return fseek(file, seek->offset, seek->whence);
    case ZIP_SOURCE_TELL_WRITE:
        return ftell(file);
    case ZIP_SOURCE_COMMIT_WRITE:
        return fflush(file);
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&(zip_error_t){.zip_err = ZIP_ER_WRITE}, data, size);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_WRITABLE;
    default:
        return 0;
    }
}

static bool add_member(zip_t *zip, const NpyMember *member)
{
    Feed *feed = g_new(Feed, 1);
    *feed = (Feed){member, header_of(member), member->shape.size};
    feed->size = feed->pending->len + member->shape.size * member->item_size;
    g_autofree char *name = g_strconcat(member->name, ".npy", NULL);
    zip_source_t *source = zip_source_function(zip, serve_feed, feed);
    zip_int64_t index = source ? zip_file_add(zip, name, source, 0) : -1;
    if (index < 0)
        zip_source_free(source);
    /* Texts are mostly padding. Numbers would gain little, at ten times the time. */
    bool is_text = member->type[1] == 'U';
    return index >= 0 && zip_set_file_compression(zip, (zip_uint64_t)index, is_text ? ZIP_CM_DEFLATE : ZIP_CM_STORE,
                                                  is_text) == 0;
}

bool npz_write(const NpyMember *members, size_t count, FILE *file, GError **error)
{
    for (size_t i = 0; i < count; i++)
        if (members[i].shape.size * members[i].item_size > MAX_ARRAY_BYTES)
            return invalid(error, "the array %s would take more than the limit of %zu GiB", members[i].name,
                           MAX_ARRAY_BYTES >> 30);
    zip_source_t *target = zip_source_function_create(serve_file, file, NULL);
    zip_t *zip = target ? zip_open_from_source(target, ZIP_TRUNCATE, NULL) : NULL;
    bool is_written = zip;
    for (size_t i = 0; i < count && is_written; i++)
        is_written = add_member(zip, &members[i]);
    if (is_written && zip_close(zip) == 0)
        return true;
    if (cost_go_on(error))
        fail_io(error, "write the zip");
    if (zip)
        zip_discard(zip);
    else
        zip_source_free(target);
    return false;
}

void npy_fill_number(void *context, void *item)
{
    const double **next = context;
    memcpy(item, (*next)++, sizeof(double));
}
