libengine_a_SOURCES += \
    %D%/arena.c %D%/arena.h %D%/inline.h %D%/mdp.c %D%/numeric.c %D%/numeric.h %D%/parallel.c %D%/parallel.h \
    %D%/status.c \
    %D%/algorithms/actor_critic.c %D%/algorithms/algorithm.c %D%/algorithms/algorithm.h %D%/algorithms/bandit_batch.c \
    %D%/algorithms/bandit_batch.h %D%/algorithms/critic.c %D%/algorithms/critic.h %D%/algorithms/defaults.c \
    %D%/algorithms/defaults.h %D%/algorithms/dynac.c %D%/algorithms/dynac_exact.c %D%/algorithms/dynac_fitted.c \
    %D%/algorithms/dynac_sampled.c %D%/algorithms/dynamic_programming.c %D%/algorithms/dynpg.c \
    %D%/algorithms/dynpg_exact.c %D%/algorithms/dynpg_greedy.c %D%/algorithms/dynpg_network.c \
    %D%/algorithms/dynpg_racing.c %D%/algorithms/dynpg_sampled.c %D%/algorithms/epoch.c %D%/algorithms/epoch.h \
    %D%/algorithms/network_defaults.c %D%/algorithms/pg.c %D%/algorithms/pg_exact.c %D%/algorithms/pg_horizon.c \
    %D%/algorithms/pg_sampled.c %D%/algorithms/pg_stationary.c %D%/algorithms/pg_values.h %D%/algorithms/presets.c \
    %D%/algorithms/q_learning.c %D%/algorithms/q_learning.h %D%/algorithms/value_tables.c \
    %D%/algorithms/value_tables.h \
    %D%/critics/drawn_targets.c %D%/critics/drawn_targets.h %D%/critics/linear_q.c %D%/critics/network_q.c \
    %D%/critics/q_function.h %D%/critics/regressor.c %D%/critics/regressor.h %D%/critics/value_network.c \
    %D%/critics/value_network.h \
    %D%/kernels/select.c \
    %D%/networks/initial_weights.c %D%/networks/initial_weights.h %D%/networks/inputs.c %D%/networks/inputs.h \
    %D%/networks/network.c %D%/networks/network.h %D%/networks/shape.c \
    %D%/policies/actor.c %D%/policies/actor.h %D%/policies/evidence.c %D%/policies/evidence.h \
    %D%/policies/exact_actor.c %D%/policies/exact_actor.h %D%/policies/exact_softmax.c %D%/policies/exact_softmax.h \
    %D%/policies/fisher.c %D%/policies/fisher.h %D%/policies/function.c %D%/policies/function.h \
    %D%/policies/function_ascent.c %D%/policies/function_ascent.h %D%/policies/least_squares.c \
    %D%/policies/least_squares.h %D%/policies/linear.c %D%/policies/linear.h %D%/policies/linear_kernel.c \
    %D%/policies/linear_kernel.h %D%/policies/network_function.c %D%/policies/network_function.h \
    %D%/policies/q_table.c %D%/policies/q_table.h %D%/policies/ray.c %D%/policies/ray.h %D%/policies/sampled_actor.c \
    %D%/policies/sampled_actor.h %D%/policies/sampled_softmax.c %D%/policies/sampled_softmax.h %D%/policies/states.h \
    %D%/policies/table.c %D%/policies/table_ascent.c %D%/policies/table_ascent.h \
    %D%/run/advance.c %D%/run/estimate.c %D%/run/flaws.c %D%/run/footprint.h %D%/run/idling.c %D%/run/idling.h \
    %D%/run/method.h %D%/run/run.c %D%/run/study.c %D%/run/study.h %D%/run/unrolled.c %D%/run/unrolled.h \
    %D%/sampling/action_returns.c %D%/sampling/action_returns.h %D%/sampling/dynpg_episodes.c \
    %D%/sampling/dynpg_episodes.h %D%/sampling/frozen.c %D%/sampling/frozen.h \
    %D%/sampling/network_episodes.c %D%/sampling/network_episodes.h \
    %D%/sampling/outcome_table.c %D%/sampling/outcome_table.h %D%/sampling/pg_episodes.c %D%/sampling/pg_episodes.h \
    %D%/sampling/random.c %D%/sampling/random.h %D%/sampling/simulator.c %D%/sampling/simulator.h \
    %D%/sampling/starts.h %D%/sampling/streams.c %D%/sampling/streams.h %D%/sampling/walk.h \
    %D%/sampling/waves.h \
    %D%/scoring/analysis.c %D%/scoring/gradient_norm.c %D%/scoring/gradient_norm.h %D%/scoring/many_policies.c \
    %D%/scoring/recorder.c %D%/scoring/recorder.h %D%/scoring/regularised.c %D%/scoring/regularised.h \
    %D%/scoring/scorer.c %D%/scoring/scorer.h %D%/scoring/sequence.c %D%/scoring/sequence.h \
    %D%/scoring/trace_spacing.c %D%/scoring/trace_spacing.h \
    %D%/solve/arrivals.c %D%/solve/arrivals.h %D%/solve/bellman.c %D%/solve/bellman.h %D%/solve/coarse.c \
    %D%/solve/coarse.h %D%/solve/end_components.c %D%/solve/end_components.h %D%/solve/ending.c %D%/solve/ending.h \
    %D%/solve/evaluator.c %D%/solve/evaluator.h %D%/solve/graph.c %D%/solve/graph.h %D%/solve/greedy.c \
    %D%/solve/greedy.h %D%/solve/induction.c %D%/solve/induction.h %D%/solve/jump_chain.c %D%/solve/jump_chain.h \
    %D%/solve/linear_solvers.c %D%/solve/linear_solvers.h %D%/solve/matrix_pattern.c %D%/solve/matrix_pattern.h \
    %D%/solve/preconditioner.c %D%/solve/preconditioner.h %D%/solve/shortcut.c %D%/solve/shortcut.h %D%/solve/solve.c \
    %D%/solve/undiscounted.c %D%/solve/undiscounted.h \
    %D%/updates/adam.c %D%/updates/clip.c %D%/updates/greedy.c %D%/updates/greedy.h %D%/updates/momentum.c \
    %D%/updates/natural.c %D%/updates/optimiser.c %D%/updates/optimiser.h %D%/updates/plain.c %D%/updates/projected.c \
    %D%/updates/schedule.c %D%/updates/schedule.h %D%/updates/sgd.c %D%/updates/step_size.c %D%/updates/step_size.h \
    %D%/updates/trust_region.c %D%/updates/update.c %D%/updates/update.h %D%/updates/visit_schedule.c \
    %D%/updates/visit_schedule.h
