#include "results/agreement.h"

#include <string.h>

#include "results/archive.h"
#include "store/experiments.h"

typedef enum { AGREES, DIFFERS, WAITING, NOT_COMPARED, OUTCOMES } Outcome;
static const char *const outcome_names[OUTCOMES] = {"agrees", "differs", "waiting", "not_compared"};

typedef struct {
    Outcome outcome;
    const char *reason; /* or NULL */
} Verdict;

static const char *why_bits_may_differ(const StoredJob *repeat, const StoredJob *original)
{
    if (repeat->state != JOB_SUCCEEDED || original->state != JOB_SUCCEEDED)
        return "One of the two was cancelled or failed.";
    if (json_at_path(repeat->spec, "stop.seconds"))
        return "Runs that end by stop.seconds get as far as the machine takes them.";
    return repeat->numerics == original->numerics ? NULL : "Another numerics version computed the original.";
}

static bool compare(Snapshot *snapshot, int64_t id, int64_t original_id, Verdict *verdict, GError **error)
{
    g_autoptr(StoredJob) repeat = stored_job_get_abridged(snapshot, id, error);
    g_autoptr(GError) failure = NULL;
    g_autoptr(StoredJob) original = repeat ? stored_job_get_abridged(snapshot, original_id, &failure) : NULL;
    if (!repeat || (failure && failure->code != PROBLEM_NOT_FOUND))
        return repeat && fail(error, failure->code, "%s", failure->message);
    if (!original) {
        *verdict = (Verdict){NOT_COMPARED, "The original was deleted."};
    } else if (!json_equal(json_object_get(repeat->spec, "stop"), json_object_get(original->spec, "stop"))) {
        *verdict = (Verdict){NOT_COMPARED, "One of the two was extended, so they no longer have the same stop."};
    } else if (repeat->state <= JOB_PAUSED || original->state <= JOB_PAUSED) {
        *verdict = (Verdict){WAITING};
    } else {
        Digest ours, theirs;
        if (!results_digest(snapshot, repeat, original, &ours, error) ||
            !results_digest(snapshot, original, repeat, &theirs, error))
            return false;
        if (strcmp(ours.text, theirs.text) != 0)
            *verdict = (Verdict){DIFFERS, why_bits_may_differ(repeat, original)};
        else
            *verdict = (Verdict){
                AGREES, repeat->seeds == original->seeds ? NULL : "Only the seeds that both have were compared."};
    }
    return true;
}

static json_t *agrees_by(Outcome outcome)
{
    return outcome <= DIFFERS ? json_boolean(outcome == AGREES) : json_null();
}

static void add_row(json_t *rows, json_t *job, json_t *original, json_t *name, Verdict verdict)
{
    json_array_append_new(rows, json_pack("{sO sO sO so ss ss?}", "job", job, "original", original, "name", name,
                                          "agrees", agrees_by(verdict.outcome), "outcome",
                                          outcome_names[verdict.outcome], "reason", verdict.reason));
}

json_t *agreement_make(Store *store, int64_t reproduction, GError **error)
{
    g_autoptr(Snapshot) snapshot = snapshot_take(store, error);
    g_autoptr(json_t) experiment = snapshot ? experiments_get(snapshot, reproduction, error) : NULL;
    if (experiment && !json_member(experiment, "reproduces"))
        (void)fail(error, PROBLEM_CONFLICT,
                   "this experiment repeats no other; ask the one that POST /experiments/ID/reproduce makes");
    g_autoptr(json_t) repeats =
        json_member(experiment, "reproduces") ? experiments_jobs(snapshot, reproduction, error) : NULL;
    if (!repeats)
        return NULL;
    /* The other experiment may be gone. */
    g_autoptr(json_t) originals = experiments_jobs(snapshot, json_integer_at(experiment, "reproduces"), NULL);
    g_autoptr(GHashTable) repeated = g_hash_table_new(NULL, NULL);
    g_autoptr(json_t) rows = json_array();
    json_int_t counts[OUTCOMES] = {0};
    for (size_t i = 0; i < json_array_size(repeats); i++) {
        const json_t *job = json_array_get(repeats, i);
        int64_t original = json_integer_at(job, "original");
        Verdict verdict;
        if (!original)
            continue;
        if (!compare(snapshot, json_integer_at(job, "id"), original, &verdict, error))
            return NULL;
        g_hash_table_add(repeated, GSIZE_TO_POINTER((size_t)original));
        counts[verdict.outcome]++;
        add_row(rows, json_object_get(job, "id"), json_object_get(job, "original"), json_object_get(job, "name"),
                verdict);
    }
    size_t external = 0;
    for (size_t i = 0; i < json_array_size(originals); i++) {
        const json_t *job = json_array_get(originals, i);
        external += job_is_external(job);
        if (!g_hash_table_contains(repeated, GSIZE_TO_POINTER((size_t)json_integer_at(job, "id"))))
            add_row(rows, json_null(), json_object_get(job, "id"), json_object_get(job, "name"),
                    (Verdict){NOT_COMPARED,
                              job_is_external(job)
                                  ? "Its method ran elsewhere, so it was not repeated."
                                  : "Its repeat was deleted, or it was added after the reproduction began."});
    }
    bool all_agree = counts[AGREES] && (size_t)counts[AGREES] + external == json_array_size(rows);
    Outcome whole = counts[DIFFERS] ? DIFFERS : all_agree ? AGREES : NOT_COMPARED;
    return json_pack("{so sI sO}", "agrees", agrees_by(whole), "compared", counts[AGREES] + counts[DIFFERS], "jobs",
                     rows);
}
