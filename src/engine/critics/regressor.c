#include "engine/critics/regressor.h"

#include "engine/networks/initial_weights.h"
#include "engine/run/method.h"

void regressor_allocate(Regressor *regressor, DynpgRun *run, uint32_t outputs, const DynpgConfig *optimising)
{
    static const DynpgConfig usual_adam = {.optimizer = {DYNPG_ADAM, .beta1 = 0.9, .beta2 = 0.999, .eps = 1e-8}};
    network_allocate(&regressor->network, run, outputs, 0);
    size_t count = regressor->network.shape.parameter_count;
    regressor->optimiser =
        (Optimiser){optimising ? optimising : &usual_adam, arena_state(&run->arena, count, sizeof(double)), count};
    optimiser_allocate(&regressor->optimiser, &run->arena);
    regressor->units = arena_state(&run->arena, 2, sizeof(Unit));
    regressor->workspace = arena_scratch(&run->arena, count, sizeof(double));
}

void regressor_start(const Regressor *regressor)
{
    if (*regressor->network.version)
        return;
    draw_initial_weights(&regressor->network, 1, regressor->optimiser.parameters, regressor->workspace);
    network_load(&regressor->network, regressor->optimiser.parameters);
}

/* The last layer makes up for a new scale, which therefore must not fall abruptly. It does not for a new shift,
 * which so fits the targets' mean at once. */
void regressor_rescale(const Regressor *regressor, const Unit targets[2])
{
    const double slowest_fall = 0.9;
    const Layer *layer = last_layer(&regressor->network.shape);
    double *weights = regressor->optimiser.parameters + layer->first_parameter, factors[2];
    for (size_t i = 0; i < 2; i++) {
        double before = regressor->units[i].scale, scale = larger(targets[i].scale, slowest_fall * before);
        regressor->units[i] = (Unit){targets[i].shift, scale > DBL_MIN ? scale : 0};
        factors[i] = scale > DBL_MIN ? before / scale : 0;
    }
    for (size_t k = 0; k <= layer->inputs; k++)
        for (size_t j = 0; j < layer->outputs; j++)
            weights[k * layer->outputs + j] *= factors[j > 0];
    network_load(&regressor->network, regressor->optimiser.parameters);
}

bool regressor_end_step(Regressor *regressor, double step_size)
{
    regressor->network.run->work += optimiser_end(&regressor->optimiser, step_size);
    return network_load(&regressor->network, regressor->optimiser.parameters);
}
