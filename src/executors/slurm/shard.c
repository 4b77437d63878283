#include "executors/slurm/shard.h"

#include "results/bundle_reader.h"
#include "support/json_out.h"

json_t *shard_spec(const Spec *whole, Shard shard)
{
    SpecValues values = whole->values;
    uint64_t start = shard_start(shard, values.seeds);
    values.first_seed += start;
    values.seeds = shard_end(shard, values.seeds) - start;
    values.executor = LOCAL_EXECUTOR;
    return fields_write(spec_fields, &values);
}

bool shard_is_stored(const Plan *plan, Shard shard)
{
    uint64_t seeds = plan->spec->values.seeds;
    for (uint64_t i = shard_start(shard, seeds); i < shard_end(shard, seeds); i++)
        if (!plan->stored || plan->stored[i] != RUN_FINAL)
            return false;
    return true;
}

static json_t *only_entry(const json_t *manifest, const char *list)
{
    const json_t *entries = json_object_get(manifest, list);
    return json_array_size(entries) == 1 ? json_array_get(entries, 0) : NULL;
}

static bool check_maker(const json_t *manifest, const Spec *spec, GError **error)
{
    unsigned ours = dynpg_numerics_version(&spec->values.config);
    json_int_t numerics = json_integer_at(only_entry(manifest, "jobs"), "numerics");
    const char *architecture = json_text_at(manifest, "architecture");
    if (numerics != ours)
        return invalid(error, "it is from numerics version %" JSON_INTEGER_FORMAT ", and the server has %u",
                       numerics, ours);
    return g_strcmp0(architecture, bundle_architecture()) == 0 ||
           invalid(error, "it is from the architecture %.40s, and the server is %s",
                   architecture ? architecture : "unknown", bundle_architecture());
}

static bool check_subject(const json_t *manifest, const Plan *plan, Shard shard, const Digest *model,
                          GError **error)
{
    const json_t *spec = json_object_get(only_entry(manifest, "jobs"), "spec");
    g_autoptr(json_t) wanted = shard_spec(plan->spec, shard);
    json_object_set(wanted, "mdp", json_object_get(spec, "mdp"));
    /* The server does not solve the MDP. Each task does, and comes to the same default. */
    DynpgGapScale scale = scale_read(only_entry(manifest, "jobs"));
    if (!json_member(wanted, "epsilon") && scale_is_known(&scale))
        json_object_set_new(wanted, "epsilon", json_real(dynpg_default_epsilon(&scale)));
    /* As texts, in which 1.0 and 1 are the same. */
    g_autofree char *ours = json_to_text(wanted), *theirs = spec ? json_to_text(spec) : NULL;
    if (g_strcmp0(ours, theirs) != 0)
        return invalid(error, "it is of another spec, or of other seeds");
    return g_strcmp0(model->text, json_text_at(only_entry(manifest, "mdps"), "fingerprint")) == 0 ||
           invalid(error, "it is of another MDP");
}

static bool check_runs(BundleReader *reader, const Spec *spec, Shard shard, GError **error)
{
    const json_t *job = only_entry(reader->manifest, "jobs");
    uint64_t first = spec->values.first_seed + shard_start(shard, spec->values.seeds),
             end = spec->values.first_seed + shard_end(shard, spec->values.seeds),
             count = (uint64_t)json_integer_at(job, "runs");
    bool is_whole = count == end - first;
    if (!bundle_begin_job(reader, job, spec, error))
        return false;
    for (uint64_t i = 0; i < count; i++) {
        double entry[RUN_NUMBERS];
        if (!bundle_next_run(reader, entry, error) || !bundle_take_run(reader, entry, 0, error))
            return false;
        if (!is_count(entry[RUN_SEED], (double)first, (double)(end - 1)))
            return invalid(error, "it holds a run of another shard");
        is_whole &= entry[RUN_STOP_REASON] != DYNPG_STOP_CANCELLED;
    }
    if (!bundle_check_end(reader, error))
        return false;
    return is_whole || job_state_of(job) == JOB_FAILED || invalid(error, "it was interrupted, and lacks runs");
}

static bool store_runs(BundleReader *reader, Turn *turn, GError **error)
{
    Plan *plan = turn->plan;
    const Spec *spec = plan->spec;
    if (!plan->stored)
        plan->stored = g_new0(uint8_t, spec->values.seeds);
    const json_t *job = only_entry(reader->manifest, "jobs");
    DynpgGapScale scale = scale_read(job);
    if (scale_is_known(&scale))
        spec_record_scale(plan->store, plan->job, spec, &scale);
    if (!bundle_begin_job(reader, job, spec, error))
        return false;
    json_int_t count = json_integer_at(job, "runs");
    for (double entry[RUN_NUMBERS]; count-- > 0 && !turn_is_interrupted(turn);) {
        if (!bundle_next_run(reader, entry, error))
            return false;
        RunKey key = {plan->job, (uint64_t)entry[RUN_SEED]};
        uint8_t *standing = &plan->stored[key.seed - spec->values.first_seed];
        bool is_lacking = *standing != RUN_FINAL;
        /* An earlier stop, or a crash, may have left a trace. */
        if (is_lacking)
            runs_reopen(plan->store, key, 0);
        if (!bundle_take_run(reader, entry, is_lacking ? key.job : 0, error))
            return false;
        if (is_lacking && entry[RUN_STOP_REASON] != DYNPG_STOP_CANCELLED) {
            *standing = RUN_FINAL;
            turn->finished_runs++;
        }
    }
    return true;
}

bool shard_take_in(Turn *turn, Shard shard, const Digest *model, FILE *file, GError **error)
{
    g_autoptr(BundleReader) reader = bundle_open(turn->plan->store, file, error);
    if (!reader || !check_subject(reader->manifest, turn->plan, shard, model, error) ||
        !check_maker(reader->manifest, turn->plan->spec, error) ||
        !check_runs(reader, turn->plan->spec, shard, error) || !bundle_rewind(reader, error) ||
        !store_runs(reader, turn, error))
        return false;
    const json_t *job = only_entry(reader->manifest, "jobs");
    if (job_state_of(job) == JOB_FAILED)
        (void)invalid(&turn->error, "%.1000s",
                      json_text_at(job, "error") ? json_text_at(job, "error") : "a shard failed");
    return true;
}
