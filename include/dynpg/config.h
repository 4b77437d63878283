/* What a run does: everything that decides its result, except the MDP and the seed. Set gamma and epsilon; any
 * other field that is left at zero selects the plain algorithm. Arrays are the caller's, and must outlive every use
 * of the configuration. */
#ifndef DYNPG_CONFIG_H
#define DYNPG_CONFIG_H

#include "dynpg/algorithm.h"
#include "dynpg/mdp.h"

DYNPG_BEGIN_PUBLIC

typedef enum { DYNPG_EXACT, DYNPG_SAMPLED } DynpgGradient;
typedef enum {
    DYNPG_AUTO,
    DYNPG_CONSTANT,
    DYNPG_HORIZON,
    DYNPG_THEORY,
    DYNPG_POWER,
    DYNPG_GEOMETRIC,
    DYNPG_LIST,
} DynpgScheduleKind;
typedef enum { DYNPG_OVERALL_ERROR, DYNPG_VALUE_ERROR } DynpgGuarantee;
typedef enum {
    DYNPG_PLAIN,
    DYNPG_NATURAL,
    DYNPG_PROJECTED,
    DYNPG_GREEDY,
    DYNPG_CLIP,
    DYNPG_TRUST_REGION,
} DynpgUpdate;
typedef enum { DYNPG_SGD, DYNPG_MOMENTUM, DYNPG_ADAM } DynpgOptimizerKind;
extern const char *const dynpg_update_names[], *const dynpg_optimizer_names[]; /* each closed by NULL */
typedef enum { DYNPG_SAMPLED_ACTOR, DYNPG_EXPECTED_ACTOR } DynpgActor;
typedef enum { DYNPG_RETURNED, DYNPG_CURRENT } DynpgTracedPolicy;

typedef struct {
    DynpgScheduleKind kind;
    double step_size;
    uint64_t steps;       /* per epoch; also under auto, where steps are sampled */
    double tolerance;     /* an epoch of exact steps ends early at this optimisation error */
    DynpgGuarantee error; /* theory: Theorem D.8 or D.6 */
    double delta;         /* theory with sampled gradients: Theorem D.14 */
    /* For sampled runs under the auto schedule: the budget that they plan for, and in DynPG how many epochs share
     * it. */
    uint64_t epochs, interactions;
    /* Step n has the size step_size·(n + 1)^−power, or step_size·ratio^n. It counts from 0, within its epoch. */
    double power, ratio;
    /* list: by epoch, or without epochs step_sizes by step. The last entry repeats. */
    const double *step_sizes;
    const uint64_t *epoch_steps;
    size_t step_size_count, epoch_step_count;
    double longest_move; /* of θ, in the line search of exact PG under auto */
} DynpgSchedule;

typedef struct {
    DynpgOptimizerKind kind;
    double beta;              /* momentum */
    double beta1, beta2, eps; /* Adam */
} DynpgOptimizer;

/* The first rule that is met ends the run. Zero means no such rule. */
typedef struct {
    uint64_t epochs, steps, interactions;
    double seconds;
    bool converged;
} DynpgStop;

enum { DYNPG_MAX_WATCHED = 32 };

typedef struct {
    uint64_t every;   /* the spacing of points, or 0 for one that widens as the run grows */
    uint64_t density; /* without every: the points per doubling of the run's length */
    DynpgTracedPolicy policy;
    /* Each adds columns, in this order. */
    bool entropy;                                       /* of the policy, averaged over μ */
    bool optimal_probability;                           /* the least that any state gives to its optimal actions */
    uint32_t watched_count, watched[DYNPG_MAX_WATCHED]; /* pairs */
    /* The columns of these two come before the watched pairs'. */
    bool gradient_norm;   /* ‖g‖₂ of the exact gradient */
    bool regularised_gap; /* V*_τ(ρ) − V_τ^π(ρ) */
} DynpgTrace;

/* Where θ starts, in every epoch. */
typedef struct {
    const double *logits;  /* [pairs] */
    double std;            /* or normal draws from the run's seed */
    const double *weights; /* [dynpg_weight_count] */
} DynpgInit;

/* Φ in compressed rows, one row per pair, in rising order of the features: logits are Φw. */
typedef struct {
    uint32_t count; /* 0 for a tabular policy */
    const uint32_t *first_entry, *feature;
    const double *value;
} DynpgFeatures;

