#include "cli/table.h"

#include <string.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "formats/json_in.h"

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

void table_print(const Table *table)
{
    guint columns = ((GPtrArray *)table->rows->pdata[0])->len;
    g_autofree int *widths = g_new(int, columns);
    for (guint column = 0; column < columns; column++)
        widths[column] = column_width(table, column);
    for (guint row = 0; row < table->rows->len; row++) {
        g_autoptr(GString) line = g_string_new(NULL);
        for (guint column = 0; column < columns; column++) {
            const char *text = cell(table, row, column);
            if (widths[column])
                g_string_append_printf(line, "%s%*s", text, widths[column] - text_width(text) + 2, "");
        }
        printf(!row && terminal_has_colour(STDOUT_FILENO) ? BOLD "%s" PLAIN "\n" : "%s\n", g_strchomp(line->str));
    }
}
