/* What the table of fields.c asks about a spec, given as the SpecValues that were read so far. */
#ifndef SPEC_CONDITIONS_H
#define SPEC_CONDITIONS_H

/* Why a field does not apply, or NULL if it does. */
typedef const char *Exclusion(const void *spec);
Exclusion unless_logits, unless_sampled, unless_epochs, unless_trained_epochs, unless_sequence, unless_schedule,
    unless_undiscounted, unless_theory, unless_sampled_theory, unless_power, unless_geometric, unless_list,
    unless_listed_epochs, unless_streams, unless_running_critic, unless_exploring, unless_clip, unless_trust_region,
    unless_optimiser, unless_momentum, unless_adam, unless_critic_gradient, unless_line_search, unless_rollouts,
    unless_critic, unless_batch, unless_minibatch, unless_step_size, unless_steps, unless_schedule_epochs,
    unless_tolerance, unless_approximating, unless_network, unless_fitted_critic, unless_neural_critic,
    unless_critic_of_pairs, unless_features, unless_tabular, unless_weights, unless_entropy, unless_random,
    unless_keepable, unless_stationary, unless_default_spacing, unless_baseline, unless_race, unless_pairable,
    unless_planned, unless_barrier, unless_critic_steps;

/* A default that depends on earlier fields. */
typedef double Fallback(const void *spec);
Fallback default_gradient, default_optimizer, default_lambda, default_exploration, default_beta, default_beta1,
    default_beta2, default_actor, default_update, default_baseline, default_carry_over, default_paired,
    default_density, default_warm_start, default_log_barrier;

#endif