enum { DYNPG_MAX_LAYERS = 9, DYNPG_MAX_WIDTH = 1024, DYNPG_MAX_WEIGHTS = 1 << 24 };
typedef enum { DYNPG_TANH, DYNPG_RELU } DynpgActivation;

/* A multilayer perceptron from a state's observation to a logit for each action label. */
typedef struct {
    uint32_t layers;                       /* with the last, which gives the logits; 0 without a network */
    uint32_t hidden[DYNPG_MAX_LAYERS - 1]; /* the outputs of the others */
    DynpgActivation activation;
} DynpgNetwork;

/* How sampled DynAC with a network or features fits each epoch's critic. */
typedef struct {
    uint64_t draws; /* from μ and uniform actions; 0 for critic_samples draws of each pair */
    uint64_t steps; /* of Adam, for a network */
    double step_size;
} DynpgCritic;

typedef struct {
    DynpgAlgorithm algorithm;
    DynpgGradient gradient;
    double gamma;
    double epsilon;           /* how near to optimal counts as converged */
    uint64_t horizon;         /* 0 for an infinite one */
    const double *train_from; /* [states]: weights of μ, or NULL for uniform */
    DynpgSchedule schedule;
    DynpgUpdate update;
    DynpgActor actor;
    double entropy;     /* τ: training adds −τ·log π(a|s) to every reward */
    bool baseline;      /* subtracts from a return the mean of the earlier ones from its state */
    bool warm_start;    /* each epoch starts from the last one's θ */
    bool keep_policies; /* Λ; always so with a horizon */
    DynpgInit init;
    DynpgFeatures features;
    uint64_t batch;          /* episodes, draws or interactions per step */
    uint64_t rollout;        /* the most interactions in an episode */
    uint64_t critic_samples; /* sampled DynAC: draws per pair for each critic */
    DynpgStop stop;
    DynpgTrace trace;
    /* For sampled DynPG under the auto schedule. With either of these the run races: it takes no batch, and samples
     * mostly the actions that could still be their state's best. */
    bool carry_over; /* each epoch goes on from the evidence of the earlier ones */
    bool paired;     /* the episodes of a state's actions share their random numbers */

    DynpgOptimizer optimizer;
    /* The clip update: ratios count within 1 ± clip, and a batch is gone through passes times, in minibatches of so
     * many draws. Without minibatch, all draws are one. */
    double clip;
    uint64_t passes, minibatch;
    double kl; /* the trust region's size */

    uint64_t streams; /* episodes that are played side by side */
    /* Actor-critic. Without max_gradient_norm, gradients are not shortened. */
    double lambda, entropy_bonus, max_gradient_norm;
    double exploration; /* Q-learning's chance of a random action */

    /* For γ = 1 without a horizon: what defaults take for 1/(1−γ). A study takes the solution's if it is 0. */
    double episode_length;

    DynpgNetwork network;
    DynpgCritic critic;
    double log_barrier; /* the weight of the mean of log π(·|s) in each step's objective, beside the advantages'
                           size */
} DynpgConfig;

/* Writes the size of the network's input and of each layer's output, which are layers + 1 numbers. */
void dynpg_layer_sizes(const DynpgNetwork *network, const DynpgMdp *mdp, uint32_t *sizes);

/* 0 for a table, and with features their count. A network has, layer after layer, weights[inputs][outputs] and
 * then bias[outputs]. They take observations as they are, not standardised. */
uint64_t dynpg_weight_count(const DynpgConfig *config, const DynpgMdp *mdp);

/* Whether the logits come from features or a network, and not from a table. */
static inline bool dynpg_has_weights(const DynpgConfig *config)
{
    return config->features.count || config->network.layers;
}

/* γ; or at γ = 1, the discount that looks as far ahead as episodes are long. */
static inline double dynpg_effective_gamma(const DynpgConfig *config)
{
    return config->gamma == 1 && config->episode_length > 0 ? 1 - 1 / config->episode_length : config->gamma;
}

static inline double dynpg_discount_gap(const DynpgConfig *config) { return 1 - dynpg_effective_gamma(config); }

/* Why the configuration cannot run on the MDP, or NULL if it can. The text names the field, and is never to be
 * freed. Functions that return no status take only configurations without a flaw. */
const char *dynpg_config_flaw(const DynpgConfig *config, const DynpgMdp *mdp);

/* The version of the numerics of the configured algorithm and kind of gradient. Results are bit for bit the same
 * wherever this number and the processor architecture are the same. */
unsigned dynpg_numerics_version(const DynpgConfig *config);

