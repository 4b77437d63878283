/* One transition a row, under a header that names the columns. */
#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "formats/cells.h"
#include "formats/csv_header.h"
#include "formats/format.h"
#include "formats/input.h"
#include "formats/rows.h"
#include "support/json_in.h"
#include "support/json_out.h"
#include "support/number.h"

enum { MOST_CELLS = MOST_NAMES, MAX_CELL_BYTES = 4096, BLOCK_BYTES = 1 << 16 };

static bool fits(const Input *input) { return header_find(input->source->head, &input->renaming).delimiter; }

static bool resembles(const Input *input) { return header_guess(input->source->head, &input->renaming).delimiter; }

typedef struct {
    Draft *draft;
    Renaming *renaming;
    CellReader reader;
    GError *error;
    int last_break;
    size_t next_line;

    bool has_header;
    Names columns;               /* none until the first row is read; their texts last only that long */
    bool is_unnamed[MOST_CELLS]; /* so the column must stay empty */
    size_t role_count;           /* up to the last cell that a row must have */
    char *outcome;

    /* The row so far. */
    size_t count;
    bool has_content;
    char cells[MOST_CELLS][MAX_CELL_BYTES];
} Table;

/* What pandas and R call their row numbers, once a file has been through them. */
static bool is_row_number(const char *name, size_t position)
{
    static const char *const names[] = {"", "#", "index", "x", "...1", NULL};
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_str_has_prefix(lower, "unnamed: 0") || (position == 0 && g_strv_contains(names, lower));
}

/* Without a header, the columns are named 1, 2, … */
static bool name_columns(Table *table, GError **error)
{
    NumberText positions[MOST_CELLS];
    Names *columns = &table->columns;
    *columns = (Names){.count = table->count, .are_ordered = true};
    for (size_t i = 0; i < table->count; i++) {
        positions[i] = integer_text((int64_t)i + 1);
        const char *name = table->has_header ? cell_trim(table->cells[i]) : positions[i].text;
        columns->at[i] = (Name){name, NESTING_COLUMN, .is_spare = !name[0] || is_row_number(name, i)};
    }
    Vocabulary vocabulary = rows_vocabulary(table->draft, "column");
    vocabulary.optional |= HAS(ROLE_OUTCOME);
    if (!names_assign(columns, &vocabulary, table->renaming, error))
        return table->has_header ? false
                                 : fail_at(error, "there is no header, so the columns go by their numbers: ");
    for (size_t i = 0; i < table->count; i++) {
        NameRole role = columns->at[i].role;
        table->is_unnamed[i] = i > 0 && !columns->at[i].text[0] && !columns->at[i].is_renamed;
        columns->at[i].text = NULL;
        table->role_count = (size_t)role < ROW_ROLES || role == ROLE_OUTCOME ? i + 1 : table->role_count;
    }
    return true;
}

static bool check_outcome(Table *table, char *cell, GError **error)
{
    cell = cell_trim(cell);
    table->outcome = table->outcome ? table->outcome : g_strdup(cell);
    return strcmp(table->outcome, cell) == 0 ||
           invalid(error,
                   "idoutcome is both %.40s and %.40s, so the file holds several models; send the rows of one",
                   table->outcome, cell);
}

static bool read_part(CellReader *reader, NameRole role, char *cell, Row *row, GError **error)
{
    if (role <= ROLE_NEXT)
        return cell_label(reader, cell, role == ROLE_ACTION, row_label(row, role), error);
    if (is_flag(role))
        return cell_flag(cell, row_flag(row, role), error);
    if (role == ROLE_PROBABILITY)
        return cell_probability(reader, cell, &row->probability, error);
    return cell_number(reader, cell, row_number(row, role), error);
}

static bool read_cell(Table *table, size_t column, Row *row, GError **error)
{
    char *cell = table->cells[column];
    if (column >= table->columns.count || table->is_unnamed[column])
        return !*cell_trim(cell) || invalid(error,
                                            "the cell %s has no column in the header; a decimal comma needs "
                                            "semicolons or quotes, and R's write.table needs row.names = FALSE",
                                            label_name((Label){.text = cell}).text);
    NameRole role = table->columns.at[column].role;
    if (role == ROLE_OUTCOME)
        return check_outcome(table, cell, error);
    return (size_t)role >= ROW_ROLES || read_part(&table->reader, role, cell, row, error) ||
           fail_at(error, "%s: ", role_name(role));
}

