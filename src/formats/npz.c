/* The sparse .npz: the columns of a CSV file as arrays, beside the other members of a model. columns.c reads it. */
#include <string.h>

#include "formats/columns.h"
#include "formats/npy.h"
#include "formats/rows.h"
#include "support/number.h"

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
    NameRole column;
} ColumnWriter;

static void fill_column(void *context, void *item)
{
    ColumnWriter *writer = context;
    const Model *model = writer->cursor.model;
    Row row = rows_next(&writer->cursor);
    const double numbers[] = {[ROLE_PROBABILITY] = row.probability, row.reward, row.reward_std};
    if (writer->column == ROLE_ACTION)
        put_label(&model->actions, row.action, item);
    else if (writer->column <= ROLE_NEXT)
        put_label(&model->states, writer->column == ROLE_NEXT ? row.next : row.state, item);
    else if (writer->column == ROLE_TERMINATED)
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
    for (NameRole c = 0; (size_t)c < ROW_COLUMNS; c++) {
        writers[c] = (ColumnWriter){{model}, c};
        if (c != ROLE_REWARD_STD || mdp->reward_std)
            members[count++] = (NpyMember){role_name(c),  types[c]->name, types[c]->item_size,
                                           by_transition, fill_column,    &writers[c]};
    }
    return npz_write(members, count, file, error);
}

const Format npz_format = {"npz",     IN_ZIP | CAN_ESTIMATE, columns_fit, columns_resemble, columns_read, npz_size,
                           write_npz, "application/zip",     "npz"};
