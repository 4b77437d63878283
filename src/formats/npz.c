/* The sparse .npz: the columns of a CSV file as arrays, and perhaps states, terminal_states, initial, gamma and
 * name. */
#include <string.h>

#include "formats/array.h"
#include "formats/format.h"
#include "formats/rows.h"
#include "support/number.h"

static bool fits(const Source *source) { return source->zip && source_has(source, "state"); }

static bool declare_states(const Source *source, Builder *builder, GError **error)
{
    g_autoptr(Npy) states = npy_open(source->zip, "states", error);
    if (!states)
        return false;
    double count;
    if (npy_shape(states)->rank == 0)
        return npy_numbers(states, &count, 1, error) && builder_count_states(builder, count, error);
    for (size_t i = 0; i < npy_shape(states)->size; i++) {
        Label label;
        if (!npy_label(states, &label, error) || !builder_declare_state(builder, label, error))
            return fail_at(error, "states[%zu]: ", i);
    }
    return true;
}

static bool declare_terminal_states(const Source *source, Builder *builder, GError **error)
{
    g_autoptr(Npy) states = npy_open(source->zip, "terminal_states", error);
    for (size_t i = 0; states && i < npy_shape(states)->size; i++) {
        Label label;
        uint32_t state;
        if (!npy_label(states, &label, error) || !builder_state(builder, label, &state, error) ||
            !builder_declare_terminal(builder, state, false, error))
            return fail_at(error, "terminal_states[%zu]: ", i);
    }
    return states;
}

static bool read_copies(const Source *source, Draft *draft, GError **error)
{
    g_autoptr(Array) array = array_open(source, "copies", error);
    g_autofree double *copies = array ? array_read_all(array, draft->builder, error) : NULL;
    /* JSON is counted by itself once it exists, so the claim only makes sure of the room. */
    enum { JSON_NUMBER_BYTES = 48 };
    g_auto(Claim) room = {0};
    if (!copies || !claim_memory(&room, (double)array->shape.size * JSON_NUMBER_BYTES, error))
        return false;
    draft->copies = json_array();
    for (size_t s = 0; s < array->shape.size; s++)
        json_array_append_new(draft->copies, json_number_or_null(copies[s]));
    return copies;
}

static bool open_columns(const Source *source, Npy **columns, GError **error)
{
    for (RowColumn c = 0; c < ROW_COLUMNS; c++) {
        const char *name = row_column_names[c];
        if (!source_has(source, name) && c > COLUMN_NEXT && c != COLUMN_REWARD)
            continue;
        if (!source_has(source, name))
            return invalid(error, "%s: the array is missing", name);
        if (!(columns[c] = npy_open(source->zip, name, error)))
            return false;
        const Shape *shape = npy_shape(columns[c]);
        if (shape->rank != 1 || shape->size != npy_shape(columns[COLUMN_STATE])->size)
            return invalid(error, "%s: must have one entry for each of the %zu transitions, and is %s", name,
                           npy_shape(columns[COLUMN_STATE])->size, shape_name(shape).text);
    }
    return true;
}

static bool reserve(const Source *source, Npy *const *columns, Builder *builder, GError **error)
{
    g_autoptr(Npy) states = source_has(source, "states") ? npy_open(source->zip, "states", NULL) : NULL;
    ModelCounts counts = {.states = states ? (double)npy_shape(states)->size : 0,
                          .transitions = (double)npy_shape(columns[COLUMN_STATE])->size,
                          .has_noise = columns[COLUMN_REWARD_STD]};
    return builder_expect(builder, counts.transitions, error) && builder_reserve(builder, counts, error);
}

static bool read_row(Npy **columns, Builder *builder, GError **error)
{
    Row row = {.probability = 1};
    double terminated = 0;
    Label *labels[] = {&row.state, &row.action, &row.next};
    double *numbers[] = {[COLUMN_PROBABILITY] = &row.probability, &row.reward, &row.reward_std, &terminated};
    for (RowColumn c = 0; c < ROW_COLUMNS; c++)
        if (columns[c] && !(c <= COLUMN_NEXT ? npy_label(columns[c], labels[c], error)
                                             : npy_numbers(columns[c], numbers[c], 1, error)))
            return false;
    if (terminated != 0 && terminated != 1)
        return invalid(error, "terminated must be true or false, not %g", terminated);
    row.is_terminated = terminated == 1;
    /* An array of integers has no empty cell, so people write −1, even where they have no sign. */
    if (row.is_terminated &&
        (row.next.text ? strcmp(row.next.text, "18446744073709551615") == 0 : row.next.number < 0))
        row.next.text = "";
    return rows_add(builder, &row, error);
}

