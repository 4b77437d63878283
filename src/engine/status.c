#include "dynpg/host.h"

const char *dynpg_status_text(DynpgStatus status)
{
    switch (status) {
    case DYNPG_OK:
        return "success";
    case DYNPG_INTERRUPTED:
        return "the work was interrupted";
    case DYNPG_NO_MEMORY:
        return "there is not enough memory";
    case DYNPG_DIVERGED:
        return "the run diverged: a logit left the range of float64; try a smaller step size";
    case DYNPG_NETWORK_DIVERGED:
        return "the network diverged: a weight or an output left the range of float32; try a smaller step size, or "
               "the auto schedule, which suits rewards of any scale";
    case DYNPG_IMPRECISE:
        return "float64 cannot measure a policy at a discount above 1 - 1e-10, or at 1 if episodes last over 1e10 "
               "steps; use a smaller discount, or a horizon";
    case DYNPG_ENDLESS:
        return "a discount of 1 needs a model whose episodes end; use a smaller one, or a horizon";
    default:
        return "the engine cannot use this model or configuration";
    }
}
