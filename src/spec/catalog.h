/* Stored MDPs and their solutions, each loaded or solved once for all who need it. Any thread may call. */
#ifndef SPEC_CATALOG_H
#define SPEC_CATALOG_H

#include "dynpg/analysis.h"
#include "formats/upload.h"
#include "spec/cache.h"
#include "store/records.h"

typedef struct {
    Store *store;
    Cache *cache;
} Catalog;

typedef struct {
    int64_t id;
    Model *model;
    double gamma;
} StoredMdp;

/* Stores the upload and takes its model. Returns the new id, or 0. */
int64_t catalog_add(const Catalog *catalog, Upload *upload, const Origin *origin, const Details *details,
                    GError **error);

/* Makes the upload known under an id that no stored MDP has, while *lease is held. Equal uploads get the same.
 * Returns it, or 0. Specs can be read with it, but not stored. */
int64_t catalog_propose(const Catalog *catalog, const Upload *upload, Lease **lease, GError **error);

bool catalog_delete(const Catalog *catalog, int64_t id, GError **error);

/* Both results are valid until *lease is released. */
const StoredMdp *catalog_mdp(const Catalog *catalog, int64_t id, Lease **lease, GError **error);
const DynpgSolution *catalog_solution(const Catalog *catalog, const StoredMdp *mdp, double gamma, uint64_t horizon,
                                      const DynpgHost *host, Lease **lease, GError **error);

/* Solves the MDP if need be. */
bool catalog_scale(const Catalog *catalog, const StoredMdp *mdp, double gamma, uint64_t horizon,
                   const DynpgHost *host, DynpgGapScale *scale, GError **error);

/* Whether float64 can measure policies at this discount. */
bool check_precision(double gamma, uint64_t horizon, GError **error);

/* The memory that finding a scale takes, once the MDP is solved. */
double catalog_scale_bytes(const DynpgMdp *mdp, double gamma, uint64_t horizon);

#endif
