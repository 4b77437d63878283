#include "spec/conditions.h"

#include <string.h>

#include "spec/fields.h"

#define VALUES(target) ((const SpecValues *)(target))
#define CONFIG(target) (&VALUES(target)->config)
#define HAS(trait) dynpg_has(CONFIG(spec), trait)
#define UNDER(kind_) (CONFIG(spec)->schedule.kind == (kind_))
#define UPDATE(update_) (CONFIG(spec)->update == (update_))

/* Why an algorithm without a trait does not take a field, with the names of those that have it. */
static const char *unless_trait(const void *spec, DynpgTrait trait)
{
    static const char *const forms[DYNPG_TRAITS] = {
        [DYNPG_HAS_LOGITS] = "only NAMES take gradient steps",
        [DYNPG_HAS_EPOCHS] = "this algorithm has no epochs",
        [DYNPG_TAKES_HORIZON] = "only NAMES build a sequence of policies",
        [DYNPG_PLAYS_FROZEN] = "only sampled NAMES have it",
        [DYNPG_PLAYS_ROLLOUTS] = "only sampled NAMES have it",
        [DYNPG_PLAYS_STREAMS] = "only NAMES have it",
        [DYNPG_HAS_SCHEDULE] = "only NAMES learn by steps",
        [DYNPG_RUNS_CRITIC] = "only NAMES have it",
        [DYNPG_EXPLORES] = "only NAMES has it",
        [DYNPG_FITS_CRITIC] = "only sampled NAMES has it",
    };
    static char *reasons[DYNPG_TRAITS];
    if (HAS(trait))
        return NULL;
    if (g_once_init_enter(&reasons[trait])) {
        g_autoptr(GString) names = g_string_new(NULL);
        for (DynpgAlgorithm algorithm = 0; dynpg_algorithm_names[algorithm]; algorithm++)
            if (dynpg_algorithm_has(algorithm, trait))
                g_string_append_printf(names, "%s%s", names->len ? ", " : "", dynpg_algorithm_names[algorithm]);
        const char *last_comma = strrchr(names->str, ',');
        if (last_comma)
            g_string_insert(g_string_erase(names, last_comma - names->str, 1), last_comma - names->str, " and");
        GString *reason = g_string_new(forms[trait]);
        g_string_replace(reason, "NAMES", names->str, 1);
        g_once_init_leave(&reasons[trait], g_string_free(reason, false));
    }
    return reasons[trait];
}

static const char *either(const char *first, const char *second) { return first ? first : second; }

const char *unless_logits(const void *spec) { return unless_trait(spec, DYNPG_HAS_LOGITS); }

const char *unless_sampled(const void *spec)
{
    return CONFIG(spec)->gradient == DYNPG_SAMPLED ? NULL : "gradient is exact";
}

const char *unless_epochs(const void *spec) { return unless_trait(spec, DYNPG_HAS_EPOCHS); }

const char *unless_trained_epochs(const void *spec) { return either(unless_logits(spec), unless_epochs(spec)); }

const char *unless_sequence(const void *spec) { return unless_trait(spec, DYNPG_TAKES_HORIZON); }

const char *unless_schedule(const void *spec) { return unless_trait(spec, DYNPG_HAS_SCHEDULE); }

const char *unless_undiscounted(const void *spec)
{
    /* A gamma that is left to the MDP is not known yet. */
    return CONFIG(spec)->gamma < 1 || CONFIG(spec)->horizon ? "only a gamma of 1 without a horizon needs it" : NULL;
}

const char *unless_theory(const void *spec)
{
    return either(UNDER(DYNPG_THEORY) ? NULL : "schedule.kind is not theory", unless_epochs(spec));
}

const char *unless_sampled_theory(const void *spec) { return either(unless_theory(spec), unless_sampled(spec)); }

const char *unless_power(const void *spec) { return UNDER(DYNPG_POWER) ? NULL : "schedule.kind is not power"; }

const char *unless_geometric(const void *spec)
{
    return UNDER(DYNPG_GEOMETRIC) ? NULL : "schedule.kind is not geometric";
}

const char *unless_list(const void *spec) { return UNDER(DYNPG_LIST) ? NULL : "schedule.kind is not list"; }

