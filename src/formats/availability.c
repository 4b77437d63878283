#include "formats/availability.h"

#include "formats/pair_map.h"

const char *const zero_rows_names[] = {"refused", "forbidden", "end", NULL};

enum {
    HAS_INFINITY = 1, /* in some outcome, which may have no probability */
    IS_FORBIDDEN = 2, /* in one that has */
    HAS_ZERO = 4,
    HAS_PROBABILITY = 8,
    IS_SETTLED = 16,
};

void availability_clear(Availability *availability)
{
    g_clear_pointer(&availability->marks, g_hash_table_unref);
    claim_clear(&availability->claim);
}

static unsigned marks_of(const Availability *availability, const Transition *transition)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(availability->marks, pair_key(transition->state, transition->action)));
}

static void mark(Availability *availability, const Transition *transition, unsigned marks)
{
    g_hash_table_insert(availability->marks, pair_key(transition->state, transition->action),
                        GUINT_TO_POINTER(marks_of(availability, transition) | marks));
}

bool availability_note(Availability *availability, Transition *transition, GError **error)
{
    bool is_infinite = transition->reward == -INFINITY, is_zero = transition->probability == 0;
    if (!is_infinite && !(is_zero && availability->zero_rows != ZERO_ROWS_REFUSED))
        return true;
    if (!availability->marks)
        availability->marks = pair_map_new(NULL);
    if (!claim_growth(&availability->claim, (double)g_hash_table_size(availability->marks) * HASH_ENTRY_BYTES,
                      error))
        return false;
    mark(availability, transition, !is_infinite ? HAS_ZERO : is_zero ? HAS_INFINITY : HAS_INFINITY | IS_FORBIDDEN);
    if (is_infinite)
        *transition = (Transition){transition->state, transition->action, BUILDER_END};
    return true;
}

static bool mark_probability(void *availability, Transition *transition)
{
    if (transition->probability > 0 && marks_of(availability, transition))
        mark(availability, transition, HAS_PROBABILITY);
    return true;
}

static bool is_forbidden(unsigned marks)
{
    return marks & IS_FORBIDDEN || (marks & HAS_INFINITY && !(marks & HAS_PROBABILITY));
}

static bool settle(void *context, Transition *transition)
{
    Availability *availability = context;
    unsigned marks = marks_of(availability, transition);
    if (!marks || (marks & HAS_PROBABILITY && !is_forbidden(marks)))
        return transition->probability > 0 || !(marks & HAS_INFINITY);
    if (marks & IS_SETTLED)
        return false;
    mark(availability, transition, IS_SETTLED);
    availability->forbidden_count += is_forbidden(marks);
    availability->zero_count += !is_forbidden(marks);
    transition->next = BUILDER_END;
    transition->probability = 1;
    return !is_forbidden(marks) && availability->zero_rows == ZERO_ROWS_END;
}

static bool check_dead_ends(const Availability *availability, const Builder *builder, GError **error)
{
    uint32_t first = UINT32_MAX;
    GHashTableIter pairs;
    g_hash_table_iter_init(&pairs, availability->marks);
    for (void *key, *marks; g_hash_table_iter_next(&pairs, &key, &marks);)
        if (is_forbidden(GPOINTER_TO_UINT(marks)) && builder_role(builder, pair_key_state(key)) != STATE_LEFT)
            first = MIN(first, pair_key_state(key));
    return first == UINT32_MAX || refuse_dead_end(builder, first, error);
}

bool refuse_dead_end(const Builder *builder, uint32_t state, GError **error)
{
    Labels states = builder_states(builder);
    return invalid(error,
                   "state %s has no action with a reward above -inf; remove it and the actions that lead to it, or "
                   "give it an action that stays put",
                   label_name(labels_at(&states, state)).text);
}

bool availability_finish(Availability *availability, Builder *builder, GError **error)
{
    return !availability->marks ||
           (builder_revise(builder, mark_probability, availability, error) &&
            builder_revise(builder, settle, availability, error) && check_dead_ends(availability, builder, error));
}
