/* The jobs that a request asks for: one, a list, or every combination of a sweep. */
#ifndef SCHEDULER_BATCH_H
#define SCHEDULER_BATCH_H

#include "protocol/labelling.h"
#include "scheduler/control.h"

enum { MAX_BATCH_JOBS = 10000 };

typedef struct {
    const JobService *service;
    GArray *jobs;     /* of NewJob */
    Details details;  /* of the experiment */
    json_t *borrowed; /* keeps alive what the details point to */
    json_t *plans;    /* [{spec, plan, warnings}], if the batch is for a dry run */
    size_t asked;     /* how many jobs the request names */
    bool is_imported; /* its jobs come with their results, so they need not be fit to run here */
} Batch;

Batch *batch_new(const JobService *service, bool is_dry_run);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* A spec, perhaps with a labelling. */
bool batch_add_job(Batch *batch, json_t *body, GError **error);

/* The same for a filled-in spec, whose posted fields were these. They may be NULL. */
bool batch_add_stored_job(Batch *batch, json_t *body, const json_t *posted, GError **error);

/* {jobs} or {base, sweep}; for a new experiment, with its labelling. */
bool batch_add_experiment(Batch *batch, json_t *body, bool is_new, GError **error);

/* Another experiment's name and view, and its jobs with their names, each noted as repeating its original. External
 * jobs are left out, and the notes say so. */
bool batch_add_repeats(Batch *batch, int64_t experiment, GError **error);

/* sweep.c: the base may be NULL, and so may the fields, an object with a list of values for each. */
bool batch_add_sweep(Batch *batch, const json_t *base, const json_t *fields, GError **error);

/* Moves the labelling out of the object. The batch keeps alive what it points to. */
bool batch_take_labelling(Batch *batch, const Field *fields, json_t *object, Labelling *labelling, GError **error);

/* If seen is not NULL, it is the set of the specs added so far, and a duplicate is left out. */
bool batch_add_spec(Batch *batch, json_t *json, const json_t *posted, const Labelling *labelling, GHashTable *seen,
                    GError **error);

Submission batch_submission(const Batch *batch, Origin origin);

#endif
