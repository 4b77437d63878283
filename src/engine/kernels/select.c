#include <string.h>

#include "dynpg/host.h"
#include "engine/kernels/kernels.h"

#define KERNELS(set) \
    { \
#set, ascend_##set, stepwise_##set, project_##set, exp_##set, log_##set, region_##set, move_##set, \
            drain_##set, linear_##set, softmax_##set, softmax_all_##set, gradient_##set, random_##set, draw_##set, \
            draw_keyed_##set, product_##set, dots_##set, transpose_##set, activate_##set, differentiate_##set, \
            narrow_##set, widen_##set, eliminate_##set \
    }

/* Each needs more of the processor than the one before. */
static const Kernels sets[] = {
    KERNELS(portable),
#ifdef __x86_64__
    KERNELS(avx2),
    KERNELS(avx512),
#endif
};

const Kernels *kernels = &sets[0];

static size_t usable_sets(void)
{
#ifdef __x86_64__
    __builtin_cpu_init(); /* Its own constructor may run after ours. */
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") ? 3 : 2;
#endif
    return 1;
}

bool dynpg_select_kernels(const char *name)
{
    for (size_t i = usable_sets(); i-- > 0;)
        if (!name || strcmp(name, sets[i].name) == 0) {
            kernels = &sets[i];
            return true;
        }
    return false;
}

__attribute__((constructor)) static void select_best_kernels(void) { dynpg_select_kernels(NULL); }

const char *dynpg_kernels_name(void) { return kernels->name; }
