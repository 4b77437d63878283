/* QuantEcon's DiscreteDP: R[S][A] and Q[S][A][S]; or by pairs, R[L], Q[L][S], s_indices[L] and a_indices[L].
 * A reward of −∞ marks an action that is not available. */
#include "formats/array.h"
#include "formats/format.h"
#include "formats/members.h"
#include "support/sort.h"

typedef struct {
    uint32_t state, action, row; /* row counts the pairs as Q lists them */
    uint32_t first_cell, cell_count;
    double reward;
} Pair;

static bool fits(const Input *input) { return input_nesting(input, ROLE_Q) > NESTING_COLUMN; }

static bool check_shapes(const Shape *q, const Shape *r, bool is_by_pairs, GError **error)
{
    if (is_by_pairs && (q->rank != 2 || r->rank != 1 || r->size != q->extent[0]))
        return invalid(error, "with s_indices, R must be [pairs] and Q [pairs][states], not %s and %s",
                       shape_name(r).text, shape_name(q).text);
    if (!is_by_pairs && (q->rank != 3 || r->rank != 2 || q->extent[0] != q->extent[2] ||
                         r->extent[0] != q->extent[0] || r->extent[1] != q->extent[1]))
        return invalid(
            error, "without s_indices, R must be [states][actions] and Q [states][actions][states], not %s and %s",
            shape_name(r).text, shape_name(q).text);
    return true;
}

static double *read_indices(const Input *input, NameRole role, size_t count, double end, const Builder *builder,
                            GError **error)
{
    const char *name = role_name(role);
    g_autoptr(Array) array = array_open(input, role, error);
    if (!array ||
        !((array->shape.rank == 1 && array->shape.size == count) ||
          invalid(error, "%s: must be [%zu], like R, not %s", name, count, shape_name(&array->shape).text)))
        return NULL;
    g_autofree double *indices = array_read_all(array, builder, error);
    for (size_t i = 0; indices && i < count; i++)
        if (!(indices[i] >= 0 && indices[i] < end && indices[i] == floor(indices[i]))) {
            (void)invalid(error, "%s[%zu]: must be a whole number from 0 to %.0f, not %g", name, i, end - 1,
                          indices[i]);
            return NULL;
        }
    return g_steal_pointer(&indices);
}

/* In the order of Q's rows. */
static Pair *list_pairs(const Input *input, Array *r, size_t states, const Draft *draft, GError **error)
{
    const Builder *builder = draft->builder;
    size_t count = r->shape.size;
    g_autofree double *rewards = array_read_all(r, builder, error), *state_of = NULL, *action_of = NULL;
    if (!rewards || (r->shape.rank == 1 &&
                     (!(state_of = read_indices(input, ROLE_S_INDICES, count, (double)states, builder, error)) ||
                      !(action_of = read_indices(input, ROLE_A_INDICES, count, UINT32_MAX, builder, error)))))
        return NULL;
    Pair *pairs = g_new(Pair, count);
    for (uint32_t row = 0, actions = (uint32_t)(count / states); row < count; row++) {
        uint32_t index[MAX_RANK] = {action_of ? (uint32_t)state_of[row] : row / actions,
                                    action_of ? (uint32_t)action_of[row] : row % actions};
        double reward = rewards[action_of ? row : array_place(&r->shape, index)];
        pairs[row] = (Pair){index[0], index[1], row, .reward = draft->has_costs ? -reward : reward};
    }
    return pairs;
}

typedef struct {
    Pair *pairs;
    const Shape *q;
} Rows;

static Pair *pair_of(const Rows *rows, const uint32_t *index)
{
    return &rows->pairs[rows->q->rank == 2 ? index[0] : index[0] * rows->q->extent[1] + index[1]];
}

static bool is_unavailable(const void *rows, const uint32_t *index)
{
    return pair_of(rows, index)->reward == -INFINITY;
}

static int compare_pairs(const void *first, const void *second, void *unused G_GNUC_UNUSED)
{
    const Pair *a = first, *b = second;
    return a->state != b->state ? (a->state > b->state) - (a->state < b->state)
                                : (a->action > b->action) - (a->action < b->action);
}

