/* Appends JSON to a string. Large arrays need no tree, and 0.99 is written 0.99, which Jansson does not do.
 * Each call puts the comma that it needs before itself. */
#ifndef SUPPORT_JSON_OUT_H
#define SUPPORT_JSON_OUT_H

#include <stdio.h>

#include "support/json.h"
#include "support/problem.h"

void out_open(GString *out, char bracket);
void out_close(GString *out, char bracket);
void out_key(GString *out, const char *name);

void out_null(GString *out);
/* null unless it is finite */
void out_number(GString *out, double x);
void out_numbers(GString *out, const double *numbers, size_t count);
void out_integer(GString *out, int64_t x);
void out_text(GString *out, const char *text);
void out_json(GString *out, const json_t *value);

/* The members of an object, without its braces. */
void out_members(GString *out, const json_t *object);

/* The caller frees the text. */
char *json_to_text(const json_t *value);

/* For text that is too large for memory: moves most of a long string to the file, and calls cost_go_on. */
bool out_spill(GString *out, FILE *file, GError **error);

/* Moves the rest, and tells whether all was written. */
bool out_finish(GString *out, FILE *file, GError **error);

#endif