static bool read_npz(const Source *source, Draft *draft, GError **error)
{
    static const char *const members[] = {
        "state",   "action", "next",  "probability",     "reward", "reward_std",   "terminated",        "states",
        "initial", "copies", "gamma", "terminal_states", "name",   "observations", "observation_names", NULL};
    Npy *columns[ROW_COLUMNS] = {0};
    bool is_read = source_check_members(source, members, error) && open_columns(source, columns, error) &&
                   reserve(source, columns, draft->builder, error) &&
                   array_read_common(source, (const char *[]){"gamma", NULL}, draft, error) &&
                   (!source_has(source, "copies") || read_copies(source, draft, error)) &&
                   (!source_has(source, "states") || declare_states(source, draft->builder, error));
    for (size_t i = 0; is_read && i < npy_shape(columns[COLUMN_STATE])->size; i++) {
        builder_locate(draft->builder, (Place){"transition ", i, ""});
        is_read = read_row(columns, draft->builder, error) || fail_at(error, "transition %zu: ", i);
    }
    for (RowColumn c = 0; c < ROW_COLUMNS; c++)
        npy_free(columns[c]);
    return is_read &&
           (!source_has(source, "terminal_states") || declare_terminal_states(source, draft->builder, error));
}

/* Labels are written as integers if all are, and else as texts of the longest one's length. */
typedef struct {
    char name[16];
    size_t item_size;
} LabelType;

static LabelType text_type(size_t letters)
{
    LabelType type = {.item_size = letters * sizeof(gunichar)};
    g_snprintf(type.name, sizeof type.name, "<U%zu", letters);
    return type;
}

static LabelType type_of(const Labels *labels)
{
    size_t letters = 0;
    for (uint32_t i = 0; labels->text_size > 1 && i < labels->count; i++) {
        Label label = labels_at(labels, i);
        letters =
            MAX(letters, label.text ? (size_t)g_utf8_strlen(label.text, -1) : integer_text(label.number).length);
    }
    return letters ? text_type(letters) : (LabelType){"<i8", sizeof(int64_t)};
}

static LabelType type_of_names(const Model *model)
{
    size_t letters = 0;
    const char *name = model->observation_names;
    for (uint32_t i = 0; name && i < model->mdp.observation_size; i++, name += strlen(name) + 1)
        letters = MAX(letters, (size_t)g_utf8_strlen(name, -1));
    return text_type(letters);
}

static void put_text(const char *text, char *item)
{
    for (; *text; text = g_utf8_next_char(text), item += sizeof(gunichar))
        memcpy(item, &(gunichar){g_utf8_get_char(text)}, sizeof(gunichar));
}

static void put_label(const Labels *labels, Label label, char *item)
{
    if (labels->text_size <= 1)
        memcpy(item, &label.number, sizeof label.number);
    else
        put_text(label.text ? label.text : integer_text(label.number).text, item);
}

/* The context points to a pointer to texts that follow one another. */
static void fill_text(void *context, void *item)
{
    const char **next = context;
    put_text(*next, item);
    *next += strlen(*next) + 1;
}

typedef struct {
    RowCursor cursor;
    RowColumn column;
} ColumnWriter;

static void fill_column(void *context, void *item)
{
    ColumnWriter *writer = context;
    const Model *model = writer->cursor.model;
    Row row = rows_next(&writer->cursor);
    const double numbers[] = {[COLUMN_PROBABILITY] = row.probability, row.reward, row.reward_std};
    if (writer->column == COLUMN_ACTION)
        put_label(&model->actions, row.action, item);
    else if (writer->column <= COLUMN_NEXT)
        put_label(&model->states, writer->column == COLUMN_NEXT ? row.next : row.state, item);
    else if (writer->column == COLUMN_TERMINATED)
        *(bool *)item = row.is_terminated;
    else
        memcpy(item, &numbers[writer->column], sizeof(double));
}

static void fill_state(void *context, void *item)
{
    RowCursor *cursor = context;
    put_label(&cursor->model->states, labels_at(&cursor->model->states, cursor->state++), item);
}

static void fill_terminal_state(void *context, void *item)
{
    RowCursor *cursor = context;
    while (cursor->model->mdp.action_count[cursor->state])
        cursor->state++;
    fill_state(cursor, item);
}

