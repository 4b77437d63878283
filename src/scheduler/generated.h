/* The models that a sweep has generators make. Until all of its jobs are known to be valid they are only proposed
 * to the catalog, so a dry run or a refusal stores nothing. */
#ifndef SCHEDULER_GENERATED_H
#define SCHEDULER_GENERATED_H

#include "scheduler/control.h"

/* Leaves the grid with one id or one generator's call for each model, and without fields such as mdp.params.seed.
 * It generates nothing yet. */
bool grid_list_models(json_t *grid, GError **error);

typedef struct Generated Generated;

Generated *generated_new(const JobService *service);
void generated_free(Generated *generated);

/* Replaces the grid's calls by the ids of their proposed models. */
bool generated_propose(Generated *generated, json_t *grid, GError **error);

/* If the object's mdp is a proposed one, puts its call there. */
void generated_show_call(const Generated *generated, json_t *object);

/* Stores those of the jobs' models that the owner does not have, and gives the jobs their ids. */
bool generated_store(Generated *generated, Submission *submission, GError **error);

/* Deletes them again, after a submission that made no jobs. */
void generated_take_back(Generated *generated);

#endif
