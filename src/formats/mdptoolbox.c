/* MDPtoolbox's arrays: P[A][S][S], and R as [S], [S][A] or [A][S][S]. */
#include "formats/array.h"
#include "formats/format.h"

enum { ACTION, STATE, NEXT };

static bool fits(const Source *source) { return source_has(source, "P") && source_has(source, "R"); }

static bool check_shapes(const Shape *p, const Shape *r, GError **error)
{
    if (p->rank != 3 || p->extent[STATE] != p->extent[NEXT])
        return invalid(error, "P: must be [actions][states][states], not %s", shape_name(p).text);
    size_t actions = p->extent[ACTION], states = p->extent[STATE];
    bool agrees = r->rank == 3
                      ? r->extent[ACTION] == actions && r->extent[STATE] == states && r->extent[NEXT] == states
                      : r->rank && r->extent[0] == states && (r->rank == 1 || r->extent[1] == actions);
    return agrees || invalid(error, "R: must be [%zu], [%zu][%zu] or %s to go with P, not %s", states, states,
                             actions, shape_name(p).text, shape_name(r).text);
}

/* Gives each cell its reward. One as large as P is streamed past the cells. */
static bool attach_rewards(GArray *cells, Array *r, const Builder *builder, GError **error)
{
    if (r->shape.rank < 3) {
        g_autofree double *rewards = array_read_all(r, builder, error);
        for (guint i = 0; rewards && i < cells->len; i++) {
            Cell *cell = &g_array_index(cells, Cell, i);
            cell->companion =
                rewards[array_place(&r->shape, (uint32_t[]){cell->index[STATE], cell->index[ACTION], 0})];
        }
        return rewards;
    }
    double block[1024];
    if (!cells_sort(cells, &r->shape, error))
        return false;
    for (guint i = 0; r->position < r->shape.size;) {
        size_t first = r->position, place;
        if (!array_read(r, block, MIN(r->shape.size - first, G_N_ELEMENTS(block)), error))
            return false;
        for (;
             i < cells->len && (place = array_place(&r->shape, g_array_index(cells, Cell, i).index)) < r->position;
             i++)
            g_array_index(cells, Cell, i).companion = block[place - first];
    }
    return true;
}

static bool add_cells(const GArray *cells, const Shape *shape, Builder *builder, GError **error)
{
    guint i = 0;
    for (uint32_t a = 0; a < shape->extent[ACTION]; a++)
        for (uint32_t s = 0; s < shape->extent[STATE]; s++) {
            guint first = i;
            for (const Cell *cell; i < cells->len && (cell = &g_array_index(cells, Cell, i))->index[ACTION] == a &&
                                   cell->index[STATE] == s;
                 i++)
                if (!builder_add(builder, (Transition){s, a, cell->index[NEXT], cell->value, cell->companion, 0},
                                 error))
                    return fail_at(error, "P[%u][%u][%u]: ", a, s, cell->index[NEXT]);
            if (i == first)
                return invalid(error, "P[%u][%u]: state %u, action %u: the probabilities sum to 0, not 1", a, s, s,
                               a);
        }
    return true;
}

static bool read_mdptoolbox(const Source *source, Draft *draft, GError **error)
{
    static const char *const members[] = {
        "P", "R", "discount", "gamma", "initial", "name", "observations", "observation_names", NULL};
    if (!source_check_members(source, members, error) ||
        !array_read_common(source, (const char *[]){"discount", "gamma", NULL}, draft, error))
        return false;
    g_autoptr(Array) p = array_open(source, "P", error);
    g_autoptr(Array) r = p ? array_open(source, "R", error) : NULL;
    if (!r || !check_shapes(&p->shape, &r->shape, error) ||
        !builder_expect(draft->builder, (double)p->shape.extent[STATE] * (double)p->shape.extent[ACTION], error) ||
        !builder_count_states(draft->builder, (double)p->shape.extent[STATE], error) ||
        !builder_count_actions(draft->builder, (double)p->shape.extent[ACTION], error))
        return false;
    if (r->shape.rank == 2 && r->shape.extent[0] == r->shape.extent[1] && r->shape.size > 1)
        draft_note(draft, "R is square, and was read as R[state][action].");
    if (r->shape.rank == 3 && r->shape.extent[ACTION] == r->shape.extent[STATE] && r->shape.size > 1)
        draft_note(draft, "R is a cube, and was read as R[action][state][next].");
    g_autoptr(GArray) cells = array_cells(p, draft->builder, NULL, NULL, error);
    if (!cells || !builder_reserve(draft->builder, (ModelCounts){.transitions = cells->len}, error) ||
        !attach_rewards(cells, r, draft->builder, error))
        return false;
    p->shape.is_fortran = false;
    return cells_sort(cells, &p->shape, error) && add_cells(cells, &p->shape, draft->builder, error);
}

const Format mdptoolbox_format = {"mdptoolbox", fits, read_mdptoolbox};