static inline bool dynpg_has(const DynpgConfig *config, DynpgTrait trait)
{
    return dynpg_algorithm_has(config->algorithm, trait);
}

/* Whether the algorithm has logits; value and policy iteration and Q-learning have none. */
static inline bool dynpg_has_logits(const DynpgConfig *config) { return dynpg_has(config, DYNPG_HAS_LOGITS); }

/* Whether a sampled run relies on its network or features to generalise, so that its training never goes through
 * all states. */
static inline bool dynpg_generalises(const DynpgConfig *config)
{
    return config->gradient == DYNPG_SAMPLED && (config->network.layers || config->critic.draws);
}

/* Whether a start state teaches a function that generalises about all its actions, and not one that π_θ draws. */
static inline bool dynpg_values_all_actions(const DynpgConfig *config)
{
    return dynpg_generalises(config) && dynpg_has(config, DYNPG_HAS_EPOCHS) &&
           (dynpg_has(config, DYNPG_FITS_CRITIC) ? config->actor == DYNPG_EXPECTED_ACTOR : config->paired);
}

static inline bool dynpg_races(const DynpgConfig *config)
{
    return (config->carry_over || config->paired) && !dynpg_generalises(config);
}

/* Why the configuration can take neither carry_over nor paired, or NULL if it can. */
const char *dynpg_why_no_race(const DynpgConfig *config);

/* Whether θ moves by sampled gradients. If not, it moves by their expectation under exact values or a critic. */
bool dynpg_steps_are_sampled(const DynpgConfig *config);

/* Whether the schedule's step sizes mean anything. The greedy and trust-region updates find their own. */
bool dynpg_takes_step_size(const DynpgConfig *config);

/* Whether the auto schedule finds exact step sizes by a line search, unless each state can take its own. */
bool dynpg_searches_line(const DynpgConfig *config);

/* Whether log_barrier applies. */
static inline bool dynpg_takes_barrier(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_AUTO && (config->network.layers || dynpg_generalises(config)) &&
           !dynpg_searches_line(config);
}

/* Whether auto starts from schedule.step_size, and shrinks it; unless it searches a line. */
static inline bool dynpg_anneals_step_size(const DynpgConfig *config)
{
    return config->network.layers && config->schedule.kind == DYNPG_AUTO &&
           (config->update == DYNPG_PLAIN || config->update == DYNPG_CLIP);
}

/* Whether its steps reach every state, whatever train_from is. */
bool dynpg_trains_everywhere(const DynpgConfig *config);

/* The fields in which zero is a valid choice, so that dynpg_config_complete cannot tell that they were left out.
 * The server chooses them where a job's spec omits them. */
enum {
    DYNPG_CHOOSE_ACTOR = 1,
    DYNPG_CHOOSE_UPDATE = 2,
    DYNPG_CHOOSE_BASELINE = 4,
    DYNPG_CHOOSE_CARRY_OVER = 8,
    DYNPG_CHOOSE_PAIRED = 16,
    DYNPG_CHOOSE_GRADIENT = 32,
    DYNPG_CHOOSE_OPTIMIZER = 64, /* its kind */
    DYNPG_CHOOSE_BETAS = 128,
    DYNPG_CHOOSE_LAMBDA = 256,
    DYNPG_CHOOSE_EXPLORATION = 512,
    DYNPG_CHOOSE_WARM_START = 1024,
    DYNPG_CHOOSE_LOG_BARRIER = 2048,
    DYNPG_CHOOSE_ALL = 0xFFFF,
};

/* Gives the selected fields the server's defaults, which depend on the rest of the configuration. Fields that do
 * not apply stay as they are. */
void dynpg_config_choose(DynpgConfig *config, unsigned fields);

/* Replaces each other zero that the run cannot do with, such as of steps, batch, rollout, clip or eps, and an empty
 * stop, by a value that suits the MDP. */
void dynpg_config_complete(DynpgConfig *config, const DynpgMdp *mdp);

/* The positions at which a run is measured: the multiples of spacing, which doubles whenever the position reaches
 * 2·density times it. */
typedef struct {
    uint64_t spacing, density;
    bool counts_epochs; /* otherwise steps for exact gradients, and interactions for sampled ones */
} DynpgGrid;

/* Where the trace of a complete configuration has its points. */
DynpgGrid dynpg_trace_grid(const DynpgConfig *config, const DynpgMdp *mdp);

/* The first grid position after the given one. */
uint64_t dynpg_grid_next(const DynpgGrid *grid, uint64_t position);

DYNPG_END_PUBLIC

#endif
