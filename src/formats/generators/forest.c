/* The example of MDPtoolbox (Chadès, Chapron, Cros, Garcia and Sabbadin, 2014). */
#include "formats/generators/generator.h"

enum { WAIT, CUT };

typedef struct {
    uint64_t states;
    double wait_reward, cut_reward, fire;
} Params;

static const Field params[] = {
    {"states", FIELD_COUNT, offsetof(Params, states), "The classes of age.", 2, DYNPG_MAX_STATES, .fallback = 3},
    {"wait_reward", FIELD_NUMBER, offsetof(Params, wait_reward), "For keeping the oldest forest (r1).",
     REWARD_RANGE, .fallback = 4},
    {"cut_reward", FIELD_NUMBER, offsetof(Params, cut_reward),
     "For cutting the oldest forest (r2); a younger one pays 1.", REWARD_RANGE, .fallback = 2},
    {"fire", FIELD_NUMBER, offsetof(Params, fire), "The chance of a fire each year (p).", 0, 1, .fallback = 0.1,
     .label = "Chance of fire"},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    uint32_t oldest = (uint32_t)p->states - 1;
    if (!maker_begin(maker, (double)p->states, 2, (const char *[]){"wait", "cut"}, 3 * (double)p->states))
        return;
    for (uint32_t s = 0; s <= oldest && !maker->error; s++) {
        maker_add(maker, (Transition){s, WAIT, 0, p->fire, s == oldest ? p->wait_reward : 0});
        maker_add(maker, (Transition){s, WAIT, MIN(s + 1, oldest), 1 - p->fire, s == oldest ? p->wait_reward : 0});
        maker_add(maker, (Transition){s, CUT, 0, 1, s == oldest ? p->cut_reward : s > 0});
    }
}

const Generator forest_generator = {
    "forest",       "Each year a forest is cut for money, or left to grow older at the risk of a fire.",
    0.95,           params,
    sizeof(Params), generate,
};
