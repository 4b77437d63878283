#ifndef STORE_JOBS_H
#define STORE_JOBS_H

#include "dynpg/analysis.h"
#include "store/records.h"

/* A job's forecast costs. */
typedef struct {
    double seconds;     /* that it is likely to take of one core */
    double run_bytes;   /* of memory, for each run that is open */
    double study_bytes; /* of memory, once */
    double disk_bytes;
} JobCost;

typedef struct {
    int64_t id; /* set once it is stored */
    int64_t mdp, original;
    const char *algorithm;
    char *spec, *layout, *warnings; /* JSON */
    char *posted, *abridged;        /* likewise, or NULL */
    char *tuning;                   /* likewise; see StoredJob */
    uint64_t seeds;
    int priority;
    JobCost cost;
    Details details;
    const char *executor;
    bool is_external; /* it is running from the start, and its points are posted */
} NewJob;

typedef struct {
    Origin origin;
    NewJob *jobs;
    size_t count;
    int64_t experiment;            /* that they join, or 0; set if one is made */
    const Details *new_experiment; /* or NULL */
    int64_t reproduces, confirms;
    const char *confirmed_by;
    const char *error; /* if given, they are stored as failed with it */
    bool was_repeated; /* set if the origin's key had been used, and nothing was stored */
} Submission;

/* All or none. Returns the id of the experiment, or else of the job; 0 if it fails. */
int64_t jobs_insert(Store *store, Submission *submission, GError **error);

typedef struct {
    int64_t first, count;
} IdRange;

/* The jobs that an earlier submission with the origin's idempotency key made. */
bool jobs_recall_added(Snapshot *snapshot, const Origin *origin, IdRange *added, GError **error);

/* The row, with its spec as text. */
json_t *jobs_get(Snapshot *snapshot, int64_t id, GError **error);

/* The same with the abridged spec (store/abridged.h). */
json_t *jobs_get_abridged(Snapshot *snapshot, int64_t id, GError **error);

/* For frequent polling, since a spec may take megabytes. */
json_t *jobs_get_without_spec(Snapshot *snapshot, int64_t id, GError **error);

/* False for an id that no job ever had. If it cannot be read, the snapshot's next call fails. */
bool jobs_was_deleted(Snapshot *snapshot, int64_t id);

/* Only an external job's row counts its points. */
static inline bool job_is_external(const json_t *row) { return json_member(row, "points"); }

/* {layout, posted, tuning}, which the row leaves out. */
json_t *jobs_description(Snapshot *snapshot, int64_t id, GError **error);

/* Its finished seeds, and the parts of the others that their checkpoints hold. */
bool jobs_seeds_done(Snapshot *snapshot, int64_t id, double *seeds_done, GError **error);

/* What the scheduler needs of a job. The owner is valid during the call. */
typedef struct {
    int64_t id;
    const char *owner;
    int priority;
    uint64_t seeds;
    JobCost cost;
    double stored_bytes;
    uint64_t finished_seeds;
    const char *executor;
    double seeds_done;
} QueueEntry;

/* Those that are queued or were interrupted, and not external, oldest first; all, or only the one with this id. */
typedef void QueueEntryVisitor(void *argument, const QueueEntry *entry);
bool jobs_visit_unfinished(Snapshot *snapshot, int64_t id, QueueEntryVisitor *visit, void *argument,
                           GError **error);

typedef struct {
    int64_t id;
    JobState state; /* unless the job has ended already */
    const char *error;
    int imported_numerics; /* if not 0, it is set unless the job is external, and the state replaces any other */
    GDestroyNotify done;   /* jobs_record_end calls it on another thread once this is on disk; may be NULL */
    void *argument;
    bool has_open_runs; /* which are still to store their last results; another JobEnd then follows */
} JobEnd;

bool jobs_set_state(Store *store, JobEnd change, GError **error);

/* Gives a job a new spec and state. With a new stop, the results of its runs are no longer final. */
bool jobs_extend(Store *store, const NewJob *job, JobState state, bool has_new_stop, GError **error);

/* All or none. */
bool jobs_delete(Store *store, const int64_t *ids, size_t count, GError **error);

/* The next three join the queue of results, in order. */

/* Notes that the job has started. Results from another version of the numerics are dropped, with their layout. */
void jobs_record_start(Store *store, int64_t id, unsigned numerics, const char *layout);

/* Also gives the spec its default ε, unless it has one. Takes the warnings, which are JSON. */
void jobs_record_scale(Store *store, int64_t id, const DynpgGapScale *scale, char *warnings);

void jobs_record_end(Store *store, const JobEnd *end);

/* Returns once all results that were queued before are on disk. */
bool jobs_flush(Store *store, GError **error);

#endif
