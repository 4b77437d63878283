/* Every reason to refuse a spec, beyond a field that is out of range or does not apply, which fields.c says. The
 * rules of each algorithm and update are their own, and come in through dynpg_config_flaw. */
#ifndef SPEC_VALIDITY_H
#define SPEC_VALIDITY_H

#include "spec/spec.h"

/* For spec_read: the first two once the fields and tables are read, and the third once the defaults are filled in.
 */
bool validity_check_stop(const Spec *spec, GError **error);
bool validity_check_config(SpecValues values, const DynpgMdp *mdp, GError **error);
bool validity_check_defaults(const Spec *spec, GError **error);

/* Refuses a job that could never fit the budgets. */
bool validity_check_budgets(const Spec *spec, const Budgets *budgets, GError **error);

/* The same, or a trained job that would not end within a lifetime. */
bool validity_check_size(const Spec *spec, const Budgets *budgets, GError **error);

/* The same, and also refuses a job that this server cannot compute. An imported job, which comes with its results,
 * need not pass it. */
bool validity_check_runs_here(const Spec *spec, const Budgets *budgets, GError **error);

#endif
