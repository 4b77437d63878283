/* A world from a text map. The defaults are Russell and Norvig's 4×3 world. */
#include "formats/generators/grid.h"

static const Field params[] = {
    {"map", FIELD_JSON, offsetof(World, map),
     "Rows of S (start), . (floor), # (wall), H (hole) and G (goal), as a list or as lines. Without S, episodes "
     "start anywhere.",
     .fallback_text = "...G\n.#.H\nS..."},
    {"slip", FIELD_NUMBER, offsetof(World, slip), "The chance of moving sideways instead.", 0, 1, .fallback = 0.2,
     .label = "Chance of slipping"},
    {"step_reward", FIELD_NUMBER, offsetof(World, step_reward), "For a move that ends on the floor.", REWARD_RANGE,
     .fallback = -0.04},
    {"goal_reward", FIELD_NUMBER, offsetof(World, goal_reward), "For entering a goal.", REWARD_RANGE,
     .fallback = 1},
    {"hole_reward", FIELD_NUMBER, offsetof(World, hole_reward), "For entering a hole.", REWARD_RANGE,
     .fallback = -1},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    World world = *(const World *)given;
    g_autoptr(json_t) fallback = json_string(params[0].fallback_text);
    world.map = world.map ? world.map : fallback;
    world_generate(&world, (const char *[]){"left", "down", "right", "up"}, maker);
}

const Generator gridworld_generator = {
    "gridworld",   "A slippery grid from a text map, in which holes and goals end the episode.",
    0.95,          params,
    sizeof(World), generate,
};
