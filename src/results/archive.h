/* Export and import of results. Writing a file needs as much scratch space again as its size. */
#ifndef RESULTS_ARCHIVE_H
#define RESULTS_ARCHIVE_H

#include "formats/npy.h"
#include "scheduler/batch.h"
#include "store/trace.h"

/* A bundle is an .npz of five flat arrays, which docs/experiments.md describes. */
enum { OLDEST_BUNDLE_VERSION = 1, BUNDLE_VERSION = 2 };
enum { BUNDLE_MANIFEST, BUNDLE_MDPS, BUNDLE_RUNS, BUNDLE_POLICIES, BUNDLE_TRACES, BUNDLE_ARRAYS };
extern const char *const bundle_array_names[BUNDLE_ARRAYS];

/* A run's entry in "runs": the trace's columns for the returned policy, and these. */
enum { RUN_SEED = DYNPG_COLUMNS, RUN_STOP_REASON, RUN_POLICY_SIZE, RUN_POINTS, RUN_NUMBERS };

/* This machine's, as a manifest names it. */
const char *bundle_architecture(void);

/* All of the experiment's jobs must have ended. The second leaves out those that have not, and its notes say so. */
bool bundle_write(const Catalog *catalog, int64_t experiment, FILE *file, GError **error);
bool bundle_write_ended(const Catalog *catalog, int64_t experiment, FILE *file, GError **error);

/* Returns the new experiment's id, or 0. */
int64_t bundle_read(const JobService *service, FILE *file, Origin origin, GError **error);

/* All seeds' traces as an .npz of equally long columns, with "seed" among them. */
bool traces_write_npz(const Catalog *catalog, Snapshot *snapshot, TraceRange range, const Layout *layout,
                      FILE *file, GError **error);

/* A digest of everything that a job has stored and another could have stored too: the seeds and the parts of a
 * policy that both have, without the timings. */
bool results_digest(Snapshot *snapshot, const StoredJob *job, const StoredJob *other, Digest *digest,
                    GError **error);

#endif
