#include "formats/frames.h"

#include "formats/labels.h"
#include "formats/naming.h"
#include "support/cost.h"

enum { FEWEST_COLUMNS = 4 };

static json_t *first_value(json_t *object) { return json_object_iter_value(json_object_iter(object)); }

static bool is_numbered(json_t *object)
{
    return json_object_size(object) && !label_from_text(json_object_iter_key(json_object_iter(object))).text;
}

/* A list may be a tuple, but Gymnasium's lists of outcomes are no cells. */
static bool is_cell(const json_t *value)
{
    const json_t *item = json_is_array(value) ? json_array_get(value, 0) : value;
    return item && !json_is_array(item) && !json_is_object(item);
}

/* Whether it is an object of objects, of which the first holds cells. */
static bool holds_cells(json_t *document)
{
    const char *key;
    json_t *member;
    json_object_foreach (document, key, member)
        if (!json_is_object(member))
            return false;
    return is_cell(first_value(first_value(document)));
}

/* The references are counted by themselves once they exist, so the claim only makes sure of the room. */
static bool has_room(size_t cells, GError **error)
{
    g_auto(Claim) room = {0};
    return claim_memory(&room, 3.0 * (double)cells * sizeof(json_t *), error);
}

/* {column: {row: cell}}, which is the default. */
static json_t *from_columns(json_t *frame, GError **error)
{
    json_t *rows = first_value(frame), *cells, *cell;
    const char *name, *row;
    if (!has_room(json_object_size(frame) * json_object_size(rows), error))
        return NULL;
    g_autoptr(json_t) columns = json_object();
    json_object_foreach (frame, name, cells) {
        json_t *column = json_array();
        json_object_set_new(columns, name, column);
        json_object_foreach (rows, row, cell)
            json_array_append(column, json_object_get(cells, row));
        if (!cost_go_on(error))
            return NULL;
        if (json_array_size(column) != json_object_size(rows) ||
            json_object_size(cells) != json_object_size(rows)) {
            (void)invalid(error, "%.100s: must have the same rows as the frame's first column", name);
            return NULL;
        }
    }
    return g_steal_pointer(&columns);
}

/* {row: {column: cell}} */
static json_t *from_index(json_t *frame, GError **error)
{
    if (!has_room(json_object_size(frame), error))
        return NULL;
    json_t *records = json_array(), *record;
    const char *row;
    json_object_foreach (frame, row, record)
        json_array_append(records, record);
    return json_pack("{so}", "transitions", records);
}

static bool is_split(const json_t *document)
{
    return json_array_size(json_object_get(document, "columns")) &&
           json_is_array(json_object_get(document, "data")) &&
           json_object_size(document) == (json_object_get(document, "index") ? 3 : 2);
}

/* {"columns": [name], "data": [[cell]]} */
static json_t *from_split(json_t *frame, GError **error)
{
    const json_t *names = json_object_get(frame, "columns"), *rows = json_object_get(frame, "data");
    for (size_t i = 0; i < json_array_size(rows); i++)
        if (json_array_size(json_array_get(rows, i)) != json_array_size(names)) {
            (void)invalid(error, "data[%zu]: must have a cell for each of the %zu columns", i,
                          json_array_size(names));
            return NULL;
        }
    if (!has_room(json_array_size(names) * json_array_size(rows), error))
        return NULL;
    g_autoptr(json_t) columns = json_object();
    for (size_t c = 0; c < json_array_size(names); c++) {
        const char *name = json_string_value(json_array_get(names, c));
        if (!name || c == MOST_NAMES || json_object_get(columns, name)) {
            (void)invalid_field(error, "columns", "must be up to %d different texts", MOST_NAMES);
            return NULL;
        }
        json_t *column = json_array();
        json_object_set_new(columns, name, column);
        for (size_t i = 0; i < json_array_size(rows); i++)
            json_array_append(column, json_array_get(json_array_get(rows, i), c));
    }
    return g_steal_pointer(&columns);
}

static bool has_named_columns(json_t *object)
{
    return json_object_size(object) >= FEWEST_COLUMNS && json_object_size(object) <= MOST_NAMES &&
           !is_numbered(object);
}

bool frame_unwrap(json_t **document, GError **error)
{
    json_t *frame = *document, *first = first_value(frame);
    if (is_split(frame))
        *document = from_split(frame, error);
    else if (has_named_columns(frame) && is_numbered(first) && holds_cells(frame))
        *document = from_columns(frame, error);
    else if (is_numbered(frame) && has_named_columns(first) && holds_cells(frame))
        *document = from_index(frame, error);
    else
        return true;
    json_decref(frame);
    return *document;
}
