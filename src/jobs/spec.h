/* A job as users describe it. */
#ifndef JOBS_SPEC_H
#define JOBS_SPEC_H

#include "dynpg/config.h"
#include "formats/fields.h"
#include "jobs/catalog.h"

typedef struct {
    uint64_t mdp;
    DynpgConfig config;
    uint64_t seeds, first_seed;
    json_t *train_from;
} SpecValues;

/* The one description of a spec, over SpecValues. */
extern const Field spec_fields[];

/* A valid spec with its MDP. Read-only, so any thread may use it. */
typedef struct {
    SpecValues values; /* with every default filled in */
    json_t *json;      /* the same, as it is stored; reading it again gives the same values */
    const StoredMdp *mdp;

    json_t *source;
    Lease *lease;
} Spec;

Spec *spec_read(const Catalog *catalog, json_t *json, GError **error);

/* The spec of a stored job. */
Spec *spec_load(const Catalog *catalog, int64_t job, GError **error);

void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

static inline const DynpgMdp *spec_mdp(const Spec *spec) { return &spec->mdp->model->mdp; }

#endif
