#include "engine/run/unrolled.h"

#include <string.h>

/* With room for one more entry, which is 0. */
static void *repeated(const void *array, size_t count, size_t size, uint64_t times, Arena *arena)
{
    char *all = array ? arena_scratch(arena, count * times + 1, size) : NULL;
    for (uint64_t i = 0; all && i < times; i++)
        memcpy(all + i * count * size, array, count * size);
    return all;
}

void unroll(DynpgStudy *study)
{
    const DynpgMdp *mdp = study->trained_mdp = study->mdp;
    Arena *arena = &study->arena;
    DynpgMdp *unrolled = is_unrolled(&study->config) ? arena_struct(arena, sizeof *unrolled) : NULL;
    if (!unrolled)
        return;
    uint32_t times = (uint32_t)study->config.horizon, states = mdp->state_count;
    *unrolled = (DynpgMdp){
        .state_count = times * states,
        .pair_count = times * mdp->pair_count,
        .first_pair = arena_scratch(arena, (size_t)times * states + 1, sizeof(uint32_t)),
        .copies = repeated(mdp->copies, states, sizeof(double), times, arena),
        .action_count = repeated(mdp->action_count, states, sizeof(uint32_t), times, arena),
        .terminal_count = times * mdp->terminal_count,
        .most_actions = mdp->most_actions,
    };
    DynpgInit *init = &study->config.init;
    init->logits = repeated(init->logits, mdp->pair_count, sizeof(double), times, arena);
    for (uint32_t s = 0; !arena->failed && s < unrolled->state_count; s++)
        unrolled->first_pair[s + 1] = unrolled->first_pair[s] + mdp->action_count[s % states];
    /* Whoever counts the memory asks only whether there are copies. */
    unrolled->copies = arena->only_counts ? mdp->copies : unrolled->copies;
    study->trained_mdp = unrolled;
}
