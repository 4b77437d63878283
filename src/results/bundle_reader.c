#include "results/bundle_reader.h"

#include <string.h>

#include "support/cost.h"

enum { BLOCK_NUMBERS = 1 << 16 };

static void close_arrays(BundleReader *reader)
{
    for (size_t i = 0; i < BUNDLE_ARRAYS; i++)
        g_clear_pointer(&reader->arrays[i], npy_free);
}

bool bundle_rewind(BundleReader *reader, GError **error)
{
    close_arrays(reader);
    for (size_t i = 0; i < BUNDLE_ARRAYS; i++) {
        if (!reader->source->zip || !source_has(reader->source, bundle_array_names[i]))
            return invalid(error, "this is not an experiment's bundle");
        if (!(reader->arrays[i] = npy_open(reader->source->zip, bundle_array_names[i], error)))
            return false;
        reader->left[i] = (double)npy_shape(reader->arrays[i])->size;
    }
    return true;
}

static bool read_manifest(BundleReader *reader, GError **error)
{
    size_t size = npy_shape(reader->arrays[BUNDLE_MANIFEST])->size * sizeof(double);
    if (size > MAX_JSON_BYTES)
        return fail(error, PROBLEM_TOO_LARGE, "the manifest is larger than %zu MiB", MAX_JSON_BYTES >> 20);
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)size, error))
        return false;
    g_autofree char *text = g_try_malloc(size + 1);
    if (!text)
        return engine_succeeded(DYNPG_NO_MEMORY, error);
    if (!npy_words(reader->arrays[BUNDLE_MANIFEST], text, size / sizeof(double), error) ||
        !(reader->manifest = json_parse_object(text, size, error)))
        return false;
    json_int_t version = json_integer_at(reader->manifest, "bundle");
    if (version < OLDEST_BUNDLE_VERSION || version > BUNDLE_VERSION)
        return invalid(error, "the bundle is from another release; this one reads versions %d to %d",
                       OLDEST_BUNDLE_VERSION, BUNDLE_VERSION);
    return json_array_size(json_object_get(reader->manifest, "jobs")) - 1 < 10 * (size_t)MAX_BATCH_JOBS ||
           invalid(error, "the bundle has no jobs, or too many");
}

BundleReader *bundle_open(Store *store, FILE *file, GError **error)
{
    g_autoptr(BundleReader) reader = g_new(BundleReader, 1);
    *reader = (BundleReader){store, source_open(file, store_folder(store), error)};
    return reader->source && bundle_rewind(reader, error) && read_manifest(reader, error) ? g_steal_pointer(&reader)
                                                                                          : NULL;
}

void bundle_close(BundleReader *reader)
{
    close_arrays(reader);
    json_decref(reader->manifest);
    g_clear_pointer(&reader->source, source_free);
    g_free(reader);
}

static bool read_numbers(Npy *array, double *numbers, size_t count, GError **error)
{
    for (size_t first = 0; first < count; first += BLOCK_NUMBERS)
        if (!cost_go_on(error) || !npy_numbers(array, numbers + first, MIN(count - first, BLOCK_NUMBERS), error))
            return false;
    return true;
}

/* All must be finite, except that the measures of a policy are NAN where the job allows it to have no value. */
static bool check_numbers(const BundleReader *reader, const double *numbers, size_t count, size_t first_measure,
                          size_t end_measure, GError **error)
{
    bool may_lack_value = spec_is_undiscounted(reader->spec);
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]) &&
            !(may_lack_value && isnan(numbers[i]) && i >= first_measure && i < end_measure))
            return invalid(error, "a result is not a finite number");
    return true;
}

static bool set_aside(BundleReader *reader, size_t array, double numbers, GError **error)
{
    if (!is_count(numbers, 0, reader->left[array]))
        return invalid(error, "it claims %.16g numbers of \"%s\", and %.0f are left", numbers,
                       bundle_array_names[array], reader->left[array]);
    reader->left[array] -= numbers;
    return true;
}

static bool read_entry(BundleReader *reader, double entry[RUN_NUMBERS], GError **error)
{
    if (reader->left[BUNDLE_RUNS] < RUN_NUMBERS)
        return invalid(error, "it claims more runs than the bundle holds");
    reader->left[BUNDLE_RUNS] -= RUN_NUMBERS;
    return read_numbers(reader->arrays[BUNDLE_RUNS], entry, RUN_NUMBERS, error);
}

