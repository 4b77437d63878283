/* Section 3.2 of Puterman (1994), whose example the defaults are. */
#include "formats/generators/generator.h"

typedef struct {
    uint64_t capacity, customers;
    double buy_probability, price, fixed_cost, unit_cost, holding_cost;
} Params;

static const Field params[] = {
    {"capacity", FIELD_COUNT, offsetof(Params, capacity), "The most units in stock.", 1, 10000, .fallback = 3},
    {"customers", FIELD_COUNT, offsetof(Params, customers),
     "Demand is binomial: so many customers each want a unit or not.", 1, 10000, .fallback = 2},
    {"buy_probability", FIELD_NUMBER, offsetof(Params, buy_probability), "The chance that a customer wants one.", 0,
     1, .fallback = 0.5},
    {"price", FIELD_NUMBER, offsetof(Params, price), "For each unit sold.", 0, 1e50, .fallback = 8},
    {"fixed_cost", FIELD_NUMBER, offsetof(Params, fixed_cost), "Of placing an order.", 0, 1e50, .fallback = 4},
    {"unit_cost", FIELD_NUMBER, offsetof(Params, unit_cost), "Of each unit ordered.", 0, 1e50, .fallback = 2},
    {"holding_cost", FIELD_NUMBER, offsetof(Params, holding_cost), "Of each unit in stock once the order has come.",
     0, 1e50, .fallback = 1},
    {0},
};

/* Customer by customer, which needs no power or factorial. */
static double *demand_of(const Params *p)
{
    double *demand = g_new0(double, p->customers + 1);
    demand[0] = 1;
    for (uint64_t n = 1; n <= p->customers && cost_go_on(NULL); n++)
        for (uint64_t k = n + 1; k-- > 0;)
            demand[k] = demand[k] * (1 - p->buy_probability) + (k ? demand[k - 1] * p->buy_probability : 0);
    return demand;
}

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    double levels = (double)p->capacity + 1, transitions = 0;
    for (uint64_t stock = 0; stock <= p->capacity; stock++)
        transitions += (double)((stock + 1) * (MIN(stock, p->customers) + 1));
    if (!maker_begin(maker, levels, levels, NULL, transitions))
        return;
    g_autofree double *demand = demand_of(p), *at_least = g_new0(double, p->customers + 2);
    for (uint64_t k = p->customers + 1; k-- > 0;)
        at_least[k] = at_least[k + 1] + demand[k];
    for (uint32_t s = 0; s <= p->capacity && !maker->error; s++)
        for (uint32_t order = 0, stock = s; stock <= p->capacity; order++, stock++) {
            double cost = (order ? p->fixed_cost : 0) + p->unit_cost * order + p->holding_cost * stock;
            for (uint32_t sold = 0; sold <= MIN(stock, p->customers); sold++)
                maker_add(maker, (Transition){s, order, stock - sold, sold == stock ? at_least[sold] : demand[sold],
                                              p->price * sold - cost});
        }
}

const Generator inventory_generator = {
    "inventory",
    "The state is the stock, and the action the order, which comes at once. Demand that cannot be met is lost.",
    0.95,
    params,
    sizeof(Params),
    generate,
};
