#include "jobs/bundle_reader.h"

#include <string.h>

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
    }
    return true;
}

static bool read_manifest(BundleReader *reader, GError **error)
{
    size_t size = npy_shape(reader->arrays[BUNDLE_MANIFEST])->size * sizeof(double);
    if (size > MAX_JSON_BYTES)
        return fail(error, PROBLEM_TOO_LARGE, "the manifest is larger than %zu MiB", MAX_JSON_BYTES >> 20);
    g_autofree char *text = g_malloc(size + 1);
    if (!npy_words(reader->arrays[BUNDLE_MANIFEST], text, size / sizeof(double), error) ||
        !(reader->manifest = json_parse_object(text, size, error)))
        return false;
    if (json_integer_at(reader->manifest, "bundle") != BUNDLE_VERSION)
        return invalid(error, "the bundle is from another release; this one reads version %d", BUNDLE_VERSION);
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

static bool read_finite(Npy *array, double *numbers, size_t count, GError **error)
{
    if (!npy_numbers(array, numbers, count, error))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(numbers[i]))
            return invalid(error, "a result is not a finite number");
    return true;
}

static bool is_count(double x, double least, double most) { return x >= least && x <= most && x == floor(x); }

static bool entry_is_sound(const double *entry, const Spec *spec, double least_seed, size_t policies_size)
{
    for (size_t column = 0; column < DYNPG_SECONDS; column++)
        if (!is_count(entry[column], 0, MAX_COUNT))
            return false;
    return is_count(entry[RUN_SEED], least_seed, (double)(spec->values.first_seed + spec->values.seeds - 1)) &&
           is_count(entry[RUN_STOP_REASON], 1, DYNPG_STOP_CANCELLED) && is_count(entry[RUN_POINTS], 0, 1e8) &&
           entry[RUN_POLICY_SIZE] ==
               layout_start(&spec->layout, spec_mdp(spec), entry[DYNPG_EPOCHS], POLICY_PARTS) &&
           entry[RUN_POLICY_SIZE] <= (double)policies_size;
}

bool bundle_next_run(BundleReader *reader, const Spec *spec, uint64_t *least_seed, double entry[RUN_NUMBERS],
                     GError **error)
{
    if (!read_finite(reader->arrays[BUNDLE_RUNS], entry, RUN_NUMBERS, error))
        return false;
    if (!entry_is_sound(entry, spec, (double)*least_seed, npy_shape(reader->arrays[BUNDLE_POLICIES])->size))
        return invalid(error, "a run does not fit the spec");
    *least_seed = (uint64_t)entry[RUN_SEED] + 1;
    return true;
}

static bool read_trace(BundleReader *reader, const Spec *spec, RunKey key, uint64_t points, GError **error)
{
    size_t width = spec->layout.width;
    g_autofree double *rows = g_new(double, MIN(points, CHUNK_POINTS) * width + 1);
    double place = 0;
    for (uint64_t first = 0, count; first < points; first += count) {
        count = MIN(points - first, CHUNK_POINTS);
        if (!read_finite(reader->arrays[BUNDLE_TRACES], rows, count * width, error))
            return false;
        for (size_t i = 0; i < count; i++) {
            double next = rows[i * width + spec->layout.axis];
            if (!is_count(next, place, MAX_COUNT))
                return invalid(error, "a trace runs backwards");
            place = next;
        }
        if (key.job)
            trace_store(reader->store, key, &spec->layout, first, rows, count);
    }
    return true;
}

bool bundle_take_run(BundleReader *reader, const Spec *spec, const double entry[RUN_NUMBERS], int64_t job,
                     GError **error)
{
    RunRecord record = {{job, (uint64_t)entry[RUN_SEED]},
                        .stop_reason = stop_reason_names[(size_t)entry[RUN_STOP_REASON]],
                        spec->generation};
    size_t count = (size_t)entry[RUN_POLICY_SIZE];
    g_autofree double *policy = g_try_new(double, count);
    if (!(policy ? read_finite(reader->arrays[BUNDLE_POLICIES], policy, count, error)
                 : engine_succeeded(DYNPG_NO_MEMORY, error)) ||
        !read_trace(reader, spec, record.key, (uint64_t)entry[RUN_POINTS], error))
        return false;
    memcpy(record.point, entry, sizeof record.point);
    if (job) {
        record.policy = g_bytes_new_take(g_steal_pointer(&policy), count * sizeof(double));
        runs_record(reader->store, &record);
    }
    return true;
}
