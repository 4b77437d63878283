#include "formats/roles.h"

#include <string.h>

#include "support/names.h"

#define SPELT(...) ((const char *const[]){__VA_ARGS__, NULL})
#define TABLE_NAMES \
    "t", "transition", "transitionmatrix", "transitionmatrices", "transitionprobabilities", "transitionprobs", \
        "transitionprobability", "transitionmodel", "transitiontable", "transitionfunction", "trans", "dynamics", \
        "probabilities", "probs", "edges"

/* Spellings are plain names, the most usual first. A name that people use in two senses for the same kind of file,
 * such as s1, n or value, is left out, so that the user is asked. */
static const struct {
    const char *name;
    const char *const *spellings;
} roles[ROLES] = {
    [ROLE_STATE] = {"state", SPELT("state", "s", "from", "fromstate", "statefrom", "idstatefrom", "sfrom", "source",
                                   "sourcestate", "src", "origin", "current", "currentstate", "curstate",
                                   "startstate", "stateid", "st", "obs", "observation", "states", "observations")},
    [ROLE_ACTION] = {"action", SPELT("action", "a", "act", "idaction", "actionid", "at", "decision", "actions")},
    [ROLE_NEXT] = {"next", SPELT("next", "nextstate", "s'", "state'", "to", "tostate", "stateto", "idstateto",
                                 "sto", "sp", "sprime", "stateprime", "snext", "nexts", "statenext", "newstate",
                                 "endstate", "target", "targetstate", "destination", "destinationstate", "dest",
                                 "dst", "successor", "nextstateid", "st+1", "nextobs", "nextobservation",
                                 "nextstates", "nextobservations", "s2", "state2")},
    [ROLE_PROBABILITY] = {"probability",
                          SPELT("probability", "p", "prob", "proba", "pr", "chance", "transitionprobability",
                                "transitionprob", "probabilities", "probs")},
    [ROLE_REWARD] = {"reward", SPELT("reward", "r", "rewards", "rew", "rt", "payoff", "immediatereward",
                                     "expectedreward", "rewardmatrix", "rewardfunction", "rewardtable")},
    [ROLE_REWARD_STD] = {"reward_std", SPELT("rewardstd", "rewardsd")},
    [ROLE_TERMINATED] = {"terminated", SPELT("terminated", "done", "terminal", "isdone", "isterminal",
                                             "isterminated", "dones", "terminals", "terminations")},
    [ROLE_COST] = {"cost", SPELT("cost", "c", "costs", "costmatrix")},
    [ROLE_COUNT] = {"count", SPELT("count", "counts", "visits", "draws", "occurrences")},
    [ROLE_TRUNCATED] = {"truncated", SPELT("truncated", "truncations", "timeout", "timeouts")},
    [ROLE_TRANSITIONS] = {"transitions", SPELT("transitions", "p", TABLE_NAMES)},
    [ROLE_P] = {"P", SPELT("p", "transitions", TABLE_NAMES)},
    [ROLE_Q] = {"Q", SPELT("q")},
    [ROLE_S_INDICES] = {"s_indices", SPELT("sindices")},
    [ROLE_A_INDICES] = {"a_indices", SPELT("aindices")},
    [ROLE_GENERATOR] = {"generator", SPELT("generator")},
    [ROLE_PARAMS] = {"params", SPELT("params", "parameters")},
    [ROLE_NAME] = {"name", SPELT("name", "title")},
    [ROLE_GAMMA] = {"gamma", SPELT("gamma", "discount", "discountfactor", "beta", "γ")},
    [ROLE_STATES] = {"states", SPELT("states", "s", "statenames", "statelabels", "statespace")},
    [ROLE_ACTIONS] = {"actions", SPELT("actions", "a", "actionnames", "actionlabels", "actionspace")},
    [ROLE_TERMINAL_STATES] = {"terminal_states",
                              SPELT("terminalstates", "endstates", "finalstates", "terminals", "terminal")},
    [ROLE_INITIAL] = {"initial",
                      SPELT("initial", "start", "init", "initialstate", "startstate", "s0", "initialdistribution",
                            "initialdist", "initdist", "startdistribution", "startdist", "initialstatedistribution",
                            "initialstatedistrib", "isd", "mu", "mu0", "rho", "rho0", "d0", "p0")},
    [ROLE_COPIES] = {"copies", SPELT("copies")},
    [ROLE_OBSERVATIONS] = {"observations", SPELT("observations")},
    [ROLE_OBSERVATION_NAMES] = {"observation_names", SPELT("observationnames")},
    [ROLE_GRID] = {"grid", SPELT("grid")},
    [ROLE_STATE_COUNT] = {"nS", SPELT("ns", "nstates", "numstates", "statecount")},
    [ROLE_ACTION_COUNT] = {"nA", SPELT("na", "nactions", "numactions", "actioncount")},
    [ROLE_TIME_LIMIT] = {"max_episode_steps", SPELT("maxepisodesteps", "horizon", "timelimit", "maxsteps")},
    [ROLE_OUTCOME] = {"idoutcome", SPELT("idoutcome")},
    [ROLE_LOG] = {"episode", SPELT("episode", "episodeid", "ep", "step", "timestep", "t", "time", "timestamp")},
    [ROLE_SCREENS] = {"screens", SPELT("screens", "screenmapping", "states", "statelengths", "prevstatemapping")},
    [ROLE_REMARK] = {"notes", SPELT("notes", "note", "comment", "comments", "description", "remark", "remarks")},
};

const char *role_name(NameRole role) { return roles[role].name; }

PlainName plain_name(const char *name)
{
    PlainName plain = {0};
    for (size_t length = 0; *name && length < sizeof plain.text - 1; name++) {
        /* Word processors and mathematicians have primes of their own. */
        bool is_prime = (*name & 0x80) && (g_str_has_prefix(name, "’") || g_str_has_prefix(name, "′"));
        if (!strchr(" \t_-.#{}", *name))
            plain.text[length++] = (char)(is_prime ? '\'' : g_ascii_tolower(*name));
        name += is_prime ? strlen("’") - 1 : 0;
    }
    return plain;
}

uint32_t role_spelling(NameRole role, const PlainName *name)
{
    const char *const *spellings = roles[role].spellings;
    for (uint32_t i = 0; spellings[i]; i++)
        if (spellings[i][0] == name->text[0] && strcmp(spellings[i], name->text) == 0)
            return i;
    return NO_SPELLING;
}

NameRole role_spelt(RoleSet set, const PlainName *name)
{
    for (NameRole role = 0; role < ROLES; role++)
        if (set & HAS(role) && role_spelling(role, name) != NO_SPELLING)
            return role;
    return ROLE_UNKNOWN;
}

bool role_is_close(NameRole role, const PlainName *name)
{
    /* Among short synonyms, nearly every word is close to one. */
    enum { SHORTEST_SYNONYM = 7 };
    /* Dropping such a column would make every row count once. */
    if (role == ROLE_COUNT && g_strv_contains(SPELT("n", "num", "freq", "frequency", "times"), name->text))
        return true;
    for (const char *const *spelling = roles[role].spellings; *spelling; spelling++) {
        bool counts = spelling == roles[role].spellings || strlen(*spelling) >= SHORTEST_SYNONYM;
        g_autofree char *close = counts ? close_names(name->text, (const char *[]){*spelling, NULL}) : NULL;
        if (close)
            return true;
    }
    return false;
}
