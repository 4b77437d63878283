#include "formats/naming_advice.h"

#include <string.h>

#include "support/names.h"
#include "support/number.h"

typedef struct {
    const Assignment *assignment;
    const Names *names;
    const Vocabulary *vocabulary;
    NameRole proposed[MOST_NAMES]; /* for the unknown names; ROLE_DROPPED for none */
    bool is_close[MOST_NAMES];
    RoleSet served; /* with those */
} Advice;

static bool is_open(const Advice *advice, size_t i)
{
    return advice->names->at[i].role == ROLE_UNKNOWN && advice->proposed[i] == ROLE_DROPPED;
}

static void propose(Advice *advice, size_t i, NameRole role)
{
    advice->proposed[i] = role;
    advice->served = roles_served(advice->served | HAS(role));
}

/* The role that the name would have if no other had it; or ROLE_UNKNOWN. */
static NameRole taken_role(const Advice *advice, size_t i)
{
    return role_spelt(advice->vocabulary->required | advice->vocabulary->optional, &advice->assignment->plain[i]);
}

static void propose_close_names(Advice *advice, RoleSet roles)
{
    for (NameRole role = 0; role < ROLE_STATE_COUNT; role++)
        for (size_t i = 0; i < advice->names->count && roles & HAS(role) & ~advice->served; i++)
            if (is_open(advice, i) && taken_role(advice, i) == ROLE_UNKNOWN &&
                role_is_close(role, &advice->assignment->plain[i])) {
                propose(advice, i, role);
                advice->is_close[i] = true;
            }
}

/* The first of the open names that hold the most; or the count. */
static size_t best_candidate(const Advice *advice)
{
    const Names *names = advice->names;
    size_t best = names->count;
    for (size_t i = 0; i < names->count; i++)
        if (is_open(advice, i) &&
            names->at[i].nesting > (best < names->count ? names->at[best].nesting : NESTING_SINGLE))
            best = i;
    return best;
}

static int candidate_count(const Advice *advice)
{
    int count = 0;
    for (size_t i = 0; i < advice->names->count; i++)
        count += is_open(advice, i) && advice->names->at[i].nesting > NESTING_SINGLE;
    return count;
}

/* The names that are left get the roles that are missing in the usual order, which has the transitions first. */
static void propose_by_order(Advice *advice)
{
    const Vocabulary *vocabulary = advice->vocabulary;
    RoleSet wanted = vocabulary->required & ~advice->served;
    bool is_log = vocabulary->optional & HAS(ROLE_LOG);
    const NameRole usual[] = {is_log ? ROLE_REWARD : ROLE_PROBABILITY, ROLE_REWARD};
    for (size_t i = 0; wanted && i < G_N_ELEMENTS(usual); i++)
        if (candidate_count(advice) > __builtin_popcountll(wanted))
            wanted |= HAS(usual[i]) & vocabulary->optional & ~advice->served;
    /* Steps are logged as they happen: (s, a, r, s'). */
    const NameRole order[] = {ROLE_TRANSITIONS, ROLE_P,
                              ROLE_Q,           ROLE_STATE,
                              ROLE_ACTION,      is_log ? ROLE_REWARD : ROLE_NEXT,
                              ROLE_PROBABILITY, is_log ? ROLE_NEXT : ROLE_REWARD};
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++)
        if (wanted & HAS(order[i]) && candidate_count(advice))
            propose(advice, best_candidate(advice), order[i]);
}

/* Whether FROM can spell the name. Otherwise its position has to. */
static bool can_be_named(const Names *names, size_t place)
{
    const char *text = names->at[place].text, *colon = strchr(text, ':');
    for (size_t i = 0; i < place; i++)
        if (strcmp(names->at[i].text, text) == 0)
            return false;
    return text[0] && !(colon && strchr(colon, ',')) && strlen(text) <= 100 && g_utf8_validate(text, -1, NULL);
}

/* The whole parameter, with what the user gave already; NULL if none would do. */
static char *suggested_rename(const Advice *advice, const Renaming *renaming)
{
    const Names *names = advice->names;
    g_autoptr(GString) text = g_string_new(NULL);
    bool is_replaced[MOST_NAMES] = {0};
    for (size_t i = 0; i < names->count; i++)
        if (names->at[i].role == ROLE_UNKNOWN && advice->assignment->rename[i] != NO_RENAME)
            is_replaced[advice->assignment->rename[i]] = true;
    for (size_t r = 0; r < renaming->count; r++)
        if (!is_replaced[r] && renaming->renames[r].is_used)
            g_string_append_printf(text, ",%s:%s", renaming->renames[r].from, renaming->renames[r].to);
    for (size_t i = 0; i < names->count; i++) {
        if (names->at[i].role != ROLE_UNKNOWN)
            continue;
        if (!can_be_named(names, i) && !names->are_ordered)
            return NULL;
        g_string_append_printf(text, ",%s:%s",
                               can_be_named(names, i) ? names->at[i].text : integer_text((int64_t)i + 1).text,
                               advice->proposed[i] == ROLE_DROPPED ? "" : role_name(advice->proposed[i]));
    }
    return text->len && !(advice->vocabulary->required & ~advice->served) ? g_utf8_make_valid(text->str + 1, -1)
                                                                          : NULL;
}