static bool blame_run(const double entry[RUN_NUMBERS], GError **error)
{
    if (error && g_error_matches(*error, PROBLEM, PROBLEM_INVALID))
        return fail_at(error, "the run of seed %.16g: ", entry[RUN_SEED]);
    return false;
}

/* An MDP is copied into a scratch file, one at a time. */
static double largest_mdp_bytes(const BundleReader *reader)
{
    const json_t *mdps = json_object_get(reader->manifest, "mdps");
    size_t largest = 0;
    for (size_t i = 0; i < json_array_size(mdps); i++)
        largest = MAX(largest, (size_t)json_integer_at(json_array_get(mdps, i), "bytes"));
    return MIN((double)largest, reader->left[BUNDLE_MDPS] * sizeof(double));
}

bool bundle_declare_costs(BundleReader *reader, GError **error)
{
    double numbers = 0, largest_policy = 0;
    for (size_t i = 0; i < BUNDLE_ARRAYS; i++)
        numbers += reader->left[i];
    if (!cost_may_store(numbers * sizeof(double), error))
        return false;
    double chunk = MIN(reader->left[BUNDLE_TRACES], CHUNK_POINTS * MOST_COLUMNS);
    for (double entry[RUN_NUMBERS]; reader->left[BUNDLE_RUNS] >= RUN_NUMBERS;) {
        if (!read_entry(reader, entry, error))
            return false;
        if (!set_aside(reader, BUNDLE_POLICIES, entry[RUN_POLICY_SIZE], error))
            return blame_run(entry, error);
        largest_policy = MAX(largest_policy, entry[RUN_POLICY_SIZE]);
    }
    /* One of each is read while the one before waits for the store. */
    return claim_memory(NULL, 2 * (largest_policy + chunk) * sizeof(double), error) &&
           claim_scratch(NULL, largest_mdp_bytes(reader), error) && bundle_rewind(reader, error);
}

bool bundle_has_weights(const json_t *job) { return json_at_path(job, "layout.weights"); }

bool bundle_begin_job(BundleReader *reader, const json_t *job, const Spec *spec, GError **error)
{
    reader->spec = spec;
    reader->layout = spec->kind->layout(spec);
    reader->limits = spec->kind->limits(spec);
    reader->least_seed = spec->values.first_seed;
    if (bundle_has_weights(job))
        return true;
    layout_drop_weights(&reader->layout);
    return !spec->layout.weight_count || invalid(error, "it lacks the weights of its policies");
}

static bool check_entry(BundleReader *reader, const double entry[RUN_NUMBERS], GError **error)
{
    const Spec *spec = reader->spec;
    if (!check_numbers(reader, entry, RUN_NUMBERS, DYNPG_VALUE, DYNPG_COLUMNS, error))
        return false;
    if (!is_count(entry[RUN_SEED], (double)reader->least_seed,
                  (double)(spec->values.first_seed + spec->values.seeds - 1)))
        return invalid(error, "its seed is out of order, or not one of its job's");
    bool is_external = spec->executor->is_external;
    if (!is_count(entry[RUN_STOP_REASON], is_external ? DYNPG_STOP_CANCELLED : 1,
                  is_external ? STOP_FINISHED : DYNPG_STOP_CANCELLED))
        return invalid(error, "its stop reason is unknown");
    if (!run_limits_check(&reader->limits, entry, error))
        return false;
    double policy_size = layout_start(&reader->layout, spec_mdp(spec), entry[DYNPG_EPOCHS], POLICY_PARTS);
    if (entry[RUN_POLICY_SIZE] != policy_size)
        return invalid(error, "its policy has %.16g numbers, and should have %.0f", entry[RUN_POLICY_SIZE],
                       policy_size);
    if (!is_count(entry[RUN_POINTS], 0, MOST_RUN_POINTS))
        return invalid(error, "its trace cannot have %.16g points", entry[RUN_POINTS]);
    return set_aside(reader, BUNDLE_POLICIES, policy_size, error) &&
           set_aside(reader, BUNDLE_TRACES, entry[RUN_POINTS] * (double)spec->layout.width, error);
}