static bool add_pair(const Pair *pair, const GArray *cells, size_t last_axis, Draft *draft, GError **error)
{
    uint32_t action;
    if (!builder_action(draft->builder, (Label){.number = pair->action}, &action, error))
        return false;
    if (!pair->cell_count)
        return draft_add_zero_row(draft, pair->state, action, pair->reward, error);
    for (uint32_t i = 0; i < pair->cell_count; i++) {
        const Cell *cell = &g_array_index(cells, Cell, pair->first_cell + i);
        if (!draft_add(draft,
                       (Transition){pair->state, action, cell->index[last_axis], cell->value, pair->reward, 0},
                       error))
            return false;
    }
    return true;
}

static bool add_pairs(Array *q, Pair *pairs, size_t count, Draft *draft, GError **error)
{
    Builder *builder = draft->builder;
    Rows rows = {pairs, &q->shape};
    g_autoptr(GArray) cells = array_cells(q, builder, is_unavailable, &rows, error);
    if (!cells || !cells_sort(cells, &q->shape, (size_t[]){0, 1, 2}, error))
        return false;
    size_t zero_rows = count;
    for (guint i = cells->len; i-- > 0;) {
        Pair *pair = pair_of(&rows, g_array_index(cells, Cell, i).index);
        pair->first_cell = i;
        zero_rows -= !pair->cell_count++;
    }
    if (!sort_long(pairs, count, sizeof *pairs, compare_pairs, NULL, error) ||
        !builder_reserve(builder, (ModelCounts){.transitions = (double)(cells->len + zero_rows)}, error))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (i && compare_pairs(&pairs[i - 1], &pairs[i], NULL) == 0)
            return invalid(error, "state %u, action %u: the pair is given twice, at %u and %u", pairs[i].state,
                           pairs[i].action, pairs[i - 1].row, pairs[i].row);
        if (!add_pair(&pairs[i], cells, q->shape.rank - 1, draft, error))
            return false;
    }
    return true;
}

/* In the form by pairs, a state may have none. */
static bool check_dead_ends(const Builder *builder, GError **error)
{
    for (uint32_t s = 0, count = builder_states(builder).count; s < count; s++)
        if (builder_role(builder, s) != STATE_LEFT)
            return refuse_dead_end(builder, s, error);
    return true;
}

static bool read_quantecon(Input *input, Draft *draft, GError **error)
{
    const RoleSet indices = HAS(ROLE_S_INDICES) | HAS(ROLE_A_INDICES);
    if (!members_read(input, HAS(ROLE_Q) | HAS(ROLE_REWARD), HAS(ROLE_COST) | indices | COMMON_MEMBERS, draft,
                      error))
        return false;
    g_autoptr(Array) q = array_open(input, ROLE_Q, error);
    g_autoptr(Array) r = q ? array_open_rewards(input, &draft->has_costs, error) : NULL;
    if (!r || !check_shapes(&q->shape, &r->shape,
                            input_name(input, ROLE_S_INDICES) || input_name(input, ROLE_A_INDICES), error))
        return false;
    size_t states = q->shape.extent[q->shape.rank - 1];
    if (!builder_expect(draft->builder, (double)r->shape.size, error))
        return fail_at(error, "R: ");
    /* Each pair may have its indices beside it. */
    g_auto(Claim) claim = {0};
    size_t pair_bytes = sizeof(Pair) + (r->shape.rank == 1 ? 2 * sizeof(double) : 0);
    g_autofree Pair *pairs = builder_count_states(draft->builder, (double)states, error) &&
                                     claim_memory(&claim, (double)(r->shape.size * pair_bytes), error)
                                 ? list_pairs(input, r, states, draft, error)
                                 : NULL;
    return pairs && add_pairs(q, pairs, r->shape.size, draft, error) && check_dead_ends(draft->builder, error);
}

const Format quantecon_format = {"quantecon", IN_JSON | IN_ZIP, fits, NULL, read_quantecon};
