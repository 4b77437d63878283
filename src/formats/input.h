/* A source as a reader sees it: the members of its JSON or the arrays of its zip go by their roles. */
#ifndef FORMATS_INPUT_H
#define FORMATS_INPUT_H

#include "formats/naming.h"
#include "formats/source.h"

struct Input {
    Source *source;
    Renaming renaming;
    Names members;
    GStringChunk *texts; /* of the arrays' names */
};

/* The rename and the refusal are as in Renaming, and may be NULL. */
Input *input_open(FILE *file, const char *scratch_folder, const char *rename, json_t *refusal, GError **error);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* For telling the format. The member with the role's most usual name, or NULL; and its nesting, or NESTING_SINGLE.
 */
const Name *input_find(const Input *input, NameRole role);
Nesting input_nesting(const Input *input, NameRole role);
size_t input_count_nesting(const Input *input, Nesting nesting);

/* Before the rest: gives the members their roles. */
bool input_assign(Input *input, RoleSet required, RoleSet optional, GError **error);

/* The file's name for the role. NULL if it has none, or the member is null. */
const char *input_name(const Input *input, NameRole role);

/* NULL also in a zip. */
json_t *input_json(const Input *input, NameRole role);

#endif
