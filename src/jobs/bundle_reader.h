/* Reads a bundle's runs in order, checks each against its spec, and stores it. */
#ifndef JOBS_BUNDLE_READER_H
#define JOBS_BUNDLE_READER_H

#include "formats/source.h"
#include "jobs/archive.h"

typedef struct {
    Store *store;
    Source *source;
    Npy *arrays[BUNDLE_ARRAYS];
    json_t *manifest;
} BundleReader;

/* Borrows the file, and reads the manifest. */
BundleReader *bundle_open(Store *store, FILE *file, GError **error);
void bundle_close(BundleReader *reader);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(BundleReader, bundle_close)

/* Goes back to the first run. */
bool bundle_rewind(BundleReader *reader, GError **error);

/* The next run's entry. Its seed must be at least *least_seed, which is then moved past it. */
bool bundle_next_run(BundleReader *reader, const Spec *spec, uint64_t *least_seed, double entry[RUN_NUMBERS],
                     GError **error);

/* Reads that run's policy and trace. With a job's id, and not 0, it queues them for the store. */
bool bundle_take_run(BundleReader *reader, const Spec *spec, const double entry[RUN_NUMBERS], int64_t job,
                     GError **error);

#endif
