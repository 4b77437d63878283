/* Results, checkpoints and traces. Writes join the queue of results, in order. */
#ifndef STORE_RUNS_H
#define STORE_RUNS_H

#include "dynpg/run.h"
#include "store/store.h"

typedef struct {
    int64_t job;
    uint64_t seed;
} RunKey;

typedef struct {
    RunKey key;
    double point[DYNPG_COLUMNS];
    const char *stop_reason; /* a constant; NULL while the run goes on */
    int64_t generation;      /* of the job */
    uint64_t points;         /* of its trace that the checkpoint goes on from */
    GBytes *policy, *checkpoint;
    GBytes *closing_point; /* with a checkpoint: what ends the trace if the run never goes on; may be empty */
} RunRecord;

static inline size_t run_record_size(const RunRecord *run)
{
    return g_bytes_get_size(run->policy) + (run->checkpoint ? g_bytes_get_size(run->checkpoint) : 0);
}

/* Replaces the run's earlier record. Takes the references, of which the last two may be NULL. */
void runs_record(Store *store, const RunRecord *record);

/* Cuts the trace to so many points, before the run goes on; with 0, it forgets the run. */
void runs_reopen(Store *store, RunKey key, uint64_t points);

json_t *runs_list(Snapshot *snapshot, int64_t job, Page page, GError **error);
json_t *runs_get(Snapshot *snapshot, RunKey key, GError **error);

/* Whether one of these is an external run that has sent no seconds. Its trace has 0 for them. */
bool runs_lack_seconds(Snapshot *snapshot, int64_t job, uint64_t first_seed, uint64_t last_seed);

/* Calls visit with each stored run of the job. */
typedef struct {
    uint64_t seed;
    double steps, interactions;
    double gap, gap_max;     /* NAN where the policy has no value */
    const char *stop_reason; /* NULL while it goes on; valid during the call */
    bool has_checkpoint;
    bool is_final; /* it was not cancelled, and the job's stop is still the one that ended it */
} RunStanding;
typedef void RunVisitor(void *argument, const RunStanding *run);
bool runs_visit(Snapshot *snapshot, int64_t job, RunVisitor *visit, void *argument, GError **error);

/* The run's checkpoint, and the length that its trace had then. */
GBytes *runs_checkpoint(Snapshot *snapshot, RunKey key, uint64_t *points, GError **error);

/* Numbers of the stored policy, whose parts the job's layout gives. */
bool runs_read_policy(Snapshot *snapshot, RunKey key, size_t first, size_t count, double *numbers, GError **error);

typedef struct {
    RunKey key;
    uint64_t first_point, points, last_place;
    size_t columns;
    const double *data; /* column after column */
} TraceChunk;

/* Takes the data, and frees it with g_free. */
void traces_append(Store *store, const TraceChunk *chunk);

/* Calls visit with the chunks of the seeds from first to last, in order. A chunk is valid during the call. */
typedef void ChunkVisitor(void *argument, const TraceChunk *chunk);
typedef struct {
    int64_t job;
    uint64_t first_seed, last_seed;
    size_t columns;
} TraceRange;
bool traces_visit(Snapshot *snapshot, TraceRange range, ChunkVisitor *visit, void *argument, GError **error);

bool traces_length(Snapshot *snapshot, TraceRange range, size_t *points, GError **error);

typedef struct {
    uint64_t runs; /* with at least one point */
    uint64_t longest_seed, last_place;
} TraceExtent;

bool traces_extent(Snapshot *snapshot, int64_t job, TraceExtent *extent, GError **error);

/* The largest of each count among the job's runs: {steps, interactions, epochs, seconds}. */
json_t *runs_furthest(Snapshot *snapshot, int64_t job, GError **error);

/* All of a run's stored policy. */
GBytes *runs_whole_policy(Snapshot *snapshot, RunKey key, GError **error);

#endif