const char *unless_listed_epochs(const void *spec) { return either(unless_list(spec), unless_epochs(spec)); }

const char *unless_streams(const void *spec) { return unless_trait(spec, DYNPG_PLAYS_STREAMS); }

const char *unless_running_critic(const void *spec) { return unless_trait(spec, DYNPG_RUNS_CRITIC); }

const char *unless_exploring(const void *spec) { return unless_trait(spec, DYNPG_EXPLORES); }

const char *unless_clip(const void *spec) { return UPDATE(DYNPG_CLIP) ? NULL : "update is not clip"; }

const char *unless_trust_region(const void *spec)
{
    return UPDATE(DYNPG_TRUST_REGION) ? NULL : "update is not trust_region";
}

const char *unless_optimiser(const void *spec)
{
    bool follows_gradient = UPDATE(DYNPG_PLAIN) || UPDATE(DYNPG_NATURAL) || UPDATE(DYNPG_CLIP);
    return either(unless_logits(spec),
                  follows_gradient ? NULL : "only the updates plain, natural and clip move by one");
}

const char *unless_momentum(const void *spec)
{
    return CONFIG(spec)->optimizer.kind == DYNPG_MOMENTUM ? NULL : "optimizer.kind is not momentum";
}

const char *unless_adam(const void *spec)
{
    return CONFIG(spec)->optimizer.kind == DYNPG_ADAM ? NULL : "optimizer.kind is not adam";
}

const char *unless_critic_gradient(const void *spec)
{
    return either(unless_running_critic(spec),
                  UPDATE(DYNPG_PLAIN) || UPDATE(DYNPG_CLIP) ? NULL : "only the updates plain and clip take it");
}

const char *unless_barrier(const void *spec)
{
    return dynpg_takes_barrier(CONFIG(spec)) ? NULL
                                             : "it needs a network or critic.draws under the auto schedule, and "
                                               "steps whose size is not searched for";
}

const char *unless_line_search(const void *spec)
{
    bool searches = HAS(DYNPG_PLAYS_ROLLOUTS) && dynpg_searches_line(CONFIG(spec));
    return searches ? NULL
                    : "only exact pg has a line search: under auto, with sgd and the plain or natural update";
}

const char *unless_rollouts(const void *spec)
{
    return either(either(unless_trait(spec, DYNPG_PLAYS_ROLLOUTS), unless_sampled(spec)),
                  CONFIG(spec)->horizon ? "episodes last as long as the horizon" : NULL);
}

const char *unless_critic(const void *spec)
{
    return either(unless_trait(spec, DYNPG_FITS_CRITIC), unless_sampled(spec));
}

static const char *unless_sampled_steps(const void *spec)
{
    return either(unless_sampled(spec), dynpg_steps_are_sampled(CONFIG(spec))
                                            ? NULL
                                            : "actor is expected, so its steps draw nothing; set actor to sampled");
}

const char *unless_batch(const void *spec)
{
    return either(either(unless_sampled_steps(spec), unless_logits(spec)),
                  UNDER(DYNPG_THEORY) ? "the theorem sets it" : NULL);
}

const char *unless_minibatch(const void *spec) { return either(unless_clip(spec), unless_sampled_steps(spec)); }

/* Whether the schedule takes a number for all epochs. */
static const char *unless_one_number(const void *spec)
{
    return either(unless_schedule(spec), UNDER(DYNPG_AUTO) ? "the schedule is auto; set schedule.kind to constant"
                                         : UNDER(DYNPG_THEORY) ? "the theorem sets it"
                                         : UNDER(DYNPG_LIST)
                                             ? "the schedule is a list; use step_sizes and epoch_steps"
                                             : NULL);
}

const char *unless_step_size(const void *spec)
{
    return either(dynpg_takes_step_size(CONFIG(spec)) ? NULL : "greedy and trust_region find their own",
                  dynpg_anneals_step_size(CONFIG(spec)) ? NULL : unless_one_number(spec));
}

static bool is_sampled_auto(const void *spec) { return UNDER(DYNPG_AUTO) && dynpg_steps_are_sampled(CONFIG(spec)); }

static const char *unless_many_steps(const void *spec)
{
    return either(unless_epochs(spec), UPDATE(DYNPG_GREEDY) ? "greedy takes one step in each epoch" : NULL);
}