static json_t *shown_name(const Name *name)
{
    g_autofree char *start = g_utf8_make_valid(name->text, (gssize)strnlen(name->text, 100));
    return json_string(start);
}

static json_t *role_names(RoleSet roles)
{
    json_t *list = json_array();
    for (NameRole role = 0; role < ROLE_STATE_COUNT; role++)
        if (roles & HAS(role))
            json_array_append_new(list, json_string(role_name(role)));
    return list;
}

static void append_list(GString *text, const char *opening, const json_t *list)
{
    for (size_t i = 0; i < json_array_size(list); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : opening, json_string_value(json_array_get(list, i)));
}

static size_t first_unknown(const Names *names)
{
    size_t place = 0;
    while (place < names->count && names->at[place].role != ROLE_UNKNOWN)
        place++;
    return place;
}

static void append_cause(GString *text, const Advice *advice, size_t unknown)
{
    const Vocabulary *vocabulary = advice->vocabulary;
    if (unknown == advice->names->count) {
        NameRole missing = (NameRole)__builtin_ctzll(vocabulary->required & ~roles_served(advice->names->roles));
        g_string_append_printf(text, "there is no %s \"%s\".", vocabulary->kind, role_name(missing));
    } else if (taken_role(advice, unknown) != ROLE_UNKNOWN) {
        NameRole role = taken_role(advice, unknown);
        g_string_append_printf(text, "the %s comes twice, since another %s gives it too.",
                               role_name(role == ROLE_COST    ? ROLE_REWARD
                                         : role == ROLE_COUNT ? ROLE_PROBABILITY
                                                              : role),
                               vocabulary->kind);
    } else if (advice->is_close[unknown]) {
        g_string_append_printf(text, "unknown %s; did you mean %s?", vocabulary->kind,
                               role_name(advice->proposed[unknown]));
    } else {
        g_string_append_printf(text, "unknown %s.", vocabulary->kind);
    }
}

/* For layouts that no renaming mends; NULL for the others. */
static const char *other_remedy(const Advice *advice)
{
    const Names *names = advice->names;
    RoleSet taken = advice->vocabulary->required | advice->vocabulary->optional,
            missing = advice->vocabulary->required & ~roles_served(names->roles);
    size_t unknown = 0;
    bool has_rewards_apart = false;
    for (size_t i = 0; i < names->count; i++) {
        unknown += names->at[i].role == ROLE_UNKNOWN && taken_role(advice, i) == ROLE_UNKNOWN;
        has_rewards_apart |=
            names->at[i].role == ROLE_UNKNOWN &&
            role_spelt((HAS(ROLE_REWARD) | HAS(ROLE_COST)) & ~taken, &advice->assignment->plain[i]) != ROLE_UNKNOWN;
    }
    if (has_rewards_apart || (missing == HAS(ROLE_REWARD) && !unknown && taken & HAS(ROLE_STATE)))
        return "Rewards that stand apart, or in a second file, are not read: give each transition its own, as "
               "pandas' merge does.";
    if (missing == HAS(ROLE_REWARD) && !unknown && taken & HAS(ROLE_SCREENS))
        return "If each row of the array is a transition, save its columns as arrays of their own.";
    if (missing & HAS(ROLE_NEXT) && !(missing & HAS(ROLE_STATE)) && !(names->roles & HAS(ROLE_PROBABILITY)) &&
        unknown >= 2)
        return "If there is a column for each next state, make a row of each cell, as pandas' melt does.";
    return NULL;
}

bool refuse_names(const Assignment *assignment, const Vocabulary *vocabulary, const Renaming *renaming,
                  GError **error)
{
    const Names *names = assignment->names;
    Advice advice = {assignment, names, vocabulary, .served = roles_served(names->roles)};
    g_autoptr(json_t) found = json_array(), missing = role_names(vocabulary->required & ~advice.served),
                      roles = role_names(vocabulary->required | vocabulary->optional);
    for (size_t i = 0; i < names->count; i++) {
        advice.proposed[i] = ROLE_DROPPED;
        if (names->at[i].text[0] || !names->at[i].is_spare)
            json_array_append_new(found, shown_name(&names->at[i]));
    }
    propose_close_names(&advice, vocabulary->required);
    propose_close_names(&advice, vocabulary->optional);
    propose_by_order(&advice);

    /* Dropping rewards that stand apart would give a model without any. */
    const char *remedy = other_remedy(&advice);
    g_autofree char *rename = remedy && !json_array_size(missing) ? NULL : suggested_rename(&advice, renaming);
    size_t unknown = first_unknown(names);
    g_autoptr(GString) text = g_string_new(NULL);
    append_cause(text, &advice, unknown);
    append_list(text, " Found: ", found);
    append_list(text, "; missing: ", missing);
    append_list(text, "; possible: ", roles);
    g_string_append_printf(text, ".%s%s", remedy ? " " : "", remedy ? remedy : "");
    if (rename)
        g_string_append_printf(text, " Say which is which as in ?rename=%s (nothing after the colon drops one)",
                               rename);
    json_object_update_new(renaming->refusal, json_pack("{sO sO sO ss*}", "found", found, "missing", missing,
                                                        "roles", roles, "rename", rename));
    if (unknown == names->count)
        return invalid(error, "%s", text->str);
    g_autoptr(json_t) field = shown_name(&names->at[unknown]);
    return invalid_field(error, json_string_value(field), "%s", text->str);
}
