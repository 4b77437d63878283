/* A job is trained by the engine, or is external: its method runs elsewhere, and its client posts the policies.
 * This is all in which their specs differ. */
#ifndef SPEC_KIND_H
#define SPEC_KIND_H

#include "spec/run_limits.h"

struct SpecKind {
    const Field *fields; /* over Spec */
    const char *foreign; /* why the other kind's fields do not apply */
    /* Checks and completes a spec whose fields, MDP and tables are read, and gives it its executor. */
    bool (*complete)(const Catalog *catalog, Spec *spec, bool is_stored, GError **error);
    /* Refuses a job that could never fit the budgets, or would not end within a lifetime. */
    bool (*check_size)(const Spec *spec, const Budgets *budgets, GError **error);
    Layout (*layout)(const Spec *spec);
    /* As forecast.h, warnings.h and run_limits.h describe them. */
    JobCost (*cost)(const Spec *spec);
    json_t *(*plan)(const Spec *spec, const Budgets *budgets, size_t plans);
    json_t *(*warnings)(const Spec *spec, const DynpgGapScale *scale);
    RunLimits (*limits)(const Spec *spec);
};

extern const SpecKind trained_kind, external_kind;

/* Of a spec that was not validated. */
const SpecKind *spec_kind_of(const json_t *json);

/* For solving a spec's MDP within a request. */
extern const DynpgHost spec_solving_host;

#endif
