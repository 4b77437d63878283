/* MDPs that the server makes itself. A generator is one file with one descriptor, and a line in generators.c. */
#ifndef FORMATS_GENERATOR_H
#define FORMATS_GENERATOR_H

#include "formats/draft.h"
#include "support/fields.h"

/* A model in the making. Its first error sticks, and later calls do nothing; long loops end at it. */
typedef struct {
    Draft *draft;
    double gamma; /* that the model will have */
    uint64_t seed, draws;
    GError *error;
} Maker;

typedef struct {
    const char *name, *description;
    double gamma;
    const Field *params;
    size_t params_size;
    void (*generate)(const void *params, Maker *maker);
} Generator;

/* Comes first. States and actions are numbered from 0; the actions get these names, unless that is NULL.
 * With 0 states, the caller declares them. False if the model would be too large, or there is no room
 * for it. Until the generator returns, that room has 12 bytes a transition to spare for it. */
bool maker_begin(Maker *maker, double states, double actions, const char *const *action_names, double transitions);

/* Leaves out what has probability 0. */
void maker_add(Maker *maker, Transition transition);

/* Episodes start in the states that this is called with, each as often. Without any call, in all. */
void maker_start_in(Maker *maker, uint32_t state);

/* In [0, 1), from the maker's seed. */
double maker_uniform(Maker *maker);

/* By a JSON text, which may be NULL. */
const Generator *generator_find(json_t *name, GError **error);

/* Copies the members generator and params, if they are a generator's name and parameters that it takes. */
void generator_facts_copy(const json_t *from, json_t *to);

/* A list of {name, title, description, gamma, params}. */
json_t *generators_describe(void);

#define SEED_PARAM(type) \
    { \
        "seed", FIELD_COUNT, offsetof(type, seed), "The same seed gives the same model.", 0, .max = MAX_COUNT \
    }
#define REWARD_RANGE -DYNPG_MAX_REWARD, DYNPG_MAX_REWARD

#endif
