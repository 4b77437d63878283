/* What to say of a name that is none of the known ones. Lists of names end with NULL. */
#ifndef SUPPORT_NAMES_H
#define SUPPORT_NAMES_H

#include "support/problem.h"

/* "a, b or c". The caller frees it. */
char *join_choices(const char *const *names);

/* The closest known names, joined; NULL unless the name could be a slip for one of them. The caller frees it. */
char *close_names(const char *name, const char *const *known);

/* Refuses the name. It suggests those that are close, or else lists all if they are few. Always false. */
bool refuse_unknown(const char *kind, const char *name, const char *const *known, GError **error);

/* The same with advice of the caller's own. */
bool refuse_unknown_with(const char *kind, const char *name, const char *advice, GError **error);

#endif
