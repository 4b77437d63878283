/* The jobs that a request asks for: one, a list, or every combination of a sweep. */
#ifndef SCHEDULER_BATCH_H
#define SCHEDULER_BATCH_H

#include "protocol/labelling.h"
#include "scheduler/generated.h"
#include "scheduler/grids.h"

typedef struct {
    const JobService *service;
    GArray *jobs;     /* of NewJob */
    Details details;  /* of the experiment */
    json_t *borrowed; /* keeps alive what the details point to */
    json_t *plans;    /* [{spec, plan, warnings}], if the batch is for a dry run */
    size_t asked;     /* how many jobs the request names */
    Generated *generated;
    bool is_imported; /* its jobs come with their results, so they need not be fit to run here */
} Batch;

Batch *batch_new(const JobService *service, bool is_dry_run);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* A spec, perhaps with a labelling. */
bool batch_add_job(Batch *batch, json_t *body, GError **error);

/* The same for a filled-in spec, whose posted fields were these. They may be NULL. */
bool batch_add_stored_job(Batch *batch, json_t *body, const json_t *posted, GError **error);

/* {jobs} or {base, sweep, methods}; for a new experiment, with its labelling. */
bool batch_add_experiment(Batch *batch, json_t *body, bool is_new, GError **error);

/* repeats.c: another experiment's name and view, and its jobs with their names, each noted as repeating its
 * original. External jobs are left out, and the notes say so. */
bool batch_add_repeats(Batch *batch, int64_t experiment, GError **error);

/* repeats.c: the best jobs of its ranking but the external ones, on the seeds after all of its own; with so many,
 * or with 0 as many as they had. */
bool batch_add_winners(Batch *batch, int64_t experiment, const json_t *ranking, uint64_t seeds, GError **error);

/* sweep.c: {base, sweep, methods}. */
bool batch_add_sweep(Batch *batch, const json_t *request, GError **error);

/* Takes a JSON string, and returns its text, which lives as long as the batch. */
const char *batch_keep_text(Batch *batch, json_t *text);

/* Moves the labelling out of the object. The batch keeps alive what it points to. */
bool batch_take_labelling(Batch *batch, const Field *fields, json_t *object, Labelling *labelling, GError **error);

/* If seen is not NULL, it is the set of the specs added so far, and a duplicate is left out. */
bool batch_add_spec(Batch *batch, json_t *json, const json_t *posted, const Labelling *labelling, GHashTable *seen,
                    GError **error);

/* Gives the job that was added last its tuning, if that is an object. */
void batch_note_tuning(Batch *batch, const json_t *tuning);

Submission batch_submission(const Batch *batch, Origin origin);

/* control_submit, after storing the models that its sweep has generated. */
int64_t batch_submit(Batch *batch, Submission *submission, GError **error);

#endif