bool bundle_next_run(BundleReader *reader, double entry[RUN_NUMBERS], GError **error)
{
    if (!read_entry(reader, entry, error))
        return false;
    if (!check_entry(reader, entry, error))
        return blame_run(entry, error);
    reader->least_seed = (uint64_t)entry[RUN_SEED] + 1;
    return true;
}

/* Moves the counts on to the point's. */
static bool follow_point(const BundleReader *reader, const double *point, double counts[COUNT_COLUMNS],
                         GError **error)
{
    const Layout *layout = &reader->layout;
    if (!check_numbers(reader, point, layout->width, DYNPG_VALUE, layout->first_watched, error) ||
        !run_limits_check(&reader->limits, point, error))
        return fail_at(error, "in its trace, ");
    for (size_t column = 0; column < COUNT_COLUMNS; column++) {
        if (point[column] < counts[column])
            return invalid(error, "its trace runs backwards");
        counts[column] = point[column];
    }
    return true;
}

/* A run that did not come to its end has the result of a checkpoint, where its trace need not end. */
static bool check_trace_end(const double entry[RUN_NUMBERS], const double counts[COUNT_COLUMNS], GError **error)
{
    for (size_t column = 0; entry[RUN_STOP_REASON] != DYNPG_STOP_CANCELLED && column < COUNT_COLUMNS; column++)
        if (entry[column] != counts[column])
            return invalid(error, "it claims %.0f %s, and its trace ends at %.0f", entry[column],
                           column_names[column], counts[column]);
    return true;
}

static bool read_trace(BundleReader *reader, const double entry[RUN_NUMBERS], RunKey key, GError **error)
{
    const Layout *layout = &reader->spec->layout;
    uint64_t points = (uint64_t)entry[RUN_POINTS];
    g_autofree double *rows = g_new0(double, MIN(points, CHUNK_POINTS) * layout->width + 1);
    double counts[COUNT_COLUMNS] = {0};
    for (uint64_t first = 0, count; first < points; first += count) {
        count = MIN(points - first, CHUNK_POINTS);
        if (!read_numbers(reader->arrays[BUNDLE_TRACES], rows, count * layout->width, error))
            return false;
        for (size_t i = 0; i < count; i++)
            if (!follow_point(reader, rows + i * layout->width, counts, error))
                return false;
        if (key.job)
            trace_store(reader->store, key, layout, first, rows, count);
    }
    return check_trace_end(entry, counts, error);
}

static bool read_policy(BundleReader *reader, const double entry[RUN_NUMBERS], double *policy, GError **error)
{
    const DynpgMdp *mdp = spec_mdp(reader->spec);
    size_t count = (size_t)entry[RUN_POLICY_SIZE],
           values = (size_t)layout_start(&reader->layout, mdp, entry[DYNPG_EPOCHS], PART_VALUES);
    return read_numbers(reader->arrays[BUNDLE_POLICIES], policy, count, error) &&
           check_numbers(reader, policy, count, values, values + mdp->state_count, error);
}

bool bundle_take_run(BundleReader *reader, const double entry[RUN_NUMBERS], int64_t job, GError **error)
{
    RunRecord record = {{job, (uint64_t)entry[RUN_SEED]},
                        .stop_reason = stop_reason_names[(size_t)entry[RUN_STOP_REASON]],
                        reader->spec->generation};
    g_autofree double *policy = g_try_new(double, (size_t)entry[RUN_POLICY_SIZE]);
    if (!policy)
        return engine_succeeded(DYNPG_NO_MEMORY, error);
    if (!read_policy(reader, entry, policy, error) || !read_trace(reader, entry, record.key, error))
        return blame_run(entry, error);
    memcpy(record.point, entry, sizeof record.point);
    if (job) {
        const Spec *spec = reader->spec;
        size_t count = (size_t)layout_start(&spec->layout, spec_mdp(spec), entry[DYNPG_EPOCHS], POLICY_PARTS);
        record.policy = g_bytes_new_take(g_steal_pointer(&policy), count * sizeof(double));
        runs_record(reader->store, &record);
    }
    return true;
}

bool bundle_check_end(const BundleReader *reader, GError **error)
{
    for (size_t i = BUNDLE_RUNS; i < BUNDLE_ARRAYS; i++)
        if (reader->left[i] > 0)
            return invalid(error, "\"%s\" holds more than the bundle's runs claim", bundle_array_names[i]);
    return true;
}
