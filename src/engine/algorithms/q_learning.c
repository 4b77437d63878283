/* Q-learning (Watkins, 1989): Q(s,a) += α·(r + γ·max_b Q(s′,b) − Q(s,a)) after each interaction, from Q = 0. The
 * streams take turns on one table, so that an interaction need not wait for the one before. */
#include "engine/algorithms/q_learning.h"

#include "engine/algorithms/defaults.h"
#include "engine/sampling/outcome_table.h"
#include "engine/updates/visit_schedule.h"

enum { USUAL_STREAMS = 16, SHORT_ROLLOUT = 20 };

typedef struct {
    uint64_t state;
    uint64_t left; /* interactions until it starts again */
} Stream;

/* An interaction takes its word from the page by its number, so it does not matter where a call ends. */
typedef struct {
    uint64_t words[RANDOM_WORDS];
    double cooling; /* under auto: what a visit adds to its pair's 1/α */
} Page;

typedef struct {
    QTable table;
    Stream *streams;
    Page *page;
    VisitSchedule schedule; /* unless it is auto or constant */
    double cooling_growth;  /* from page to page */
} QLearning;

/* Under auto, α starts at 1. While values have yet to travel along the horizon it falls slowly, as in the rescaled
 * linear rule 1/(1 + (1−γ)·n). By the end of the budget it falls like 1/n, which averages the noise away. */
static double first_cooling(const DynpgConfig *config) { return dynpg_discount_gap(config) / 4; }

/* Without a discount, a loop that pays nothing keeps the largest value that noise ever gave it, and the greedy
 * policy would stay in it. So auto leaves out a step that stays put for nothing, which changes neither V* nor the
 * optimal actions, and charges a little for other unpaid steps. */
static bool guards_against_loops(const DynpgConfig *config)
{
    return config->schedule.kind == DYNPG_AUTO && config->gamma == 1;
}

/* Over a whole episode, about a tenth of the value and a hundredth of the largest reward. */
static double unpaid_charge(const DynpgRun *run, double value)
{
    return dynpg_discount_gap(run->config) / 10 * (fabs(value) + run->mdp->largest_reward / 10);
}

static void allocate(DynpgRun *run)
{
    const DynpgConfig *config = run->config;
    QLearning *learning = run->own = arena_struct(&run->arena, sizeof *learning);
    if (!learning)
        return;
    learning->table = q_table_allocate(run->mdp, &run->arena);
    learning->streams = arena_state(&run->arena, config->streams, sizeof(Stream));
    learning->page = arena_state(&run->arena, 1, sizeof(Page));
    if (config->schedule.kind == DYNPG_AUTO)
        learning->cooling_growth =
            stable_pow(first_cooling(config), -RANDOM_WORDS / (double)config->schedule.interactions);
    else if (config->schedule.kind != DYNPG_CONSTANT)
        learning->schedule = visit_schedule_make(config, &run->arena);
}

static DynpgStatus initialise(DynpgRun *run)
{
    QLearning *learning = run->own;
    double step_size = run->config->schedule.kind == DYNPG_AUTO ? 1 : schedule_step_size(run->config, 0);
    q_table_initialise(learning->table, run->mdp, step_size, run->random);
    learning->page->cooling = first_cooling(run->config);
    return DYNPG_OK;
}

static void turn_page(DynpgRun *run)
{
    QLearning *learning = run->own;
    kernels->random(run->seed, run->random->pages++, learning->page->words);
    learning->page->cooling = smaller(learning->page->cooling * learning->cooling_growth, 1);
}

/* Inlined, it would take registers from the loop. */
static __attribute__((noinline)) void restart(DynpgRun *run, Stream *stream)
{
    *stream = (Stream){simulator_start(&run->study->simulator, random_word(run->random)), run->config->rollout};
}

/* The next interactions, within the page. is_plain rules out noise, and the guard against loops. */
ALWAYS_INLINE void interact(DynpgRun *run, uint64_t count, DynpgScheduleKind kind, bool is_plain)
{
    QLearning *learning = run->own;
    const DynpgConfig *config = run->config;
    const QTable table = learning->table;
    const OutcomeEntry *outcomes = run->study->own;
    const double *reward_std = is_plain ? NULL : run->mdp->reward_std;
    const double gamma = config->gamma, cooling = learning->page->cooling;
    const bool is_guarded = !is_plain && guards_against_loops(config);
    const Exploration exploration = exploration_of(config->exploration);
    const uint64_t *word = learning->page->words + run->at->steps % RANDOM_WORDS, *end = word + count;
    for (uint64_t turn = run->at->steps % config->streams; word < end; turn = 0) {
        const uint64_t *round_end = word + fewer(config->streams - turn, (uint64_t)(end - word));
        for (Stream *stream = learning->streams + turn; word < round_end; stream++, word++) {
            if (__builtin_expect(!stream->left || !table.states[stream->state].action_count, false))
                restart(run, stream);
            /* The word's low half draws the action. Its high half all but decides the outcome: the low one can
             * shift a chance by 2⁻³² for each of the pair's transitions. */
            QState *state = &table.states[stream->state];
            QPair *pair = q_table_act(table, state, exploration, (uint32_t)*word);
            Outcome outcome = outcome_draw(outcomes, pair->first_transition, pair->transition_count, *word);
            stream->state = outcome.next;
            stream->left--;

            double reward = outcome.reward;
            if (reward_std && reward_std[outcome.transition] > 0)
                reward +=
                    reward_std[outcome.transition] * random_normal(run->random, &run->study->simulator.ziggurat);
            if (is_guarded && reward == 0) {
                if (&table.states[outcome.next] == state)
                    continue;
                reward = -unpaid_charge(run, table.states[outcome.next].value);
            }

            double target = reward + gamma * table.states[outcome.next].value, alpha = pair->step_size;
            if (kind == DYNPG_AUTO)
                pair->step_size = alpha / (1 + cooling * alpha);
            else if (kind != DYNPG_CONSTANT)
                pair->step_size = visit_schedule_next(&learning->schedule, ++pair->visits, alpha);
            if (!q_table_set(table, state, pair, pair->value + alpha * (target - pair->value)))
                run->work += q_table_rank(table, state, run->random);
        }
    }
}

