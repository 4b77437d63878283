/* A run's life: creating, saving and restoring it. */
#include <stdlib.h>
#include <string.h>

#include "engine/method.h"

DynpgRun *dynpg_run_create(const DynpgStudy *study, uint64_t seed)
{
    DynpgRun *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    const DynpgMdp *mdp = study->mdp;
    const DynpgConfig *config = &study->config;
    *run = (DynpgRun){.study = study, .mdp = mdp, .config = config, .seed = seed};
    run->at = arena_state(&run->arena, 1, sizeof *run->at);
    run->random = arena_state(&run->arena, 1, sizeof *run->random);
    if (study->first_slot)
        learner_allocate(&run->learner, mdp, config, study->first_slot, &run->arena);
    else
        bandits_allocate(&run->bandits, &study->bandit_layout, &run->arena);
    if (study->method->has_epochs)
        run->returned = arena_state(&run->arena, mdp->pair_count, sizeof(double));
    study->method->allocate(run);
    meter_allocate(run);
    if (run->arena.failed) {
        dynpg_run_free(run);
        return NULL;
    }

    run->random->seed = seed;
    run->at->proven_gap = INFINITY;
    run->meter.marks->is_due = true;
    if (study->first_slot)
        learner_reset(&run->learner, config->schedule.step_size);
    else
        bandits_reset(&run->bandits, NULL);
    if (run->returned)
        current_policy(run, run->returned);
    return run;
}

void dynpg_run_free(DynpgRun *run)
{
    if (!run)
        return;
    if (run->own && run->study->method->release)
        run->study->method->release(run);
    meter_release(&run->meter);
    free(run->history.data);
    arena_free(&run->arena);
    free(run);
}

void current_policy(const DynpgRun *run, double *policy)
{
    if (run->study->first_slot)
        learner_policy(&run->learner, policy);
    else
        bandits_policy(&run->bandits, policy, run->host);
}

bool growing_resize(Growing *growing, size_t size)
{
    if (size > growing->capacity) {
        size_t capacity = size + size / 2;
        void *data = realloc(growing->data, capacity);
        if (!data)
            return false;
        growing->data = data;
        growing->capacity = capacity;
    }
    growing->size = size;
    return true;
}

/* A saved run is this header, the arena's state, and the history. */
typedef struct {
    uint64_t numerics_version, seed, state_size;
} Header;

static Header header_of(const DynpgRun *run)
{
    return (Header){DYNPG_NUMERICS_VERSION, run->seed, run->arena.state_size};
}

size_t dynpg_run_saved_size(const DynpgRun *run)
{
    return sizeof(Header) + run->arena.state_size + run->history.size;
}

void dynpg_run_save(const DynpgRun *run, void *bytes)
{
    Header header = header_of(run);
    unsigned char *state = (unsigned char *)bytes + sizeof header;
    memcpy(bytes, &header, sizeof header);
    arena_save(&run->arena, state);
    if (run->history.size)
        memcpy(state + header.state_size, run->history.data, run->history.size);
}

DynpgStatus dynpg_run_restore(DynpgRun *run, const void *bytes, size_t size)
{
    Header header = header_of(run);
    if (size < sizeof header + header.state_size || memcmp(bytes, &header, sizeof header) != 0)
        return DYNPG_INVALID;
    const unsigned char *state = (const unsigned char *)bytes + sizeof header;
    if (!growing_resize(&run->history, size - sizeof header - header.state_size))
        return DYNPG_NO_MEMORY;
    arena_restore(&run->arena, state);
    if (run->history.size)
        memcpy(run->history.data, state + header.state_size, run->history.size);
    run->meter.is_known = false;
    return DYNPG_OK;
}
