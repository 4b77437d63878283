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
    default:
        return "the engine cannot use this model or configuration";
    }
}
