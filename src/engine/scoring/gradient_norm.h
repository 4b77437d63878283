/* ‖g‖₂ of the exact plain gradient of what a run maximises, however the run itself takes its steps. */
#ifndef ENGINE_SCORING_GRADIENT_NORM_H
#define ENGINE_SCORING_GRADIENT_NORM_H

#include "engine/run/method.h"
#include "engine/scoring/sequence.h"
#include "engine/solve/evaluator.h"

typedef struct {
    DynpgRun *run;
    Induction induction; /* workspace, with the run's entropy */
    double *by_weight;
    /* With epochs, and saved: the exact values of all their policies, and of all but the last. */
    double *of_epochs, *before_last;
    /* Without: the visits, or with a horizon the weights of the states at each time. */
    double *weights;
    Evaluator *evaluator, twin;
    MatrixPattern transposed;
} GradientNorm;

/* From the run's arena. The evaluator is needed only without epochs and without a horizon. */
void gradient_norm_allocate(GradientNorm *gradient, DynpgRun *run, Induction workspace, Evaluator *evaluator);
void gradient_norm_release(GradientNorm *gradient);

/* Takes in the policy of the epoch that has just ended. */
void gradient_norm_end_epoch(const GradientNorm *gradient);

/* Of Σ_s μ(s)·Σ_a π(a|s)·Q_h(s,a), for the epoch that has ended last or else for the one under way. */
double gradient_norm_of_epoch(const GradientNorm *gradient, const double *policy, bool has_ended);

/* Of V(μ), for the evaluator's policy and its values, with their entropy. NAN if V(μ) is. */
DynpgStatus gradient_norm_of_policy(GradientNorm *gradient, const double *policy, const double *values,
                                    double *norm);

/* Of V_H(μ), with respect to the policies of all times. */
DynpgStatus gradient_norm_of_sequence(const GradientNorm *gradient, const Sequence *sequence, double *norm);

#endif
