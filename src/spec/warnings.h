/* Sentences about a valid job that will not do, or has not done, what its owner is likely to expect. */
#ifndef SPEC_WARNINGS_H
#define SPEC_WARNINGS_H

#include "spec/spec.h"

/* Lists the warnings that follow from the spec, and from the scale of its gaps unless that is NULL. */
json_t *spec_warnings(const Spec *spec, const DynpgGapScale *scale);

/* Adds to a job's row the share of the gap that it has closed, and the warnings that follow from its results. */
void job_add_verdict(json_t *row);

#endif
