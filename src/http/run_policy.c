#include "http/run_policy.h"

#include "http/by_state.h"

static bool read_part(const RunPolicy *policy, PolicyPart part, size_t first, size_t count, double *numbers,
                      GError **error)
{
    const Results *results = policy->results;
    size_t start = (size_t)layout_start(&results->job->layout, policy->mdp, (double)policy->epochs, part);
    return runs_read_policy(results->snapshot, results->key, start + first, count, numbers, error);
}

/* Whether it has a horizon, and the same policy at every step. */
static bool plays_one_policy(const StoredJob *job) { return job->horizon && !layout_has(&job->layout, PART_KEPT); }

bool run_policy_read_kept(const RunPolicy *policy, uint64_t epoch, double *probabilities, GError **error)
{
    size_t first = policy->mdp->first_pair[policy->span.begin];
    if (plays_one_policy(policy->results->job))
        return read_part(policy, PART_PROBABILITIES, first, policy->pairs, probabilities, error);
    first += epoch * policy->mdp->pair_count;
    return read_part(policy, PART_KEPT, first, policy->pairs, probabilities, error);
}

void run_policy_fill_uniform(const RunPolicy *policy)
{
    const DynpgMdp *mdp = policy->mdp;
    for (uint32_t s = policy->span.begin, i = 0; s < policy->span.end; s++)
        for (uint32_t a = 0; a < mdp->action_count[s]; a++)
            policy->probabilities[i++] = 1.0 / mdp->action_count[s];
}

static bool check_epoch(const StoredJob *job, double epoch, uint64_t kept, GError **error)
{
    if (!job->horizon && !layout_has(&job->layout, PART_KEPT))
        return fail_field(error, PROBLEM_CONFLICT, "epoch", "%s",
                          job_is_external(job->row)
                              ? "an external job keeps only the last policy of each run"
                              : "the job did not keep its policies; run it with keep_policies");
    if (epoch == floor(epoch) && epoch < (double)kept)
        return true;
    if (job->layout.kept_count || plays_one_policy(job))
        return fail_field(error, PROBLEM_NOT_FOUND, "epoch",
                          "the run has %" G_GUINT64_FORMAT " policies, which count from 0 for the last step", kept);
    return fail_field(error, PROBLEM_NOT_FOUND, "epoch",
                      "the run has completed %" G_GUINT64_FORMAT " epochs, which count from 0", kept);
}

static bool read_returned(RunPolicy *policy, GError **error)
{
    Span span = policy->span;
    policy->values = g_new(double, span.end - span.begin + 1);
    if (!read_part(policy, PART_VALUES, span.begin, span.end - span.begin, policy->values, error))
        return false;
    /* The values are those of the whole sequence, whose first step is the last to be trained. */
    if (policy->kept < policy->results->job->horizon) {
        run_policy_fill_uniform(policy);
        return true;
    }
    policy->epoch = policy->epochs ? (double)policy->epochs - 1 : NAN;
    return read_part(policy, PART_PROBABILITIES, policy->mdp->first_pair[span.begin], policy->pairs,
                     policy->probabilities, error);
}

bool run_policy_open(const Results *results, double epoch, Span span, RunPolicy *policy, GError **error)
{
    g_autoptr(json_t) run = runs_get(results->snapshot, results->key, error);
    const StoredJob *job = results->job;
    const DynpgMdp *mdp = &results->mdp->model->mdp;
    uint64_t epochs = (uint64_t)json_integer_at(run, "epochs"),
             kept = plays_one_policy(job) ? job->horizon : (uint64_t)layout_kept(&job->layout, (double)epochs);
    size_t pairs = mdp->first_pair[span.end] - mdp->first_pair[span.begin];
    if (!run || (!isnan(epoch) && !check_epoch(job, epoch, kept, error)) ||
        !claim_memory(NULL, table_bytes(pairs, span.end - span.begin), error))
        return false;
    *policy = (RunPolicy){results, mdp, span, pairs, epochs, kept, epoch, g_new(double, pairs + 1)};
    return isnan(epoch) ? read_returned(policy, error)
                        : run_policy_read_kept(policy, (uint64_t)epoch, policy->probabilities, error);
}

void run_policy_clear(RunPolicy *policy)
{
    g_free(policy->probabilities);
    g_free(policy->values);
}
