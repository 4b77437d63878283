/* Which of an experiment's methods won, each with its best setting on each model. */
#ifndef RESULTS_RANKING_H
#define RESULTS_RANKING_H

#include "store/store.h"
#include "support/json.h"

/* {by, confirmed, fresh_seeds, notes, models, levels, left_out, groups}, as docs/experiments.md describes it. by
 * has the fields that tell methods apart, with commas between them, or is NULL for the experiment's default. */
json_t *ranking_make(Store *store, int64_t experiment, const char *by, GError **error);

/* ranking_notes.c: the sentences that a reader of the rest of the ranking must not miss. */
typedef struct {
    int64_t confirms;         /* the experiment whose winners these are, or 0 */
    bool has_picked;          /* some winner is the best of several settings */
    bool may_have_picked;     /* some winner samples, and confirms nothing */
    bool has_sampled;         /* some winner does */
    bool has_confirming;      /* some job was made by a confirmation */
    size_t other_jobs;        /* that take part, and were not */
    bool has_unequal_budgets; /* among the winners on one model */
    size_t trivial_models;    /* on which the uniform policy is optimal */
} RankingFacts;

static inline bool ranking_is_confirmed(RankingFacts facts)
{
    return facts.has_confirming && !facts.other_jobs && !facts.has_picked;
}

json_t *ranking_notes(const json_t *ranking, RankingFacts facts);

#endif
