/* Dense arrays, as MDPtoolbox has them: P[A][S][S], and R as [S], [S][A] or [A][S][S]. The axes may also be in
 * another order. */
#include <string.h>

#include "formats/axes.h"
#include "formats/format.h"
#include "formats/members.h"

static bool fits(const Input *input) { return input_nesting(input, ROLE_P) == NESTING_CUBE; }

static bool resembles(const Input *input)
{
    return input_count_nesting(input, NESTING_CUBE) > 0 ||
           (input_find(input, ROLE_P) && input_find(input, ROLE_REWARD) && !input_find(input, ROLE_ACTION));
}

typedef struct {
    Array *p, *r;
    Axes axes;
    uint32_t states, actions;
    GArray *cells; /* of P, with rewards as their companions */
} Dense;

static bool is_by_state_and_action(const Dense *dense)
{
    return dense->r->shape.extent[0] == dense->states && dense->r->shape.extent[1] == dense->actions;
}

static bool check_rewards(const Dense *dense, Draft *draft, GError **error)
{
    const Shape *p = &dense->p->shape, *r = &dense->r->shape;
    const char *name = dense->r->name;
    bool is_transposed = r->extent[0] == dense->actions && r->extent[1] == dense->states;
    if (!(r->rank == 3   ? memcmp(r->extent, p->extent, sizeof r->extent) == 0
          : r->rank == 2 ? is_by_state_and_action(dense) || is_transposed
                         : r->rank == 1 && r->size == dense->states))
        return invalid(error, "%s: must be [%u], [%u][%u] or %s to go with %s, not %s", name, dense->states,
                       dense->states, dense->actions, shape_name(p).text, dense->p->name, shape_name(r).text);
    if (r->rank == 2 && is_transposed && r->size > 1)
        draft_note(draft,
                   is_by_state_and_action(dense) ? "%s is square, and was read as %s[state][action]."
                                                 : "%s was read as %s[action][state].",
                   name, name);
    if (r->rank == 3 && dense->actions == dense->states && r->size > 1)
        draft_note(draft, "%s is a cube, and was read as %s.", name, axes_name(dense->axes).text);
    return true;
}

/* Gives each row of zeros the cell in which it stays put, so that it gets a reward too. */
static bool add_zero_cells(Dense *dense, GError **error)
{
    size_t rows = (size_t)dense->states * dense->actions, empty = rows;
    g_auto(Claim) claim = {0};
    if (!claim_memory(&claim, (double)rows, error))
        return false;
    g_autofree bool *has_cell = g_new0(bool, rows);
    for (guint i = 0; i < dense->cells->len; i++) {
        const uint32_t *index = g_array_index(dense->cells, Cell, i).index;
        size_t row = (size_t)index[dense->axes.state] * dense->actions + index[dense->axes.action];
        empty -= !has_cell[row];
        has_cell[row] = true;
    }
    if (!claim_memory(&dense->p->claim, dense->p->claim.memory + (double)(empty * sizeof(Cell)), error))
        return false;
    for (size_t row = 0; row < rows; row++) {
        Cell cell = {0};
        cell.index[dense->axes.state] = cell.index[dense->axes.next] = (uint32_t)(row / dense->actions);
        cell.index[dense->axes.action] = (uint32_t)(row % dense->actions);
        if (!has_cell[row])
            g_array_append_val(dense->cells, cell);
    }
    return cost_go_on(error);
}

static bool attach_small_rewards(const Dense *dense, const Builder *builder, GError **error)
{
    const Shape *shape = &dense->r->shape;
    bool is_transposed = shape->rank == 2 && !is_by_state_and_action(dense);
    g_autofree double *rewards = array_read_all(dense->r, builder, error);
    for (guint i = 0; rewards && i < dense->cells->len; i++) {
        Cell *cell = &g_array_index(dense->cells, Cell, i);
        uint32_t state = cell->index[dense->axes.state], action = cell->index[dense->axes.action];
        uint32_t index[MAX_RANK] = {is_transposed ? action : state, is_transposed ? state : action};
        cell->companion = rewards[array_place(shape, index)];
    }
    return rewards;
}

/* Rewards as large as P are streamed past the cells. */
static bool attach_large_rewards(GArray *cells, Array *r, GError **error)
{
    double block[1024];
    if (!cells_sort(cells, &r->shape, r->shape.is_fortran ? (size_t[]){2, 1, 0} : (size_t[]){0, 1, 2}, error))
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

static bool add_cells(const Dense *dense, Draft *draft, GError **error)
{
    /* Either order gives the same model, and the file's own needs no sorting. */
    Axes axes = dense->axes;
    size_t order[] = {MIN(axes.state, axes.action), MAX(axes.state, axes.action), axes.next};
    if (!cells_sort(dense->cells, &dense->p->shape, order, error))
        return false;
    for (guint i = 0; i < dense->cells->len; i++) {
        const Cell *cell = &g_array_index(dense->cells, Cell, i);
        const uint32_t *index = cell->index;
        Transition transition = {index[axes.state], index[axes.action], index[axes.next], cell->value,
                                 draft->has_costs ? -cell->companion : cell->companion};
        if (cell->value == 0 &&
            !draft_add_zero_row(draft, transition.state, transition.action, transition.reward, error))
            return fail_at(error, "%s: ", dense->p->name);
        if (cell->value != 0 && !draft_add(draft, transition, error))
            return fail_at(error, "%s[%u][%u][%u]: ", dense->p->name, index[0], index[1], index[2]);
    }
    return true;
}

/* Each pair has a transition, and in any order of the axes the extent that comes twice is the states'. */
static double count_pairs(const Shape *p)
{
    bool has_first_twice = p->extent[0] == p->extent[1] || p->extent[0] == p->extent[2];
    return (double)p->extent[has_first_twice ? 1 : 0] * (double)p->extent[2];
}

static bool read_mdptoolbox(Input *input, Draft *draft, GError **error)
{
    if (!members_read(input, HAS(ROLE_P) | HAS(ROLE_REWARD),
                      HAS(ROLE_COST) | COMMON_MEMBERS | LISTS_OF_LABELS | HAS(ROLE_TERMINAL_STATES), draft, error))
        return false;
    g_autoptr(Array) p = array_open(input, ROLE_P, error);
    g_autoptr(Array) r = p ? array_open_rewards(input, &draft->has_costs, error) : NULL;
    g_autoptr(GArray) cells =
        r && axes_check_shape(p, error) && builder_expect(draft->builder, count_pairs(&p->shape), error)
            ? array_cells(p, draft->builder, NULL, NULL, error)
            : NULL;
    Dense dense = {p, r, .cells = cells};
    if (!cells || !axes_choose(p, cells, draft, &dense.axes, error) ||
        !members_declare_axes(input, p->shape.extent[dense.axes.state], p->shape.extent[dense.axes.action],
                              draft->builder, error) ||
        !members_declare_terminal_states(input, draft, error))
        return false;
    dense.states = builder_states(draft->builder).count;
    dense.actions = builder_actions(draft->builder).count;
    return check_rewards(&dense, draft, error) && add_zero_cells(&dense, error) &&
           builder_reserve(draft->builder, (ModelCounts){.transitions = cells->len}, error) &&
           (r->shape.rank == 3 ? attach_large_rewards(cells, r, error)
                               : attach_small_rewards(&dense, draft->builder, error)) &&
           add_cells(&dense, draft, error);
}

const Format mdptoolbox_format = {"mdptoolbox", IN_JSON | IN_ZIP | HAS_AXES, fits, resembles, read_mdptoolbox};
