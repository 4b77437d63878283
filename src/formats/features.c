#include "formats/features.h"

#include "formats/pair_map.h"
#include "formats/pair_table.h"
#include "support/cost.h"
#include "support/json_in.h"

typedef struct {
    GArray *first_entry, *feature, *value;
    uint32_t count;
    Claim claim;
} Matrix;

static void add_entry(Matrix *matrix, uint32_t feature, double value)
{
    matrix->count = MAX(matrix->count, feature + 1);
    if (value == 0)
        return;
    g_array_append_val(matrix->feature, feature);
    g_array_append_val(matrix->value, value);
}

static void end_row(Matrix *matrix) { g_array_append_val(matrix->first_entry, matrix->value->len); }

/* Before adding a row of so many entries, with other bytes beside the matrix. */
static bool make_room(Matrix *matrix, size_t entries, size_t other_bytes, GError **error)
{
    size_t bytes = matrix->first_entry->len * sizeof(uint32_t) +
                   (matrix->value->len + entries) * (sizeof(uint32_t) + sizeof(double));
    return claim_growth(&matrix->claim, (double)(bytes + other_bytes), error);
}

/* States of one group share a logit for each action's label. */
static bool aggregate(const json_t *table, const Model *model, Matrix *matrix, GError **error)
{
    g_autofree const json_t **given = state_table_read(table, model, error);
    g_autoptr(LabelSet) groups = label_set_new();
    g_autoptr(GHashTable) numbers = pair_map_new(NULL);
    for (uint32_t s = 0, group = 0; given && s < model->states.count; s++) {
        Label label;
        if (model->mdp.action_count[s] &&
            (!label_from_json(given[s], &label, error) || !label_set_intern(groups, label, &group, error)))
            return fail_at(error, "the group of state %s: ", label_name(labels_at(&model->states, s)).text);
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++) {
            if (!make_room(matrix, 1, (size_t)matrix->count * HASH_ENTRY_BYTES, error))
                return false;
            void *key = pair_key(group, model->action_of_pair[pair]);
            if (!g_hash_table_contains(numbers, key))
                g_hash_table_insert(numbers, key, GUINT_TO_POINTER(matrix->count));
            add_entry(matrix, GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key)), 1);
            end_row(matrix);
        }
    }
    return given;
}

static bool add_number(Matrix *matrix, uint32_t feature, const json_t *value, GError **error)
{
    add_entry(matrix, feature, json_number_value(value));
    return (json_is_number(value) && fabs(json_number_value(value)) <= 1e50) ||
           invalid(error, "feature %u must be a number within ±1e50", feature);
}

typedef struct {
    guint64 feature;
    const json_t *value;
} Entry;

static int compare_entries(const void *a, const void *b)
{
    return (int)((const Entry *)a)->feature - (int)((const Entry *)b)->feature;
}

/* A list of all features, or an object of those that are not 0, by their number. */
static bool add_row(Matrix *matrix, const json_t *row, size_t *width, GError **error)
{
    *width = *width ? *width : json_array_size(row);
    if (!json_is_object(row) && (!*width || json_array_size(row) != *width))
        return invalid(
            error,
            "must be a list of as many numbers as the other rows have, or an object by the features' numbers");
    if (!make_room(matrix, json_array_size(row) + json_object_size(row), 2 * json_object_size(row) * sizeof(Entry),
                   error))
        return false;
    for (uint32_t i = 0; i < json_array_size(row); i++)
        if (!add_number(matrix, i, json_array_get(row, i), error))
            return false;
    const char *name;
    json_t *value;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    json_object_foreach ((json_t *)row, name, value) {
        Entry entry = {.value = value};
        if (!g_ascii_string_to_unsigned(name, 10, 0, DYNPG_MAX_STATES, &entry.feature, NULL))
            return invalid(error, "a feature's number must be from 0 to %u, not \"%.40s\"", DYNPG_MAX_STATES, name);
        g_array_append_val(entries, entry);
    }
    g_array_sort(entries, compare_entries);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (i && entry->feature == entry[-1].feature)
            return invalid(error, "feature %u is given twice", (unsigned)entry->feature);
        if (!add_number(matrix, (uint32_t)entry->feature, entry->value, error))
            return false;
    }
    end_row(matrix);
    return true;
}

static bool read_matrix(const json_t *table, const Model *model, Matrix *matrix, GError **error)
{
    /* One row per pair, as NumPy's reshape(S * A, d) gives it. */
    const json_t *first = json_array_get(table, 0);
    bool is_flat =
        json_is_number(json_array_get(first, 0)) ||
        (json_is_array(table) && json_is_number(json_object_iter_value(json_object_iter((json_t *)first))));
    if (is_flat && json_array_size(table) != model->mdp.pair_count)
        return invalid(error, "has %zu rows for %u pairs of state and action", json_array_size(table),
                       model->mdp.pair_count);
    g_autofree const json_t **rows = is_flat ? NULL : pair_table_read(table, model, error);
    size_t width = 0;
    for (uint32_t s = 0; (is_flat || rows) && s < model->states.count; s++)
        for (uint32_t pair = model->mdp.first_pair[s]; pair < model->mdp.first_pair[s + 1]; pair++)
            if (!add_row(matrix, rows ? rows[pair] : json_array_get(table, pair), &width, error))
                return fail_at(error, "state %s, action %s: ", label_name(labels_at(&model->states, s)).text,
                               label_name(model_action(model, pair)).text);
    return (is_flat || rows) && (matrix->value->len || invalid(error, "all features are 0"));
}

static bool fill(const json_t *given, const Model *model, Matrix *matrix, GError **error)
{
    if (g_strcmp0(json_string_value(given), "one_hot") == 0) {
        for (uint32_t pair = 0; pair < model->mdp.pair_count; pair++) {
            if (!make_room(matrix, 1, 0, error))
                return false;
            add_entry(matrix, pair, 1);
            end_row(matrix);
        }
        return true;
    }
    if (!json_check_members(given, (const char *[]){"aggregate", "matrix", NULL}, error))
        return false;
    if (json_object_size(given) != 1)
        return invalid(error, "must be \"one_hot\", {\"aggregate\": a group for each state} or {\"matrix\": a row "
                              "for each state and action}");
    const json_t *groups = json_object_get(given, "aggregate");
    return groups ? aggregate(groups, model, matrix, error)
                  : read_matrix(json_object_get(given, "matrix"), model, matrix, error);
}

bool features_read(const json_t *given, const Model *model, DynpgFeatures *features, GError **error)
{
    Matrix matrix = {g_array_new(false, false, sizeof(uint32_t)), g_array_new(false, false, sizeof(uint32_t)),
                     g_array_new(false, false, sizeof(double))};
    end_row(&matrix);
    bool is_read = fill(given, model, &matrix, error);
    claim_clear(&matrix.claim);
    *features =
        (DynpgFeatures){matrix.count, (void *)g_array_free(matrix.first_entry, false),
                        (void *)g_array_free(matrix.feature, false), (void *)g_array_free(matrix.value, false)};
    return is_read;
}

void features_clear(DynpgFeatures *features)
{
    g_free((void *)features->first_entry);
    g_free((void *)features->feature);
    g_free((void *)features->value);
}
