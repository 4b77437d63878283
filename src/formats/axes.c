#include "formats/axes.h"

#include <string.h>

#include "formats/distribution.h"

/* MDPtoolbox's, then QuantEcon's. If several orders fit, these two are usual enough to be taken. */
enum { USUAL_ORDERS = 2 };
static const Axes orders[] = {
    {.action = 0, .state = 1, .next = 2}, {.state = 0, .action = 1, .next = 2},
    {.state = 0, .next = 1, .action = 2}, {.next = 0, .state = 1, .action = 2},
    {.action = 0, .next = 1, .state = 2}, {.next = 0, .action = 1, .state = 2},
};

LabelName axes_name(Axes axes)
{
    const char *names[MAX_RANK] = {"", "", ""};
    names[axes.state] = "state";
    names[axes.action] = "action";
    names[axes.next] = "next";
    LabelName name;
    g_snprintf(name.text, sizeof name.text, "%s,%s,%s", names[0], names[1], names[2]);
    return name;
}

static bool suits(const Shape *shape, Axes axes)
{
    return shape->rank == MAX_RANK && shape->extent[axes.state] == shape->extent[axes.next];
}

bool axes_check_shape(const Array *p, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (suits(&p->shape, orders[i]))
            return true;
    return invalid(error, "%s: must be [actions][states][states], or those in another order, not %s%s", p->name,
                   shape_name(&p->shape).text,
                   p->shape.rank == 2 ? ". If it has the next state by state and action, rename it to transitions"
                                      : "");
}

static bool read_given(const Array *p, const char *text, Axes *axes, GError **error)
{
    g_auto(GStrv) names = g_strsplit(text, ",", MAX_RANK);
    size_t places[] = {[ROLE_STATE] = MAX_RANK, MAX_RANK, MAX_RANK};
    for (size_t i = 0; names[i]; i++) {
        PlainName name = plain_name(names[i]);
        NameRole role = role_spelt(HAS(ROLE_STATE) | HAS(ROLE_ACTION) | HAS(ROLE_NEXT), &name);
        if (role != ROLE_UNKNOWN)
            places[role] = i;
    }
    *axes = (Axes){places[ROLE_STATE], places[ROLE_ACTION], places[ROLE_NEXT]};
    if (axes->state == MAX_RANK || axes->action == MAX_RANK || axes->next == MAX_RANK)
        return invalid_field(error, "axes",
                             "must be state, action and next in some order, such as "
                             "state,action,next, not \"%.60s\"",
                             text);
    return suits(&p->shape, *axes) ||
           invalid_field(error, "axes", "%s is %s, so as %s it would not have as many next states as states",
                         p->name, shape_name(&p->shape).text, axes_name(*axes).text);
}

/* Rows of zeros say nothing about the order, so they do not count. */
static bool count_wrong_rows(const Array *p, const GArray *cells, Axes axes, const Builder *builder, size_t *wrong,
                             GError **error)
{
    size_t actions = p->shape.extent[axes.action], rows = p->shape.extent[axes.state] * actions;
    g_auto(Claim) claim = {0};
    if (!builder_expect(builder, (double)rows, error) ||
        !claim_memory(&claim, (double)(rows * sizeof(double)), error))
        return false;
    g_autofree double *sums = g_new0(double, rows);
    for (guint i = 0; i < cells->len; i++) {
        const Cell *cell = &g_array_index(cells, Cell, i);
        sums[cell->index[axes.state] * actions + cell->index[axes.action]] += cell->value;
        if (!cost_go_on_at(i, error))
            return false;
    }
    *wrong = 0;
    for (size_t row = 0; row < rows; row++)
        *wrong += sums[row] != 0 && !(fabs(sums[row] - 1) <= 2 * SUM_TOLERANCE);
    return true;
}

bool axes_choose(const Array *p, const GArray *cells, Draft *draft, Axes *axes, GError **error)
{
    if (draft->axes)
        return read_given(p, draft->axes, axes, error);
    size_t best = 0, rival = 0, fewest = SIZE_MAX;
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++) {
        size_t wrong = SIZE_MAX;
        if (suits(&p->shape, orders[i]) && !count_wrong_rows(p, cells, orders[i], draft->builder, &wrong, error))
            return false;
        if (wrong < fewest) {
            best = rival = i;
            fewest = wrong;
        } else if (wrong == fewest && rival == best) {
            rival = i;
        }
    }
    *axes = orders[best];
    /* With a single state, the orders that suit the shape are one model. */
    bool is_unclear = rival != best && p->shape.extent[axes->state] > 1;
    LabelName order = axes_name(*axes), other = axes_name(orders[rival]);
    if (is_unclear && best >= USUAL_ORDERS && !fewest)
        return invalid_field(error, "axes",
                             "the rows of %s sum to 1 both as %s and as %s; say which, as with ?axes=%s", p->name,
                             order.text, other.text, order.text);
    if (is_unclear)
        draft_note(draft,
                   "The axes of %s were read as %s. Its rows would sum to 1 in another order too; to have "
                   "that, give one such as axes=%s.",
                   p->name, order.text, other.text);
    else if (best > 0)
        draft_note(draft, "The axes of %s were read as %s, the only order in which its rows sum to 1.", p->name,
                   order.text);
    return true;
}
