/* What a terminal can show, and what it must not be sent. */
#ifndef CLI_TERMINAL_H
#define CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

#include "support/json.h"

#define BOLD "\033[1m"
#define GREEN "\033[32m"
#define PLAIN "\033[0m"

/* Whether it is a terminal that can move its cursor. */
bool terminal_can_redraw(int descriptor);
bool terminal_has_colour(int descriptor);

/* With control characters written as JSON escapes them, so that JSON keeps its meaning. The caller frees it. */
char *harmless(const char *text);

/* One line, made harmless. */
void print_line(FILE *out, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* For a text that a server may have left out. */
static inline const char *text_or_dash(const json_t *object, const char *name)
{
    return json_text_at(object, name) ? json_text_at(object, name) : "-";
}

/* The columns that a harmless text takes. */
int text_width(const char *text);

#endif
