/* Gymnasium's FrozenLake-v1. */
#include "formats/generators/grid.h"

typedef struct {
    unsigned map;
    bool is_slippery;
} Params;

static const Field params[] = {
    {"map", FIELD_CHOICE, offsetof(Params, map), "Which of the two standard lakes; gridworld takes any other.",
     .choices = (const char *const[]){"4x4", "8x8", NULL}},
    {"slippery", FIELD_FLAG, offsetof(Params, is_slippery),
     "Whether a move goes ahead or to either side, each a third of the time.", .fallback = true},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    static const char *const maps[] = {
        "SFFF\nFHFH\nFFFH\nHFFG", "SFFFFFFF\nFFFFFFFF\nFFFHFFFF\nFFFFFHFF\nFFFHFFFF\nFHHFFFHF\nFHFFHFHF\nFFFHFFFG"};
    const Params *p = given;
    g_autoptr(json_t) map = json_string(maps[p->map]);
    world_generate(&(World){map, p->is_slippery ? 2.0 / 3 : 0, .goal_reward = 1}, NULL, maker);
}

const Generator frozen_lake_generator = {
    "frozen_lake",
    "FrozenLake as in Gymnasium: the actions 0 to 3 move left, down, right and up, and only the goal pays.",
    0.95,
    params,
    sizeof(Params),
    generate,
};
