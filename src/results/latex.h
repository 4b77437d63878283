/* Tables for a paper. They need the package booktabs and no other, under any engine and font encoding. */
#ifndef RESULTS_LATEX_H
#define RESULTS_LATEX_H

#include "support/json.h"

/* From what comparison_make and ranking_make answer. The caller frees the text. */
GString *latex_comparison(const json_t *comparison);
GString *latex_ranking(const json_t *ranking);

/* latex_text.c: appends any UTF-8 text as one line of ASCII that prints it. A character that LaTeX's standard fonts
 * lack is printed as its code point. */
void latex_text(GString *out, const char *text);

#endif
