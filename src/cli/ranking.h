/* An experiment's ranking, as the API gives it, on standard output. */
#ifndef CLI_RANKING_H
#define CLI_RANKING_H

#include "support/fields.h"

/* The option --by. */
extern const Field ranking_by;

/* Finds a slip in its text, which may be NULL, before there is an experiment to ask about. */
bool ranking_check_by(const char *by, GError **error);

/* Each group's best setting on each model. */
void ranking_display_winners(const json_t *ranking);

/* The groups in their order, with the server's notes. */
void ranking_display_scores(const json_t *ranking);

#endif
