/* Where the table in a text begins. */
#ifndef FORMATS_CSV_HEADER_H
#define FORMATS_CSV_HEADER_H

#include "formats/naming.h"

typedef struct {
    size_t offset, line;
    char delimiter; /* 0 if there is no table */
    bool is_data;   /* the table has no header, and this is its first row */
} Header;

/* The first line that names three parts of a transition. What stands above it is a title. */
Header header_find(const char *head, const Renaming *renaming);

/* That, or else what looks like a header with other names, or like the first row of a table. */
Header header_guess(const char *head, const Renaming *renaming);

#endif
