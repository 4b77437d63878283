/* The jobs that a request asks for: one, a list, or every combination of a sweep. */
#ifndef JOBS_BATCH_H
#define JOBS_BATCH_H

#include "jobs/control.h"

enum { MAX_BATCH_JOBS = 10000 };

/* Name, notes, tags, and for jobs the priority. */
typedef struct {
    Details details;
    double priority;
} Labelling;

extern const Field job_labelling_fields[];
/* The same without the priority. */
#define labelling_fields (job_labelling_fields + 1)

/* The object has only such fields. The labelling borrows from it. */
bool labelling_read(const Field *fields, const json_t *object, Labelling *labelling, GError **error);

typedef struct {
    const Lab *lab;
    GArray *jobs;     /* of NewJob */
    Details details;  /* of the experiment */
    json_t *borrowed; /* keeps alive what the details point to */
    json_t *plans;    /* [{spec, plan}], if the batch is for a dry run */
    bool is_imported; /* its jobs come with their results, so they need no executor */
} Batch;

Batch *batch_new(const Lab *lab, bool is_dry_run);
void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)

/* A spec, perhaps with a labelling. */
bool batch_add_job(Batch *batch, json_t *body, GError **error);

/* {jobs} or {base, sweep}; for a new experiment, with its name, notes and tags. */
bool batch_add_experiment(Batch *batch, json_t *body, bool is_new, GError **error);

/* The specs of another experiment's jobs, each noted as repeating its original. */
bool batch_add_repeats(Batch *batch, int64_t experiment, GError **error);

Submission batch_submission(const Batch *batch, Origin origin);

#endif
