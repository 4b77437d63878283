/* A job as those who read its results see it. Its spec is not validated again, so a stricter rule never makes old
 * results unreadable. */
#ifndef STORE_STORED_JOB_H
#define STORE_STORED_JOB_H

#include "store/jobs.h"
#include "store/layout.h"

typedef struct {
    int64_t id, mdp;
    json_t *row, *spec;
    json_t *posted; /* the fields that the user gave, by their dotted names; NULL if they are not known */
    /* From a sweep, {swept: {FIELD: [lowest, highest] or null}}; from a confirmation, {won: {settings, edges,
     * tried, seeds_below}}; else NULL. It may come from a bundle, so its shape is not to be trusted. */
    json_t *tuning;
    JobState state;
    unsigned numerics; /* 0 until it has started */
    uint64_t first_seed, seeds, horizon;
    double gamma;
    double epsilon;      /* NAN until its default is known */
    DynpgGapScale scale; /* likewise */
    Layout layout;
} StoredJob;

StoredJob *stored_job_get(Snapshot *snapshot, int64_t id, GError **error);
StoredJob *stored_job_load(Store *store, int64_t id, GError **error);

/* With stand-ins for the spec's long members, which is enough to read results but not to compute them. */
StoredJob *stored_job_get_abridged(Snapshot *snapshot, int64_t id, GError **error);

void stored_job_free(StoredJob *job);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StoredJob, stored_job_free)

/* Whether its logits came from features or a network. The layout says whether the weights were kept. */
static inline bool stored_job_has_weights(const StoredJob *job)
{
    return json_member(job->spec, "features") || json_member(job->spec, "network");
}

/* From the members optimal_value, uniform_gap and resolution, with NAN for each that is missing. */
DynpgGapScale scale_read(const json_t *object);

/* The uniform policy may have no value at γ = 1, and release 0.1.0 stored no resolution. */
static inline bool scale_is_known(const DynpgGapScale *scale)
{
    return scale->uniform_gap >= 0 || scale->resolution >= 0;
}

#endif
