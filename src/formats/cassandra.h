/* A file in Cassandra's format, between parsing it and building its MDP. */
#ifndef FORMATS_CASSANDRA_H
#define FORMATS_CASSANDRA_H

#include "formats/draft.h"
#include "formats/rules.h"

enum { ACTIONS, STATES, OBSERVATIONS, KINDS };

typedef struct {
    LabelSet *names[KINDS]; /* NULL until declared */
    uint32_t counts[KINDS];
    Rules transitions;  /* action, state, next */
    Rules observations; /* action, next, observation */
    Rules rewards;      /* action, state, next, observation */
    double expansion;   /* how many entries the rules for transitions stand for */
    bool are_costs;
} Cassandra;

/* Also sets the draft's discount and start. */
bool cassandra_parse(FILE *file, Cassandra *parsed, Draft *draft, GError **error);

#endif
