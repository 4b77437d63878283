/* The cells of a CSV file, as people and spreadsheets write them. */
#ifndef FORMATS_CELLS_H
#define FORMATS_CELLS_H

#include "formats/labels.h"
#include "support/cost.h"

/* What the cells so far have shown. A file has one decimal mark, and one spelling for each number that is a label.
 */
typedef struct {
    char delimiter;
    size_t line;  /* of the cell that is being read */
    char mark;    /* of the first cell that had one; 0 before */
    bool is_sure; /* some cell could not have meant thousands by it */
    size_t mark_line;
    char mark_example[32];
    GHashTable *spellings;
    size_t spelling_bytes;
    Claim claim;
} CellReader;

/* Without the spaces around it, Unicode's too. Changes the cell. */
char *cell_trim(char *cell);

/* Whether the text is an infinity, such as -inf or Infinity, and which. */
bool cell_infinity(const char *text, double *number);

/* Each may change the cell, and a label borrows it. */
bool cell_number(CellReader *reader, char *cell, double *number, GError **error);
/* Also 30% and 1/3. */
bool cell_probability(CellReader *reader, char *cell, double *number, GError **error);
bool cell_label(CellReader *reader, char *cell, bool is_action, Label *label, GError **error);
bool cell_flag(char *cell, bool *flag, GError **error);

/* At the end: refuses a file in which 1.234 might be a thousand, or 01 might be 1. */
bool cell_reader_check(const CellReader *reader, const Labels *states, const Labels *actions, GError **error);
void cell_reader_clear(CellReader *reader);

/* Appends a cell. Text that a spreadsheet would run or change gets an apostrophe, which cell_label takes off. */
void cell_write_label(GString *out, Label label);

#endif
