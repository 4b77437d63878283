#include "engine/policies/evidence.h"

#include <string.h>

#include "engine/numeric.h"

enum {
    FEWEST_DRAWS = 4,   /* fewer say nothing of their variance */
    SETTLING_RATIO = 3, /* the settled advantages are snapshots from the epochs 1, 3, 9, … */
};

/* All three are in standard errors: the softmax's temperature; how far behind the leader an action stays in the
 * race; and how far an estimate may be shrunk from the recent advantage towards the settled one. */
static const double temperature = 0.125, contending = 2.5, most_shift = 3;

void evidence_allocate(Evidence *evidence, const DynpgMdp *mdp, Arena *arena)
{
    evidence->mdp = mdp;
    evidence->pairs = arena_state(arena, mdp->pair_count, sizeof(PairEvidence));
    evidence->leaders = arena_state(arena, mdp->state_count, sizeof(uint32_t));
    evidence->drift = arena_state(arena, 1, sizeof(double));
}

void evidence_clear(Evidence *evidence)
{
    memset(evidence->pairs, 0, evidence->mdp->pair_count * sizeof(PairEvidence));
    *evidence->drift = INFINITY;
}

void evidence_carry_over(Evidence *evidence, uint64_t epoch)
{
    uint64_t settling = 1;
    while (settling < epoch)
        settling *= SETTLING_RATIO;
    /* A draw of epoch h has the weight (h + 1)². */
    double ratio = (double)epoch / (double)(epoch + 1), decay = ratio * ratio;
    for (uint32_t pair = 0; pair < evidence->mdp->pair_count; pair++) {
        PairEvidence *known = evidence->pairs + pair;
        known->weight *= decay;
        known->squares *= decay * decay;
        known->settled = settling == epoch ? known->advantage : known->settled;
    }
}

static uint32_t leading_pair(const Evidence *evidence, uint32_t state)
{
    return evidence->mdp->first_pair[state] + evidence->leaders[state];
}

uint32_t evidence_contenders(const Evidence *evidence, uint32_t state, bool takes_all, uint32_t *pairs)
{
    uint32_t leader = pairs[0] = leading_pair(evidence, state), count = 1;
    for (uint32_t pair = evidence->mdp->first_pair[state]; pair < evidence->mdp->first_pair[state + 1]; pair++) {
        const PairEvidence *known = evidence->pairs + pair;
        double behind = evidence->pairs[leader].advantage - known->advantage;
        pairs[count] = pair;
        count +=
            (pair != leader) & (takes_all | (known->weight < FEWEST_DRAWS) | (behind < contending * known->error));
    }
    return count;
}

/* The effective sample size, (Σw)²/Σw². */
static double effective_draws(const PairEvidence *known) { return known->weight * known->weight / known->squares; }

/* Longer episodes are noisier, and in a model that mixes quickly they tell nothing new. So the estimate moves from
 * the settled advantage to the recent one only as far as the drift warrants, as in James and Stein's estimator. */
static void estimate(PairEvidence *known, const PairEvidence *leader, double drift)
{
    double recent = known->recent - leader->recent, settled = known->settled - leader->settled;
    double draws = known->weight > 0 ? effective_draws(known) : 1, error = sqrt(known->variance / draws);
    double shrinkage = draws < FEWEST_DRAWS ? 0 : 1 / (1 + drift * draws);
    known->advantage =
        recent + larger(-most_shift * error, smaller(shrinkage * (settled - recent), most_shift * error));
    known->error = error * sqrt(1 - shrinkage);
}

/* The old leader takes over the new one's variance and weights, since they describe the difference between the
 * two. */
static void choose_leader(Evidence *evidence, uint32_t state)
{
    PairEvidence *row = evidence->pairs + evidence->mdp->first_pair[state], *old = row + evidence->leaders[state];
    uint32_t best = evidence->leaders[state];
    for (uint32_t a = 0; a < evidence->mdp->action_count[state]; a++)
        best = row[a].advantage > row[best].advantage ? a : best;
    evidence->leaders[state] = best;
    old->variance = row[best].variance;
    old->weight = row[best].weight;
    old->squares = row[best].squares;
    old->error = row[best].error;
}

void evidence_step(Evidence *evidence, uint32_t state, const uint32_t *pairs, const double *returns, uint32_t count)
{
    uint32_t leading = 0;
    while (leading + 1 < count && pairs[leading] != leading_pair(evidence, state))
        leading++;
    const PairEvidence *leader = evidence->pairs + pairs[leading];
    for (uint32_t other = 0; other + 1 < count; other++) {
        uint32_t i = other + (other >= leading);
        PairEvidence *known = evidence->pairs + pairs[i];
        double surprise = (returns[i] - returns[leading]) - (known->recent - leader->recent);
        bool is_first = known->weight == 0;
        known->weight++;
        known->squares++;
        double rate = 1 / known->weight;
        known->recent += rate * surprise;
        known->variance += is_first ? 0 : rate * (surprise * surprise - known->variance);
        estimate(known, leader, *evidence->drift);
        known->advantage += leader->advantage;
    }
    choose_leader(evidence, state);
}

/* Estimates the drift. Without any, each pair's change since its snapshot would be noise of one standard error, so
 * what the squared z-scores have above 1 is put down to drift. */
static double measure_drift(const Evidence *evidence)
{
    const double largest_square = 100, doubt = 1.5;
    const DynpgMdp *mdp = evidence->mdp;
    double excess = 0, draws = 0, moves = 0;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            const PairEvidence *known = evidence->pairs + pair,
                               *leader = evidence->pairs + leading_pair(evidence, s);
            if (known == leader || !(known->variance > 0) || known->weight < FEWEST_DRAWS)
                continue;
            double move = (known->recent - leader->recent) - (known->settled - leader->settled);
            excess += smaller(move * move * effective_draws(known) / known->variance, largest_square) - 1;
            draws += effective_draws(known);
            moves++;
        }
    /* The excess itself has a standard deviation of √(2·moves). Missing a drift costs more than imagining one. */
    return moves > 0 ? (larger(excess, 0) + doubt * sqrt(2 * moves)) / draws : INFINITY;
}

void evidence_weigh(Evidence *evidence)
{
    const DynpgMdp *mdp = evidence->mdp;
    *evidence->drift = measure_drift(evidence);
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        if (!mdp->action_count[s])
            continue;
        PairEvidence *leader = evidence->pairs + leading_pair(evidence, s);
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            estimate(evidence->pairs + pair, leader, *evidence->drift);
        choose_leader(evidence, s);
    }
}

/* π(a|s) ∝ exp θ(s,a), with θ = advantage/(temperature·error). */
void evidence_policy(const Evidence *evidence, bool is_greedy, double *policy)
{
    const DynpgMdp *mdp = evidence->mdp;
    for (uint32_t s = 0; s < mdp->state_count; s++) {
        double total = 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            const PairEvidence *known = evidence->pairs + pair;
            double behind = evidence->pairs[leading_pair(evidence, s)].advantage - known->advantage;
            total += policy[pair] = !(behind > 0) ? 1
                                    : is_greedy   ? 0
                                                  : stable_exp(-behind / (temperature * known->error));
        }
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            policy[pair] /= total;
    }
}
