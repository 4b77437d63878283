#include "cli/table.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "support/json_in.h"

enum { GUTTER = 2, USUAL_WIDTH = 100 };

struct Table {
    GPtrArray *rows; /* each a GPtrArray of texts */
};

Table *table_new(void)
{
    Table *table = g_new(Table, 1);
    table->rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    table_start_row(table);
    return table;
}

void table_free(Table *table)
{
    g_ptr_array_unref(table->rows);
    g_free(table);
}

void table_start_row(Table *table) { g_ptr_array_add(table->rows, g_ptr_array_new_with_free_func(g_free)); }

void table_add(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_ptr_array_add(table->rows->pdata[table->rows->len - 1], harmless(text));
}

void table_add_json(Table *table, const json_t *value)
{
    g_autofree char *excerpt = value && !json_is_null(value) ? json_excerpt(value) : g_strdup("-");
    table_add(table, "%s", json_is_string(value) ? json_string_value(value) : excerpt);
}

static const char *cell(const Table *table, guint row, guint column)
{
    const GPtrArray *cells = table->rows->pdata[row];
    return column < cells->len ? cells->pdata[column] : "-";
}

/* 0 if it is left out. */
static int column_width(const Table *table, guint column)
{
    int width = 0;
    bool has_content = false;
    for (guint row = 0; row < table->rows->len; row++) {
        width = MAX(width, text_width(cell(table, row, column)));
        has_content |= row && strcmp(cell(table, row, column), "-") != 0;
    }
    return has_content ? width : 0;
}

static guint count_columns(const Table *table) { return ((GPtrArray *)table->rows->pdata[0])->len; }

char *table_take_shared(Table *table, const char *heading)
{
    guint column = count_columns(table) - 1;
    while (column > 0 && strcmp(cell(table, 0, column), heading) != 0)
        column--;
    if (!column || !column_width(table, column))
        return NULL;
    for (guint row = 2; row < table->rows->len; row++)
        if (strcmp(cell(table, row, column), cell(table, 1, column)) != 0)
            return NULL;
    char *text = g_strdup(cell(table, 1, column));
    for (guint row = 0; row < table->rows->len; row++)
        g_ptr_array_remove_index(table->rows->pdata[row], column);
    return text;
}

/* The repeated columns, and those from `from` to before `to`. */
static void print_columns(const Table *table, const int *widths, guint repeated, guint from, guint to)
{
    for (guint row = 0; row < table->rows->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint column = 0; column < to; column++) {
            const char *text = cell(table, row, column);
            if (widths[column] && (column < repeated || column >= from))
                g_string_append_printf(line, "%s%*s", text, widths[column] - text_width(text) + GUTTER, "");
        }
        printf(!row && terminal_has_colour(STDOUT_FILENO) ? BOLD "%s" PLAIN "\n" : "%s\n", g_strchomp(line->str));
    }
}

static void print_within(const Table *table, int most_width, guint repeated)
{
    guint columns = count_columns(table), from = repeated;
    g_autofree int *widths = g_new(int, columns);
    int fixed = -GUTTER, used = 0; /* by the repeated columns, and beside them */
    for (guint column = 0; column < columns; column++) {
        widths[column] = column_width(table, column);
        if (column < repeated && widths[column])
            fixed += GUTTER + widths[column];
        if (column < repeated || !widths[column])
            continue;
        if (used && fixed + used + GUTTER + widths[column] > most_width) {
            print_columns(table, widths, repeated, from, column);
            putchar('\n');
            from = column;
            used = 0;
        }
        used += GUTTER + widths[column];
    }
    print_columns(table, widths, repeated, from, columns);
}

void table_print(const Table *table) { print_within(table, INT_MAX, 1); }

void table_print_folded(const Table *table, unsigned repeated)
{
    struct winsize size;
    print_within(table, ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_WIDTH,
                 repeated);
}
