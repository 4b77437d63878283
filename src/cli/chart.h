/* A comparison's median gaps as curves of letters, on a logarithmic axis. */
#ifndef CLI_CHART_H
#define CLI_CHART_H

#include "support/json.h"

/* With its labels, a chart of so many points fits 80 columns. */
enum { CHART_POINTS = 64, CHART_MOST_JOBS = 8 };

/* Harmless lines, in colour if the descriptor has it. NULL if there is no curve to draw. The caller frees them. */
char *chart_text(const json_t *comparison, int descriptor);

/* The same on standard output, with an empty line after it. */
void chart_print(const json_t *comparison);

#endif
