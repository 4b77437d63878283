/* Vanilla PG from episodes (REINFORCE): θ += η·Σ_t γ^t·G_t·∇log π(a_t|s_t). */
#include "engine/method.h"

typedef struct {
    uint32_t state, action;
    double reward, discount;
} Move;

static void allocate(DynpgRun *run) { run->own = arena_scratch(&run->arena, run->config->rollout, sizeof(Move)); }

/* Returns the episode's length. */
static uint64_t play(DynpgRun *run, Move *moves)
{
    const Simulator *simulator = &run->study->simulator;
    const DynpgMdp *mdp = run->mdp;
    uint32_t state = simulator_start(simulator, random_word(run->random));
    uint64_t length = 0;
    double discount = 1;
    do {
        const uint64_t *words = random_take(run->random, 2);
        uint32_t action = learner_draw(&run->learner, state, words[0]);
        uint32_t t = simulator_transition(simulator, mdp->first_pair[state] + action, words[1]);
        double noise = mdp->reward_std ? mdp->reward_std[t] * random_normal(run->random, &simulator->ziggurat) : 0;
        moves[length++] =
            (Move){state, action, mdp->reward[t] + noise + learner_bonus(&run->learner, state, action), discount};
        discount *= run->config->gamma;
        state = mdp->next[t];
    } while (length < run->config->rollout && mdp->action_count[state]);
    return length;
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Move *moves = run->own;
    if (!run->at->batch) {
        run->at->batch = run->config->batch;
        learner_begin(&run->learner, run->config->schedule.step_size / (double)run->config->batch);
    }
    do {
        uint64_t length = play(run, moves);
        double gain = 0;
        for (uint64_t t = length; t-- > 0;) {
            gain = moves[t].reward + run->config->gamma * gain;
            learner_credit(&run->learner, moves[t].state, moves[t].action, gain, moves[t].discount);
        }
        if (!count_draw(run, length) || !settle_steps(run))
            return DYNPG_DIVERGED;
    } while (may_go_on(run, allowance));
    return DYNPG_OK;
}

const Method sampled_pg_method = {.allocate = allocate, .train = train};
