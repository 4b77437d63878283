#include "store/abridged.h"

#include <string.h>

#include "support/digest.h"
#include "support/json_out.h"

static json_t *stand_in_for(const char *text)
{
    return json_pack("{s{sI ss}}", "omitted", "bytes", (json_int_t)strlen(text), "digest",
                     digest_of_texts("", text).text);
}

/* Each of these holds fields, of which the short ones stay. */
static bool is_group(const char *name)
{
    return g_strv_contains((const char *[]){"init", "schedule", "trace", NULL}, name);
}

static json_t *abridge(const json_t *object, bool is_spec)
{
    json_t *abridged = NULL, *member;
    const char *name;
    json_object_foreach ((json_t *)object, name, member) {
        bool has_fields = is_spec && is_group(name);
        bool may_be_long = !has_fields && (json_is_array(member) || json_is_object(member));
        g_autofree char *text = may_be_long ? json_to_text(member) : NULL;
        json_t *shorter = has_fields                                    ? abridge(member, false)
                          : text && strlen(text) > LONGEST_MEMBER_BYTES ? stand_in_for(text)
                                                                        : NULL;
        if (shorter && !abridged)
            abridged = json_copy((json_t *)object);
        if (shorter)
            json_object_set_new(abridged, name, shorter);
    }
    return abridged;
}

json_t *spec_abridge(const json_t *spec) { return abridge(spec, true); }

bool is_stand_in(const json_t *member)
{
    return json_object_size(member) == 1 && json_text_at(json_object_get(member, "omitted"), "digest");
}
