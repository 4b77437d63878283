#include "formats/generators/control.h"

enum { MOST_BINS = 4096, STARTS_PER_CELL = 8 };

typedef struct {
    const Control *control;
    unsigned dimensions;
    uint32_t bins[MOST_DIMENSIONS], stride[MOST_DIMENSIONS];
} Lattice;

/* A form or a command line gives the list as a text. */
static json_t *bins_as_list(const json_t *given, const char *fallback)
{
    if (given && !json_is_string(given))
        return json_is_array(given) ? json_incref((json_t *)given) : json_pack("[O]", given);
    const char *text = given ? json_string_value(given) : fallback;
    g_autofree char *list = g_strdup_printf(text[0] == '[' ? "%.100s" : "[%.100s]", text);
    return json_loads(g_strdelimit(list, "xX", ','), 0, NULL);
}

static bool read_bins(Lattice *lattice, const json_t *given, const char *fallback, GError **error)
{
    g_autoptr(json_t) list = bins_as_list(given, fallback);
    size_t count = json_array_size(list);
    unsigned dimensions = lattice->dimensions;
    for (unsigned d = 0; d < dimensions; d++) {
        double bins = json_number_value(json_array_get(list, count == 1 ? 0 : d));
        if ((count != 1 && count != dimensions) || bins < 2 || bins > MOST_BINS || bins != floor(bins)) {
            g_autofree char *excerpt = json_excerpt(given);
            return invalid_field(error, "params.bins",
                                 "must be a whole number from 2 to %d, or a list of %u such, not %s", MOST_BINS,
                                 dimensions, excerpt);
        }
        lattice->bins[d] = (uint32_t)bins;
    }
    return true;
}

static double spacing(const Lattice *lattice, unsigned d)
{
    return (lattice->control->box.high[d] - lattice->control->box.low[d]) / (lattice->bins[d] - 1);
}

static void locate_state(const Lattice *lattice, uint32_t state, double *point)
{
    const Box *box = &lattice->control->box;
    for (unsigned d = 0; d < lattice->dimensions; d++) {
        uint32_t i = state / lattice->stride[d] % lattice->bins[d];
        point[d] = i == lattice->bins[d] - 1 ? box->high[d] : box->low[d] + i * spacing(lattice, d);
    }
}

typedef struct {
    uint32_t state[MOST_DIMENSIONS + 1];
    double weight[MOST_DIMENSIONS + 1];
} Simplex;

/* Kuhn's triangulation: from the cell's lowest corner, go one up in each dimension, in the order of how far the
 * point has come along them. A point outside the box counts as the nearest one inside. */
static Simplex simplex_around(const Lattice *lattice, const double *point)
{
    const Box *box = &lattice->control->box;
    unsigned dimensions = lattice->dimensions, order[MOST_DIMENSIONS];
    double fraction[MOST_DIMENSIONS];
    Simplex simplex = {.weight = {1}};
    for (unsigned d = 0; d < dimensions; d++) {
        double inside = CLAMP(point[d], box->low[d], box->high[d]);
        double place = (inside - box->low[d]) / (box->high[d] - box->low[d]) * (lattice->bins[d] - 1);
        uint32_t cell = MIN((uint32_t)place, lattice->bins[d] - 2);
        simplex.state[0] += cell * lattice->stride[d];
        fraction[d] = place - cell;
        unsigned rank = d;
        for (; rank > 0 && fraction[order[rank - 1]] < fraction[d]; rank--)
            order[rank] = order[rank - 1];
        order[rank] = d;
    }
    for (unsigned i = 0; i < dimensions; i++) {
        simplex.state[i + 1] = simplex.state[i] + lattice->stride[order[i]];
        simplex.weight[i + 1] = fraction[order[i]];
        simplex.weight[i] -= fraction[order[i]];
    }
    return simplex;
}

static void add_step(const Lattice *lattice, uint32_t state, unsigned action, Maker *maker)
{
    const Control *control = lattice->control;
    double point[MOST_DIMENSIONS] = {0};
    locate_state(lattice, state, point);
    if (control->step(point, action)) {
        maker_add(maker, (Transition){state, action, BUILDER_END, 1, control->reward});
        return;
    }
    Simplex simplex = simplex_around(lattice, point);
    for (unsigned i = 0; i <= control->dimensions; i++)
        maker_add(maker, (Transition){state, action, simplex.state[i], simplex.weight[i], control->reward});
}

/* The midpoint rule over the box of starts, for the dimensions from d on. */
static void add_starts(const Lattice *lattice, unsigned d, double *point, double *weights)
{
    const Control *control = lattice->control;
    if (d == control->dimensions) {
        Simplex simplex = simplex_around(lattice, point);
        for (unsigned i = 0; i <= control->dimensions; i++)
            weights[simplex.state[i]] += simplex.weight[i];
        return;
    }
    double width = control->starts.high[d] - control->starts.low[d];
    unsigned count = MAX(STARTS_PER_CELL * (unsigned)ceil(width / spacing(lattice, d)), 1);
    for (unsigned i = 0; i < count; i++) {
        point[d] = control->starts.low[d] + width * (i + 0.5) / count;
        add_starts(lattice, d + 1, point, weights);
    }
}

void control_generate(const Control *control, const Field *field, const ControlParams *params, Maker *maker)
{
    Lattice lattice = {control, control->dimensions};
    if (!read_bins(&lattice, params->bins, field->fallback_text, &maker->error))
        return;
    json_t *bins = json_array();
    json_object_set_new(json_object_get(maker->draft->facts, "params"), field->name, bins);
    double count = 1;
    for (unsigned d = 0; d < lattice.dimensions; d++) {
        json_array_append_new(bins, json_integer(lattice.bins[d]));
        count *= lattice.bins[d];
    }
    if (!maker_begin(maker, count, control->actions, NULL, count * control->actions * (control->dimensions + 1)))
        return;
    uint32_t states = (uint32_t)count;
    for (unsigned d = 0; d < lattice.dimensions; d++)
        lattice.stride[d] = (d ? lattice.stride[d - 1] : states) / lattice.bins[d];

    double *observations =
        observations_new(&maker->draft->observations, states, control->dimensions, control->names, &maker->error);
    double *starts = observations ? draft_new_start(maker->draft, states, &maker->error) : NULL;
    if (!starts)
        return;
    add_starts(&lattice, 0, (double[MOST_DIMENSIONS]){0}, starts);
    for (uint32_t s = 0; s < states && !maker->error; s++) {
        locate_state(&lattice, s, observations + (size_t)s * control->dimensions);
        for (unsigned action = 0; action < control->actions; action++)
            add_step(&lattice, s, action, maker);
    }
}
