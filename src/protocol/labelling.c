#include "protocol/labelling.h"

#include <string.h>

#include "formats/draft.h"

enum { MAX_TAGS = 32, MAX_TAG_BYTES = 64, MAX_SETTINGS = 32, MAX_SETTING_BYTES = 200 };

#define AT(member) offsetof(Labelling, member)
/* clang-format off */
#define NAME_NOTES_TAGS \
    {"name", FIELD_TEXT, AT(details.name), "A name to know it by.", .max = MAX_NAME_BYTES, .flags = FIELD_NULLABLE}, \
    {"notes", FIELD_TEXT, AT(details.notes), "Free text.", .max = MAX_NOTES_BYTES, .flags = FIELD_NULLABLE}, \
    {"tags", FIELD_JSON, AT(details.tags), .help = "A list of short texts to filter by."}
/* clang-format on */

const Field labelling_fields[] = {NAME_NOTES_TAGS, {0}};

const Field job_labelling_fields[] = {
    {"priority", FIELD_NUMBER, AT(priority),
     "Among its owner's jobs, a higher one starts first, and each step up doubles its share of the time.", -10,
     .max = 10},
    NAME_NOTES_TAGS,
    {0},
};

const Field experiment_labelling_fields[] = {
    NAME_NOTES_TAGS,
    {"view", FIELD_JSON, AT(details.view), .help = "How the dashboard shows it: an object of short texts."},
    {0},
};

const Field *labelling_fields_of(RecordKind kind)
{
    static const Field *const fields[] = {[RECORD_MDP] = labelling_fields,
                                          [RECORD_EXPERIMENT] = experiment_labelling_fields,
                                          [RECORD_JOB] = job_labelling_fields};
    return fields[kind];
}

static bool check_tags(const json_t *tags, GError **error)
{
    bool are_tags = !tags || (json_is_array(tags) && json_array_size(tags) <= MAX_TAGS);
    for (size_t i = 0; i < json_array_size(tags); i++)
        are_tags &= json_string_length(json_array_get(tags, i)) - 1 < MAX_TAG_BYTES;
    return are_tags || invalid_field(error, "tags", "must be a list of at most %d texts, each of 1 to %d bytes",
                                     MAX_TAGS, MAX_TAG_BYTES);
}

static bool check_view(json_t *view, GError **error)
{
    bool is_view = !view || (json_is_object(view) && json_object_size(view) <= MAX_SETTINGS);
    const char *name;
    json_t *setting;
    json_object_foreach (view, name, setting)
        is_view &= json_is_string(setting) && strlen(name) + json_string_length(setting) <= MAX_SETTING_BYTES;
    return is_view || invalid_field(error, "view",
                                    "must be an object of at most %d texts, each of at most %d bytes with its name",
                                    MAX_SETTINGS, MAX_SETTING_BYTES);
}

bool labelling_read(const Field *fields, const json_t *object, Labelling *labelling, GError **error)
{
    return fields_read(fields, object, labelling, error) && check_tags(labelling->details.tags, error) &&
           check_view(labelling->details.view, error) &&
           (labelling->priority == floor(labelling->priority) ||
            invalid_field(error, "priority", "must be a whole number"));
}
