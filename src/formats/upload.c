#include "formats/upload.h"

#include <string.h>

#include "formats/distribution.h"
#include "formats/generators/generator.h"
#include "formats/native.h"
#include "formats/number.h"

static bool read_draft(FILE *file, Draft *draft, GError **error)
{
    g_autoptr(GMappedFile) mapped = fflush(file) == 0 ? g_mapped_file_new_from_fd(fileno(file), false, NULL) : NULL;
    if (!mapped)
        return fail_io(error, "read the upload");
    g_autoptr(json_t) document =
        json_parse_object(g_mapped_file_get_contents(mapped), g_mapped_file_get_length(mapped), error);
    return document &&
           (json_object_get(document, "generator") ? generator_read : native_read)(document, draft, error);
}

static GBytes *make_start(const Draft *draft, GBytes *transitions, GError **error)
{
    Model view;
    model_lay_out(&view, g_bytes_get_data(transitions, NULL), (char *)g_bytes_get_data(transitions, NULL));
    uint32_t states = view.mdp.state_count, *first_pair = view.mdp.first_pair, living = 0;
    g_autofree double *initial =
        draft->initial ? weights_read(draft->initial, &view.states, 0, error) : g_new(double, states);
    for (uint32_t s = 0; s < states; s++)
        living += first_pair[s + 1] > first_pair[s];
    for (uint32_t s = 0; !draft->initial && s < states; s++)
        initial[s] = first_pair[s + 1] > first_pair[s] ? 1.0 / living : 0;
    if (!initial || !distribution_check(initial, states, error)) {
        (void)fail_at(error, "initial: ");
        return NULL;
    }
    return g_bytes_new_take(g_steal_pointer(&initial), states * sizeof(double));
}

static bool check_gamma(double gamma, GError **error)
{
    if (isnan(gamma))
        return invalid(error, "gamma: the model has no discount; give one, for example with ?gamma=0.95");
    return (gamma >= 0 && gamma < 1) ||
           invalid(error, "gamma: must be at least 0 and below 1, not %s", number_text(gamma).text);
}

static bool complete(Upload *upload, Draft *draft, GError **error)
{
    uint32_t rescaled;
    g_autoptr(GBytes) transitions =
        check_gamma(upload->gamma, error) ? builder_finish(draft->builder, &rescaled, error) : NULL;
    g_autoptr(GBytes) start = transitions ? make_start(draft, transitions, error) : NULL;
    upload->model = start ? model_open(transitions, start, error) : NULL;
    if (!upload->model)
        return false;
    const DynpgMdp *mdp = &upload->model->mdp;
    upload->digest = digest_of(transitions, NULL);
    g_autoptr(GBytes) digest = g_bytes_new(upload->digest, strlen(upload->digest));
    g_autofree char *hash = digest_of(digest, start);
    upload->facts = json_pack("{si si si si ss si}", "state_count", mdp->state_count, "terminal_count",
                              mdp->terminal_count, "pair_count", mdp->pair_count, "transition_count",
                              mdp->transition_count, "hash", hash, "rescaled_count", rescaled);
    json_object_update(upload->facts, draft->facts);
    return true;
}

Upload *upload_read(FILE *file, const UploadOptions *options, GError **error)
{
    Draft draft = {.builder = builder_new(), .gamma = NAN, .facts = json_object()};
    g_autoptr(Upload) upload = g_new0(Upload, 1);
    bool is_read = read_draft(file, &draft, error);
    upload->gamma = isnan(options->gamma) ? draft.gamma : options->gamma;
    upload->name = g_strdup(options->name ? options->name : draft.name);
    is_read = is_read && complete(upload, &draft, error);
    builder_free(draft.builder);
    g_free(draft.name);
    json_decref(draft.initial);
    json_decref(draft.facts);
    return is_read ? g_steal_pointer(&upload) : NULL;
}

void upload_free(Upload *upload)
{
    if (!upload)
        return;
    model_free(upload->model);
    g_free(upload->name);
    g_free(upload->digest);
    json_decref(upload->facts);
    g_free(upload);
}
