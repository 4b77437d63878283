#include "scheduler/live_job.h"

#include "support/log.h"
#include "support/sync.h"

/* The settings may have changed since the job came. */
static const char *why_it_cannot_run(const Job *job, const Budgets *budgets)
{
    if (!job->executor->capacity(budgets).jobs)
        return job->executor->pause_reason;
    return uses_workers(job->executor) && job->cost.study_bytes + job->cost.run_bytes > budgets->memory_bytes
               ? "it needs more memory than the server now has for jobs"
               : NULL;
}

Job *job_new(const QueueEntry *entry, const Budgets *budgets)
{
    Job *job = g_new(Job, 1);
    *job = (Job){entry->id,
                 entry->priority,
                 entry->seeds,
                 entry->cost,
                 entry->stored_bytes,
                 entry->finished_seeds,
                 executor_named(entry->executor)};
    job->seeds_under_way = entry->seeds_done - (double)entry->finished_seeds;
    job->error = g_strdup(why_it_cannot_run(job, budgets));
    job->halt = job->error ? HALT_PAUSE : HALT_NONE;
    return job;
}

void job_free(void *argument)
{
    Job *job = argument;
    plan_free(job->plan);
    g_free(job->error);
    g_free(job->waiting_for);
    g_free(job);
}

void job_start(Job *job, Plan *plan)
{
    job->plan = plan;
    job->finished_seeds = plan->final_count;
    /* Only the workers go on from checkpoints. */
    job->paced_from = uses_workers(job->executor) ? plan->seeds_done : (double)plan->final_count;
    job->seeds_under_way = job->paced_from - (double)plan->final_count;
    job->paced_since = monotonic_seconds();
    log_line("job %" G_GINT64_FORMAT " running", job->id);
}

static bool is_final(const Job *job, uint64_t index)
{
    return job->plan->stored && job->plan->stored[index] == RUN_FINAL;
}

bool job_has_seeds_left(Job *job)
{
    while (job->next_index < job->seeds && is_final(job, job->next_index))
        job->next_index++;
    return job->next_index < job->seeds;
}

unsigned job_take_seeds(Job *job, unsigned workers)
{
    /* Cohorts of one size, so that all workers end at about the same time. */
    double seeds = (double)(job->seeds - job->plan->final_count);
    double rounds = ceil(seeds / workers / (double)dynpg_study_runs_in_step(job->plan->study));
    unsigned count = 0;
    do {
        queue_count_runs(job, 1);
        job->next_index++;
    } while (++count < seeds / workers / rounds && job->next_index < job->seeds &&
             !is_final(job, job->next_index) && job_has_room_for_run(job));
    return count;
}

/* If the fault is the machine's and not the job's, the job is paused, so that it can be resumed. */
void job_note_failure(Job *job, const GError *error)
{
    job->error = g_strdup(error->message);
    job->halt = error->code == PROBLEM_UNAVAILABLE || error->code == PROBLEM_CONFLICT ? HALT_PAUSE : HALT_CANCEL;
}

void job_note_lack(Job *job, Lack lack)
{
    job->halt = HALT_PAUSE;
    if (lack == LACKS_MEMORY || lack == LACKS_MEMORY_SHARE)
        job->error = g_strdup_printf("a run has grown to %.0f MB with its checkpoint, beyond its forecast and the "
                                     "memory that is left for it",
                                     job->cost.run_bytes / 1e6);
    else
        job->error = g_strdup_printf("its results have grown to %.0f MB, beyond its forecast and the disk that is "
                                     "left for it; delete others, then resume it",
                                     (job->stored_bytes + job->written_bytes) / 1e6);
}

static bool is_complete(const Job *job) { return job->plan && job->finished_seeds == job->seeds; }

bool job_is_done(const Job *job) { return !job->turns && !job->parked.length && (is_complete(job) || job->halt); }

JobState job_last_state(const Job *job)
{
    return is_complete(job)            ? JOB_SUCCEEDED
           : job->halt == HALT_REQUEUE ? JOB_QUEUED
           : job->halt == HALT_PAUSE   ? JOB_PAUSED
           : job->error                ? JOB_FAILED
                                       : JOB_CANCELLED;
}

static bool is_past(void *deadline) { return monotonic_seconds() > *(double *)deadline; }

void job_save_runs(void *argument, void *deadline)
{
    Job *job = argument;
    const DynpgHost host = {deadline, .interrupted = is_past};
    for (void *cohort; (cohort = g_queue_pop_head(&job->parked));)
        job->executor->close_cohort(cohort, is_past(deadline) ? NULL : &host);
}

const char *job_waits_for(const Job *job)
{
    bool is_slow_to_solve = !job->plan && job->solving_since > 0 && monotonic_seconds() > job->solving_since + 1;
    return is_slow_to_solve
               ? "It waits for V*, which is being solved; its stop counts only the training after that."
               : job->waiting_for;
}

Progress job_progress(const Job *job)
{
    double done = (double)job->finished_seeds + MAX(job->seeds_under_way, 0),
           elapsed = monotonic_seconds() - job->paced_since;
    bool has_pace = job->plan && elapsed > 0.5 && done > job->paced_from;
    return (Progress){(job->phase == PHASE_OPEN || job->plan) && !job->waiting_for, job->finished_seeds, done,
                      has_pace ? round(elapsed * ((double)job->seeds - done) / (done - job->paced_from)) : NAN};
}
