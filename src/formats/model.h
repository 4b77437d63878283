/* An MDP with its labels. It is a view of two byte strings, which are also what the database keeps:
 * the transitions with the observations, and the start (the initial distribution, then the copies if there are
 * any). */
#ifndef FORMATS_MODEL_H
#define FORMATS_MODEL_H

#include "dynpg/mdp.h"
#include "formats/labels.h"
#include "support/digest.h"

/* Read-only once opened, so any thread may use it. */
typedef struct {
    DynpgMdp mdp;
    Labels states, actions;
    uint32_t *action_of_pair; /* indices into actions */
    char *observation_names;  /* one after the other, each with its NUL; or NULL */
    GBytes *transitions, *start;
} Model;

/* The head of the transitions' bytes. The arrays follow, little-endian, each on a multiple of 8. */
typedef struct {
    uint32_t states, pairs, transitions, actions;
    uint32_t state_text_size, action_text_size;
    uint32_t has_noise;
    uint16_t observation_size, observation_names_size; /* 0 without */
} ModelHeader;

/* Points the model's arrays into the bytes that start with this header, and returns their size.
 * With NULL for bytes, only the size is of use. */
size_t model_lay_out(Model *model, const ModelHeader *header, char *bytes);

/* Takes a reference to both. */
Model *model_open(GBytes *transitions, GBytes *start, GError **error);
void model_free(Model *model);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Model, model_free)

/* The bytes that it takes in memory. */
size_t model_size(const Model *model);

static inline size_t model_observed_numbers(const Model *model)
{
    return (size_t)model->mdp.state_count * model->mdp.observation_size;
}

static inline Label model_action(const Model *model, uint32_t pair)
{
    return labels_at(&model->actions, model->action_of_pair[pair]);
}

/* A list of texts; NULL if the observations have no names. */
json_t *model_observation_names(const Model *model);

/* Of its numbers alone. Unlike its hash it survives a file that turns the label "1" into 1. */
Digest model_fingerprint(const Model *model);

#endif
