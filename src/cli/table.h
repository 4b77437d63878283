/* Text in aligned columns. The first row is the heading. */
#ifndef CLI_TABLE_H
#define CLI_TABLE_H

#include "support/json.h"

typedef struct Table Table;

Table *table_new(void);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

void table_start_row(Table *table);

/* Adds a cell to the row, and makes it harmless. */
void table_add(Table *table, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A text without its quotes, a dash for null, and anything else as JSON; cut short if it is long. */
void table_add_json(Table *table, const json_t *value);

/* To standard output, without the columns that have only dashes below their heading. */
void table_print(const Table *table);

/* The same within the terminal's width, or else 100 columns. What does not fit follows as a further table, which
 * repeats so many of the first columns. */
void table_print_folded(const Table *table, unsigned repeated);

/* Removes the last column with this heading if all its cells are the same, and returns their text, which the caller
 * frees. Otherwise, and for dashes, NULL. */
char *table_take_shared(Table *table, const char *heading);

#endif