const char *unless_steps(const void *spec)
{
    bool is_free = is_sampled_auto(spec) || (UNDER(DYNPG_AUTO) && CONFIG(spec)->network.layers);
    return either(unless_many_steps(spec), is_free ? NULL : unless_one_number(spec));
}

const char *unless_schedule_epochs(const void *spec)
{
    bool has_plan = (is_sampled_auto(spec) && HAS(DYNPG_PLAYS_FROZEN)) || CONFIG(spec)->network.layers ||
                    dynpg_generalises(CONFIG(spec));
    return has_plan && UNDER(DYNPG_AUTO) && HAS(DYNPG_HAS_EPOCHS) && !CONFIG(spec)->horizon
               ? NULL
               : "only sampled dynpg has it, and dynpg and dynac with a network: under auto, and without a "
                 "horizon; see stop.epochs";
}

const char *unless_tolerance(const void *spec)
{
    return either(either(unless_logits(spec), unless_many_steps(spec)),
                  dynpg_steps_are_sampled(CONFIG(spec)) ? "sampled steps do not know their optimisation error"
                  : UNDER(DYNPG_AUTO)                   ? "auto has its own, which follows epsilon"
                                                        : NULL);
}

const char *unless_approximating(const void *spec)
{
    return either(unless_logits(spec),
                  UNDER(DYNPG_THEORY) ? "the theorems are about tables; use another schedule" : NULL);
}

const char *unless_network(const void *spec) { return VALUES(spec)->network ? NULL : "there is no network"; }

const char *unless_features(const void *spec)
{
    return either(unless_approximating(spec), VALUES(spec)->network ? "the network gives the logits" : NULL);
}

const char *unless_tabular(const void *spec)
{
    return either(unless_logits(spec),
                  VALUES(spec)->features  ? "features cannot give every table; use init.weights or init.std"
                  : VALUES(spec)->network ? "a network cannot give every table; use init.weights or init.std"
                                          : NULL);
}

static bool has_weights(const void *spec) { return VALUES(spec)->features || VALUES(spec)->network; }

const char *unless_weights(const void *spec)
{
    return has_weights(spec) ? NULL
                             : "there are no features and no network; add \"network\": {}, or give a table "
                               "init.logits or init.policy";
}

const char *unless_fitted_critic(const void *spec)
{
    return either(unless_critic(spec), has_weights(spec) ? NULL : "a table's critic takes critic_samples");
}

const char *unless_neural_critic(const void *spec)
{
    return either(unless_network(spec), HAS(DYNPG_FITS_CRITIC) ? NULL : "only dynac fits a critic in each epoch");
}

const char *unless_critic_steps(const void *spec)
{
    if (!HAS(DYNPG_RUNS_CRITIC))
        return unless_neural_critic(spec);
    return either(unless_network(spec),
                  UPDATE(DYNPG_CLIP) && !UNDER(DYNPG_AUTO) ? "the critic takes the actor's steps" : NULL);
}

const char *unless_critic_of_pairs(const void *spec)
{
    return either(unless_critic(spec), VALUES(spec)->network        ? "a network's critic takes critic.draws"
                                       : CONFIG(spec)->critic.draws ? "critic.draws is given"
                                                                    : NULL);
}

const char *unless_entropy(const void *spec)
{
    return CONFIG(spec)->entropy > 0 ? NULL : "entropy is 0, so it is the gap itself";
}

const char *unless_random(const void *spec)
{
    return unless_sampled(spec) && !(CONFIG(spec)->init.std > 0) && !CONFIG(spec)->network.layers
               ? "gradient is exact and there is no init.std and no network, so nothing is random"
               : NULL;
}

const char *unless_keepable(const void *spec)
{
    return either(unless_epochs(spec), CONFIG(spec)->horizon ? "a horizon always keeps them" : NULL);
}

const char *unless_stationary(const void *spec)
{
    return CONFIG(spec)->horizon ? "with a horizon, the optimal actions change with time" : NULL;
}

const char *unless_default_spacing(const void *spec)
{
    return CONFIG(spec)->trace.every ? "trace.every is given" : NULL;
}

