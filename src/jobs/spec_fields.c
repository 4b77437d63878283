/* Every field of a job spec. Whether a field applies may depend only on those above it. */
#include "jobs/spec.h"

#define CONFIG(target) (&((const SpecValues *)(target))->config)
#define AT(member) offsetof(SpecValues, member)
#define CHOICES(...) \
    .choices = (const char *const[]) { __VA_ARGS__, NULL }

static const char *unless_sampled(const void *spec)
{
    return CONFIG(spec)->gradient == DYNPG_SAMPLED ? NULL : "gradient is exact";
}

static const char *unless_epochs(const void *spec)
{
    return CONFIG(spec)->algorithm == DYNPG_PG ? "pg has no epochs" : NULL;
}

static const char *unless_episodic_pg(const void *spec)
{
    return CONFIG(spec)->algorithm == DYNPG_PG ? unless_sampled(spec) : "only sampled pg has it";
}

static const char *unless_sampled_dynac(const void *spec)
{
    return CONFIG(spec)->algorithm == DYNPG_DYNAC ? unless_sampled(spec) : "only sampled dynac has it";
}

static const char *unless_sampled_steps(const void *spec)
{
    return unless_sampled(spec) || dynpg_steps_are_sampled(CONFIG(spec))
               ? unless_sampled(spec)
               : "actor is expected, so its steps draw nothing; set actor to sampled";
}

static const char *unless_step_size(const void *spec)
{
    return CONFIG(spec)->schedule.kind == DYNPG_AUTO ? "the schedule is auto; set schedule.kind to constant" : NULL;
}

static const char *unless_steps(const void *spec)
{
    return unless_epochs(spec) || dynpg_steps_are_sampled(CONFIG(spec)) ? unless_epochs(spec)
                                                                        : unless_step_size(spec);
}

static const char *unless_default_spacing(const void *spec)
{
    return CONFIG(spec)->trace.every ? "trace.every is given" : NULL;
}

static double default_actor(const void *spec)
{
    return CONFIG(spec)->schedule.kind == DYNPG_AUTO ? DYNPG_EXPECTED_ACTOR : DYNPG_SAMPLED_ACTOR;
}

static bool is_sampled_auto(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_AUTO && dynpg_steps_are_sampled(config);
}

static double default_update(const void *spec)
{
    return is_sampled_auto(CONFIG(spec)) && CONFIG(spec)->algorithm != DYNPG_PG ? DYNPG_NATURAL : DYNPG_PLAIN;
}

static const char *unless_baseline(const void *spec)
{
    bool has_own = is_sampled_auto(CONFIG(spec)) && CONFIG(spec)->update == DYNPG_NATURAL;
    return has_own ? "the natural step of auto already subtracts each batch's mean" : unless_sampled_steps(spec);
}

static double default_baseline(const void *spec) { return is_sampled_auto(CONFIG(spec)); }

/* Many seeds share a bounded number of points. */
static double default_density(const void *spec)
{
    uint64_t seeds = ((const SpecValues *)spec)->seeds;
    return seeds > 100000 ? 2 : seeds > 10000 ? 8 : 0;
}

const Field spec_fields[] = {
    {"mdp", FIELD_COUNT, AT(mdp), "The id of the MDP.", 1, MAX_COUNT, .flags = FIELD_REQUIRED},
    {"algorithm", FIELD_CHOICE, AT(config.algorithm), "DynPG (Algorithm 1), vanilla PG, or DynAC (Algorithm 2).",
     CHOICES("dynpg", "pg", "dynac"), .flags = FIELD_REQUIRED},
    {"gradient", FIELD_CHOICE, AT(config.gradient), "Computed from the model, or estimated from draws.",
     CHOICES("exact", "sampled")},
    {"gamma", FIELD_NUMBER, AT(config.gamma), "The discount. Default: the MDP's.", 0, 1, .fallback = NAN,
     .flags = FIELD_BELOW_MAX},
    {"epsilon", FIELD_NUMBER, AT(config.epsilon), "How near to optimal counts as success.", 0, 1e300,
     .fallback = 0.01, .flags = FIELD_ABOVE_MIN},
    {"train_from", FIELD_JSON, AT(train_from), .fallback_text = "uniform",
     .help = "Where training starts: \"uniform\" (the default), \"initial\", or a distribution over the states."},
    {"schedule.kind", FIELD_CHOICE, AT(config.schedule.kind),
     "auto needs no tuning; constant keeps step_size and steps; horizon scales both as Appendix B does.",
     CHOICES("auto", "constant", "horizon")},
    {"actor", FIELD_CHOICE, AT(config.actor),
     "Whether DynAC's actor learns from draws of its critic or from its expectation. Default: expected under auto.",
     CHOICES("sampled", "expected"), .fallback_for = default_actor, .excluded = unless_sampled_dynac},
    {"schedule.step_size", FIELD_NUMBER, AT(config.schedule.step_size), "The step size η.", 0, 1e300,
     .flags = FIELD_ABOVE_MIN | FIELD_OPTIONAL, .excluded = unless_step_size},
    {"schedule.steps", FIELD_COUNT, AT(config.schedule.steps), "The steps N of an epoch.", 1, MAX_COUNT,
     .flags = FIELD_OPTIONAL, .excluded = unless_steps},
    {"update", FIELD_CHOICE, AT(config.update),
     "The plain or the natural gradient. Default: plain, but natural for sampled steps of dynpg and dynac under "
     "auto.",
     CHOICES("plain", "natural"), .fallback_for = default_update},
    {"baseline", FIELD_FLAG, AT(config.baseline),
     "Subtracts from a return the mean of the earlier ones from its state. Default: only under auto.",
     .fallback_for = default_baseline, .excluded = unless_baseline},
    {"batch", FIELD_COUNT, AT(config.batch),
     "Episodes or draws per step. Default: 1, or under auto what suits the budget.", 1, 1e12,
     .excluded = unless_sampled_steps},
    {"rollout", FIELD_COUNT, AT(config.rollout), "The most interactions in an episode. Default: until γ^t < 1e-4.",
     1, 1e7, .excluded = unless_episodic_pg},
    {"critic_samples", FIELD_COUNT, AT(config.critic_samples),
     "Draws per state and action for each critic. Default: 1000, or what suits the budget.", 1, 1e9,
     .excluded = unless_sampled_dynac},
    {"seeds", FIELD_COUNT, AT(seeds), "The number of runs.", 1, 1e7, .fallback = 1, .excluded = unless_sampled},
    {"first_seed", FIELD_COUNT, AT(first_seed), "The seed of the first run; the others follow it.", 0, 9e15,
     .excluded = unless_sampled},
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
    {"trace.every", FIELD_COUNT, AT(config.trace.every),
     "The spacing of points, in steps (exact) or interactions (sampled). Default: it widens as the run grows.", 1,
     MAX_COUNT, .flags = FIELD_NULLABLE},
    {"trace.density", FIELD_COUNT, AT(config.trace.density),
     "Without every: the points for each doubling of the run's length.", 1, 1e5, .fallback_for = default_density,
     .excluded = unless_default_spacing},
    {"trace.policy", FIELD_CHOICE, AT(config.trace.policy),
     "Measures the policy that the run would return, or the one in training.", CHOICES("returned", "current")},
    {0},
};
