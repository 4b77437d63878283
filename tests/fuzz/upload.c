/* A libFuzzer target for each reader. DYNPG_FUZZ_FORMAT names the format; "auto" also covers gzip and detection,
 * and "points" is not of a model. A model that is accepted must be written and read back as the same. */
#include "formats/upload.h"

#include <sodium.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "points.h"
#include "support/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static FILE *memory_file(void) { return fdopen(memfd_create("upload", 0), "w+"); }

static void check_round_trip(const Upload *upload, const Format *format)
{
    const DynpgMdp *mdp = &upload->model->mdp;
    if (format == &csv_format && mdp->observations && !observations_are_of_grid(mdp))
        return;
    g_autoptr(FILE) file = memory_file();
    g_autoptr(GError) error = NULL;
    if (!format->write(&(Export){upload->model, NULL, upload->gamma}, file, &error))
        g_error("%s: %s", format->name, error->message);
    g_autoptr(Upload) again = upload_read(file, &(UploadOptions){.gamma = upload->gamma}, &error);
    if (!again)
        g_error("%s: %s", format->name, error->message);
    g_assert_cmpuint(again->model->mdp.state_count, ==, upload->model->mdp.state_count);
    g_assert_cmpuint(again->model->mdp.pair_count, ==, upload->model->mdp.pair_count);
    g_assert_true(again->model->mdp.largest_reward == upload->model->mdp.largest_reward);
    g_assert_true(format == &csv_format || again->model->mdp.observation_size == mdp->observation_size);
}

/* A first line such as "?rename=1:state&estimate=true" gives options. Returns its length. */
static size_t take_options(const char *data, size_t size, UploadOptions *options, GHashTable **parameters)
{
    const char *end = size && data[0] == '?' ? memchr(data, '\n', size) : NULL;
    g_autofree char *query = end ? g_strndup(data + 1, (size_t)(end - data) - 1) : NULL;
    *parameters = query ? g_uri_parse_params(query, -1, "&", G_URI_PARAMS_NONE, NULL) : NULL;
    if (!*parameters)
        return 0;
    options->rename = g_hash_table_lookup(*parameters, "rename");
    options->axes = g_hash_table_lookup(*parameters, "axes");
    options->initial = g_hash_table_lookup(*parameters, "initial");
    options->estimates = g_hash_table_contains(*parameters, "estimate");
    return (size_t)(end - data) + 1;
}

static void fuzz_upload(const uint8_t *data, size_t size, FILE *file)
{
    UploadOptions options = {.gamma = 0.5, .scratch_folder = g_get_tmp_dir(), .most_transitions = 2000};
    while (g_strcmp0(readable_format_names[options.format], getenv("DYNPG_FUZZ_FORMAT")) != 0)
        g_assert_nonnull(readable_format_names[++options.format]);
    options.grid = size % 8 == 0 ? "1x3" : size % 8 == 1 ? "2x2" : NULL;
    options.zero_rows = (ZeroRows)(size / 3 % 3);
    g_autoptr(GError) error = NULL;
    g_autoptr(GHashTable) parameters = NULL;
    g_autoptr(json_t) refusal = json_object();
    options.refusal = refusal;
    size_t skipped = take_options((const char *)data, size, &options, &parameters);
    fwrite(data + skipped, 1, size - skipped, file);
    g_autoptr(Upload) upload = upload_read(file, &options, &error);
    if (upload)
        check_round_trip(upload, format_to_write(size % 3));
    else if (!error || error->code >= PROBLEM_INTERNAL)
        g_error("the refusal is not the user's: %s", error ? error->message : "there is no error");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(FILE) file = memory_file();
    g_assert_cmpint(sodium_init(), >=, 0);
    if (g_strcmp0(getenv("DYNPG_FUZZ_FORMAT"), "points") == 0) {
        fwrite(data, 1, size, file);
        fuzz_points(file);
    } else {
        fuzz_upload(data, size, file);
    }
    return 0;
}
