/* A libFuzzer target for each reader. DYNPG_FUZZ_FORMAT names the format; "auto" also covers gzip and detection.
 * What is accepted must also be written and read back as the same model. */
#include "formats/upload.h"

#include <sodium.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/files.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static FILE *memory_file(void) { return fdopen(memfd_create("upload", 0), "w+"); }

static void check_round_trip(const Upload *upload, const Format *format)
{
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
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    UploadOptions options = {.gamma = 0.5, .scratch_folder = g_get_tmp_dir(), .most_transitions = 2000};
    while (g_strcmp0(readable_format_names[options.format], getenv("DYNPG_FUZZ_FORMAT")) != 0)
        g_assert_nonnull(readable_format_names[++options.format]);
    options.grid = size % 8 == 0 ? "1x3" : size % 8 == 1 ? "2x2" : NULL;
    g_autoptr(FILE) file = memory_file();
    g_autoptr(GError) error = NULL;
    g_assert_cmpint(sodium_init(), >=, 0);
    fwrite(data, 1, size, file);
    g_autoptr(Upload) upload = upload_read(file, &options, &error);
    if (upload)
        check_round_trip(upload, format_to_write(size % 3));
    else if (!error || error->code >= PROBLEM_INTERNAL)
        g_error("the refusal is not the user's: %s", error ? error->message : "there is no error");
    return 0;
}
