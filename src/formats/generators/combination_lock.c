/* The reset state space of Koenig and Simmons (1993). */
#include "formats/generators/generator.h"

typedef struct {
    uint64_t states, actions, seed;
} Params;

static const Field params[] = {
    {"states", FIELD_COUNT, offsetof(Params, states), "The length of the combination.", 1, DYNPG_MAX_STATES,
     .fallback = 10},
    {"actions", FIELD_COUNT, offsetof(Params, actions), "The actions of each state, of which one is right.", 2,
     DYNPG_MAX_STATES, .fallback = 2},
    SEED_PARAM(Params),
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    if (!maker_begin(maker, (double)p->states, (double)p->actions, NULL, (double)p->states * (double)p->actions))
        return;
    maker->seed = p->seed;
    for (uint32_t s = 0; s < p->states && !maker->error; s++) {
        uint32_t right = (uint32_t)(maker_uniform(maker) * (double)p->actions);
        bool is_last = s + 1 == p->states;
        for (uint32_t a = 0; a < p->actions; a++)
            maker_add(maker, (Transition){s, a,
                                          a != right ? 0
                                          : is_last  ? BUILDER_END
                                                     : s + 1,
                                          1, a == right && is_last});
    }
    maker_start_in(maker, 0);
}

const Generator combination_lock_generator = {
    "combination_lock",
    "One secret action of each state leads on, and all others back to the start. The last one pays 1 and ends the "
    "episode.",
    0.95,
    params,
    sizeof(Params),
    generate,
};
