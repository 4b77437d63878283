/* Every field of a job spec. Whether a field applies may depend only on those above it. */
#include "spec/spec.h"

#define VALUES(target) ((const SpecValues *)(target))
#define CONFIG(target) (&VALUES(target)->config)
#define AT(member) offsetof(SpecValues, member)
#define CHOICES(...) \
    .choices = (const char *const[]) { __VA_ARGS__, NULL }
#define IS(algorithm_) (CONFIG(spec)->algorithm == (algorithm_))
#define UNDER(kind_) (CONFIG(spec)->schedule.kind == (kind_))

const char *const algorithm_names[] = {"dynpg", "pg", "dynac", "value_iteration", "policy_iteration", NULL};

static const char *either(const char *first, const char *second) { return first ? first : second; }

static const char *unless_logits(const void *spec)
{
    return dynpg_has_logits(CONFIG(spec)) ? NULL : "value and policy iteration take no gradient steps";
}

static const char *unless_sampled(const void *spec)
{
    return CONFIG(spec)->gradient == DYNPG_SAMPLED ? NULL : "gradient is exact";
}

static const char *unless_epochs(const void *spec) { return IS(DYNPG_PG) ? "pg has no epochs" : NULL; }

static const char *unless_trained_epochs(const void *spec)
{
    return either(unless_logits(spec), unless_epochs(spec));
}

static const char *unless_sequence(const void *spec)
{
    return IS(DYNPG_DYNPG) || IS(DYNPG_VALUE_ITERATION)
               ? NULL
               : "only dynpg and value_iteration build a sequence of policies";
}

static const char *unless_theory(const void *spec)
{
    return UNDER(DYNPG_THEORY) ? NULL : "schedule.kind is not theory";
}

static const char *unless_sampled_theory(const void *spec)
{
    return either(unless_theory(spec), unless_sampled(spec));
}

static const char *unless_episodic_pg(const void *spec)
{
    return IS(DYNPG_PG) ? unless_sampled(spec) : "only sampled pg has it";
}

static const char *unless_sampled_dynac(const void *spec)
{
    return IS(DYNPG_DYNAC) ? unless_sampled(spec) : "only sampled dynac has it";
}

static const char *unless_sampled_steps(const void *spec)
{
    return either(unless_sampled(spec), dynpg_steps_are_sampled(CONFIG(spec))
                                            ? NULL
                                            : "actor is expected, so its steps draw nothing; set actor to sampled");
}

static const char *unless_batch(const void *spec)
{
    return either(unless_sampled_steps(spec), UNDER(DYNPG_THEORY) ? "the theorem sets it" : NULL);
}

static const char *unless_step_size(const void *spec)
{
    return either(unless_logits(spec), UNDER(DYNPG_AUTO)     ? "the schedule is auto; set schedule.kind to constant"
                                       : UNDER(DYNPG_THEORY) ? "the theorem sets it"
                                                             : NULL);
}

static bool is_sampled_auto(const void *spec) { return UNDER(DYNPG_AUTO) && dynpg_steps_are_sampled(CONFIG(spec)); }

static const char *unless_steps(const void *spec)
{
    return either(unless_epochs(spec), is_sampled_auto(spec) ? NULL : unless_step_size(spec));
}

static const char *unless_schedule_epochs(const void *spec)
{
    return is_sampled_auto(spec) && IS(DYNPG_DYNPG) && !CONFIG(spec)->horizon
               ? NULL
               : "only sampled dynpg has it, under auto and without a horizon; see stop.epochs";
}

static const char *unless_tolerance(const void *spec)
{
    return either(unless_trained_epochs(spec), dynpg_steps_are_sampled(CONFIG(spec))
                                                   ? "sampled steps do not know their optimisation error"
                                               : UNDER(DYNPG_AUTO) ? "auto has its own, which follows epsilon"
                                                                   : NULL);
}

static const char *unless_features(const void *spec)
{
    return either(unless_logits(spec), UNDER(DYNPG_AUTO) || UNDER(DYNPG_THEORY)
                                           ? "they couple the states, which needs a constant or horizon schedule"
                                           : NULL);
}

