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
    if (!jumps->len || number_after(g_array_index(jumps, Jump, jumps->len - 1), transition) != place.number)
        g_array_append_val(jumps, jump);
    *places = (Places){place.before, place.after, jumps};
}

void places_clear(Places *places) { g_clear_pointer(&places->jumps, g_array_unref); }

size_t places_size(const Places *places) { return places->jumps ? places->jumps->len * sizeof(Jump) : 0; }

bool places_fail_at(const Places *places, uint32_t transition, GError **error)
{
    for (guint i = places->jumps ? places->jumps->len : 0; i-- > 0;) {
        Jump jump = g_array_index(places->jumps, Jump, i);
        if (jump.transition <= transition)
            return fail_at(error, "%s%zu%s: ", places->before, number_after(jump, transition), places->after);
    }
    return false;
}
