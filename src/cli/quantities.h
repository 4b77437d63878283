/* How each kind of number is written, so that it reads the same wherever it stands. NULL and null give a dash. */
#ifndef CLI_QUANTITIES_H
#define CLI_QUANTITIES_H

#include "support/json.h"

/* In place of what is measured of a policy that does not end, at γ = 1. */
#define NO_VALUE "no value"

typedef struct {
    char text[40];
} Quantity;

/* Three significant digits, and all that stand before the point. */
Quantity quantity_gap(const json_t *gap);
/* V*, to six digits. */
Quantity quantity_value(const json_t *value);
/* A percentage in which only the whole is 100%. */
Quantity quantity_share(const json_t *share);
Quantity quantity_count(const json_t *count);
Quantity quantity_bytes(const json_t *bytes);
/* A network's hidden layers, as 64x64. */
Quantity quantity_widths(const json_t *widths);

#endif
