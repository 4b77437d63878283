/* A job as users describe it. */
#ifndef SPEC_SPEC_H
#define SPEC_SPEC_H

#include "spec/catalog.h"
#include "spec/executor.h"
#include "spec/fields.h"
#include "store/stored_job.h"

/* Turns the JSON values into the configuration's arrays. Clear them afterwards, even if it fails. */
bool spec_read_tables(SpecValues *values, const Model *model, GError **error);
void spec_clear_tables(SpecValues *values);

typedef struct SpecKind SpecKind;

/* What only the spec of an external job has. */
typedef struct {
    const char *method;
    json_t *params;
    double timeout;
    unsigned only_choice; /* of its algorithm and its executor */
} ExternalValues;

/* A valid spec with its MDP. Read-only, so any thread may use it. */
typedef struct {
    SpecValues values; /* with every default filled in; but ε is 0 while its default waits for V* */
    ExternalValues external;
    const SpecKind *kind;
    const Executor *executor;
    json_t *json; /* the values as they are stored; reading it again gives the same */
    const StoredMdp *mdp;
    Layout layout;
    /* Of a stored job. */
    JobState state;
    unsigned numerics; /* 0 until it has started */
    int64_t generation;
    bool has_scale; /* whether spec_record_scale has been called for it */

    json_t *source;
    Lease *lease;
} Spec;

Spec *spec_read(const Catalog *catalog, json_t *json, GError **error);

/* The spec of a stored job, to run it. Reading its results needs only the StoredJob. */
Spec *spec_of_job(const Catalog *catalog, const StoredJob *job, GError **error);
Spec *spec_load(const Catalog *catalog, int64_t job, GError **error);

/* Queues for the store what is known of a job once its MDP is solved: the scale, the default ε and the warnings. */
void spec_record_scale(Store *store, int64_t job, const Spec *spec, const DynpgGapScale *scale);

/* Of a spec that was not validated. An unknown name gives an algorithm without any trait. */
DynpgAlgorithm spec_named_algorithm(const json_t *json);

/* What people call its method: the algorithm's title, or an external method's name. */
const char *spec_method_title(const json_t *json);

/* Whether some spec can have a field of this dotted name. */
bool spec_check_field_name(const char *name, GError **error);

/* The fields that a request gives, and each of its params, by their dotted names. A long table stands as its
 * digest. */
json_t *spec_posted_fields(const json_t *request);

/* Whether this version would compute a stored job as it was computed so far. */
static inline bool spec_has_own_numerics(const Spec *spec)
{
    return spec->numerics == dynpg_numerics_version(&spec->values.config);
}

/* Whether γ = 1 without a horizon, where a policy may have no value. */
static inline bool spec_is_undiscounted(const Spec *spec)
{
    return spec->values.config.gamma == 1 && !spec->values.config.horizon;
}

void spec_free(Spec *spec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spec, spec_free)

static inline const Executor *spec_executor(const Spec *spec) { return spec->executor; }

static inline const DynpgMdp *spec_mdp(const Spec *spec) { return &spec->mdp->model->mdp; }

#endif
