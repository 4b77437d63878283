/* What people may edit of an MDP, a job or an experiment. */
#ifndef PROTOCOL_LABELLING_H
#define PROTOCOL_LABELLING_H

#include "protocol/terms.h"
#include "support/fields.h"

enum { MAX_NOTES_BYTES = 20000 };

typedef struct {
    Details details;
    double priority;
} Labelling;

/* Name, notes and tags; for a job also its priority, and for an experiment its view. */
extern const Field labelling_fields[], job_labelling_fields[], experiment_labelling_fields[];
const Field *labelling_fields_of(RecordKind kind);

/* The object has only such fields. The labelling borrows from it. */
bool labelling_read(const Field *fields, const json_t *object, Labelling *labelling, GError **error);

#endif