static const char *unless_tabular(const void *spec)
{
    return either(unless_logits(spec),
                  VALUES(spec)->features ? "features cannot give every table; use init.std" : NULL);
}

static const char *unless_random(const void *spec)
{
    return unless_sampled(spec) && !(CONFIG(spec)->init.std > 0)
               ? "gradient is exact and there is no init.std, so nothing is random"
               : NULL;
}

static const char *unless_keepable(const void *spec)
{
    return either(unless_epochs(spec), CONFIG(spec)->horizon ? "a horizon always keeps them" : NULL);
}

static const char *unless_stationary(const void *spec)
{
    return CONFIG(spec)->horizon ? "with a horizon, the optimal actions change with time" : NULL;
}

static const char *unless_default_spacing(const void *spec)
{
    return CONFIG(spec)->trace.every ? "trace.every is given" : NULL;
}

static double default_actor(const void *spec)
{
    return UNDER(DYNPG_AUTO) ? DYNPG_EXPECTED_ACTOR : DYNPG_SAMPLED_ACTOR;
}

bool spec_needs_natural(const SpecValues *values)
{
    const DynpgConfig *config = &values->config;
    bool starts_elsewhere =
        values->init_logits || values->init_policy || config->init.std > 0 || config->warm_start;
    return config->schedule.kind == DYNPG_AUTO && config->algorithm != DYNPG_PG &&
           !dynpg_steps_are_sampled(config) && (starts_elsewhere || config->entropy > 0);
}

static double default_update(const void *spec)
{
    return (is_sampled_auto(spec) && !IS(DYNPG_PG)) || spec_needs_natural(spec) ? DYNPG_NATURAL : DYNPG_PLAIN;
}

static const char *unless_baseline(const void *spec)
{
    bool has_own = is_sampled_auto(spec) && CONFIG(spec)->update == DYNPG_NATURAL;
    return has_own ? "the natural step of auto already subtracts each batch's mean" : unless_sampled_steps(spec);
}

static double default_baseline(const void *spec) { return is_sampled_auto(spec); }

static const char *unless_race(const void *spec)
{
    /* The tables are not read yet. */
    bool has_init = VALUES(spec)->init_logits || VALUES(spec)->init_policy;
    return either(dynpg_why_no_race(CONFIG(spec)), has_init ? "init is given" : NULL);
}

static const char *unless_racing(const void *spec)
{
    return dynpg_races(CONFIG(spec)) ? NULL : "only sampled dynpg has it, with carry_over or paired";
}

static double default_carry_over(const void *spec) { return !CONFIG(spec)->horizon; }

/* Many seeds share a bounded number of points. */
static double default_density(const void *spec)
{
    return VALUES(spec)->seeds > 100000 ? 2 : VALUES(spec)->seeds > 10000 ? 8 : 0;
}

