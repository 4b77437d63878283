#include "engine/solve/coarse.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"

enum { SMALLEST_GROUPS = 8, USUAL_GROUP_COUNT = 32768, STATES_BETWEEN_POLLS = 4096, SETTLING_STEPS = 64 };

typedef struct {
    /* A group is a list that begins at its leader, which is its lowest state, and ends with 0. */
    uint32_t *leader, *next, *members;
    /* RAP by rows. */
    int32_t *start, *column, *last_entry;
    double *entries;
} Workspace;

static Workspace allocate(Coarse *coarse, size_t states, size_t entries)
{
    Arena *arena = &coarse->arena;
    coarse->group = arena_scratch(arena, states, sizeof(uint32_t));
    coarse->share = arena_scratch(arena, states, sizeof(double));
    coarse->residual = arena_scratch(arena, states, sizeof(double));
    coarse->by_group = arena_scratch(arena, states, sizeof(double));
    return (Workspace){.leader = arena_scratch(arena, states, sizeof(uint32_t)),
                       .next = arena_scratch(arena, states, sizeof(uint32_t)),
                       .members = arena_scratch(arena, states, sizeof(uint32_t)),
                       .start = arena_scratch(arena, states + 1, sizeof(int32_t)),
                       .column = arena_scratch(arena, entries, sizeof(int32_t)),
                       .last_entry = arena_scratch(arena, states, sizeof(int32_t)),
                       .entries = arena_scratch(arena, entries, sizeof(double))};
}

double coarse_most_bytes(const DynpgMdp *mdp, size_t entries)
{
    Coarse coarse = {COUNTING_ARENA};
    allocate(&coarse, mdp->state_count, entries);
    return arena_total(&coarse.arena);
}

static uint32_t group_size(const DynpgMdp *mdp)
{
    uint32_t size = SMALLEST_GROUPS;
    while (mdp->state_count / size > USUAL_GROUP_COUNT)
        size *= 2;
    return size;
}

static void join(const Workspace *work, uint32_t one, uint32_t other)
{
    uint32_t kept = one < other ? one : other, added = one < other ? other : one, last = added;
    for (work->leader[last] = kept; work->next[last]; work->leader[last] = kept)
        last = work->next[last];
    work->next[last] = work->next[kept];
    work->next[kept] = added;
    work->members[kept] += work->members[added];
}

/* With the likeliest next state whose group has room. An unlikely move does not make two values alike. */
static void join_likeliest(const Workspace *work, const MatrixPattern *pattern, const double *entries,
                           uint32_t state, uint32_t room)
{
    uint32_t own = work->leader[state], best = own;
    double largest = 0, best_chance = 0;
    for (int32_t e = pattern->start[state] + 1; e < pattern->start[state + 1]; e++) {
        uint32_t other = work->leader[pattern->column[e]];
        largest = larger(largest, -entries[e]);
        if (other != own && work->members[own] + work->members[other] <= room && -entries[e] > best_chance) {
            best = other;
            best_chance = -entries[e];
        }
    }
    if (best_chance > largest / 4)
        join(work, own, best);
}

/* Pairs, then pairs of pairs, so that groups stay compact. */
static void form_groups(Coarse *coarse, const Workspace *work, const MatrixPattern *pattern, const double *entries,
                        const DynpgHost *host)
{
    uint32_t states = pattern->mdp->state_count;
    for (uint32_t s = 0; s < states; s++) {
        work->leader[s] = s;
        work->members[s] = 1;
    }
    for (uint32_t room = 2; room <= group_size(pattern->mdp); room *= 2)
        for (uint32_t s = 0; s < states; s++) {
            offer_turn_at(host, s, STATES_BETWEEN_POLLS);
            join_likeliest(work, pattern, entries, s, room);
        }
    for (uint32_t s = 0; s < states; s++)
        coarse->group[s] = work->leader[s] == s ? (uint32_t)coarse->size++ : coarse->group[work->leader[s]];
}

/* By where the chain is after some steps from everywhere. With equal shares, the groups around a goal would be left
 * far more often than its states are. */
