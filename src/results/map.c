#include "results/map.h"

#include <math.h>

#include "store/trace.h"
#include "support/sort.h"

static double coordinate(const DynpgMdp *mdp, uint32_t state, uint32_t dimension)
{
    return mdp->observations[(size_t)state * mdp->observation_size + dimension];
}

static int compare_numbers(const void *a, const void *b, void *context G_GNUC_UNUSED)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* In rising order. Without a list, of all states. */
static GArray *distinct_coordinates(const DynpgMdp *mdp, const uint32_t *states, uint32_t count, uint32_t dimension,
                                    GError **error)
{
    g_autoptr(GArray) sorted = g_array_set_size(g_array_new(false, false, sizeof(double)), count);
    double *numbers = doubles(sorted);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = coordinate(mdp, states ? states[i] : i, dimension);
    if (!sort_long(numbers, count, sizeof *numbers, compare_numbers, NULL, error))
        return NULL;
    guint distinct = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!distinct || numbers[i] != numbers[distinct - 1])
            numbers[distinct++] = numbers[i];
    return g_array_set_size(g_steal_pointer(&sorted), distinct);
}

/* The last of the rising numbers that is at most x, or else the first. */
static uint32_t rank_of(double x, const double *numbers, uint32_t count)
{
    uint32_t low = 0;
    for (uint32_t high = count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        if (numbers[middle] <= x)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* Whether every combination of the coordinates that occur is some state's. */
static bool is_full_grid(const DynpgMdp *mdp, bool *is_full, GError **error)
{
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)mdp->state_count * (sizeof(double) + sizeof(uint32_t) + sizeof(bool)), error))
        return false;
    g_autofree uint32_t *place = g_new0(uint32_t, mdp->state_count);
    uint64_t places = 1;
    for (uint32_t dimension = 0; dimension < mdp->observation_size && places <= mdp->state_count; dimension++) {
        g_autoptr(GArray) distinct = distinct_coordinates(mdp, NULL, mdp->state_count, dimension, error);
        if (!distinct)
            return false;
        places *= distinct->len;
        for (uint32_t s = 0; places <= mdp->state_count && s < mdp->state_count; s++) {
            if (!cost_go_on_at(s, error))
                return false;
            place[s] =
                place[s] * distinct->len + rank_of(coordinate(mdp, s, dimension), doubles(distinct), distinct->len);
        }
    }
    g_autofree bool *is_taken = g_new0(bool, mdp->state_count);
    uint64_t taken = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        taken += !is_taken[place[s]];
        is_taken[place[s]] = true;
    }
    *is_full = taken == places;
    return true;
}

bool map_usual_slice(const DynpgMdp *mdp, uint32_t *through, GError **error)
{
    bool is_full;
    if (!is_full_grid(mdp, &is_full, error))
        return false;
    *through = is_full ? 0 : NO_STATE;
    for (uint32_t s = 1; is_full && s < mdp->state_count; s++)
        if (mdp->initial[s] > mdp->initial[*through])
            *through = s;
    return true;
}

static bool lies_in_slice(const Map *map, uint32_t state, uint32_t through)
{
    for (uint32_t i = 0; through != NO_STATE && i < map->mdp->observation_size; i++)
        if (i != map->x.dimension && i != map->y.dimension &&
            coordinate(map->mdp, state, i) != coordinate(map->mdp, through, i))
            return false;
    return true;
}

/* Each coordinate gets a cell that reaches halfway to its neighbours. */
static void centre_cells(MapAxis *axis, const double *centres, uint32_t count)
{
    axis->cells = count;
    for (uint32_t i = 1; i < count; i++)
        axis->edges[i] = fmax((centres[i - 1] + centres[i]) / 2, nextafter(centres[i - 1], INFINITY));
    axis->edges[0] = count > 1 ? 2 * centres[0] - axis->edges[1] : centres[0] - 0.5;
    axis->edges[count] = count > 1 ? 2 * centres[count - 1] - axis->edges[count - 1] : centres[0] + 0.5;
}

/* Where there are too many for that, cells are of one width, and so wide that on average none is empty. */
static void divide_axis(MapAxis *axis, const GArray *distinct, double states, double other_distinct)
{
    const double *numbers = doubles(distinct);
    if (distinct->len <= MOST_MAP_CELLS) {
        centre_cells(axis, numbers, distinct->len);
        return;
    }
    axis->cells = (uint32_t)MIN(states / MIN(other_distinct, sqrt(states)), MOST_MAP_CELLS);
    double least = numbers[0], most = numbers[distinct->len - 1];
    for (uint32_t i = 0; i < axis->cells; i++)
        axis->edges[i] = least + (most - least) * i / axis->cells;
    axis->edges[axis->cells] = most;
}

