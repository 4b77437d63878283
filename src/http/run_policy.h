/* A run's stored policy, for a span of the states. */
#ifndef HTTP_RUN_POLICY_H
#define HTTP_RUN_POLICY_H

#include "http/routes.h"

typedef struct {
    const Results *results;
    const DynpgMdp *mdp;
    Span span;
    size_t pairs;          /* of the span */
    uint64_t epochs, kept; /* that the run has completed, and whose policies it has kept */
    double epoch;          /* from which the probabilities are; NAN if from none */
    double *probabilities;
    double *values; /* NULL for a kept epoch */
} RunPolicy;

/* Reads the policy that was kept from an epoch, or with NAN the returned one. The results must have their MDP, and
 * outlive it. Clear it afterwards, even if this fails. */
bool run_policy_open(const Results *results, double epoch, Span span, RunPolicy *policy, GError **error);
void run_policy_clear(RunPolicy *policy);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RunPolicy, run_policy_clear)

bool run_policy_read_kept(const RunPolicy *policy, uint64_t epoch, double *probabilities, GError **error);
void run_policy_fill_uniform(const RunPolicy *policy);

/* The first, among equals. */
static inline uint32_t likeliest_of(const double *probabilities, uint32_t count)
{
    uint32_t likeliest = 0;
    for (uint32_t a = 1; a < count; a++)
        likeliest = probabilities[a] > probabilities[likeliest] ? a : likeliest;
    return likeliest;
}

#endif
