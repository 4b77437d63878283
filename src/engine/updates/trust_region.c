/* TRPO's step: the natural direction, scaled to a mean KL divergence of kl by the divergence's curvature, and
 * shrunk until the surrogate gains and the true divergence holds. */
#include "engine/policies/function_ascent.h"
#include "engine/policies/sampled_actor.h"
#include "engine/updates/step_size.h"

/* A curved function must be computed anew for each. */
enum { MOST_TRIES = 200, MOST_CURVED_TRIES = 20 };

/* Whether a step of this size is acceptable. */
typedef bool Test(const void *context, double size, double kl);

/* The curvature is that of the mean divergence along a direction whose largest entry is about 1. Returns 0 if no
 * step passes. */
static double find_size(double curvature, double kl, double largest, int most_tries, Test *passes,
                        const void *context)
{
    const double shrinkage = 0.8;
    double size = smaller(sqrt(2 * kl / curvature), largest);
    for (int tries = 0; tries < most_tries; tries++) {
        if (passes(context, size, kl))
            return size;
        size *= shrinkage;
    }
    return 0;
}

/* Differences below one part in this of the advantages are rounding, and must not become a step. */
static const double largest_size = 1e12;

typedef struct {
    DynpgRun *run;
    ExactSoftmax *softmax;
    double entropy, total_share, unit;
} Table;

static double pass_over(const Table *table, RegionPass pass, double size)
{
    table->run->work += exact_softmax_step_work(table->softmax->layout);
    return exact_softmax_region(
        table->softmax, &(RegionStep){pass, size, table->unit, table->entropy, table->run->actor.update_state},
        table->run->host);
}

/* On a table, a step along the advantages always gains. */
static bool holds_on_table(const void *table, double size, double kl)
{
    return pass_over(table, REGION_DIVERGENCE, size) <= kl * ((const Table *)table)->total_share;
}

/* The kernel's reaches. */
static void *allocate(DynpgRun *run)
{
    return arena_scratch(&run->arena, run->study->block_layout.row_count, sizeof(double[BLOCK]));
}

static void pose_table(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective)
{
    exact_softmax_pose(softmax, objective->q, objective->shares, 1, run->host);
}

static BanditOutcome ascend_table(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective, uint64_t steps)
{
    Table table = {run, softmax, objective->entropy,
                   .unit = max_norm(objective->q, run->mdp->pair_count) + objective->entropy};
    for (uint32_t s = 0; s < run->mdp->state_count; s++)
        table.total_share += run->mdp->action_count[s] ? objective->shares[s] : 0;
    table.unit = larger(table.unit, DBL_MIN);
    BanditOutcome outcome = {0};
    for (double curvature = pass_over(&table, REGION_CURVATURE, 0); !outcome.diverged; outcome.steps++) {
        outcome.settled = objective->is_adaptive && exact_softmax_error(softmax) <= objective->tolerance;
        if (outcome.settled || outcome.steps == fewer(steps, MOST_STEPS_AT_ONCE))
            break;
        double size = find_size(curvature / table.total_share, run->config->kl, largest_size, MOST_TRIES,
                                holds_on_table, &table);
        curvature = pass_over(&table, REGION_MOVE, size);
        outcome.diverged = isnan(curvature);
    }
    return outcome;
}

static bool holds_on_ray(const void *ray, double size, double kl)
{
    RayPoint point = ray_measure(ray, size);
    return point.gain >= 0 && point.divergence <= kl;
}

/* The step along a ray. A function cannot hold single logits back, so none may fall further than a table's would.
 */
static double size_on_ray(const DynpgRun *run, const Ray *ray, double kl)
{
    if (!(ray->length > 0))
        return 0;
    return find_size(ray_curvature(ray), kl, run->actor.function.kind ? LONGEST_FALL : largest_size,
                     ray_is_curved(ray) ? MOST_CURVED_TRIES : MOST_TRIES, holds_on_ray, ray);
}

static BanditOutcome ascend_function(DynpgRun *run, ExactSoftmax *softmax, const Objective *objective,
                                     uint64_t steps)
{
    (void)steps;
    Ray ray = function_ray(run, softmax, objective);
    if (ray.was_interrupted)
        return (BanditOutcome){.interrupted = true};
    double size = size_on_ray(run, &ray, run->config->kl);
    bool has_settled = objective->is_adaptive && ray_measure(&ray, size).gain <= objective->tolerance;
    return (BanditOutcome){1, has_settled,
                           !function_move(run, softmax, run->actor.function.parameters, &ray, size)};
}

static void direction(DynpgRun *run, const Objective *objective, const double *policy, double *advantages)
{
    advantages_of(run->mdp, policy, objective->q, advantages);
}

/* An action's advantage is its mean return less its state's, or 0 if it was not drawn. Counts are used as numbers,
 * since a branch on them could not be predicted. */
static void estimate_advantages(const SampledSoftmax sampled, double *slopes)
{
    const uint32_t *first_pair = sampled.mdp->first_pair;
    for (const uint32_t *state = sampled.touched, *end = state + sampled.counters->touched_count; state < end;
         state++) {
        uint32_t first = first_pair[*state], actions = first_pair[*state + 1] - first;
        double *term = sampled.term + sampled.softmaxes.first_slot[*state], all_terms = 0, all_draws = 0;
        const double *draws = sampled.draws + sampled.softmaxes.first_slot[*state];
        for (uint32_t a = 0; a < actions; a++) {
            all_terms += term[a];
            all_draws += draws[a];
        }
        /* In this form the only action that was drawn gets exactly 0. */
        double inverse = 1 / (all_draws + DBL_MIN);
        for (uint32_t a = 0; a < actions; a++) {
            slopes[first + a] = (term[a] * all_draws - all_terms * draws[a]) * inverse;
            term[a] = slopes[first + a] / (draws[a] + DBL_MIN);
        }
    }
}

static Ray drawn_ray(DynpgRun *run)
{
    if (dynpg_generalises(run->config))
        return sampled_actor_gradient_ray(run);
    estimate_advantages(run->actor.sampled, run->actor.ray_room.slopes);
    return sampled_actor_ray(run);
}

static bool step(DynpgRun *run)
{
    Ray ray = drawn_ray(run);
    sampled_actor_move(run, &ray, size_on_ray(run, &ray, sampled_kl(run)));
    return false;
}

const Update trust_region_update = {
    .allocate = allocate,
    .on_table = &(const ExactAscent){pose_table, ascend_table},
    .on_function = &(const ExactAscent){.ascend = ascend_function},
    .direction = direction,
    .step = step,
};
