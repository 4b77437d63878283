#include "formats/places.h"

typedef struct {
    uint32_t transition, number;
} Jump;

static size_t number_after(Jump jump, uint32_t transition)
{
    return (size_t)jump.number + transition - jump.transition;
}

void places_add(Places *places, uint32_t transition, Place place)
{
    GArray *jumps = places->jumps ? places->jumps : g_array_new(false, false, sizeof(Jump));
    Jump jump = {transition, (uint32_t)place.number};
    /* A row that gave no transition leaves no trace. */
    if (jumps->len && g_array_index(jumps, Jump, jumps->len - 1).transition == transition)
        g_array_set_size(jumps, jumps->len - 1);
    if (!jumps->len || number_after(g_array_index(jumps, Jump, jumps->len - 1), transition) != place.number)
        g_array_append_val(jumps, jump);
    *places = (Places){place.before, place.after, jumps};
}

void places_clear(Places *places) { g_clear_pointer(&places->jumps, g_array_unref); }

size_t places_size(const Places *places) { return places->jumps ? places->jumps->len * sizeof(Jump) : 0; }

bool places_find(const Places *places, uint32_t transition, Place *place)
{
    guint after = 0;
    for (guint end = places->jumps ? places->jumps->len : 0; after < end;) {
        guint middle = after + (end - after) / 2;
        if (g_array_index(places->jumps, Jump, middle).transition <= transition)
            after = middle + 1;
        else
            end = middle;
    }
    if (after)
        *place = (Place){places->before, number_after(g_array_index(places->jumps, Jump, after - 1), transition),
                         places->after};
    return after > 0;
}

bool places_fail_at(const Places *places, uint32_t transition, GError **error)
{
    Place place;
    if (places_find(places, transition, &place))
        g_prefix_error(error, "%s%zu%s: ", place.before, place.number, place.after);
    return false;
}
