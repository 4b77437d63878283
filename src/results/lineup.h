/* Jobs that are held against each other, and the fields in which they differ. */
#ifndef RESULTS_LINEUP_H
#define RESULTS_LINEUP_H

#include "store/stored_job.h"

typedef struct {
    StoredJob *job;    /* its spec's mdp is the first of the lineup's MDPs that equal its own */
    const json_t *mdp; /* {id, name} of that one */
    char *problem;     /* equal for the jobs whose gaps can be held against each other */
} Contender;

typedef struct {
    GPtrArray *contenders;
    json_t *mdps; /* by id, and by content */
} Lineup;

/* Clear it afterwards, even if this fails. */
bool lineup_load(Snapshot *snapshot, const int64_t *jobs, size_t count, Lineup *lineup, GError **error);
void lineup_clear(Lineup *lineup);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lineup, lineup_clear)

static inline Contender *contender_at(const GPtrArray *contenders, size_t index)
{
    return contenders->pdata[index];
}

/* Whether each has the fields that it was posted with, which release 0.1.0 did not keep. */
bool contenders_know_requests(const GPtrArray *contenders);

bool contenders_agree(const Contender *first, const Contender *second, const char *field, bool as_posted);

/* A list of dotted names. As posted, those that only follow from others are left out. */
json_t *contenders_differences(const GPtrArray *contenders, bool as_posted);

/* Its spec's value of each of the fields, or null. */
json_t *contender_values(const Contender *contender, const json_t *fields);

/* Whether the field says what is to be solved, and not how. */
bool is_field_of_problem(const char *field);

#endif
