/* What JSON and .npz files may have beside their transitions, whatever form those have. */
#ifndef FORMATS_MEMBERS_H
#define FORMATS_MEMBERS_H

#include "formats/draft.h"
#include "formats/input.h"

#define COMMON_MEMBERS \
    (HAS(ROLE_NAME) | HAS(ROLE_GAMMA) | HAS(ROLE_INITIAL) | HAS(ROLE_COPIES) | HAS(ROLE_OBSERVATIONS) | \
     HAS(ROLE_OBSERVATION_NAMES) | HAS(ROLE_STATE_COUNT) | HAS(ROLE_ACTION_COUNT) | HAS(ROLE_TIME_LIMIT) | \
     HAS(ROLE_REMARK))
#define LISTS_OF_LABELS (HAS(ROLE_STATES) | HAS(ROLE_ACTIONS))

/* input_assign, and then takes those of the common members that the file has. */
bool members_read(Input *input, RoleSet required, RoleSet optional, Draft *draft, GError **error);

/* Each takes its member if the file has it. States are a count or a list. */
bool members_declare_states(const Input *input, Builder *builder, GError **error);
/* Before the transitions. They are a list, or a mask over the listed states. */
bool members_declare_terminal_states(const Input *input, Draft *draft, GError **error);

/* For arrays: declares so many states and actions, with the file's labels or else from 0 on. */
bool members_declare_axes(const Input *input, size_t states, size_t actions, Builder *builder, GError **error);

/* Once the transitions are read: remarks on counts, and a list of actions, that they do not bear out. */
bool members_compare(const Input *input, Draft *draft, GError **error);

#endif
