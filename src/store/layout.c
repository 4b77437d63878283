#include "store/layout.h"

const char *const column_names[] = {"steps", "interactions", "epochs", "seconds", "value", "gap", "gap_max"};
static const char *const part_names[POLICY_PARTS] = {"probabilities", "values", "kept", "weights"};

static void add_column(Layout *layout, const char *name)
{
    g_strlcpy(layout->columns[layout->width++], name, MOST_NAME_BYTES);
    if (!g_str_has_prefix(name, "watch_"))
        layout->first_watched = layout->width;
}

static void add_columns(Layout *layout, const DynpgTrace *trace)
{
    for (size_t column = 0; column < DYNPG_COLUMNS; column++)
        add_column(layout, column_names[column]);
    if (trace->entropy)
        add_column(layout, "entropy");
    if (trace->optimal_probability)
        add_column(layout, "optimal_probability");
    if (trace->gradient_norm)
        add_column(layout, "gradient_norm");
    if (trace->regularised_gap)
        add_column(layout, "regularised_gap");
    for (uint32_t i = 0; i < trace->watched_count; i++) {
        g_autofree char *name = g_strdup_printf("watch_%u", i);
        add_column(layout, name);
    }
}

static size_t axis_of(const DynpgConfig *config)
{
    return config->gradient == DYNPG_EXACT ? DYNPG_STEPS : DYNPG_INTERACTIONS;
}

Layout layout_of(const DynpgConfig *config, const DynpgMdp *mdp)
{
    Layout layout = {.axis = axis_of(config),
                     .grid = dynpg_trace_grid(config, mdp),
                     .parts = {PART_PROBABILITIES, PART_VALUES},
                     .part_count = 2,
                     .kept_count = dynpg_has(config, DYNPG_HAS_EPOCHS) ? 0 : config->horizon,
                     .weight_count = (uint32_t)dynpg_weight_count(config, mdp)};
    if ((layout.layers = config->network.layers))
        dynpg_layer_sizes(&config->network, mdp, layout.layer_sizes);
    if (config->keep_policies || config->horizon)
        layout.parts[layout.part_count++] = PART_KEPT;
    if (layout.weight_count)
        layout.parts[layout.part_count++] = PART_WEIGHTS;
    add_columns(&layout, &config->trace);
    return layout;
}

Layout layout_of_posted(const DynpgConfig *config)
{
    Layout layout = {.axis = axis_of(config),
                     .grid = {.counts_epochs = true},
                     .parts = {PART_PROBABILITIES, PART_VALUES},
                     .part_count = 2};
    add_columns(&layout, &config->trace);
    return layout;
}

void layout_drop_weights(Layout *layout)
{
    if (layout->weight_count)
        layout->part_count--;
    layout->weight_count = layout->layers = 0;
}

static json_t *unless_zero(uint64_t count) { return count ? json_integer((json_int_t)count) : NULL; }

json_t *layout_write(const Layout *layout)
{
    json_t *columns = json_array(), *parts = json_array();
    for (size_t column = 0; column < layout->width; column++)
        json_array_append_new(columns, json_string(layout->columns[column]));
    for (size_t i = 0; i < layout->part_count; i++)
        json_array_append_new(parts, json_string(part_names[layout->parts[i]]));
    json_t *sizes = layout->layers ? json_array() : NULL;
    for (size_t i = 0; sizes && i <= layout->layers; i++)
        json_array_append_new(sizes, json_integer(layout->layer_sizes[i]));
    return json_pack(
        "{so ss so sI so so* so* so*}", "columns", columns, "axis", layout->columns[layout->axis], "spacing",
        layout->grid.counts_epochs ? json_null() : json_integer((json_int_t)layout->grid.spacing), "density",
        (json_int_t)layout->grid.density, "policy", parts, "kept", unless_zero(layout->kept_count), "weights",
        unless_zero(layout->weight_count), "layer_sizes", sizes);
}

/* The count if the name is none of them. */
static size_t position_of(const json_t *name, const char *const *names, size_t count)
{
    size_t position = 0;
    while (position < count && g_strcmp0(json_string_value(name), names[position]) != 0)
        position++;
    return position;
}

static bool read_layer_sizes(const json_t *sizes, Layout *layout)
{
    if (json_array_size(sizes) - 2 >= DYNPG_MAX_LAYERS)
        return !sizes;
    layout->layers = (uint32_t)json_array_size(sizes) - 1;
    double weights = 0;
    for (size_t i = 0; i <= layout->layers; i++) {
        layout->layer_sizes[i] = (uint32_t)json_integer_value(json_array_get(sizes, i));
        weights += i ? (layout->layer_sizes[i - 1] + 1.0) * layout->layer_sizes[i] : 0;
    }
    return weights == layout->weight_count;
}

bool layout_read(const json_t *json, Layout *layout, GError **error)
{
    const json_t *columns = json_object_get(json, "columns"), *parts = json_object_get(json, "policy");
    *layout =
        (Layout){.axis = position_of(json_object_get(json, "axis"), column_names, DYNPG_COLUMNS),
                 .grid = {(uint64_t)json_integer_at(json, "spacing"), (uint64_t)json_integer_at(json, "density"),
                          .counts_epochs = !json_member(json, "spacing")},
                 .part_count = json_array_size(parts),
                 .kept_count = (uint64_t)json_integer_at(json, "kept"),
                 .weight_count = (uint32_t)json_integer_at(json, "weights")};
    bool is_sound = json_array_size(columns) >= DYNPG_COLUMNS && json_array_size(columns) <= MOST_COLUMNS &&
                    layout->axis < DYNPG_COLUMNS && layout->part_count <= POLICY_PARTS &&
                    read_layer_sizes(json_member(json, "layer_sizes"), layout);
    for (size_t i = 0; is_sound && i < json_array_size(columns); i++)
        if ((is_sound = json_is_string(json_array_get(columns, i))))
            add_column(layout, json_string_value(json_array_get(columns, i)));
    for (size_t i = 0; is_sound && i < layout->part_count; i++)
        is_sound = (layout->parts[i] =
                        (PolicyPart)position_of(json_array_get(parts, i), part_names, POLICY_PARTS)) < POLICY_PARTS;
    return is_sound || fail(error, PROBLEM_INTERNAL, "database: the description of a job's results is damaged");
}

bool layout_has(const Layout *layout, PolicyPart part)
{
    for (size_t i = 0; i < layout->part_count; i++)
        if (layout->parts[i] == part)
            return true;
    return false;
}

double layout_kept(const Layout *layout, double epochs)
{
    return layout->kept_count ? (double)layout->kept_count : epochs;
}

double layout_start(const Layout *layout, const DynpgMdp *mdp, double epochs, PolicyPart part)
{
    const double sizes[POLICY_PARTS] = {mdp->pair_count, mdp->state_count,
                                        layout_kept(layout, epochs) * mdp->pair_count, layout->weight_count};
    double start = 0;
    for (size_t i = 0; i < layout->part_count && layout->parts[i] != part; i++)
        start += sizes[layout->parts[i]];
    return start;
}