static bool holds_numbers(const Table *table, size_t column)
{
    NameRole role = column < table->columns.count ? table->columns.at[column].role : ROLE_DROPPED;
    return role > ROLE_NEXT && (size_t)role < ROW_ROLES && !is_flag(role);
}

static bool is_digits(const char *text) { return text[0] && !text[strspn(text, "0123456789")]; }

/* An unquoted decimal comma would move a number's decimals into the column of remarks. */
static bool check_remarks(const Table *table, GError **error)
{
    for (size_t i = 1; table->reader.delimiter == ',' && i < MIN(table->count, table->columns.count); i++) {
        const char *before = table->cells[i - 1], *cell = table->cells[i];
        if (table->columns.at[i].role == ROLE_REMARK && holds_numbers(table, i - 1) && is_digits(cell) &&
            is_digits(before + strspn(before, " +-")))
            return invalid(error,
                           "%.40s,%.40s may be one number with a decimal comma, or a number and a remark; write "
                           "the number with a point",
                           before, cell);
    }
    return true;
}

/* A row without an action declares a terminal state, and needs no numbers. */
static bool is_needless(Table *table, size_t cell)
{
    if (!holds_numbers(table, cell) || table->cells[cell][strspn(table->cells[cell], " \t")])
        return false;
    size_t action = table->columns.first[ROLE_ACTION];
    return !table->cells[action][strspn(table->cells[action], " \t")];
}

static bool read_row(Table *table, GError **error)
{
    Row row = {.probability = 1};
    if (table->count < table->role_count)
        return invalid(error, "it has %zu cells, and the header %zu", table->count, table->role_count);
    for (size_t i = 0; i < table->count; i++)
        if (!is_needless(table, i) && !read_cell(table, i, &row, error))
            return false;
    /* How R, Python and NumPy write that there is no next state. */
    static const char *const nothing[] = {"NA", "None", "nan", "NaN", NULL};
    if (row.is_terminated && (row.next.text ? g_strv_contains(nothing, row.next.text) : row.next.number == -1))
        row.next = (Label){.text = ""};
    builder_locate(table->draft->builder, (Place){"line ", table->reader.line, ""});
    return check_remarks(table, error) && rows_add(table->draft, &row, table->columns.roles, error);
}

static bool read_line(Table *table, GError **error)
{
    if (table->columns.count)
        return read_row(table, error);
    return name_columns(table, error) && (table->has_header || read_row(table, error));
}

static void on_cell(void *data, size_t size, void *argument)
{
    Table *table = argument;
    if (table->error || (table->count == MOST_CELLS && !size))
        return;
    if (table->count == MOST_CELLS || size >= MAX_CELL_BYTES || memchr(data, '\0', size)) {
        (void)malformed(
            &table->error,
            "line %zu: it is not a row of a table: it has too many cells, a very long one, or binary data",
            table->reader.line);
        return;
    }
    char *cell = memcpy(table->cells[table->count++], data, size + 1);
    table->has_content = table->has_content || cell[strspn(cell, " \t")];
    for (const char *rest = cell; (rest = strchr(rest, '\n')); rest++)
        table->next_line++;
}

static void on_row(int line_break, void *argument)
{
    Table *table = argument;
    if (!table->error && table->has_content && !read_line(table, &table->error))
        (void)fail_at(&table->error, "line %zu: ", table->reader.line);
    table->next_line += table->count || line_break != '\n' || table->last_break != '\r';
    table->reader.line = table->next_line;
    table->last_break = line_break;
    table->count = 0;
    table->has_content = false;
}

/* A quote that is never closed must not swallow the file into memory. */
static void *bounded_realloc(void *buffer, size_t size)
{
    return size <= (size_t)4 * MAX_CELL_BYTES ? realloc(buffer, size) : NULL;
}

static void parse(Table *table, FILE *file)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)table->reader.delimiter);
    csv_set_realloc_func(&parser, bounded_realloc);
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    bool is_sound = true;
    for (size_t size;
         is_sound && !table->error && cost_go_on(&table->error) && (size = fread(block, 1, BLOCK_BYTES, file));)
        is_sound = csv_parse(&parser, block, size, on_cell, on_row, table) == size;
    is_sound = is_sound && csv_fini(&parser, on_cell, on_row, table) == 0;
    csv_free(&parser);
    if (!table->error && ferror(file))
        fail_io(&table->error, "read the upload");
    if (!table->error && !is_sound)
        (void)malformed(&table->error, "line %zu: a quote is out of place or never closed, or a cell is very long",
                        table->reader.line);
}