/* Texts are deflated. Most bytes of UTF-32 are 0, so that Huffman's codes alone leave less than twice the UTF-8.
 * Integers take 8 bytes. */
static size_t label_width(Label label)
{
    size_t length = label.text ? strlen(label.text) : integer_text(label.number).length;
    return MAX(2 * length, sizeof(int64_t));
}

static double npz_size(const Export *export)
{
    /* Deflate at its fastest shrinks the padding of texts some 200 times. */
    enum { HEADER_BYTES = 8 << 10, PADDING_SHRINKS = 64 };
    const Model *model = export->model;
    const DynpgMdp *mdp = &model->mdp;
    double rows = mdp->transition_count, states = mdp->state_count;
    double padded = (double)type_of(&model->states).item_size * (2 * rows + states + mdp->terminal_count) +
                    (double)type_of(&model->actions).item_size * rows;
    double numbers =
        (mdp->reward_std ? 3 : 2) * rows + (mdp->copies ? 2 : 1) * states + (double)model_observed_numbers(model);
    double names = (double)type_of_names(model).item_size * mdp->observation_size;
    return HEADER_BYTES + names + rows_label_bytes(model, label_width, 1) + padded / PADDING_SHRINKS +
           numbers * sizeof(double) + rows * sizeof(bool);
}

static bool write_npz(const Export *export, FILE *file, GError **error)
{
    const Model *model = export->model;
    const DynpgMdp *mdp = &model->mdp;
    LabelType states = type_of(&model->states), actions = type_of(&model->actions),
              numbers = {"<f8", sizeof(double)}, flags = {"|b1", 1};
    const LabelType *types[ROW_COLUMNS] = {&states, &actions, &states, &numbers, &numbers, &numbers, &flags};
    Shape by_transition = {1, {mdp->transition_count}, mdp->transition_count},
          by_state = {1, {mdp->state_count}, mdp->state_count},
          by_terminal_state = {1, {mdp->terminal_count}, mdp->terminal_count};
    RowCursor state_cursor = {model}, terminal_cursor = {model};
    const double *initial = mdp->initial, *copies = mdp->copies, *gamma = &export->gamma,
                 *observations = mdp->observations;
    const char *name_text = export->name, *observation_names = model->observation_names;
    ColumnWriter writers[ROW_COLUMNS];
    NpyMember members[ROW_COLUMNS + 8] = {
        {"states", states.name, states.item_size, by_state, fill_state, &state_cursor},
        {"initial", numbers.name, numbers.item_size, by_state, npy_fill_number, &initial},
        {"gamma", numbers.name, numbers.item_size, {.size = 1}, npy_fill_number, &gamma},
    };
    size_t count = 3;
    LabelType name = text_type(export->name ? (size_t)g_utf8_strlen(export->name, -1) : 0);
    if (name.item_size)
        members[count++] = (NpyMember){"name", name.name, name.item_size, {.size = 1}, fill_text, &name_text};
    if (mdp->terminal_count)
        members[count++] = (NpyMember){"terminal_states", states.name,         states.item_size,
                                       by_terminal_state, fill_terminal_state, &terminal_cursor};
    if (copies)
        members[count++] =
            (NpyMember){"copies", numbers.name, numbers.item_size, by_state, npy_fill_number, &copies};
    Shape by_number = {1, {mdp->observation_size}, mdp->observation_size},
          by_state_and_number = {2, {mdp->state_count, mdp->observation_size}, model_observed_numbers(model)};
    if (observations)
        members[count++] = (NpyMember){"observations",      numbers.name,    numbers.item_size,
                                       by_state_and_number, npy_fill_number, &observations};
    LabelType names = type_of_names(model);
    if (observation_names)
        members[count++] =
            (NpyMember){"observation_names", names.name, names.item_size, by_number, fill_text, &observation_names};
    for (RowColumn c = 0; c < ROW_COLUMNS; c++) {
        writers[c] = (ColumnWriter){{model}, c};
        if (c != COLUMN_REWARD_STD || mdp->reward_std)
            members[count++] = (NpyMember){row_column_names[c], types[c]->name, types[c]->item_size,
                                           by_transition,       fill_column,    &writers[c]};
    }
    return npz_write(members, count, file, error);
}

const Format npz_format = {"npz", fits, read_npz, npz_size, write_npz, "application/zip", "npz"};