static uint32_t cell_of(const Map *map, uint32_t state)
{
    return rank_of(coordinate(map->mdp, state, map->y.dimension), map->y.edges, map->y.cells) * map->x.cells +
           rank_of(coordinate(map->mdp, state, map->x.dimension), map->x.edges, map->x.cells);
}

/* A counting sort. */
static bool fill_cells(Map *map, const uint32_t *states, uint32_t count, GError **error)
{
    map->first = g_new0(uint32_t, map_cells(map) + 1);
    map->states = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count && cost_go_on_at(i, NULL); i++)
        map->first[cell_of(map, states[i])]++;
    for (size_t cell = 1; cell <= map_cells(map); cell++)
        map->first[cell] += map->first[cell - 1];
    if (!cost_go_on(error))
        return false;
    for (uint32_t i = count; i-- > 0 && cost_go_on_at(i, NULL);)
        map->states[--map->first[cell_of(map, states[i])]] = states[i];
    return cost_go_on(error);
}

Map *map_make(const DynpgMdp *mdp, uint32_t x, uint32_t y, uint32_t through, GError **error)
{
    if (!claim_memory(NULL, 2.0 * mdp->state_count * (sizeof(double) + sizeof(uint32_t)), error))
        return NULL;
    g_autoptr(Map) map = g_new(Map, 1);
    *map = (Map){mdp, {x}, {y}};
    g_autofree uint32_t *states = g_new(uint32_t, mdp->state_count);
    uint32_t count = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (lies_in_slice(map, s, through))
            states[count++] = s;
    g_autoptr(GArray) xs = distinct_coordinates(mdp, states, count, x, error);
    g_autoptr(GArray) ys = xs ? distinct_coordinates(mdp, states, count, y, error) : NULL;
    if (!ys)
        return NULL;
    divide_axis(&map->x, xs, count, ys->len);
    divide_axis(&map->y, ys, count, xs->len);
    return fill_cells(map, states, count, error) ? g_steal_pointer(&map) : NULL;
}

void map_free(Map *map)
{
    g_free(map->first);
    g_free(map->states);
    g_free(map);
}

double map_mean(const Map *map, size_t cell, const double *numbers)
{
    double sum = 0;
    for (uint32_t i = map->first[cell]; i < map->first[cell + 1]; i++)
        sum += numbers[map->states[i]];
    return map->first[cell] < map->first[cell + 1] ? sum / (map->first[cell + 1] - map->first[cell]) : NAN;
}

/* The sums by label are 0 before and after. A model may have far more labels than a cell has pairs. */
static double find_likeliest(const Map *map, size_t cell, const double *policy, double *sums, uint32_t *likeliest)
{
    const DynpgMdp *mdp = map->mdp;
    const uint32_t *begin = map->states + map->first[cell], *end = map->states + map->first[cell + 1];
    uint32_t acting = 0;
    for (const uint32_t *s = begin; s < end; s++) {
        acting += mdp->action_count[*s] > 0;
        for (uint32_t pair = mdp->first_pair[*s]; pair < mdp->first_pair[*s + 1]; pair++)
            sums[mdp->action_label[pair]] += policy[pair];
    }
    double most = 0;
    for (const uint32_t *s = begin; s < end; s++)
        for (uint32_t pair = mdp->first_pair[*s]; pair < mdp->first_pair[*s + 1]; pair++) {
            uint32_t label = mdp->action_label[pair];
            if (sums[label] > most)
                *likeliest = label;
            most = fmax(most, sums[label]);
            sums[label] = 0;
        }
    return acting ? most / acting : NAN;
}

bool map_likeliest(const Map *map, const double *policy, double *labels, double *probabilities, GError **error)
{
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)map->mdp->label_count * sizeof(double), error))
        return false;
    g_autofree double *sums = g_new0(double, map->mdp->label_count);
    for (size_t cell = 0; cell < map_cells(map) && cost_go_on(NULL); cell++) {
        uint32_t label = 0;
        probabilities[cell] = find_likeliest(map, cell, policy, sums, &label);
        labels[cell] = isnan(probabilities[cell]) ? NAN : (double)label;
    }
    return cost_go_on(error);
}
