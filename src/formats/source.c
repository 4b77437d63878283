#include "formats/source.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "formats/json_values.h"
#include "support/files.h"
#include "support/json_in.h"

enum { HEAD_BYTES = 1 << 16, MOST_EXPANSION = 100, MOST_MEMBERS = 64 };

typedef struct gzFile_s GzipFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GzipFile, gzclose)

static size_t size_of(FILE *file)
{
    struct stat status;
    return fstat(fileno(file), &status) == 0 ? (size_t)status.st_size : 0;
}

static bool read_head(Source *source, GError **error)
{
    if (fflush(source->file) != 0 || ferror(source->file))
        return fail_io(error, "keep the upload");
    rewind(source->file);
    memset(source->head, 0, HEAD_BYTES);
    size_t size = fread(source->head, 1, HEAD_BYTES - 1, source->file);
    source->start = g_str_has_prefix(source->head, "\xEF\xBB\xBF") ? 3 : 0;
    memmove(source->head, source->head + source->start, HEAD_BYTES - (size_t)source->start);
    if (g_str_has_prefix(source->head, "\xFF\xFE") || g_str_has_prefix(source->head, "\xFE\xFF"))
        return malformed(error, "the file is UTF-16; save it as UTF-8 (in a spreadsheet, as \"CSV UTF-8\")");
    return size || malformed(error, "the file is empty");
}

static bool unpack(Source *source, const char *scratch_folder, GError **error)
{
    /* Real models expand far less, so a bomb is refused long before the limit on size. */
    size_t limit = CLAMP(MOST_EXPANSION * size_of(source->file), MAX_JSON_BYTES, MAX_UPLOAD_BYTES), total = 0;
    if (!claim_scratch(&source->claim, (double)size_of(source->file), error) ||
        !(source->unpacked = scratch_file(scratch_folder, error)))
        return false;
    lseek(fileno(source->file), 0, SEEK_SET);
    g_autoptr(GzipFile) packed = gzdopen(dup(fileno(source->file)), "rb");
    if (!packed)
        return fail_io(error, "unpack the upload");
    for (int size; (size = gzread(packed, source->head, HEAD_BYTES)) > 0;) {
        if ((total += (size_t)size) > limit)
            return fail(error, PROBLEM_TOO_LARGE, "the gzip file unpacks to more than its limit of %zu MiB",
                        limit >> 20);
        /* The file does not say how large it becomes. Asking for more keeps new starts few. */
        if (((double)total > source->claim.scratch &&
             !claim_scratch(&source->claim, MIN(1.25 * (double)total, (double)limit), error)) ||
            !cost_go_on(error))
            return false;
        if (fwrite(source->head, 1, (size_t)size, source->unpacked) != (size_t)size)
            return fail_io(error, "unpack the upload");
    }
    int status;
    gzerror(packed, &status);
    source->file = source->unpacked;
    return status == Z_OK
               ? read_head(source, error)
               : malformed(error, "the gzip file is %s", status == Z_BUF_ERROR ? "cut short" : "damaged");
}

/* libzip would hold the whole directory in memory, so the count in the zip's last record is looked at first. */
static bool has_few_members(FILE *file)
{
    unsigned char tail[HEAD_BYTES + 64];
    fseek(file, -(long)MIN(size_of(file), sizeof tail), SEEK_END);
    size_t size = fread(tail, 1, sizeof tail, file);
    for (size_t end = size; end >= 22; end--)
        if (memcmp(tail + end - 22, "PK\5\6", 4) == 0)
            return tail[end - 12] <= MOST_MEMBERS && tail[end - 11] == 0;
    return true;
}

static bool open_zip(Source *source, GError **error)
{
    if (!has_few_members(source->file))
        return invalid(error, "the zip has more than %d members, so it is not an MDP's .npz", MOST_MEMBERS);
    int descriptor = dup(fileno(source->file)), code = ZIP_ER_OPEN;
    if (descriptor >= 0 && !(source->zip = zip_fdopen(descriptor, 0, &code)))
        close(descriptor);
    return source->zip ||
           malformed(error, "the zip is damaged or cut short (libzip's error %d); curl needs --data-binary, not -d",
                     code);
}

static bool parse_json(Source *source, GError **error)
{
    /* Changes to the mapping stay out of the file. */
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fileno(source->file), true, NULL);
    if (!mapped)
        return fail_io(error, "read the upload");
    source->json = json_parse_model(g_mapped_file_get_contents(mapped) + source->start,
                                    g_mapped_file_get_length(mapped) - (size_t)source->start, &source->json_error);
    return cost_go_on(error);
}

Source *source_open(FILE *file, const char *scratch_folder, GError **error)
{
    g_autoptr(Source) source = g_new(Source, 1);
    *source = (Source){file, .head = g_malloc(HEAD_BYTES)};
    if (!read_head(source, error) ||
        (g_str_has_prefix(source->head, "\x1F\x8B") && !unpack(source, scratch_folder, error)))
        return NULL;
    char first = source->head[strspn(source->head, " \t\r\n")];
    bool is_open = g_str_has_prefix(source->head, "PK\3\4")
                       ? open_zip(source, error)
                       : (first != '{' && first != '[') || parse_json(source, error);
    if (source->zip || source->json)
        source->head[0] = '\0';
    return is_open ? g_steal_pointer(&source) : NULL;
}

void source_free(Source *source)
{
    json_decref(source->json);
    g_clear_error(&source->json_error);
    g_clear_pointer(&source->zip, zip_discard);
    g_clear_pointer(&source->unpacked, fclose);
    claim_clear(&source->claim);
    g_free(source->head);
    g_free(source);
}

bool source_count_lines(const Source *source, size_t *lines, GError **error)
{
    g_autofree char *block = g_malloc(HEAD_BYTES);
    *lines = 1;
    rewind(source->file);
    for (size_t size; (size = fread(block, 1, HEAD_BYTES, source->file));) {
        if (!cost_go_on(error))
            return false;
        for (const char *rest = block; (rest = memchr(rest, '\n', size - (size_t)(rest - block))); rest++)
            ++*lines;
    }
    return true;
}

bool source_has(const Source *source, const char *name)
{
    g_autofree char *member = g_strconcat(name, ".npy", NULL);
    return source->zip ? zip_name_locate(source->zip, member, 0) >= 0 : json_member(source->json, name) != NULL;
}
