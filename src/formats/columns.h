/* The reader of columns.c, which the npz format shares. */
#ifndef FORMATS_COLUMNS_H
#define FORMATS_COLUMNS_H

#include "formats/format.h"

bool columns_fit(const Input *input);
bool columns_resemble(const Input *input);
bool columns_read(Input *input, Draft *draft, GError **error);

#endif
