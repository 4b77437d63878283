/* Moore (1990), with the constants of Gymnasium's MountainCar-v0. */
#include <sleef.h>

#include "formats/generators/control.h"

enum { POSITION, VELOCITY };

static const double left_wall = -1.2, right_wall = 0.6, goal = 0.5, top_speed = 0.07;

static bool step(double *point, unsigned action)
{
    const double force = 0.001, gravity = 0.0025;
    double velocity =
        point[VELOCITY] + (action - 1.0) * force - gravity * Sleef_cinz_cosd1_u10purec(3 * point[POSITION]);
    velocity = CLAMP(velocity, -top_speed, top_speed);
    point[POSITION] = CLAMP(point[POSITION] + velocity, left_wall, right_wall);
    point[VELOCITY] = point[POSITION] == left_wall && velocity < 0 ? 0 : velocity;
    return point[POSITION] >= goal && point[VELOCITY] >= 0;
}

static const Field params[] = {
    {"bins", FIELD_JSON, offsetof(ControlParams, bins),
     "The grid's points along position and velocity: one number for both, or one for each.",
     .fallback_text = "101, 101"},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Control car = {
        .dimensions = 2,
        .actions = 3,
        .names = {"position", "velocity"},
        .box = {{left_wall, -top_speed}, {right_wall, top_speed}},
        .starts = {{-0.6, 0}, {-0.4, 0}},
        .reward = -1,
        .step = step,
    };
    control_generate(&car, params, given, maker);
}

const Generator mountain_car_generator = {
    "mountain_car",
    "Gymnasium's MountainCar on a grid. The actions 0 to 2 push left, not at all and right, and each step costs 1 "
    "until the car is on the right hill.",
    0.99,
    params,
    sizeof(ControlParams),
    generate,
};