/* More as the model outgrows the caches. */
static double interaction_nanoseconds(const DynpgMdp *mdp)
{
    return 6 + smaller(mdp->transition_count / 25000.0, 60);
}

static DynpgStatus train(DynpgRun *run, Allowance allowance)
{
    Position *at = run->at;
    DynpgScheduleKind kind = run->config->schedule.kind;
    bool is_plain = !run->mdp->reward_std && !guards_against_loops(run->config);
    uint64_t last = fewer(allowance.steps, allowance.interactions);
    do {
        if (at->steps % RANDOM_WORDS == 0)
            turn_page(run);
        uint64_t count = fewer(RANDOM_WORDS - at->steps % RANDOM_WORDS, last > at->steps ? last - at->steps : 1);
        if (is_plain && kind == DYNPG_AUTO)
            interact(run, count, DYNPG_AUTO, true);
        else if (is_plain && kind == DYNPG_CONSTANT)
            interact(run, count, DYNPG_CONSTANT, true);
        else
            interact(run, count, kind, false);
        at->interactions = at->steps += count;
        run->work += (uint64_t)interaction_nanoseconds(run->mdp) * count;
    } while (may_go_on(run, allowance));
    return DYNPG_OK;
}

QTable q_learning_table(const DynpgRun *run) { return ((const QLearning *)run->own)->table; }

static void policy(DynpgRun *run, double *probabilities)
{
    q_table_policy(q_learning_table(run), run->mdp, probabilities);
}

/* Where every state is a start, short episodes spread the visits evenly. Otherwise episodes must reach the rest. */
static uint64_t default_rollout(const DynpgConfig *config, const DynpgMdp *mdp)
{
    for (uint32_t s = 0; config->train_from && s < mdp->state_count; s++)
        if (mdp->action_count[s] && !(config->train_from[s] > 0))
            return time_to_decay(dynpg_effective_gamma(config), 1e-4);
    return SHORT_ROLLOUT;
}

static DynpgStop complete(DynpgConfig *config, const DynpgMdp *mdp)
{
    double budget = budget_of(config, mdp, 200 * depth_of(config), MOST_INTERACTIONS);
    if (config->schedule.interactions)
        budget = (double)config->schedule.interactions;
    else if (config->stop.steps)
        budget = smaller((double)config->stop.steps, config->stop.interactions ? budget : INFINITY);
    if (config->schedule.kind == DYNPG_AUTO)
        config->schedule.interactions = (uint64_t)budget;
    if (!config->rollout)
        config->rollout = default_rollout(config, mdp);
    /* Each stream should have time for some whole episodes. */
    if (!config->streams)
        config->streams = fewer(count_from(budget / (10 * (double)config->rollout)), USUAL_STREAMS);
    return (DynpgStop){.interactions = (uint64_t)budget};
}

static Cost cost(const DynpgConfig *config, const DynpgMdp *mdp, Stretch stretch)
{
    (void)config;
    return (Cost){stretch.steps, stretch.steps, stretch.steps * interaction_nanoseconds(mdp)};
}

static void prepare(DynpgStudy *study) { study->own = outcome_table_build(&study->simulator, &study->arena); }

static const Method *method(const DynpgConfig *config)
{
    (void)config;
    static const ActorKind greedy_actor = {.initialise = initialise, .policy = policy};
    static const Method method = {
        .numerics = 2,
        .actor = &greedy_actor,
        .complete = complete,
        .cost = cost,
        .allocate = allocate,
        .train = train,
        .prepare = prepare,
    };
    return &method;
}

static const char *flaw(const DynpgConfig *config)
{
    const DynpgSchedule *schedule = &config->schedule;
    if (!(config->exploration >= 0 && config->exploration <= 1))
        return "exploration: is a probability, so it must be from 0 to 1";
    if (schedule->kind == DYNPG_LIST) {
        if (max_norm(schedule->step_sizes, schedule->step_size_count) > 1)
            return "schedule.step_sizes: above 1, Q would move past its target; each must be at most 1";
    } else if (schedule->kind != DYNPG_AUTO && schedule->step_size > 1) {
        return "schedule.step_size: above 1, Q would move past its target; it must be at most 1";
    }
    if (schedule->kind == DYNPG_GEOMETRIC && schedule->ratio > 1)
        return "schedule.ratio: step sizes would grow above 1, where Q moves past its target; it must be at most 1";
    return NULL;
}

/* The greedy policy is what is returned, so random actions cost nothing, and auto takes many. 0.1 is the
 * textbooks'. */
static void choose(DynpgConfig *config, unsigned fields)
{
    if (fields & DYNPG_CHOOSE_EXPLORATION)
        config->exploration = config->schedule.kind == DYNPG_AUTO ? 0.8 : 0.1;
}

const Algorithm q_learning_algorithm = {
    .title = "Q-learning",
    .traits = TRAIT(DYNPG_HAS_SCHEDULE) | TRAIT(DYNPG_CAN_SAMPLE) | TRAIT(DYNPG_PLAYS_ROLLOUTS) |
              TRAIT(DYNPG_PLAYS_STREAMS) | TRAIT(DYNPG_EXPLORES),
    .method = method,
    .flaw = flaw,
    .choose = choose,
};