const Field spec_fields[] = {
    {"mdp", FIELD_COUNT, AT(mdp), "The id of the MDP.", 1, MAX_COUNT, .flags = FIELD_REQUIRED},
    {"algorithm", FIELD_CHOICE, AT(config.algorithm),
     "DynPG (Algorithm 1), vanilla PG, DynAC (Algorithm 2), or a classical yardstick.", .choices = algorithm_names,
     .flags = FIELD_REQUIRED},
    {"gradient", FIELD_CHOICE, AT(config.gradient), "Computed from the model, or estimated from draws.",
     CHOICES("exact", "sampled")},
    {"gamma", FIELD_NUMBER, AT(config.gamma), "The discount; 1 needs a horizon. Default: the MDP's.", 0, 1,
     .fallback = NAN},
    {"epsilon", FIELD_NUMBER, AT(config.epsilon),
     "How near to optimal counts as success. Default: a hundredth of the uniform policy's gap, and at most 0.01.",
     0, 1e300, .flags = FIELD_ABOVE_MIN | FIELD_NULLABLE},
    {"horizon", FIELD_COUNT, AT(config.horizon),
     "Solves the problem of so many steps, with a policy for each. Default: an infinite horizon.", 1, 1e6,
     .flags = FIELD_OPTIONAL, .excluded = unless_sequence},
    {"train_from", FIELD_JSON, AT(train_from),
     "Where training starts: \"uniform\", \"initial\", or a distribution over the states.",
     .fallback_text = "uniform", .excluded = unless_logits},
    {"schedule.kind", FIELD_CHOICE, AT(config.schedule.kind),
     "auto needs no tuning; constant keeps step_size and steps; horizon scales both as Appendix B does; theory "
     "follows the theorems.",
     CHOICES("auto", "constant", "horizon", "theory"), .excluded = unless_logits},
    {"schedule.error", FIELD_CHOICE, AT(config.schedule.error),
     "Which error is to be at most epsilon: Theorem D.8 or D.6.", CHOICES("overall", "value"),
     .excluded = unless_theory},
    {"schedule.delta", FIELD_NUMBER, AT(config.schedule.delta), "The chance of failure that Theorem D.14 allows.",
     0, 1, .flags = FIELD_REQUIRED | FIELD_ABOVE_MIN | FIELD_BELOW_MAX, .excluded = unless_sampled_theory},
    {"actor", FIELD_CHOICE, AT(config.actor),
     "Whether DynAC's actor learns from draws of its critic or from its expectation. Default: expected under auto.",
     CHOICES("sampled", "expected"), .fallback_for = default_actor, .excluded = unless_sampled_dynac},
    {"schedule.step_size", FIELD_NUMBER, AT(config.schedule.step_size), "The step size η.", 0, 1e300,
     .flags = FIELD_ABOVE_MIN | FIELD_OPTIONAL, .excluded = unless_step_size},
    {"schedule.steps", FIELD_COUNT, AT(config.schedule.steps), "The steps N of an epoch.", 1, MAX_COUNT,
     .flags = FIELD_OPTIONAL, .excluded = unless_steps},
    {"schedule.epochs", FIELD_COUNT, AT(config.schedule.epochs),
     "The epochs that share the budget. Default: what suits γ and the budget.", 1, 1e9, .flags = FIELD_OPTIONAL,
     .excluded = unless_schedule_epochs},
    {"schedule.tolerance", FIELD_NUMBER, AT(config.schedule.tolerance),
     "Ends an epoch early once its optimisation error is this small.", 0, 1e300,
     .flags = FIELD_ABOVE_MIN | FIELD_OPTIONAL, .excluded = unless_tolerance},
    {"entropy", FIELD_NUMBER, AT(config.entropy),
     "τ: training adds −τ·log π(a|s) to every reward. Measurement does not.", 0, DYNPG_MAX_REWARD,
     .excluded = unless_logits},
    {"features", FIELD_JSON, AT(features),
     "Linear logits: \"one_hot\", {\"aggregate\": a group by state} or {\"matrix\": a row by state and action}.",
     .flags = FIELD_OPTIONAL, .excluded = unless_features},
    {"init.logits", FIELD_JSON, AT(init_logits), "θ at the start, by state and action. Default: 0.",
     .flags = FIELD_OPTIONAL, .excluded = unless_tabular},
    {"init.policy", FIELD_JSON, AT(init_policy), "The policy at the start, by state and action.",
     .flags = FIELD_OPTIONAL, .excluded = unless_tabular},
    {"init.std", FIELD_NUMBER, AT(config.init.std), "Starts from normal draws of this standard deviation.", 0, 1e6,
     .flags = FIELD_OPTIONAL, .excluded = unless_logits},
    {"warm_start", FIELD_FLAG, AT(config.warm_start), "Each epoch starts from the last one's θ.",
     .excluded = unless_trained_epochs},
    {"update", FIELD_CHOICE, AT(config.update),
     "The plain or the natural gradient. Default: plain, unless auto needs the natural one.",
     CHOICES("plain", "natural"), .fallback_for = default_update, .excluded = unless_logits},
    {"baseline", FIELD_FLAG, AT(config.baseline),
     "Subtracts from a return the mean of the earlier ones from its state. Default: only under auto.",
     .fallback_for = default_baseline, .excluded = unless_baseline},
    {"batch", FIELD_COUNT, AT(config.batch),
     "Episodes or draws per step. Default: 1; under auto what suits the budget, or for dynpg none, since it races.",
     1, 1e12, .flags = FIELD_OPTIONAL, .excluded = unless_batch},
    {"carry_over", FIELD_FLAG, AT(config.carry_over),
     "Each epoch goes on from the evidence of the earlier ones. Default: yes, without a horizon.",
     .fallback_for = default_carry_over, .excluded = unless_race},
    {"paired", FIELD_FLAG, AT(config.paired),
     "The episodes of a state's actions share their random numbers, and end when they have met.", .fallback = 1,
     .excluded = unless_race},
    {"schedule.interactions", FIELD_COUNT, AT(config.schedule.interactions),
     "The interactions that the epochs share. Default: stop.interactions, or what suits the MDP.", 1, MAX_COUNT,
     .flags = FIELD_OPTIONAL, .excluded = unless_racing},
    {"rollout", FIELD_COUNT, AT(config.rollout), "The most interactions in an episode. Default: until γ^t < 1e-4.",
     1, 1e7, .excluded = unless_episodic_pg},
    {"critic_samples", FIELD_COUNT, AT(config.critic_samples),
     "Draws per state and action for each critic. Default: what suits the budget.", 1, 1e9,
     .excluded = unless_sampled_dynac},
    {"seeds", FIELD_COUNT, AT(seeds), "The number of runs.", 1, 1e7, .fallback = 1, .excluded = unless_random},
    {"first_seed", FIELD_COUNT, AT(first_seed), "The seed of the first run; the others follow it.", 0, 9e15,
     .excluded = unless_random},
    {"stop.epochs", FIELD_COUNT, AT(config.stop.epochs), "Ends a run after this many epochs.", 1, MAX_COUNT,
     .flags = FIELD_OPTIONAL, .excluded = unless_epochs},
    {"stop.steps", FIELD_COUNT, AT(config.stop.steps), "Ends a run after this many steps.", 1, MAX_COUNT,
     .flags = FIELD_OPTIONAL},
    {"stop.interactions", FIELD_COUNT, AT(config.stop.interactions), "Ends a run after this many interactions.", 1,
     MAX_COUNT, .flags = FIELD_OPTIONAL, .excluded = unless_sampled},
    {"stop.seconds", FIELD_NUMBER, AT(config.stop.seconds), "Ends a run after this much training time.", 0, 1e9,
     .flags = FIELD_ABOVE_MIN | FIELD_OPTIONAL},
    {"stop.converged", FIELD_FLAG, AT(config.stop.converged),
     "Ends a run once its policy is within epsilon of optimal in every state.", .flags = FIELD_OPTIONAL},
    {"keep_policies", FIELD_FLAG, AT(config.keep_policies), "Stores every epoch's policy, Λ.",
     .excluded = unless_keepable},
    {"trace.every", FIELD_COUNT, AT(config.trace.every),
     "The spacing of points, in steps (exact) or interactions (sampled). Default: it widens as the run grows.", 1,
     MAX_COUNT, .flags = FIELD_NULLABLE},
    {"trace.density", FIELD_COUNT, AT(config.trace.density),
     "Without every: the points for each doubling of the run's length.", 1, 1e5, .fallback_for = default_density,
     .excluded = unless_default_spacing},
    {"trace.policy", FIELD_CHOICE, AT(config.trace.policy),
     "Measures the policy that the run would return, or the one in training.", CHOICES("returned", "current")},
    {"trace.entropy", FIELD_FLAG, AT(config.trace.entropy),
     "Also traces the policy's entropy, averaged over where training starts.", .flags = FIELD_OPTIONAL},
    {"trace.optimal_probability", FIELD_FLAG, AT(config.trace.optimal_probability),
     "Also traces the least probability that any state gives to its optimal actions.", .flags = FIELD_OPTIONAL,
     .excluded = unless_stationary},
    {"trace.watch", FIELD_JSON, AT(watch), "Pairs [state, action] whose probabilities are traced.",
     .flags = FIELD_OPTIONAL},
    {"executor", FIELD_CHOICE, AT(executor),
     "Where the seeds run: on the server, or on its Slurm cluster. The bits are the same.",
     CHOICES("local", "slurm")},
    {0},
};
