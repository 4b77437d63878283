/* Conditions on a spec's fields, such as schedule.step_size>=0.1,update=natural. */
#ifndef SPEC_WHERE_H
#define SPEC_WHERE_H

#include "protocol/terms.h"
#include "support/problem.h"

/* The text may be NULL. Clear the zeroed conditions afterwards, even if this fails. */
bool conditions_read(const char *text, Conditions *conditions, GError **error);
void conditions_clear(Conditions *conditions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Conditions, conditions_clear)

#endif
