/* Values by state and action, as users give them: a list with an entry for each state, or an object by label; and
 * within a state the same by action. */
#ifndef FORMATS_PAIR_TABLE_H
#define FORMATS_PAIR_TABLE_H

#include "formats/model.h"

/* The value of each state, borrowed; NULL where an object leaves it out. The caller frees the array. */
const json_t **state_table_read(const json_t *table, const Model *model, GError **error);

/* The same for each pair. */
const json_t **pair_table_read(const json_t *table, const Model *model, GError **error);

/* Numbers by pair, 0 where an object leaves one out. The caller frees them. */
double *pair_numbers_read(const json_t *table, const Model *model, GError **error);

/* The same, where each state's must be probabilities. */
double *policy_read(const json_t *table, const Model *model, GError **error);

/* A deterministic policy, from an action's label for each state. */
double *greedy_policy_read(const json_t *table, const Model *model, GError **error);

/* The state's pair with this action. */
bool pair_find(const Model *model, uint32_t state, Label action, uint32_t *pair, GError **error);

#endif
