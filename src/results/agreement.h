/* Whether a reproduction's results are bit for bit those of the experiment that it repeats. */
#ifndef RESULTS_AGREEMENT_H
#define RESULTS_AGREEMENT_H

#include "store/store.h"
#include "support/json.h"

/* {agrees, compared, jobs: [{job, original, name, agrees, outcome, reason}]}, with a row for each job of either. */
json_t *agreement_make(Store *store, int64_t reproduction, GError **error);

#endif
