/* Gives each of a file's columns, members or arrays its role, or tells the user how to. */
#ifndef FORMATS_NAMING_H
#define FORMATS_NAMING_H

#include "formats/roles.h"
#include "support/json.h"
#include "support/problem.h"

enum { MOST_NAMES = 64 };

/* The user's FROM:TO,FROM: for one file. */
typedef struct {
    size_t count;
    struct {
        char *from, *to;
        bool is_used;
    } renames[MOST_NAMES];
    json_t *refusal; /* NULL, or an object that gets found, missing, roles and rename if names are refused */
} Renaming;

/* The text may be NULL. */
bool renaming_read(Renaming *renaming, const char *text, GError **error);
void renaming_clear(Renaming *renaming);

/* Whether it renames anything by its position, which counts from 1. */
bool renaming_has_positions(const Renaming *renaming);

/* Once the file is read: refuses a FROM that it does not have. */
bool renaming_check_used(const Renaming *renaming, GError **error);

/* The name after renaming; empty if it is dropped. */
PlainName renamed(const Renaming *renaming, const char *name);

/* What a name holds, from the simplest up. */
typedef enum { NESTING_SINGLE, NESTING_COLUMN, NESTING_ROWS, NESTING_CUBE, NESTING_NESTED } Nesting;

typedef struct {
    const char *text; /* as in the file; borrowed */
    Nesting nesting;
    bool is_spare; /* it is dropped, unless it is renamed */
    bool is_renamed;
    NameRole role;
} Name;

typedef struct {
    Name at[MOST_NAMES];
    size_t count;
    bool are_ordered;     /* so they can also be renamed by position */
    RoleSet roles;        /* that they have */
    uint8_t first[ROLES]; /* the place of each of those */
} Names;

/* What a format takes. A cost may stand for a reward, and a count for a probability. */
typedef struct {
    const char *kind; /* of name: "column", say */
    RoleSet required, optional;
} Vocabulary;

/* Refuses names that are unknown, since they might change the model, and roles that are missing or come twice. */
bool names_assign(Names *names, const Vocabulary *vocabulary, Renaming *renaming, GError **error);

/* After that: the name with this role, or NULL. */
static inline const Name *names_find(const Names *names, NameRole role)
{
    return names->roles & HAS(role) ? &names->at[names->first[role]] : NULL;
}

#endif
