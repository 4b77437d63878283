/* The fields of a job's spec. The command line makes its options from them, and the dashboard its form. */
#ifndef SPEC_FIELDS_H
#define SPEC_FIELDS_H

#include "dynpg/config.h"
#include "support/fields.h"

typedef struct {
    uint64_t mdp;
    DynpgConfig config;
    uint64_t seeds, first_seed;
    json_t *train_from, *network, *features, *init_logits, *init_policy, *init_weights, *watch, *step_sizes,
        *epoch_steps;
    unsigned executor; /* among executor_names */
} SpecValues;

/* The one description of a spec, over SpecValues. */
extern const Field spec_fields[];

/* Closed by NULL. */
extern const char *const executor_names[];
enum { LOCAL_EXECUTOR };

#endif
