/* What a network sees of each state: a vector of numbers, from the file, a generator, or a grid's coordinates. */
#ifndef FORMATS_OBSERVATIONS_H
#define FORMATS_OBSERVATIONS_H

#include "dynpg/mdp.h"
#include "formats/labels.h"
#include "formats/source.h"

/* Over all states. */
#define MAX_OBSERVED_NUMBERS DYNPG_MAX_TRANSITIONS

/* Starts zeroed. */
typedef struct {
    double *numbers; /* [count][size], or NULL */
    uint32_t count, size;
    json_t *given;  /* instead, until the states have their order: a list by position, or an object by label */
    GString *names; /* each with its NUL; or NULL */
    Claim claim;    /* for the numbers, here and in the model */
} Observations;

void observations_clear(Observations *observations);

/* Makes the numbers, for the caller to fill in. The names end with NULL, or are NULL. */
double *observations_new(Observations *observations, size_t count, size_t size, const char *const *names,
                         GError **error);

/* Each state's row and column, if the states fill a grid row by row. */
bool observations_of_grid(Observations *observations, uint32_t states, uint32_t columns, GError **error);

/* Whether that is all that the observations say. */
bool observations_are_of_grid(const DynpgMdp *mdp);

/* Takes "observations" and "observation_names", if the JSON or the zip has them. */
bool observations_read(Observations *observations, const Input *input, GError **error);

static inline bool observations_exist(const Observations *observations)
{
    return observations->numbers || observations->given;
}

static inline bool observations_are_by_position(const Observations *observations)
{
    return observations->numbers || json_is_array(observations->given);
}

/* Once the states have their order: leaves a valid vector for each in numbers, if there are any. */
bool observations_settle(Observations *observations, const Labels *states, GError **error);

/* Leaves out names that are not one for each number, and says whether there were such. */
bool observations_drop_stray_names(Observations *observations);

#endif
