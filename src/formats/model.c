#include "formats/model.h"

#include <string.h>

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);

typedef struct {
    char *bytes;
    size_t used;
} Cursor;

static void *take(Cursor *cursor, size_t count, size_t size)
{
    void *array = cursor->bytes ? cursor->bytes + cursor->used : NULL;
    cursor->used += (count * size + 7) / 8 * 8;
    return array;
}

static Labels take_labels(Cursor *cursor, uint32_t count, uint32_t text_size)
{
    Labels labels = {.count = count, .text_size = text_size};
    labels.numbers = take(cursor, count, sizeof(int64_t));
    labels.text_at = take(cursor, count, sizeof(uint32_t));
    labels.text = take(cursor, text_size, 1);
    return labels;
}

size_t model_lay_out(Model *model, const ModelHeader *header, char *bytes)
{
    Cursor cursor = {bytes, sizeof *header};
    DynpgMdp *mdp = &model->mdp;
    mdp->state_count = header->states;
    mdp->pair_count = header->pairs;
    mdp->transition_count = header->transitions;
    mdp->first_pair = take(&cursor, (size_t)header->states + 1, sizeof(uint32_t));
    mdp->first_transition = take(&cursor, (size_t)header->pairs + 1, sizeof(uint32_t));
    mdp->next = take(&cursor, header->transitions, sizeof(uint32_t));
    mdp->probability = take(&cursor, header->transitions, sizeof(double));
    mdp->reward = take(&cursor, header->transitions, sizeof(double));
    mdp->reward_std = header->has_noise ? take(&cursor, header->transitions, sizeof(double)) : NULL;
    model->action_of_pair = take(&cursor, header->pairs, sizeof(uint32_t));
    model->states = take_labels(&cursor, header->states, header->state_text_size);
    model->actions = take_labels(&cursor, header->actions, header->action_text_size);
    mdp->action_label = model->action_of_pair;
    mdp->label_count = header->actions;
    mdp->observation_size = header->observation_size;
    mdp->observations =
        header->observation_size ? take(&cursor, model_observed_numbers(model), sizeof(double)) : NULL;
    model->observation_names =
        header->observation_names_size ? take(&cursor, header->observation_names_size, 1) : NULL;
    return cursor.used;
}

static bool labels_are_sound(const Labels *labels)
{
    for (uint32_t i = 0; i < labels->count; i++)
        if (labels->text_at[i] >= labels->text_size)
            return false;
    return labels->text_size && labels->text[labels->text_size - 1] == '\0';
}

static bool names_are_sound(const char *names, const ModelHeader *header)
{
    size_t count = 0;
    for (size_t i = 0; names && i < header->observation_names_size; i++)
        count += !names[i];
    return !names || count == header->observation_size;
}

static bool is_sound(Model *model)
{
    size_t size, start_size;
    char *bytes = (char *)g_bytes_get_data(model->transitions, &size);
    const ModelHeader *header = (const void *)bytes;
    model->mdp.initial = (double *)g_bytes_get_data(model->start, &start_size);
    if (size < sizeof *header || model_lay_out(model, header, NULL) != size ||
        (start_size != header->states * sizeof(double) && start_size != 2 * (header->states * sizeof(double))))
        return false;
    model->mdp.copies = start_size > header->states * sizeof(double) ? model->mdp.initial + header->states : NULL;
    model_lay_out(model, header, bytes);
    for (uint32_t pair = 0; pair < header->pairs; pair++)
        if (model->action_of_pair[pair] >= header->actions)
            return false;
    return labels_are_sound(&model->states) && labels_are_sound(&model->actions) &&
           names_are_sound(model->observation_names, header);
}

Model *model_open(GBytes *transitions, GBytes *start, GError **error)
{
    g_autoptr(Model) model = g_new0(Model, 1);
    model->transitions = g_bytes_ref(transitions);
    model->start = g_bytes_ref(start);
    DynpgStatus status = is_sound(model) ? dynpg_mdp_prepare(&model->mdp) : DYNPG_INVALID;
    if (status == DYNPG_INVALID)
        (void)fail(error, PROBLEM_INTERNAL, "the stored MDP is damaged");
    return status != DYNPG_INVALID && engine_succeeded(status, error) ? g_steal_pointer(&model) : NULL;
}

void model_free(Model *model)
{
    if (!model)
        return;
    dynpg_mdp_release(&model->mdp);
    g_bytes_unref(model->transitions);
    g_bytes_unref(model->start);
    g_free(model);
}

size_t model_size(const Model *model)
{
    size_t derived = model->mdp.pair_count * sizeof(double) + model->mdp.state_count * sizeof(uint32_t);
    return g_bytes_get_size(model->transitions) + g_bytes_get_size(model->start) + derived;
}

json_t *model_observation_names(const Model *model)
{
    const char *name = model->observation_names;
    json_t *names = name ? json_array() : NULL;
    for (uint32_t i = 0; name && i < model->mdp.observation_size; i++, name += strlen(name) + 1)
        json_array_append_new(names, json_string(name));
    return names;
}

Digest model_fingerprint(const Model *model)
{
    const DynpgMdp *mdp = &model->mdp;
    Digester digester;
    digester_start(&digester);
    digester_add(&digester, mdp->first_pair, (mdp->state_count + 1) * sizeof *mdp->first_pair);
    digester_add(&digester, mdp->first_transition, (mdp->pair_count + 1) * sizeof *mdp->first_transition);
    digester_add(&digester, mdp->next, mdp->transition_count * sizeof *mdp->next);
    const double *by_transition[] = {mdp->probability, mdp->reward, mdp->reward_std},
                 *by_state[] = {mdp->initial, mdp->copies};
    for (size_t i = 0; i < G_N_ELEMENTS(by_transition) && by_transition[i]; i++)
        digester_add(&digester, by_transition[i], mdp->transition_count * sizeof(double));
    for (size_t i = 0; i < G_N_ELEMENTS(by_state) && by_state[i]; i++)
        digester_add(&digester, by_state[i], mdp->state_count * sizeof(double));
    if (mdp->observations)
        digester_add(&digester, mdp->observations, model_observed_numbers(model) * sizeof(double));
    return digester_finish(&digester);
}
