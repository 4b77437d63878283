/* Progress on standard error and JSON on standard output, both from the API's documents. */
#ifndef CLI_DISPLAY_H
#define CLI_DISPLAY_H

#include <stdbool.h>

#include "support/json.h"

typedef struct Bars Bars;

/* NULL unless standard error is a terminal; the other functions then do nothing. */
Bars *bars_new(void);

/* Replaces the bars by one for each of a list of jobs and experiments, as many as fit. Each needs {state, progress:
 * {fraction}}, and may have an id and the rest of its progress. Without seconds_left, the time is estimated. */
void bars_draw(Bars *bars, const json_t *subjects);

/* Takes whole lines, or NULL, which later draws show below the bars if they fit. The bars must exist. */
void bars_set_chart(Bars *bars, char *chart);

/* Erases them, as freeing does. */
void bars_clear(Bars *bars);
void bars_free(Bars *bars);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Bars, bars_free)

/* For --json: one line. */
void display_json(const json_t *document);

#define JSON_OPTION(flag) \
    { \
        "json", 0, 0, G_OPTION_ARG_NONE, flag, "Prints JSON, for scripts." \
    }

#endif
