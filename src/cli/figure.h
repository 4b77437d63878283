/* A ranking's figure for print, as SVG: each group's interquartile mean with its interval, and its performance
 * profile. */
#ifndef CLI_FIGURE_H
#define CLI_FIGURE_H

#include <stdio.h>

#include "support/json.h"
#include "support/problem.h"

bool figure_write(const json_t *ranking, FILE *file, GError **error);

#endif
