/* Barto, Sutton and Anderson (1983), with the constants of Gymnasium's CartPole-v1. */
#include <sleef.h>

#include "formats/generators/control.h"

enum { POSITION, VELOCITY, ANGLE, ANGULAR_VELOCITY };

static const double track_end = 2.4;

/* One step of Euler's method. */
static bool step(double *point, unsigned action)
{
    const double gravity = 9.8, pole_mass = 0.1, total_mass = 1.1, half_length = 0.5, seconds = 0.02;
    double force = action ? 10 : -10, spin = point[ANGULAR_VELOCITY];
    double sine = Sleef_cinz_sind1_u10purec(point[ANGLE]), cosine = Sleef_cinz_cosd1_u10purec(point[ANGLE]);
    double push = (force + pole_mass * half_length * spin * spin * sine) / total_mass;
    double turning =
        (gravity * sine - cosine * push) / (half_length * (4.0 / 3 - pole_mass * cosine * cosine / total_mass));
    point[POSITION] += seconds * point[VELOCITY];
    point[VELOCITY] += seconds * (push - pole_mass * half_length * turning * cosine / total_mass);
    point[ANGLE] += seconds * spin;
    point[ANGULAR_VELOCITY] += seconds * turning;
    return fabs(point[POSITION]) > track_end || fabs(point[ANGLE]) > 12 * G_PI / 180;
}

static const Field params[] = {
    {"bins", FIELD_JSON, offsetof(ControlParams, bins),
     "The grid's points along position, velocity, angle and angular velocity: one number for all, or one for each.",
     .fallback_text = "9, 15, 21, 21"},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    /* The outermost angle is just short of the 12° at which the pole has fallen. */
    const Control pole = {
        .dimensions = 4,
        .actions = 2,
        .names = {"position", "velocity", "angle", "angular_velocity"},
        .box = {{-track_end, -2.5, -0.2094, -2.5}, {track_end, 2.5, 0.2094, 2.5}},
        .starts = {{-0.05, -0.05, -0.05, -0.05}, {0.05, 0.05, 0.05, 0.05}},
        .reward = 1,
        .step = step,
    };
    control_generate(&pole, params, given, maker);
}

const Generator cart_pole_generator = {
    "cart_pole",
    "Gymnasium's CartPole on a grid. The actions 0 and 1 push left and right, and each step pays 1 until the pole "
    "falls or the cart leaves the track.",
    0.99,
    params,
    sizeof(ControlParams),
    generate,
};
