/* A run's life: creating, saving and restoring it. */
#include <stdlib.h>
#include <string.h>

#include "engine/run/footprint.h"
#include "engine/scoring/recorder.h"
#include "engine/solve/bellman.h"

static void allocate(DynpgRun *run, const DynpgStudy *study, Arena arena)
{
    *run = (DynpgRun){.study = study, .mdp = study->trained_mdp, .config = &study->config, .arena = arena};
    arena_expect(&run->arena, sizeof *run);
    run->at = arena_state(&run->arena, 1, sizeof *run->at);
    run->random = arena_state(&run->arena, 1, sizeof *run->random);
    const ActorKind *actor = study->method->actor;
    if (actor && actor->allocate)
        actor->allocate(run);
    Allocator *for_returned = dynpg_generalises(run->config) ? arena_scratch : arena_state;
    if (dynpg_has(run->config, DYNPG_HAS_EPOCHS))
        run->returned = for_returned(&run->arena, run->mdp->pair_count, sizeof(double));
    if (dynpg_has(run->config, DYNPG_HAS_EPOCHS) && dynpg_has_weights(run->config))
        run->returned_weights = arena_state(&run->arena, dynpg_weight_count(run->config, run->mdp), sizeof(double));
    study->method->allocate(run);
    recorder_allocate(run);
}

DynpgRun *dynpg_run_create(const DynpgStudy *study, uint64_t seed)
{
    DynpgRun *run = malloc(sizeof *run);
    if (!run)
        return NULL;
    allocate(run, study, (Arena){0});
    if (run->arena.failed) {
        dynpg_run_free(run);
        return NULL;
    }

    run->seed = run->random->seed = seed;
    run->at->proven_gap = INFINITY;
    recorder_state(run->recorder)->is_due = true;
    recorder_state(run->recorder)->checked_gap = INFINITY;
    const ActorKind *actor = study->method->actor;
    if (actor && actor->initialise)
        actor->initialise(run);
    if (run->returned)
        uniform_policy(run->mdp, run->returned);
    return run;
}

void dynpg_run_free(DynpgRun *run)
{
    if (!run)
        return;
    if (run->own && run->study->method->release)
        run->study->method->release(run);
    if (run->recorder)
        recorder_release(run->recorder);
    free(run->frozen.data);
    free(run->kept.data);
    arena_free(&run->arena);
    free(run);
}

void *growing_append(GrowingBuffer *growing, size_t size)
{
    size_t needed = growing->size + size;
    if (needed > growing->capacity || !growing->data) {
        void *data = realloc(growing->data, needed + needed / GROWING_SPARE + 1);
        if (!data)
            return NULL;
        *growing = (GrowingBuffer){data, growing->size, needed + needed / GROWING_SPARE};
    }
    growing->size = needed;
    return (char *)growing->data + needed - size;
}

/* A saved run is this header, the arena's state, and the two forms of Λ. */
typedef struct {
    uint32_t numerics, state_layout;
    uint64_t seed, state_size, frozen_size, kept_size;
} Header;

size_t dynpg_run_saved_size(const DynpgRun *run)
{
    return sizeof(Header) + run->arena.state_size + run->frozen.size + run->kept.size;
}

Footprint run_footprint(const DynpgStudy *study)
{
    DynpgRun run;
    allocate(&run, study, COUNTING_ARENA);
    double saved = (double)dynpg_run_saved_size(&run);
    return (Footprint){.run = arena_total(&run.arena), .saved = saved};
}

void dynpg_run_save(const DynpgRun *run, void *bytes)
{
    const Method *method = run->study->method;
    Header header = {method->numerics,      method->state_layout, run->seed,
                     run->arena.state_size, run->frozen.size,     run->kept.size};
    unsigned char *state = (unsigned char *)bytes + sizeof header;
    memcpy(bytes, &header, sizeof header);
    arena_save(&run->arena, state);
    if (header.frozen_size)
        memcpy(state + header.state_size, run->frozen.data, header.frozen_size);
    if (header.kept_size)
        memcpy(state + header.state_size + header.frozen_size, run->kept.data, header.kept_size);
}

static bool restore_growing(GrowingBuffer *growing, const unsigned char *bytes, size_t size)
{
    growing->size = 0;
    void *room = growing_append(growing, size);
    return room && memcpy(room, bytes, size);
}

DynpgStatus dynpg_run_restore(DynpgRun *run, const void *bytes, size_t size)
{
    Header header = {0};
    memcpy(&header, bytes, size < sizeof header ? 0 : sizeof header);
    const Method *method = run->study->method;
    if (header.numerics != method->numerics || header.state_layout != method->state_layout ||
        header.seed != run->seed || header.state_size != run->arena.state_size || header.frozen_size > size ||
        header.kept_size > size ||
        size != sizeof header + header.state_size + header.frozen_size + header.kept_size)
        return DYNPG_INVALID;
    const unsigned char *state = (const unsigned char *)bytes + sizeof header, *frozen = state + header.state_size;
    arena_restore(&run->arena, state);
    recorder_forget(run->recorder);
    run->returned_is_stale = run->returned && dynpg_generalises(run->config);
    recorder_state(run->recorder)->stop_reason = DYNPG_RUNNING;
    recorder_state(run->recorder)->is_cancelled = false;
    return restore_growing(&run->frozen, frozen, header.frozen_size) &&
                   restore_growing(&run->kept, frozen + header.frozen_size, header.kept_size)
               ? DYNPG_OK
               : DYNPG_NO_MEMORY;
}
