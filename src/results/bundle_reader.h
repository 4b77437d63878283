/* Reads a bundle's runs in order, checks each against its spec, and stores it. */
#ifndef RESULTS_BUNDLE_READER_H
#define RESULTS_BUNDLE_READER_H

#include "formats/source.h"
#include "results/archive.h"
#include "spec/kind.h"

typedef struct {
    Store *store;
    Source *source;
    Npy *arrays[BUNDLE_ARRAYS];
    json_t *manifest;
    double left[BUNDLE_ARRAYS]; /* the numbers that no run has claimed yet */

    /* Of the job whose runs are being read. */
    const Spec *spec;
    Layout layout; /* of its results in the bundle */
    RunLimits limits;
    uint64_t least_seed; /* of the next run */
} BundleReader;

/* Borrows the file, and reads the manifest. */
BundleReader *bundle_open(Store *store, FILE *file, GError **error);
void bundle_close(BundleReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BundleReader, bundle_close)

/* Declares the memory and disk that importing all of it takes (support/cost.h). Call it before anything else. */
bool bundle_declare_costs(BundleReader *reader, GError **error);

/* Goes back to the first run. */
bool bundle_rewind(BundleReader *reader, GError **error);

/* Whether the runs of a job of the manifest have their weights. Those from before weights were kept have not. */
bool bundle_has_weights(const json_t *job);

/* The runs that follow are of this job of the manifest. They are stored in the layout of the spec, which must
 * outlive them. */
bool bundle_begin_job(BundleReader *reader, const json_t *job, const Spec *spec, GError **error);

/* The next run's entry. */
bool bundle_next_run(BundleReader *reader, double entry[RUN_NUMBERS], GError **error);

/* Reads that run's policy and trace. With a job's id, and not 0, it queues them for the store. */
bool bundle_take_run(BundleReader *reader, const double entry[RUN_NUMBERS], int64_t job, GError **error);

/* After the last run: nothing may be left, since an array's checksum is verified only at its end. */
bool bundle_check_end(const BundleReader *reader, GError **error);

#endif
