/* What users do to jobs. Each call returns once its effect is on disk. Any thread that may wait can call. */
#ifndef SCHEDULER_CONTROL_H
#define SCHEDULER_CONTROL_H

#include "scheduler/scheduler.h"

typedef struct {
    Catalog catalog;
    Budgets budgets;
    Scheduler *scheduler;
} JobService;

/* Fills in what follows from the spec and from its posted fields, which may be NULL. Clear it afterwards. */
void new_job_from(const Spec *spec, const json_t *posted, NewJob *job);
void new_job_set_layout(NewJob *job, const Layout *layout);
void new_job_clear(NewJob *job);

/* A copy of a stored spec, to run it again or further. If the server lacks its executor, that is local. */
json_t *job_service_spec_again(const JobService *service, json_t *spec);

/* As jobs_insert, and queues the jobs. */
int64_t control_submit(const JobService *service, Submission *submission, GError **error);

/* Pauses or cancels these jobs, at once. Those that have ended stay as they are. */
bool control_halt(const JobService *service, const int64_t *ids, size_t count, Halt halt, GError **error);

/* Refuses an external job, and says what to do instead. */
bool control_check_runs_here(const JobService *service, int64_t id, const char *instead, GError **error);

bool control_resume(const JobService *service, int64_t id, GError **error);

/* With {stop, seeds}, or one of them. */
bool control_extend(const JobService *service, int64_t id, const json_t *changes, GError **error);

/* All or none. */
bool control_delete(const JobService *service, const int64_t *ids, size_t count, GError **error);

/* Stops the work on a job that is no longer stored. */
void control_forget(const JobService *service, int64_t id);

/* The largest model that can be read within the budget of memory. */
static inline uint32_t job_service_most_transitions(const JobService *service)
{
    return (uint32_t)CLAMP(service->budgets.memory_bytes / 100, 1000, DYNPG_MAX_TRANSITIONS);
}

/* A large job shows as cancelled before its last results are stored. Whoever reads them waits here. */
void control_settle(const JobService *service, const int64_t *ids, size_t count);

/* Sets *made to the id that an earlier request with the origin's idempotency key made, or to 0. A retry gets that
 * answer even if the request would now be refused. */
bool job_service_recall(const JobService *service, const Origin *origin, int64_t *made, GError **error);

#endif
