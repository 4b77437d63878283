/* One description of a set of named values: it reads them into a struct, writes them back, and explains them.
 * Job specs, generators' parameters and query strings are all described so. */
#ifndef SUPPORT_FIELDS_H
#define SUPPORT_FIELDS_H

#include "support/json_in.h"

typedef enum {
    FIELD_COUNT,  /* uint64_t */
    FIELD_NUMBER, /* double */
    FIELD_FLAG,   /* bool */
    FIELD_CHOICE, /* an enum: the index of the choice */
    FIELD_TEXT,   /* const char *, borrowed from the JSON */
    FIELD_JSON,   /* json_t *, borrowed and unchecked */
} FieldType;

enum {
    FIELD_REQUIRED = 1,
    FIELD_ABOVE_MIN = 2, /* the bounds themselves are not allowed */
    FIELD_BELOW_MAX = 4,
    FIELD_OPTIONAL = 8,  /* while it is zero, it is not written */
    FIELD_NULLABLE = 16, /* while it is zero, it is written as null */
    FIELD_GROUP = 32,    /* an object that means something even when empty; later fields are its members */
};

#define MAX_COUNT 9007199254740992.0
/* What a choice with a fallback of −1 is while it is absent. */
#define NO_CHOICE UINT_MAX

/* A table of these ends with an entry without a name. */
typedef struct {
    const char *name; /* "a.b" is the member b of the object a */
    FieldType type;
    size_t offset;
    const char *help;
    double min, max; /* of a text, max is the length in bytes */
    const char *const *choices;
    double fallback;
    const char *fallback_text;
    unsigned flags;
    /* A default that depends on the fields before this one. */
    double (*fallback_for)(const void *target);
    /* Says, from the fields before this one, why it does not apply; NULL if it does. */
    const char *(*excluded)(const void *target);
    /* For a JSON value that is kept in another form, which later fields need. The value is NULL if it is absent. */
    bool (*read)(const json_t *value, void *target, GError **error);
    json_t *(*write)(const void *target);
    const char *label; /* what a form calls it, where its name in words will not do */
} Field;

/* NULL if there is none. */
const Field *field_named(const Field *fields, const char *name);

/* Fills the zeroed target. Every message starts with the field's name. The object may be NULL. */
bool fields_read(const Field *fields, const json_t *object, void *target, GError **error);

/* Takes the fields that do not apply out of the object, and notes why in dropped, by name. The target is workspace.
 */
bool fields_drop_excluded(const Field *fields, json_t *object, void *target, json_t *dropped, GError **error);

/* The same for query parameters, whose values are all strings. */
bool fields_read_query(const Field *fields, const json_t *query, void *target, GError **error);

/* Every field that applies. */
json_t *fields_write(const Field *fields, const void *target);

/* "Step size" for step_size. The caller frees both. */
char *name_in_words(const char *name);
char *field_label(const Field *field);

/* A list of {name, label, type, help, …}, for forms and documentation. */
json_t *fields_describe(const Field *fields);

/* One field as a JSON Schema. */
json_t *field_schema(const Field *field);

/* The member at a dotted path; NULL if it is absent or null. */
json_t *json_at_path(const json_t *object, const char *path);

/* Sets it, making the objects on the way. Takes the value's reference. */
void json_set_path(json_t *object, const char *path, json_t *value);

#endif
