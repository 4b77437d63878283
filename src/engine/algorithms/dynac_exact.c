/* Algorithm 2. A critic stands in for Λ, so memory does not grow with the epochs. */
#include "engine/algorithms/epoch.h"
#include "engine/numeric.h"
#include "engine/policies/features.h"

enum { DRAWS_AT_ONCE = 1024, TARGETS_AT_ONCE = RANDOM_WORDS / 8 };

/* How far the sampled critic of the coming epoch is. */
typedef struct {
    uint32_t pair;
    uint64_t draws;
    double sum, variance;
} Fitting;

typedef struct {
    ValueTables tables; /* q is the critic; values is Σ_b π_{h−1}(b|s)·Q_old(s,b) */
    Fitting *fitting;
    double *workspace; /* for least squares on features */
} Critic;

static void allocate(DynpgRun *run)
{
    Critic *critic = run->own = arena_struct(&run->arena, sizeof *critic);
    if (!critic)
        return;
    value_tables_allocate(&critic->tables, run);
    critic->fitting = arena_state(&run->arena, 1, sizeof(Fitting));
    if (run->config->features.count)
        critic->workspace =
            arena_scratch(&run->arena, 2 * (size_t)run->mdp->pair_count + 3 * (size_t)run->config->features.count,
                          sizeof(double));
}

static inline double target_of(const DynpgRun *run, const double *values, uint32_t transition)
{
    return run->mdp->reward[transition] + run->config->gamma * values[run->mdp->next[transition]];
}

static void draw_targets(DynpgRun *run, const double *values, Fitting *fitting)
{
    const DynpgMdp *mdp = run->mdp;
    size_t count = fewer(run->config->critic_samples - fitting->draws, TARGETS_AT_ONCE);
    const uint64_t *words = random_take(run->random, count);
    uint32_t first = mdp->first_transition[fitting->pair],
             outcomes = mdp->first_transition[fitting->pair + 1] - first;
    const Alias *table = run->study->simulator.outcomes + first;
    double sum = 0, variance = 0, targets[TARGETS_AT_ONCE];
    /* Where there are fewer outcomes than draws, each one's target is worked out once. */
    bool is_tabled = outcomes <= count;
    for (uint32_t i = 0; is_tabled && i < outcomes; i++)
        targets[i] = target_of(run, values, first + i);
    for (size_t i = 0; i < count; i++) {
        uint32_t outcome = alias_draw(table, outcomes, words[i]);
        sum += is_tabled ? targets[outcome] : target_of(run, values, first + outcome);
        if (mdp->reward_std)
            variance += mdp->reward_std[first + outcome] * mdp->reward_std[first + outcome];
    }
    *fitting = (Fitting){fitting->pair, fitting->draws + count, fitting->sum + sum, fitting->variance + variance};
    run->work += 5 + 2 * count;
}

/* Q(s,a) ← the mean of r + γ·V(s′) over fresh draws. False if the work ran out first. */
static bool fit_by_draws(DynpgRun *run, Critic *critic, Allowance allowance)
{
    Fitting *fitting = critic->fitting;
    uint64_t samples = run->config->critic_samples;
    do {
        draw_targets(run, critic->tables.values, fitting);
        if (fitting->draws < samples)
            continue;
        double noise = simulator_noise(&run->study->simulator, run->random, fitting->variance);
        critic->tables.q[fitting->pair] = (fitting->sum + noise) / (double)samples;
        *fitting = (Fitting){.pair = fitting->pair + 1};
        if (fitting->pair == run->mdp->pair_count) {
            fitting->pair = 0;
            run->at->interactions += samples * run->mdp->pair_count;
            return true;
        }
    } while (run->work < allowance.work);
    return false;
}

/* Sample S ~ μ and A ~ π_θ, then θ += η_h·Q(S,A)·∇log π_θ(A|S). */
static DynpgStatus ascend_by_draws(DynpgRun *run, const double *q, Allowance allowance)
{
    const Position *at = run->at;
    do {
        uint64_t count =
            fewer(defers_steps(run) ? fewer(at->steps_left, allowance.steps - at->steps) : at->batch - at->draws,
                  DRAWS_AT_ONCE);
        for (uint64_t i = 0; i < count; i++) {
            const uint64_t *words = random_take(run->random, 2);
            uint32_t state = simulator_start(&run->study->simulator, words[0]);
            if (defers_steps(run) && run->sampled.softmaxes.changed_rows[state] && !settle_steps(run))
                return DYNPG_DIVERGED;
            uint32_t action = sampled_softmax_draw(&run->sampled, state, words[1]);
            sampled_softmax_add_gradient(
                &run->sampled, state, action,
                q[run->mdp->first_pair[state] + action] + sampled_softmax_bonus(&run->sampled, state, action), 1);
        }
        if (!count_draws(run, count, 0))
            return DYNPG_DIVERGED;
    } while (!epoch_is_over(run) && may_go_on(run, allowance));
    return settle_steps(run) ? DYNPG_OK : DYNPG_DIVERGED;
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Critic *critic = run->own;
    double *q = critic->tables.q;
    DynpgStatus status = DYNPG_OK;

    /* Train the critic on the last actor and the last critic; then initialise θ₀. */
    if (!run->at->in_epoch) {
        if (run->config->gradient == DYNPG_EXACT)
            value_tables_back_up(&critic->tables, run);
        else if (!fit_by_draws(run, critic, allowance))
            return DYNPG_OK;
        if (run->weights)
            run->work += features_project(&run->config->features, run->mdp->pair_count, q, critic->workspace);
        status = epoch_begin(run, q);
    }

    /* Train the actor on the critic. */
    if (status == DYNPG_OK)
        status = dynpg_steps_are_sampled(run->config) ? ascend_by_draws(run, q, allowance)
                                                      : epoch_ascend(run, q, allowance);
    if (status != DYNPG_OK || !epoch_is_over(run))
        return status;
    status = epoch_end(run);
    value_tables_advance(&critic->tables, run);
    return status;
}

const Method exact_dynac_method = {.numerics = 1, .has_epochs = true, .allocate = allocate, .train = train};
const Method sampled_dynac_method = {.numerics = 1, .has_epochs = true, .allocate = allocate, .train = train};
