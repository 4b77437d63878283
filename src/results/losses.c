#include "results/losses.h"

#include <math.h>

#include "support/cost.h"

static double choice_loss(const LossQuestion *question, uint32_t state)
{
    const DynpgMdp *mdp = question->mdp;
    double best = -INFINITY, expected = 0;
    for (uint32_t pair = mdp->first_pair[state]; pair < mdp->first_pair[state + 1]; pair++) {
        double q = mdp->mean_reward[pair];
        for (uint32_t t = mdp->first_transition[pair]; question->following && t < mdp->first_transition[pair + 1];
             t++)
            q += question->solution->gamma * mdp->probability[t] * question->following[mdp->next[t]];
        best = MAX(best, q);
        expected += question->probabilities[pair] * q;
    }
    return MAX(best - expected, 0);
}

void losses_find(const LossQuestion *question, Loss *losses)
{
    const DynpgSolution *solution = question->solution;
    uint32_t states = question->mdp->state_count;
    double worst = 0; /* of the choices from which the policy loses more than ε */
    for (uint32_t s = 0; s < states; s++) {
        (void)cost_go_on_at(s, NULL);
        double whole = question->values ? solution->values[s] - question->values[s] : NAN;
        losses[s] = (Loss){whole < 0 ? 0 : whole, choice_loss(question, s), question->values && isnan(whole)};
        worst = whole > question->epsilon ? MAX(worst, losses[s].own) : worst;
    }
    double part = question->epsilon * MAX(1 - solution->gamma, 1 / question->steps);
    /* At γ = 1 a policy's episodes can be longer than the optimal one's, so that smaller losses add up to ε. */
    if (solution->episode_length > 0 && worst > 0 && worst <= part)
        part = worst / 2;
    for (uint32_t s = 0; s < states; s++)
        losses[s].is_wrong = losses[s].is_endless || (losses[s].own > MAX(part, 2 * solution->error_bound) &&
                                                      !(losses[s].whole <= question->epsilon));
}
