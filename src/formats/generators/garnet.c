/* Random MDPs after Archibald, McKinnon and Thomas (1995). */
#include <stdlib.h>

#include "formats/generators/generator.h"
#include "support/number.h"

typedef struct {
    uint64_t states, actions, branches, seed;
} Params;

static double default_branches(const void *given) { return MIN((double)((const Params *)given)->states, 5); }

static const Field params[] = {
    {"states", FIELD_COUNT, offsetof(Params, states), "The number of states.", 1, DYNPG_MAX_STATES,
     .fallback = 100},
    {"actions", FIELD_COUNT, offsetof(Params, actions), "The actions of each state.", 1, DYNPG_MAX_STATES,
     .fallback = 4},
    {"branches", FIELD_COUNT, offsetof(Params, branches),
     "The distinct next states of each action. Default: 5, or all states if they are fewer.", 1, DYNPG_MAX_STATES,
     .fallback_for = default_branches},
    SEED_PARAM(Params),
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    uint32_t states = (uint32_t)p->states, branches = (uint32_t)p->branches;
    if (branches > states) {
        (void)invalid_field(&maker->error, "params.branches", "must not exceed the %u states", states);
        return;
    }
    if (!maker_begin(maker, states, (double)p->actions, NULL, (double)states * (double)p->actions * branches))
        return;
    maker->seed = p->seed;
    g_autofree uint32_t *deck = g_new(uint32_t, states);
    g_autofree double *cuts = g_new(double, branches);
    for (uint32_t s = 0; s < states; s++)
        deck[s] = s;
    for (uint32_t s = 0; s < states; s++)
        for (uint32_t a = 0; a < p->actions && !maker->error; a++) {
            double reward = maker_uniform(maker);
            for (uint32_t b = 0; b < branches; b++)
                cuts[b] = b ? maker_uniform(maker) : 1;
            qsort(cuts, branches, sizeof *cuts, compare_numbers);
            /* The start of a shuffle draws without replacement. */
            for (uint32_t b = 0; b < branches; b++) {
                uint32_t drawn = b + (uint32_t)(maker_uniform(maker) * (states - b)), next = deck[drawn];
                deck[drawn] = deck[b];
                deck[b] = next;
                maker_add(maker, (Transition){s, a, next, cuts[b] - (b ? cuts[b - 1] : 0), reward});
            }
        }
}

const Generator garnet_generator = {
    "garnet",
    "A random MDP. Each action leads to a few distinct states, whose probabilities are a random partition of 1, "
    "and pays a reward drawn from [0, 1).",
    0.95,
    params,
    sizeof(Params),
    generate,
};
