/* Strehl and Littman (2008). */
#include "formats/generators/generator.h"

enum { LEFT, RIGHT };

typedef struct {
    uint64_t states;
    double small_reward, large_reward;
} Params;

static const Field params[] = {
    {"states", FIELD_COUNT, offsetof(Params, states), "The length of the river.", 3, DYNPG_MAX_STATES,
     .fallback = 6},
    {"small_reward", FIELD_NUMBER, offsetof(Params, small_reward), "For resting at the left bank.", REWARD_RANGE,
     .fallback = 5},
    {"large_reward", FIELD_NUMBER, offsetof(Params, large_reward), "For holding on at the right end.", REWARD_RANGE,
     .fallback = 10000},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    uint32_t last = (uint32_t)p->states - 1;
    if (!maker_begin(maker, (double)p->states, 2, (const char *[]){"left", "right"}, 4 * (double)p->states))
        return;
    for (uint32_t s = 0; s <= last && !maker->error; s++) {
        maker_add(maker, (Transition){s, LEFT, s ? s - 1 : 0, 1, s ? 0 : p->small_reward});
        maker_add(maker, (Transition){s, RIGHT, s - 1, s == 0 ? 0 : s == last ? 0.7 : 0.1});
        maker_add(maker, (Transition){s, RIGHT, s,
                                      s == 0      ? 0.7
                                      : s == last ? 0.3
                                                  : 0.6,
                                      s == last ? p->large_reward : 0});
        maker_add(maker, (Transition){s, RIGHT, s + 1, s == last ? 0 : 0.3});
    }
    maker_start_in(maker, 1);
    maker_start_in(maker, 2);
}

const Generator river_swim_generator = {
    "river_swim",
    "Drifting left always works and pays little; swimming right often fails, and pays much at the far end.",
    0.95,
    params,
    sizeof(Params),
    generate,
};
