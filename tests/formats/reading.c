#include "formats/reading.h"

#include "support/files.h"

static Upload *try_file(FILE *file, UploadOptions options, GError **error)
{
    options.gamma = options.gamma == 0 ? 0.9 : options.gamma;
    options.scratch_folder = g_get_tmp_dir();
    return upload_read(file, &options, error);
}

Upload *try_upload(const void *bytes, size_t size, UploadOptions options, GError **error)
{
    g_autoptr(FILE) file = scratch_file(g_get_tmp_dir(), NULL);
    fwrite(bytes, 1, size, file);
    return try_file(file, options, error);
}

Upload *try_arrays(const NpyMember *members, size_t count, UploadOptions options, GError **error)
{
    g_autoptr(FILE) file = scratch_file(g_get_tmp_dir(), NULL);
    g_assert_true(npz_write(members, count, file, NULL));
    return try_file(file, options, error);
}

static Upload *accepted(const void *bytes, size_t size, UploadOptions options)
{
    g_autoptr(GError) error = NULL;
    Upload *upload = try_upload(bytes, size, options, &error);
    if (error)
        g_error("%s, in %.*s", error->message, (int)MIN(size, 2000), (const char *)bytes);
    return upload;
}

Upload *upload_bytes(const void *bytes, size_t size) { return accepted(bytes, size, (UploadOptions){0}); }

Upload *upload_text(const char *text) { return upload_with(text, (UploadOptions){0}); }

Upload *upload_with(const char *text, UploadOptions options)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "`", '"');
    return accepted(quoted, strlen(quoted), options);
}

static void check_refusal(const void *bytes, size_t size, UploadOptions options, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) parts = g_strsplit(words, "|", -1);
    if (try_upload(bytes, size, options, &error))
        g_error("this was not refused: %.*s", (int)MIN(size, 2000), (const char *)bytes);
    g_assert_cmpint(error->code, <, PROBLEM_INTERNAL);
    for (size_t i = 0; parts[i]; i++)
        assert_contains(error->message, parts[i]);
}

void assert_refused(const void *bytes, size_t size, const char *words)
{
    check_refusal(bytes, size, (UploadOptions){0}, words);
}

void assert_text_refused(const char *text, const char *words)
{
    assert_refused_with(text, (UploadOptions){0}, words);
}

void assert_refused_with(const char *text, UploadOptions options, const char *words)
{
    g_autofree char *quoted = g_strdelimit(g_strdup(text), "`", '"');
    check_refusal(quoted, strlen(quoted), options, words);
}

void assert_remarks(const Upload *upload, const char *words)
{
    const json_t *remarks = json_object_get(upload->facts, "remarks");
    g_autoptr(GString) text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(remarks); i++)
        g_string_append(text, json_string_value(json_array_get(remarks, i)));
    if (!words)
        g_assert_cmpstr(text->str, ==, "");
    g_auto(GStrv) parts = g_strsplit(words ? words : "", "|", -1);
    for (size_t i = 0; parts[i]; i++)
        assert_contains(text->str, parts[i]);
}

void assert_same_model(const Upload *a, const Upload *b)
{
    g_assert_cmpstr(json_text_at(a->facts, "hash"), ==, json_text_at(b->facts, "hash"));
}

double optimal_value(const Upload *upload, const char *state)
{
    g_autoptr(LabelSet) states = label_set_of(&upload->model->states, NULL);
    uint32_t index = label_set_find(states, (Label){.text = state});
    DynpgSolution *solution;
    g_assert_cmpuint(index, !=, NO_LABEL);
    g_assert_cmpint(dynpg_solve(&upload->model->mdp, upload->gamma, 0, NULL, &solution), ==, DYNPG_OK);
    double value = solution->values[index];
    dynpg_solution_free(solution);
    return value;
}

GBytes *written(const Upload *upload, const Format *format)
{
    g_autoptr(FILE) file = scratch_file(g_get_tmp_dir(), NULL);
    Export export = {upload->model, upload->name, upload->gamma};
    g_assert_true(format->write(&export, file, NULL));
    g_autoptr(GMappedFile) mapped = g_mapped_file_new_from_fd(fileno(file), false, NULL);
    g_assert_cmpfloat((double)g_mapped_file_get_length(mapped), <=, format->size(&export));
    return g_mapped_file_get_bytes(mapped);
}
