/* The sparse .npz: the columns of a CSV file as arrays, beside the other members of a model. columns.c reads it. */
#include <string.h>

#include "formats/columns.h"
#include "formats/npy_labels.h"
#include "formats/rows.h"
#include "support/number.h"

static NpyType type_of_names(const Model *model)
{
    size_t letters = 0;
    const char *name = model->observation_names;
    for (uint32_t i = 0; name && i < model->mdp.observation_size; i++, name += strlen(name) + 1)
        letters = MAX(letters, (size_t)g_utf8_strlen(name, -1));
    return npy_text_type(letters);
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
        npy_put_label(&model->actions, row.action, item);
    else if (writer->column <= ROLE_NEXT)
        npy_put_label(&model->states, writer->column == ROLE_NEXT ? row.next : row.state, item);
    else if (writer->column == ROLE_TERMINATED)
        *(bool *)item = row.is_terminated;
    else
        memcpy(item, &numbers[writer->column], sizeof(double));
}

static void fill_state(void *context, void *item)
{
    RowCursor *cursor = context;
    npy_put_label(&cursor->model->states, labels_at(&cursor->model->states, cursor->state++), item);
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
    double padded = (double)npy_label_type(&model->states).item_size * (2 * rows + states + mdp->terminal_count) +
                    (double)npy_label_type(&model->actions).item_size * rows;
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
    NpyType states = npy_label_type(&model->states), actions = npy_label_type(&model->actions),
            numbers = {"<f8", sizeof(double)}, flags = {"|b1", 1};
    const NpyType *types[ROW_COLUMNS] = {&states, &actions, &states, &numbers, &numbers, &numbers, &flags};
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
    NpyType name = npy_text_type(export->name ? (size_t)g_utf8_strlen(export->name, -1) : 0);
    if (name.item_size)
        members[count++] = (NpyMember){"name", name.name, name.item_size, {.size = 1}, npy_fill_text, &name_text};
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
    NpyType names = type_of_names(model);
    if (observation_names)
        members[count++] = (NpyMember){"observation_names", names.name,    names.item_size,
                                       by_number,           npy_fill_text, &observation_names};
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
