/* For naming.c: the refusal of a file's names, with a rename that would do. */
#ifndef FORMATS_NAMING_ADVICE_H
#define FORMATS_NAMING_ADVICE_H

#include "formats/naming.h"

enum { NO_RENAME = UINT8_MAX };

typedef struct {
    Names *names;
    PlainName plain[MOST_NAMES]; /* after renaming */
    uint8_t rename[MOST_NAMES];  /* which of the user's did that */
} Assignment;

/* With the roles that these stand in for. */
static inline RoleSet roles_served(RoleSet roles)
{
    const RoleSet payment = HAS(ROLE_REWARD) | HAS(ROLE_COST), weight = HAS(ROLE_PROBABILITY) | HAS(ROLE_COUNT);
    return roles | (roles & payment ? payment : 0) | (roles & weight ? weight : 0);
}

/* Always false. */
bool refuse_names(const Assignment *assignment, const Vocabulary *vocabulary, const Renaming *renaming,
                  GError **error);

#endif
