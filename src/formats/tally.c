#include "formats/tally.h"

#include "formats/pair_map.h"
#include "support/number.h"

struct OutcomeTally {
    GHashTable *outcomes; /* a set of Transitions, whose probability is the count */
    GHashTable *totals;   /* of double, by pair */
    Claim claim;
};

static guint hash_outcome(const void *outcome)
{
    const Transition *t = outcome;
    guint place = pair_hash(pair_key(pair_hash(pair_key(t->state, t->action)), t->next));
    return place ^ g_double_hash(&t->reward) ^ g_double_hash(&t->reward_std) >> 1;
}

static gboolean are_same_outcome(const void *first, const void *second)
{
    const Transition *a = first, *b = second;
    return a->state == b->state && a->action == b->action && a->next == b->next && a->reward == b->reward &&
           a->reward_std == b->reward_std;
}

OutcomeTally *tally_new(void)
{
    OutcomeTally *tally = g_new0(OutcomeTally, 1);
    tally->outcomes = g_hash_table_new_full(hash_outcome, are_same_outcome, g_free, NULL);
    tally->totals = pair_map_new(g_free);
    return tally;
}

void tally_free(OutcomeTally *tally)
{
    g_hash_table_unref(tally->outcomes);
    g_hash_table_unref(tally->totals);
    claim_clear(&tally->claim);
    g_free(tally);
}

static double *total_of(OutcomeTally *tally, const Transition *transition)
{
    void *key = pair_key(transition->state, transition->action);
    double *total = g_hash_table_lookup(tally->totals, key);
    if (!total)
        g_hash_table_insert(tally->totals, key, total = g_new0(double, 1));
    return total;
}

bool tally_add(OutcomeTally *tally, Builder *builder, Transition transition, GError **error)
{
    double count = transition.probability;
    if (!(count >= 0 && count <= 0x1p53))
        return invalid(error, "a count must be from 0 to 2⁵³, not %s", number_text(count).text);
    /* Adding 0 turns −0 into 0, which it equals, and so must be hashed as. */
    transition = (Transition){transition.state,        transition.action,          transition.next, 0,
                              transition.reward + 0.0, transition.reward_std + 0.0};
    Transition *outcome = g_hash_table_lookup(tally->outcomes, &transition);
    if (!outcome) {
        size_t bytes = g_hash_table_size(tally->outcomes) * (HASH_ENTRY_BYTES + sizeof transition) +
                       g_hash_table_size(tally->totals) * (HASH_ENTRY_BYTES + sizeof count);
        if (!claim_growth(&tally->claim, (double)bytes, error) || !builder_add(builder, transition, error))
            return false;
        g_hash_table_add(tally->outcomes, outcome = g_memdup2(&transition, sizeof transition));
    }
    outcome->probability += count;
    *total_of(tally, &transition) += count;
    return true;
}

typedef struct {
    OutcomeTally *tally;
    Draws *draws;
} Finishing;

static bool set_frequency(void *context, Transition *transition)
{
    const Finishing *finishing = context;
    Draws *draws = finishing->draws;
    const Transition *outcome = g_hash_table_lookup(finishing->tally->outcomes, transition);
    double total = *total_of(finishing->tally, transition);
    if (total == 0)
        return true;
    transition->probability = outcome->probability / total;
    draws->draws += outcome->probability;
    if (total < draws->fewest)
        *draws = (Draws){draws->pairs, draws->draws, total, transition->state, transition->action};
    return transition->probability > 0;
}

bool tally_finish(OutcomeTally *tally, Builder *builder, Draws *draws, GError **error)
{
    *draws = (Draws){.fewest = INFINITY};
    GHashTableIter totals;
    g_hash_table_iter_init(&totals, tally->totals);
    for (void *total; g_hash_table_iter_next(&totals, NULL, &total);)
        draws->pairs += *(double *)total > 0;
    return builder_revise(builder, set_frequency, &(Finishing){tally, draws}, error);
}
