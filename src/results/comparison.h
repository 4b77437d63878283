/* Jobs side by side. */
#ifndef RESULTS_COMPARISON_H
#define RESULTS_COMPARISON_H

#include "store/store.h"
#include "support/json.h"

typedef struct {
    const int64_t *jobs;
    size_t count;
    int64_t baseline; /* one of them; 0 for the first */
    double epsilon;   /* NAN for each job's own */
    size_t metric;    /* DYNPG_GAP or DYNPG_GAP_MAX */
    size_t points;    /* of the curves on a shared axis; 0 for none */
    size_t axis;      /* a column, or DYNPG_COLUMNS to choose one */
    double from, to;  /* the curves' part of it */
    bool is_logarithmic;
} ComparisonQuestion;

/* {baseline, metric, fields, swept, missing, axis, x, jobs: a row for each} */
json_t *comparison_make(Store *store, const ComparisonQuestion *question, GError **error);

#endif