/* The configuration as far as it is read. Its tables come later, so one that is given has only a stand-in. */
static DynpgConfig read_so_far(const void *spec)
{
    static const double stand_in = 0;
    DynpgConfig config = *CONFIG(spec);
    if (!config.init.logits && (VALUES(spec)->init_logits || VALUES(spec)->init_policy))
        config.init.logits = &stand_in;
    if (!config.init.weights && VALUES(spec)->init_weights)
        config.init.weights = &stand_in;
    if (!config.features.count && VALUES(spec)->features)
        config.features.count = 1;
    return config;
}

static DynpgConfig chosen(const void *spec, unsigned field)
{
    DynpgConfig config = read_so_far(spec);
    dynpg_config_choose(&config, field);
    return config;
}

double default_gradient(const void *spec) { return chosen(spec, DYNPG_CHOOSE_GRADIENT).gradient; }

double default_optimizer(const void *spec) { return chosen(spec, DYNPG_CHOOSE_OPTIMIZER).optimizer.kind; }

double default_lambda(const void *spec) { return chosen(spec, DYNPG_CHOOSE_LAMBDA).lambda; }

double default_exploration(const void *spec) { return chosen(spec, DYNPG_CHOOSE_EXPLORATION).exploration; }

double default_beta(const void *spec) { return chosen(spec, DYNPG_CHOOSE_BETAS).optimizer.beta; }

double default_beta1(const void *spec) { return chosen(spec, DYNPG_CHOOSE_BETAS).optimizer.beta1; }

double default_beta2(const void *spec) { return chosen(spec, DYNPG_CHOOSE_BETAS).optimizer.beta2; }

double default_actor(const void *spec) { return chosen(spec, DYNPG_CHOOSE_ACTOR).actor; }
double default_update(const void *spec) { return chosen(spec, DYNPG_CHOOSE_UPDATE).update; }
double default_baseline(const void *spec) { return chosen(spec, DYNPG_CHOOSE_BASELINE).baseline; }
double default_carry_over(const void *spec) { return chosen(spec, DYNPG_CHOOSE_CARRY_OVER).carry_over; }
double default_warm_start(const void *spec) { return chosen(spec, DYNPG_CHOOSE_WARM_START).warm_start; }
double default_log_barrier(const void *spec) { return chosen(spec, DYNPG_CHOOSE_LOG_BARRIER).log_barrier; }
double default_paired(const void *spec) { return chosen(spec, DYNPG_CHOOSE_PAIRED).paired; }

const char *unless_baseline(const void *spec)
{
    if (HAS(DYNPG_PLAYS_STREAMS))
        return "this algorithm learns values of its own";
    if (dynpg_values_all_actions(CONFIG(spec)))
        return "each step compares all of a state's actions";
    bool has_own = (is_sampled_auto(spec) && UPDATE(DYNPG_NATURAL) && !dynpg_generalises(CONFIG(spec))) ||
                   UPDATE(DYNPG_GREEDY);
    return either(unless_sampled_steps(spec),
                  has_own ? "greedy, and the natural step of auto, already compare with each batch's mean" : NULL);
}

const char *unless_race(const void *spec)
{
    DynpgConfig config = read_so_far(spec);
    return dynpg_why_no_race(&config);
}

const char *unless_pairable(const void *spec)
{
    return dynpg_generalises(CONFIG(spec)) && HAS(DYNPG_HAS_EPOCHS) ? NULL : unless_race(spec);
}

const char *unless_planned(const void *spec)
{
    bool shares_out = dynpg_generalises(CONFIG(spec)) && HAS(DYNPG_PLAYS_FROZEN) && UNDER(DYNPG_AUTO) &&
                      !CONFIG(spec)->schedule.steps;
    return dynpg_races(CONFIG(spec)) || shares_out || (is_sampled_auto(spec) && !HAS(DYNPG_HAS_EPOCHS))
               ? NULL
               : "only sampled runs under auto have it: those without epochs, and dynpg with carry_over, paired or "
                 "a network";
}

/* Many seeds share a bounded number of points. */
double default_density(const void *spec)
{
    return VALUES(spec)->seeds > 100000 ? 2 : VALUES(spec)->seeds > 10000 ? 8 : 0;
}