static bool read_csv(Input *input, Draft *draft, GError **error)
{
    const Source *source = input->source;
    Header header = header_guess(source->head, &input->renaming);
    if (!header.delimiter)
        return malformed(error, "no line is a header such as state,action,next,probability,reward");
    size_t lines;
    if (!source_count_lines(source, &lines, error) ||
        !rows_reserve(draft, (ModelCounts){.transitions = (double)lines}, error))
        return false;
    g_autofree Table *table = g_new0(Table, 1);
    table->draft = draft;
    table->renaming = &input->renaming;
    table->has_header = !header.is_data;
    table->reader = (CellReader){header.delimiter, header.line};
    table->next_line = header.line;
    fseek(source->file, source->start + (long)header.offset, SEEK_SET);
    parse(table, source->file);
    Labels states = builder_states(draft->builder), actions = builder_actions(draft->builder);
    bool is_read = !table->error && cell_reader_check(&table->reader, &states, &actions, error);
    if (table->error)
        g_propagate_error(error, table->error);
    if (header.line > 1 && !header.is_data)
        draft_note(draft, "The header is in line %zu; what stands above it was taken for a title.", header.line);
    cell_reader_clear(&table->reader);
    g_free(table->outcome);
    return is_read;
}

static size_t label_width(Label label) { return written_width(label, cell_write_label); }

static bool ends_episodes(const DynpgMdp *mdp)
{
    for (uint32_t t = 0; t < mdp->transition_count; t++)
        if (mdp->next[t] == mdp->state_count)
            return true;
    return false;
}

static double csv_size(const Export *export)
{
    enum { HEADER_BYTES = 64 };
    const Model *model = export->model;
    const DynpgMdp *mdp = &model->mdp;
    double flags = ends_episodes(mdp) ? (double)mdp->transition_count + mdp->terminal_count : 0;
    return HEADER_BYTES + rows_label_bytes(model, label_width, 0) + rows_number_bytes(model) +
           (double)strlen(",FALSE") * flags + (double)strlen(",1,0,0\n") * mdp->terminal_count;
}

static void write_row(GString *out, Row row, bool has_noise, bool has_endings)
{
    cell_write_label(out, row.state);
    cell_write_label(g_string_append_c(out, ','), row.action);
    cell_write_label(g_string_append_c(out, ','), row.next);
    const double numbers[] = {row.probability, row.reward, row.reward_std};
    for (size_t i = 0; i < 2U + has_noise; i++)
        g_string_append(g_string_append_c(out, ','), number_text(numbers[i]).text);
    g_string_append(out, !has_endings ? "\n" : row.is_terminated ? ",TRUE\n" : ",FALSE\n");
}

static bool write_csv(const Export *export, FILE *file, GError **error)
{
    const Model *model = export->model;
    const DynpgMdp *mdp = &model->mdp;
    /* Reading the file with its grid gives those back. */
    if (mdp->observations && !observations_are_of_grid(mdp))
        return invalid_field(error, "format", "CSV has no place for this MDP's observations; npz and native have");
    bool has_noise = mdp->reward_std, has_endings = ends_episodes(mdp);
    g_autoptr(GString) out = g_string_new("state,action,next,probability,reward");
    g_string_append_printf(out, "%s%s\n", has_noise ? ",reward_std" : "", has_endings ? ",terminated" : "");
    RowCursor cursor = {model};
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        Label state = labels_at(&model->states, s);
        do {
            Row row =
                mdp->action_count[s] ? rows_next(&cursor) : (Row){state, {.text = ""}, state, .probability = 1};
            write_row(out, row, has_noise, has_endings);
            if (!out_spill(out, file, error))
                return false;
        } while (cursor.transition < mdp->first_transition[mdp->first_pair[s + 1]]);
    }
    return out_finish(out, file, error);
}

const Format csv_format = {"csv",     IN_TEXT | CAN_ESTIMATE,    fits, resembles, read_csv, csv_size,
                           write_csv, "text/csv; charset=utf-8", "csv"};
