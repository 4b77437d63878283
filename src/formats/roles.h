/* What a column, a JSON member or an array of a file stands for, and the names that people give each. */
#ifndef FORMATS_ROLES_H
#define FORMATS_ROLES_H

#include <stdbool.h>
#include <stdint.h>

/* Where one name has several meanings, as "terminal" has, the first that a format takes wins. */
typedef enum {
    /* The parts of a transition, in their usual order. */
    ROLE_STATE,
    ROLE_ACTION,
    ROLE_NEXT,
    ROLE_PROBABILITY,
    ROLE_REWARD,
    ROLE_REWARD_STD,
    ROLE_TERMINATED,
    ROLE_COST,
    ROLE_COUNT,
    ROLE_TRUNCATED,
    /* All transitions. */
    ROLE_TRANSITIONS,
    ROLE_P,
    ROLE_Q,
    ROLE_S_INDICES,
    ROLE_A_INDICES,
    ROLE_GENERATOR,
    ROLE_PARAMS,
    /* The rest of a model. */
    ROLE_NAME,
    ROLE_GAMMA,
    ROLE_STATES,
    ROLE_ACTIONS,
    ROLE_TERMINAL_STATES,
    ROLE_INITIAL,
    ROLE_COPIES,
    ROLE_OBSERVATIONS,
    ROLE_OBSERVATION_NAMES,
    ROLE_GRID,
    /* What adds nothing to the model, and is at most checked. */
    ROLE_STATE_COUNT,
    ROLE_ACTION_COUNT,
    ROLE_TIME_LIMIT,
    ROLE_OUTCOME,
    ROLE_LOG,
    ROLE_SCREENS,
    ROLE_REMARK,
    ROLES,
    ROLE_DROPPED = ROLES,
    ROLE_UNKNOWN,
} NameRole;

/* The parts that a transition is written with. */
enum { ROW_COLUMNS = ROLE_TERMINATED + 1 };

typedef uint64_t RoleSet;
#define HAS(role) ((RoleSet)1 << (role))

/* The name that dynpg itself writes. */
const char *role_name(NameRole role);

/* A name without case, spaces and punctuation. */
typedef struct {
    char text[64];
} PlainName;
PlainName plain_name(const char *name);

/* How usual the name is for the role: the lower, the more. NO_SPELLING if it is none of the role's. */
#define NO_SPELLING UINT32_MAX
uint32_t role_spelling(NameRole role, const PlainName *name);

/* The first of these roles that has the name, or ROLE_UNKNOWN. */
NameRole role_spelt(RoleSet set, const PlainName *name);

/* Whether the name may be a slip for one of the role's, or may well mean it. */
bool role_is_close(NameRole role, const PlainName *name);

#endif
