/* Dearden, Friedman and Russell (1998); Strens (2000). */
#include "formats/generators/generator.h"

enum { FORWARD, BACK };

typedef struct {
    uint64_t states;
    double slip, small_reward, large_reward;
} Params;

static const Field params[] = {
    {"states", FIELD_COUNT, offsetof(Params, states), "The length of the chain.", 1, DYNPG_MAX_STATES,
     .fallback = 5},
    {"slip", FIELD_NUMBER, offsetof(Params, slip), "The chance that an action has the other's effect.", 0, 1,
     .fallback = 0.2, .label = "Chance of slipping"},
    {"small_reward", FIELD_NUMBER, offsetof(Params, small_reward), "For going back to the start.", REWARD_RANGE,
     .fallback = 2},
    {"large_reward", FIELD_NUMBER, offsetof(Params, large_reward), "For going forward in the last state.",
     REWARD_RANGE, .fallback = 10},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    uint32_t last = (uint32_t)p->states - 1;
    if (!maker_begin(maker, (double)p->states, 2, (const char *[]){"forward", "back"}, 4 * (double)p->states))
        return;
    for (uint32_t s = 0; s <= last && !maker->error; s++)
        for (uint32_t a = FORWARD; a <= BACK; a++) {
            maker_add(maker, (Transition){s, a, MIN(s + 1, last), a == FORWARD ? 1 - p->slip : p->slip,
                                          s == last ? p->large_reward : 0});
            maker_add(maker, (Transition){s, a, 0, a == BACK ? 1 - p->slip : p->slip, p->small_reward});
        }
    maker_start_in(maker, 0);
}

const Generator chain_generator = {
    "chain",        "Going back to the start pays a little at once; going forward pays much, but only at the end.",
    0.95,           params,
    sizeof(Params), generate,
};
