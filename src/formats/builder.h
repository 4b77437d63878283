/* Every reader and generator feeds this, and it alone decides what a valid MDP is. Transitions may come in any
 * order. Its messages name labels; the caller puts the place in its file before them.
 * It claims the memory for all that it will do with what it was given so far (support/cost.h). */
#ifndef FORMATS_BUILDER_H
#define FORMATS_BUILDER_H

#include "formats/model.h"
#include "formats/observations.h"
#include "formats/places.h"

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

/* Numbers a label. */
bool builder_state(Builder *builder, Label label, uint32_t *state, GError **error);
bool builder_action(Builder *builder, Label label, uint32_t *action, GError **error);

bool builder_add(Builder *builder, Transition transition, GError **error);

/* Shows the reviser each transition in turn. It may change the probability and the next state, and returns whether
 * the transition stays. A state that loses all is one that is never left. */
typedef bool Reviser(void *context, Transition *transition);
bool builder_revise(Builder *builder, Reviser *revise, void *context, GError **error);

/* For a pair whose probabilities have this sum. Always false. */
bool builder_refuse_sum(const Builder *builder, uint32_t state, uint32_t action, double sum, GError **error);

/* Says where the next transition stands in its file. A reader that calls it does so at least for the first
 * transition of each pair. */
void builder_locate(Builder *builder, Place place);

/* Says that the state is meant to have no actions. It must have none, before or after. A declaration that has no
 * place among the file's rows leaves the state's place in their order open. */
bool builder_declare_terminal(Builder *builder, uint32_t state, bool is_row, GError **error);

/* Refuses early a number of transitions that builder_add would refuse late. */
bool builder_expect(const Builder *builder, double transitions, GError **error);

/* About what the model will have in all; 0 where that is unknown. */
typedef struct {
    double states, actions, transitions;
    bool has_noise;
} ModelCounts;

/* Makes room for a model up front, so that work waits for memory before it starts, and not halfway. Counts beyond
 * the limits are left for others to refuse. */
bool builder_reserve(Builder *builder, ModelCounts counts, GError **error);

/* Declares the labels 0 to count − 1, so that an action's label is its number. */
bool builder_count_actions(Builder *builder, double count, GError **error);

uint32_t builder_transition_count(const Builder *builder);

/* Valid until the next label is added. */
Labels builder_states(const Builder *builder);
Labels builder_actions(const Builder *builder);

typedef enum { STATE_NEVER_LEFT, STATE_LEFT, STATE_DECLARED_TERMINAL } StateRole;
StateRole builder_role(const Builder *builder, uint32_t state);

/* Whether the states were declared, and not gathered from the transitions. */
bool builder_has_listed_states(const Builder *builder);

/* In the order of their first rows. Valid until the builder changes. */
const GArray *builder_states_with_rows(const Builder *builder);

/* order[i] becomes state i. */
bool builder_reorder_states(Builder *builder, const uint32_t *order, GError **error);

/* The pairs whose probabilities were rescaled, and the one whose sum was farthest from 1. */
typedef struct {
    uint32_t count;
    LabelName state, action;
    double sum;
} Rescaled;

/* The bytes for model_open, with these settled observations. Only builder_free may follow; until then, the claim
 * covers the opened model. */
GBytes *builder_finish(Builder *builder, const Observations *observations, Rescaled *rescaled, GError **error);

#endif
