/* Every reader and generator feeds this, and it alone decides what a valid MDP is. Transitions may come in any
 * order. Its messages name labels; the caller puts the place in its file before them. */
#ifndef FORMATS_BUILDER_H
#define FORMATS_BUILDER_H

#include "formats/model.h"

#define BUILDER_END UINT32_MAX

typedef struct Builder Builder;

typedef struct {
    uint32_t state, action, next; /* as the builder numbers them; next may be BUILDER_END */
    double probability, reward, reward_std;
} Transition;

Builder *builder_new(uint32_t most_transitions);
void builder_free(Builder *builder);

/* Once states are declared, no others can be named. These two declare the labels 0 to count − 1, and one label. */
bool builder_count_states(Builder *builder, double count, GError **error);
bool builder_declare_state(Builder *builder, Label label, GError **error);

/* Numbers a label. In the end, undeclared states are in numeric order if all are integers, and else in the order
 * in which they are first left. */
bool builder_state(Builder *builder, Label label, uint32_t *state, GError **error);
bool builder_action(Builder *builder, Label label, uint32_t *action, GError **error);

bool builder_add(Builder *builder, Transition transition, GError **error);

/* Refuses early a number of transitions that builder_add would refuse late. */
bool builder_expect(const Builder *builder, double transitions, GError **error);

/* Declares the labels 0 to count − 1, so that an action's label is its number. */
bool builder_count_actions(Builder *builder, double count, GError **error);

/* Valid until the next label is added. */
Labels builder_states(const Builder *builder);
Labels builder_actions(const Builder *builder);

/* The bytes for model_open. Counts the pairs whose probabilities it rescaled. Only builder_free may follow. */
GBytes *builder_finish(Builder *builder, uint32_t *rescaled, GError **error);

#endif
