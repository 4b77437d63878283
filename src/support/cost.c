#include "support/cost.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "support/descriptors.h"
#include "support/json.h"
#include "support/sync.h"

static _Thread_local Payer *current;
static _Thread_local unsigned own_descriptors;
static atomic_uint all_descriptors;

/* With the allocator's own header. */
static double footprint(void *block) { return block ? (double)(malloc_usable_size(block) + sizeof(size_t)) : 0; }

static void *allocate_json(size_t size)
{
    void *block = malloc(size);
    if (current)
        current->used.memory += footprint(block);
    return block;
}

static void free_json(void *block)
{
    if (current)
        current->used.memory -= footprint(block);
    free(block);
}

void cost_count_json(void) { json_set_alloc_funcs(allocate_json, free_json); }

void cost_set_payer(Payer *payer)
{
    current = payer;
    all_descriptors -= own_descriptors;
    own_descriptors = 0;
    if (payer)
        payer->shared = (Claim){0};
}

static bool has_not_failed(GError **error)
{
    if (current->failure)
        g_propagate_error(error, g_error_copy(current->failure));
    return !current->failure;
}

static void cover(void)
{
    bool is_covered =
        current->used.memory <= current->covered.memory && current->used.scratch <= current->covered.scratch;
    if (!is_covered && !current->failure)
        current->cover(current, &current->failure);
}

static bool change_claim(Claim *claim, Claim wanted, GError **error)
{
    if (!current)
        return true;
    current->used.memory += wanted.memory - claim->memory;
    current->used.scratch += wanted.scratch - claim->scratch;
    *claim = wanted;
    cover();
    bool is_granted = has_not_failed(error);
    /* Work that cannot be run again has to see itself how it gets on without. */
    if (current->is_committed)
        g_clear_error(&current->failure);
    return is_granted;
}

bool claim_memory(Claim *claim, double bytes, GError **error)
{
    Claim lasting = {0};
    claim = claim ? claim : &lasting;
    return change_claim(claim, (Claim){bytes, claim->scratch}, error);
}

bool claim_scratch(Claim *claim, double bytes, GError **error)
{
    Claim lasting = {0};
    claim = claim ? claim : &lasting;
    return change_claim(claim, (Claim){claim->memory, bytes}, error);
}

void claim_clear(Claim *claim)
{
    if (current) {
        current->used.memory -= claim->memory;
        current->used.scratch -= claim->scratch;
    }
    *claim = (Claim){0};
}

bool claim_shared_memory(double bytes, GError **error)
{
    return !current || claim_memory(&current->shared, MAX(bytes, current->shared.memory), error);
}

bool claim_descriptor(GError **error)
{
    if (!current)
        return true;
    /* Work that has them all has nobody to wait for. */
    unsigned spare = descriptor_budget().spare;
    if (own_descriptors == spare)
        return true;
    own_descriptors++;
    return ++all_descriptors <= spare || !cost_wait_elsewhere(error);
}

double cost_most_memory(void) { return current ? current->most_memory : INFINITY; }

bool cost_may_store(double bytes, GError **error) { return !current || current->may_store(current, bytes, error); }

bool cost_go_on(GError **error)
{
    if (!current)
        return true;
    if (!current->is_committed)
        cover();
    if (!current->failure && monotonic_seconds() >= current->slice_ends)
        current->end_slice(current, &current->failure);
    return current->is_committed || has_not_failed(error);
}

bool cost_wait_elsewhere(GError **error)
{
    if (!current || current->is_committed)
        return false;
    if (!current->failure)
        (void)fail(&current->failure, PROBLEM_LATER, "another request is computing what this one needs");
    has_not_failed(error);
    return true;
}

bool cost_may_be_long(void) { return current && !current->is_committed && isfinite(current->slice_ends); }

void cost_commit(void)
{
    if (current)
        current->is_committed = true;
}

bool cost_scratch_is_memory(void) { return current && current->scratch_is_memory; }

void cost_retry_in_memory(void)
{
    if (current && !current->has_met_full_disk && cost_wait_elsewhere(NULL))
        current->has_met_full_disk = true;
}
