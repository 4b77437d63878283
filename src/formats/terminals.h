/* A state that is never left is terminal. A misspelt label makes such a state too, so those that the file does not
 * declare are told to the user, or refused. */
#ifndef FORMATS_TERMINALS_H
#define FORMATS_TERMINALS_H

#include "formats/draft.h"

/* Refuses an undeclared terminal state whose label is another's but for case or spaces, and remarks on the rest. */
bool terminals_check(Draft *draft, GError **error);

#endif
