/* A sparse table of up to four indices, given by rules with wildcards, of which the last one that fits counts.
 * Wildcards are never expanded, so memory follows the file. */
#ifndef FORMATS_RULES_H
#define FORMATS_RULES_H

#include "support/cost.h"

enum { RULE_INDICES = 4 };
#define ANY UINT32_MAX

typedef struct {
    uint32_t index[RULE_INDICES];
    uint32_t order, line;
    double value;
} Rule;

typedef struct {
    GArray *list;
    unsigned patterns; /* bit p is set if some rule has wildcards exactly at the bits of p */
    Claim claim;
} Rules;

Rules rules_new(void);
void rules_clear(Rules *rules);
bool rules_add(Rules *rules, const uint32_t *index, double value, size_t line, GError **error);

/* Needed before the questions below. */
bool rules_close(Rules *rules, GError **error);

/* The rule that counts at these indices, or NULL. */
const Rule *rules_find(const Rules *rules, const uint32_t *index);

/* The value at these indices, or 0. An index of ANY only meets wildcards. */
double rules_value(const Rules *rules, const uint32_t *index);

/* Whether some rule names the index at this place. */
bool rules_distinguish(const Rules *rules, unsigned place);

/* Whether a rule gives all of this row another value than 0. */
bool rules_fill_row(const Rules *rules, uint32_t first, uint32_t second);

/* Sets columns, of uint32_t, to the rising third indices below count at which a row may have other values than 0.
 */
void rules_row(const Rules *rules, uint32_t first, uint32_t second, uint32_t count, GArray *columns);

#endif