static void find_shares(const Coarse *coarse, const MatrixPattern *pattern, const double *entries,
                        const DynpgHost *host)
{
    const double least_mass = 1e-12;
    double *mass = coarse->share, *moved = coarse->residual, *total = coarse->by_group;
    for (uint32_t s = 0; s < coarse->states; s++)
        mass[s] = 1;
    for (int step = 0; step < SETTLING_STEPS; step++) {
        memset(moved, 0, coarse->states * sizeof *moved);
        for (uint32_t s = 0; s < coarse->states; s++) {
            offer_turn_at(host, s, STATES_BETWEEN_POLLS);
            for (int32_t e = pattern->start[s]; e < pattern->start[s + 1]; e++)
                moved[pattern->column[e]] += mass[s] * entries[e];
        }
        /* Half of the mass stays, or a periodic chain would not settle. */
        for (uint32_t s = 0; s < coarse->states; s++)
            mass[s] = larger(mass[s] - moved[s] / 2, least_mass);
    }
    for (uint32_t s = 0; s < coarse->states; s++)
        total[coarse->group[s]] += mass[s];
    for (uint32_t s = 0; s < coarse->states; s++)
        mass[s] /= total[coarse->group[s]];
}

/* Adds a state's row to its group's, which is the last so far. */
static void add_row(const Coarse *coarse, const Workspace *work, const MatrixPattern *pattern,
                    const double *entries, uint32_t state)
{
    int32_t *bounds = work->start + coarse->group[state];
    for (int32_t e = pattern->start[state]; e < pattern->start[state + 1]; e++) {
        uint32_t column = coarse->group[pattern->column[e]];
        if (work->last_entry[column] < bounds[0]) {
            work->last_entry[column] = bounds[1]++;
            work->column[work->last_entry[column]] = (int32_t)column;
        }
        work->entries[work->last_entry[column]] += coarse->share[state] * entries[e];
    }
}

static void sum_rows(const Coarse *coarse, const Workspace *work, const MatrixPattern *pattern,
                     const double *entries, const DynpgHost *host)
{
    memset(work->last_entry, -1, (size_t)coarse->size * sizeof *work->last_entry);
    for (uint32_t s = 0; s < pattern->mdp->state_count; s++) {
        offer_turn_at(host, s, STATES_BETWEEN_POLLS);
        if (work->leader[s] != s)
            continue;
        work->start[coarse->group[s] + 1] = work->start[coarse->group[s]];
        add_row(coarse, work, pattern, entries, s);
        for (uint32_t member = work->next[s]; member; member = work->next[member])
            add_row(coarse, work, pattern, entries, member);
    }
}

Coarse coarse_factorise(const MatrixPattern *pattern, const double *entries, const DynpgHost *host)
{
    Coarse coarse = {.states = pattern->mdp->state_count};
    Workspace work = allocate(&coarse, pattern->mdp->state_count, pattern->entry_count);
    if (coarse.arena.failed)
        return coarse;
    form_groups(&coarse, &work, pattern, entries, host);
    if (coarse.size > MOST_RANDOM_STATES)
        return coarse;
    find_shares(&coarse, pattern, entries, host);
    sum_rows(&coarse, &work, pattern, entries, host);
    coarse.order = pattern_order_entries(pattern->mdp, coarse.size, work.start, work.column, INFINITY);
    host_offer_turn(host);
    klu_common settings = pattern_lu_settings();
    coarse.factors =
        coarse.order ? klu_factor(work.start, work.column, work.entries, coarse.order, &settings) : NULL;
    return coarse;
}

void coarse_correct(const Coarse *coarse, bool transposed, const double *residual, double *x)
{
    memset(coarse->by_group, 0, (size_t)coarse->size * sizeof(double));
    for (uint32_t s = 0; s < coarse->states; s++)
        coarse->by_group[coarse->group[s]] += (transposed ? 1 : coarse->share[s]) * residual[s];
    klu_common settings = pattern_lu_settings();
    /* KLU takes our rows for columns. */
    if (transposed)
        klu_solve(coarse->order, coarse->factors, coarse->size, 1, coarse->by_group, &settings);
    else
        klu_tsolve(coarse->order, coarse->factors, coarse->size, 1, coarse->by_group, &settings);
    for (uint32_t s = 0; s < coarse->states; s++)
        x[s] += (transposed ? coarse->share[s] : 1) * coarse->by_group[coarse->group[s]];
}

void coarse_release(Coarse *coarse)
{
    klu_common settings = pattern_lu_settings();
    klu_free_numeric(&coarse->factors, &settings);
    klu_free_symbolic(&coarse->order, &settings);
    arena_free(&coarse->arena);
}
