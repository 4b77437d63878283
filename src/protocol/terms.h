/* The terms of the API, which the server and the command line share. */
#ifndef PROTOCOL_TERMS_H
#define PROTOCOL_TERMS_H

#include <stdbool.h>
#include <stdint.h>

#include "support/json.h"

#define API "/api/v1"
#define USUAL_ADDRESS "127.0.0.1:8642"

typedef enum { RECORD_MDP, RECORD_EXPERIMENT, RECORD_JOB } RecordKind;

/* What people call a record. Each may be NULL. */
typedef struct {
    const char *name, *notes;
    json_t *tags; /* a list of texts */
    json_t *view; /* an experiment's: an object of texts */
} Details;

typedef enum { JOB_QUEUED, JOB_RUNNING, JOB_PAUSED, JOB_SUCCEEDED, JOB_FAILED, JOB_CANCELLED, JOB_STATES } JobState;
extern const char *const job_state_names[JOB_STATES + 1];

JobState job_state_of(const json_t *job);

static inline bool has_ended(const json_t *job_or_experiment) { return json_member(job_or_experiment, "ended"); }

/* The algorithm and the executor of a job whose method runs elsewhere. */
#define EXTERNAL "external"

/* The engine's, then EXTERNAL, then NULL. */
extern const char *job_algorithm_names[];

enum { MAX_USER_BYTES = 64 };

/* The last three can each do what those before them can. */
typedef enum { ROLE_NONE, ROLE_INVITED, ROLE_SHARE, ROLE_VIEWER, ROLE_MEMBER, ROLE_ADMIN } Role;
/* From ROLE_VIEWER on. */
extern const char *const role_names[];

typedef struct {
    uint64_t limit, offset;
} Page;

/* For FIELD_CHOICE: a column, after a minus for descending. Jobs have all; the others those that list_orders has.
 */
extern const char *const list_orders[], *const job_list_orders[];

enum { NEWEST_FIRST, OLDEST_FIRST };

/* How a spec's value lies to another. Only numbers are below or above each other. */
enum { IS_BELOW = 1, IS_EQUAL = 2, IS_ABOVE = 4, IS_UNLIKE = 8 };

enum { MOST_CONDITIONS = 8 };

typedef struct {
    char *path;         /* into the spec, as SQLite writes one */
    char *value;        /* JSON */
    unsigned relations; /* those that pass */
} Condition;

typedef struct {
    Condition all[MOST_CONDITIONS];
    size_t count;
} Conditions;

/* Zero and NULL select all. The last five are for jobs. */
typedef struct {
    unsigned order;
    const char *owner, *tag, *text;
    const char *state, *algorithm;
    uint64_t mdp, experiment;
    const Conditions *conditions;
} Filter;

#endif
