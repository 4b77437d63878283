#include "formats/naming.h"

#include <string.h>

#include "formats/naming_advice.h"
#include "support/names.h"

static bool check_target(const char *to, GError **error)
{
    PlainName plain = plain_name(to);
    const char *known[ROLES + 1] = {0};
    for (NameRole role = 0; role < ROLES; role++)
        known[role] = role_name(role);
    return !to[0] || role_spelt(~(RoleSet)0, &plain) != ROLE_UNKNOWN || refuse_unknown("name", to, known, error);
}

/* FROM may have commas and colons of its own, and TO has neither. */
static bool read_renames(Renaming *renaming, const char *text, GError **error)
{
    while (*text) {
        const char *colon = strchr(text, ':');
        if (!colon || renaming->count == MOST_NAMES)
            return invalid(error,
                           "must be up to %d pairs FROM:TO with commas between them, such as "
                           "origin:state,weight: which also drops weight",
                           MOST_NAMES);
        const char *end = colon + strcspn(colon, ",");
        colon = memrchr(colon, ':', (size_t)(end - colon));
        char *from = g_strstrip(g_strndup(text, (size_t)(colon - text)));
        char *to = g_strstrip(g_strndup(colon + 1, (size_t)(end - colon) - 1));
        renaming->renames[renaming->count].from = from;
        renaming->renames[renaming->count++].to = to;
        for (size_t i = 0; i + 1 < renaming->count; i++)
            if (strcmp(renaming->renames[i].from, from) == 0)
                return invalid(error, "%.100s is renamed twice", from);
        if (!check_target(to, error))
            return false;
        text = end + (*end == ',');
    }
    return true;
}

bool renaming_read(Renaming *renaming, const char *text, GError **error)
{
    return !text || read_renames(renaming, text, error) || fail_in(error, "rename");
}

void renaming_clear(Renaming *renaming)
{
    for (size_t i = 0; i < renaming->count; i++) {
        g_free(renaming->renames[i].from);
        g_free(renaming->renames[i].to);
    }
}

/* 0 if it is none. */
static size_t position_of(const char *from)
{
    guint64 position;
    return g_ascii_string_to_unsigned(from, 10, 1, MOST_NAMES, &position, NULL) ? position : 0;
}

bool renaming_has_positions(const Renaming *renaming)
{
    for (size_t i = 0; i < renaming->count; i++)
        if (position_of(renaming->renames[i].from))
            return true;
    return false;
}

bool renaming_check_used(const Renaming *renaming, GError **error)
{
    for (size_t i = 0; i < renaming->count; i++)
        if (!renaming->renames[i].is_used)
            return invalid_field(error, "rename", "the file has nothing that is named \"%.100s\"",
                                 renaming->renames[i].from);
    return true;
}

static bool are_spelt_alike(const char *a, const char *b)
{
    return strcmp(plain_name(a).text, plain_name(b).text) == 0;
}

PlainName renamed(const Renaming *renaming, const char *name)
{
    for (size_t i = 0; i < renaming->count; i++)
        if (!position_of(renaming->renames[i].from) && strcmp(renaming->renames[i].from, name) == 0)
            return plain_name(renaming->renames[i].to);
    return plain_name(name);
}

/* The name that FROM means: the same text, else that position, else the same in another case or spacing. */
static size_t place_of(const Names *names, const char *from)
{
    for (size_t i = 0; i < names->count; i++)
        if (strcmp(names->at[i].text, from) == 0)
            return i;
    if (names->are_ordered && position_of(from))
        return position_of(from) - 1;
    size_t place = 0;
    while (place < names->count && !are_spelt_alike(names->at[place].text, from))
        place++;
    return place;
}

static void apply_renames(Assignment *assignment, Renaming *renaming)
{
    Names *names = assignment->names;
    for (size_t i = 0; i < names->count; i++) {
        assignment->plain[i] = plain_name(names->at[i].text);
        assignment->rename[i] = NO_RENAME;
        names->at[i].role = names->at[i].is_spare ? ROLE_DROPPED : ROLE_UNKNOWN;
    }
    for (size_t r = 0; r < renaming->count; r++) {
        size_t i = place_of(names, renaming->renames[r].from);
        if (i >= names->count)
            continue;
        renaming->renames[r].is_used = true;
        assignment->plain[i] = plain_name(renaming->renames[r].to);
        assignment->rename[i] = (uint8_t)r;
        names->at[i].is_renamed = true;
        names->at[i].role = renaming->renames[r].to[0] ? ROLE_UNKNOWN : ROLE_DROPPED;
    }
}

/* Gives the role to the best of the names that are left: one that was renamed, or else the most usual. */
static void fill_role(Assignment *assignment, NameRole role)
{
    Names *names = assignment->names;
    size_t best = names->count;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < names->count; i++) {
        uint32_t spelling =
            names->at[i].role == ROLE_UNKNOWN ? role_spelling(role, &assignment->plain[i]) : NO_SPELLING;
        uint64_t rank = (uint64_t)(assignment->rename[i] == NO_RENAME) << 32 | spelling;
        if (spelling != NO_SPELLING && rank < least) {
            best = i;
            least = rank;
        }
    }
    if (best == names->count)
        return;
    names->at[best].role = role;
    names->roles |= HAS(role);
    names->first[role] = (uint8_t)best;
}

static void fill_roles(Assignment *assignment, RoleSet roles)
{
    for (NameRole role = 0; role < ROLES; role++)
        if (roles & HAS(role) & ~roles_served(assignment->names->roles))
            fill_role(assignment, role);
}

bool names_assign(Names *names, const Vocabulary *vocabulary, Renaming *renaming, GError **error)
{
    /* Two discounts are allowed if they agree. */
    const RoleSet repeatable = HAS(ROLE_GAMMA) | HAS(ROLE_LOG) | HAS(ROLE_SCREENS) | HAS(ROLE_REMARK);
    Assignment assignment = {names};
    names->roles = 0;
    apply_renames(&assignment, renaming);
    fill_roles(&assignment, vocabulary->required);
    fill_roles(&assignment, vocabulary->optional);
    bool is_whole = !(vocabulary->required & ~roles_served(names->roles));
    for (size_t i = 0; i < names->count; i++) {
        if (names->at[i].role == ROLE_UNKNOWN)
            names->at[i].role = role_spelt(vocabulary->optional & repeatable, &assignment.plain[i]);
        is_whole = is_whole && names->at[i].role != ROLE_UNKNOWN;
    }
    return is_whole || refuse_names(&assignment, vocabulary, renaming, error);
}
