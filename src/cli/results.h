/* Tables of results, on standard output. */
#ifndef CLI_RESULTS_H
#define CLI_RESULTS_H

#include <stdbool.h>

#include "support/json.h"

/* Whether jobs that differ in this field use different methods, which a table shows even if nobody varied it. */
bool is_of_method(const char *field);

/* What tells its job at this place from the others, as in "job 7: algorithm ppo, gamma 0.9". The caller frees it.
 */
char *comparison_label(const json_t *comparison, size_t place);

/* An object's members as NAME=VALUE, with a star after those in the list of marked names. The caller frees it. */
char *settings_text(const json_t *settings, const json_t *marked);

void display_comparison(const json_t *comparison);

/* Of a reproduction. */
void display_agreement(const json_t *agreement);

#endif
