/* γ = 1 without a horizon: against every deterministic policy of small models, and against closed forms. */
#include "dynpg/analysis.h"
#include "dynpg/plan.h"
#include "engine/fixtures.h"
#include "engine/heap.h"
#include "engine/solve/bellman.h"
#include "engine/solve/ending.h"
#include "engine/solve/evaluator.h"

/* A model that is written row by row, and taken exactly as it is. Episodes start in state 0. */
typedef struct {
    DynpgMdp mdp;
    DynpgSolution *solution;
    uint32_t states_written;
} Sketch;

static Sketch *sketch_new(uint32_t states, size_t most_transitions)
{
    Sketch *sketch = g_new0(Sketch, 1);
    sketch->mdp = (DynpgMdp){.state_count = states,
                             .first_pair = g_new0(uint32_t, states + 1),
                             .first_transition = g_new0(uint32_t, most_transitions + 1),
                             .next = g_new(uint32_t, most_transitions),
                             .probability = g_new(double, most_transitions),
                             .reward = g_new(double, most_transitions),
                             .initial = g_new0(double, states)};
    sketch->mdp.initial[0] = 1;
    return sketch;
}

static void sketch_free(Sketch *sketch)
{
    DynpgMdp *mdp = &sketch->mdp;
    void *arrays[] = {mdp->first_pair,  mdp->first_transition, mdp->next,
                      mdp->probability, mdp->reward,           mdp->initial};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_free(arrays[i]);
    dynpg_mdp_release(mdp);
    dynpg_solution_free(sketch->solution);
    g_free(sketch);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sketch, sketch_free)

typedef struct {
    uint32_t next;
    double probability, reward;
} Outcome;

static void add_action(Sketch *sketch, const Outcome *outcomes, size_t count)
{
    DynpgMdp *mdp = &sketch->mdp;
    for (size_t i = 0; i < count; i++) {
        mdp->next[mdp->transition_count] = outcomes[i].next;
        mdp->probability[mdp->transition_count] = outcomes[i].probability;
        mdp->reward[mdp->transition_count++] = outcomes[i].reward;
    }
    mdp->first_transition[++mdp->pair_count] = mdp->transition_count;
}

#define ACTION(sketch, ...) add_action(sketch, (Outcome[]){__VA_ARGS__}, G_N_ELEMENTS(((Outcome[]){__VA_ARGS__})))

static void end_state(Sketch *sketch) { sketch->mdp.first_pair[++sketch->states_written] = sketch->mdp.pair_count; }

static DynpgStatus sketch_solve(Sketch *sketch)
{
    g_assert_cmpint(dynpg_mdp_prepare(&sketch->mdp), ==, DYNPG_OK);
    return dynpg_solve(&sketch->mdp, 1, 0, NULL, &sketch->solution);
}

static Sketch *solved(Sketch *sketch)
{
    g_assert_cmpint(sketch_solve(sketch), ==, DYNPG_OK);
    return sketch;
}

static double *policy_of(const DynpgMdp *mdp, const uint32_t *actions)
{
    double *policy = g_new0(double, mdp->pair_count);
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            policy[mdp->first_pair[s] + actions[s]] = 1;
    return policy;
}

static double *values_of(const Sketch *sketch, const double *policy, DynpgScore *score)
{
    double *values = g_new(double, sketch->mdp.state_count + 1);
    g_assert_cmpint(dynpg_evaluate(&sketch->mdp, sketch->solution, policy, NULL, values, NULL, score), ==,
                    DYNPG_OK);
    return values;
}

static void assert_greedy_is_optimal(const Sketch *sketch)
{
    DynpgScore score;
    g_autofree double *policy = policy_of(&sketch->mdp, sketch->solution->greedy);
    g_autofree double *values = values_of(sketch, policy, &score);
    for (uint32_t s = 0; s < sketch->mdp.state_count; s++)
        assert_near(values[s], sketch->solution->values[s], 1e-11 * (1 + fabs(values[s])));
}

enum { SMALL = 5 };

/* Quarters and small integers, so that ties are exact and many. Some outcomes have the probability 0. */
static Sketch *small_model(GRand *random)
{
    Sketch *sketch = sketch_new(SMALL, (size_t)SMALL * 9);
    for (uint32_t s = 0; s < SMALL; s++) {
        bool is_absorbing = g_rand_int_range(random, 0, 8) == 0;
        for (int a = g_rand_int_range(random, s == 0, 4); a > 0; a--) {
            Outcome outcomes[2];
            double share = g_rand_int_range(random, 0, 5) / 4.0;
            for (int i = 0; i < 2; i++) {
                uint32_t next = is_absorbing ? s : (uint32_t)g_rand_int_range(random, 0, SMALL + 1);
                int reward = g_rand_boolean(random) ? 0 : g_rand_int_range(random, -2, 2);
                outcomes[i] = (Outcome){next, i ? share : 1 - share, next == SMALL ? reward + 2 : reward};
            }
            add_action(sketch, outcomes, 2);
        }
        end_state(sketch);
    }
    return sketch;
}

/* Sets of states are bits, and the end is bit SMALL. */
static unsigned ends_of(const DynpgMdp *mdp)
{
    unsigned ends = (2U << SMALL) - 1;
    for (uint32_t s = 0; s < SMALL; s++)
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                if (mdp->mean_reward[pair] != 0 || (mdp->probability[t] > 0 && mdp->next[t] != s))
                    ends &= ~(1U << s);
    return ends;
}

typedef struct {
    unsigned reach[SMALL + 1]; /* with the state itself */
    unsigned can_end, ends_surely;
    double values[SMALL]; /* NAN unless it ends for sure */
} Fate;

static Fate fate_of(const DynpgMdp *mdp, const double *policy)
{
    Fate fate = {.reach[SMALL] = 1U << SMALL, .can_end = 1U << SMALL};
    for (int round = 0; round <= SMALL; round++)
        for (uint32_t s = 0; s < SMALL; s++) {
            fate.reach[s] |= 1U << s;
            for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
                for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                    fate.reach[s] |= policy[pair] * mdp->probability[t] > 0 ? fate.reach[mdp->next[t]] : 0;
        }
    unsigned ends = ends_of(mdp);
    for (uint32_t s = 0; s < SMALL; s++)
        fate.can_end |= fate.reach[s] & ends ? 1U << s : 0;
    /* Without their actions, the other states do not make the matrix singular. */
    g_autofree double *stopped = g_new0(double, mdp->pair_count);
    for (uint32_t s = 0; s < SMALL; s++) {
        fate.ends_surely |= fate.reach[s] & ~fate.can_end ? 0 : 1U << s;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
            stopped[pair] = fate.ends_surely & ~ends & 1U << s ? policy[pair] : 0;
    }
    g_autofree double *values = reference_values(mdp, 1, stopped);
    for (uint32_t s = 0; s < SMALL; s++)
        fate.values[s] = fate.ends_surely & 1U << s ? values[s] : NAN;
    return fate;
}

/* False after the last. */
static bool next_policy(const DynpgMdp *mdp, uint32_t *actions)
{
    for (uint32_t s = 0; s < SMALL; s++) {
        if (++actions[s] < mdp->action_count[s])
            return true;
        actions[s] = 0;
    }
    return false;
}

/* What all deterministic policies together say of a model. */
typedef struct {
    double best[SMALL];
    unsigned can_end;
    unsigned repeated, repeated_for_nothing; /* pairs, as bits */
} Truth;

static Truth brute_force(const DynpgMdp *mdp)
{
    Truth truth = {{-INFINITY, -INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    uint32_t actions[SMALL] = {0};
    do {
        g_autofree double *policy = policy_of(mdp, actions);
        Fate fate = fate_of(mdp, policy);
        truth.can_end |= fate.can_end;
        for (uint32_t s = 0; s < SMALL; s++) {
            truth.best[s] = fmax(truth.best[s], fate.values[s]);
            bool recurs = !(fate.can_end & 1U << s), is_free = true;
            for (uint32_t other = 0; recurs && other < SMALL; other++)
                if (fate.reach[s] & 1U << other) {
                    recurs = fate.reach[other] & 1U << s;
                    is_free &= mdp->mean_reward[mdp->first_pair[other] + actions[other]] == 0;
                }
            truth.repeated |= (unsigned)recurs << (mdp->first_pair[s] + actions[s]);
            truth.repeated_for_nothing |= (unsigned)(recurs && is_free) << (mdp->first_pair[s] + actions[s]);
        }
    } while (next_policy(mdp, actions));
    return truth;
}

/* Whether the reason holds of that state and pair. */
static bool is_so(const DynpgMdp *mdp, const Truth *truth, DynpgEndless why)
{
    if (why.kind == DYNPG_CANNOT_END)
        return !(truth->can_end & 1U << why.state);
    if (why.kind == DYNPG_EARNS_FOR_EVER)
        return truth->repeated & 1U << why.pair && mdp->mean_reward[why.pair] > 0;
    return truth->repeated_for_nothing & 1U << why.pair && truth->best[why.state] < -1e-12;
}

static DynpgEndlessKind first_reason(const DynpgMdp *mdp, const Truth *truth)
{
    for (DynpgEndlessKind kind = DYNPG_CANNOT_END; kind <= DYNPG_STAYING_PAYS; kind++)
        for (uint32_t s = 0; s < SMALL; s++)
            for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++)
                if (is_so(mdp, truth, (DynpgEndless){kind, s, pair}))
                    return kind;
    return DYNPG_ENDS;
}

TEST(undiscounted, solves_or_refuses_as_brute_force_does)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    int seen[DYNPG_STAYING_PAYS + 1] = {0};
    for (int m = 0; m < 3000; m++) {
        g_autoptr(Sketch) sketch = small_model(random);
        const DynpgMdp *mdp = &sketch->mdp;
        DynpgStatus status = sketch_solve(sketch);
        Truth truth = brute_force(mdp);
        DynpgEndless why;
        g_assert_cmpint(dynpg_why_endless(mdp, NULL, &why), ==, DYNPG_OK);
        g_assert_cmpint(why.kind, ==, first_reason(mdp, &truth));
        g_assert_cmpint(status, ==, why.kind == DYNPG_ENDS ? DYNPG_OK : DYNPG_ENDLESS);
        seen[why.kind]++;
        if (status != DYNPG_OK) {
            g_assert_true(is_so(mdp, &truth, why));
            g_assert_true(why.pair >= mdp->first_pair[why.state] && why.pair < mdp->first_pair[why.state + 1]);
            continue;
        }
        g_autofree double *greedy = policy_of(mdp, sketch->solution->greedy);
        Fate fate = fate_of(mdp, greedy);
        g_assert_cmpfloat(sketch->solution->error_bound, <, 1e-10);
        for (uint32_t s = 0; s < SMALL; s++) {
            /* The reference rounds too. */
            double rounding = DBL_EPSILON / 2 * fabs(truth.best[s]) + 1e-17;
            assert_near(sketch->solution->values[s], truth.best[s], sketch->solution->error_bound + rounding);
            assert_near(fate.values[s], truth.best[s], 1e-13);
        }
    }
    for (size_t kind = 0; kind < G_N_ELEMENTS(seen); kind++)
        g_assert_cmpint(seen[kind], >, 20);
}

static void assert_near_or_nan(double found, double expected, double tolerance)
{
    if (isnan(expected))
        g_assert_true(isnan(found));
    else
        assert_near(found, expected, tolerance);
}

static void check_evaluation(const Sketch *sketch, const double *policy)
{
    const DynpgMdp *mdp = &sketch->mdp;
    Fate fate = fate_of(mdp, policy);
    double values[SMALL + 1], q[3 * SMALL], gap_max = 0;
    DynpgScore score;
    g_assert_cmpint(dynpg_evaluate(mdp, sketch->solution, policy, NULL, values, q, &score), ==, DYNPG_OK);
    for (uint32_t s = 0; s < SMALL; s++) {
        assert_near_or_nan(values[s], fate.values[s], 1e-11);
        gap_max = fmax(gap_max, sketch->solution->values[s] - fate.values[s]);
    }
    assert_near_or_nan(score.value, fate.values[0], 1e-11);
    assert_near_or_nan(score.gap, sketch->solution->values[0] - fate.values[0], 1e-11);
    assert_near_or_nan(score.gap_max, fate.ends_surely == (1U << SMALL) - 1 ? gap_max : NAN, 1e-11);
    for (uint32_t pair = 0; pair < mdp->pair_count; pair++) {
        double expected = mdp->mean_reward[pair];
        for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
            expected += mdp->probability[t] > 0 ? mdp->probability[t] * values[mdp->next[t]] : 0;
        assert_near_or_nan(q[pair], expected, 1e-11);
    }
}

TEST(undiscounted, a_policy_has_a_value_just_where_it_ends_for_sure)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int m = 0; m < 300; m++) {
        g_autoptr(Sketch) sketch = small_model(random);
        if (sketch_solve(sketch) != DYNPG_OK)
            continue;
        uint32_t actions[SMALL] = {0};
        do {
            g_autofree double *policy = policy_of(&sketch->mdp, actions);
            check_evaluation(sketch, policy);
        } while (next_policy(&sketch->mdp, actions));
        double uniform[3 * SMALL];
        uniform_policy(&sketch->mdp, uniform);
        check_evaluation(sketch, uniform);
    }
}

/* State 0's value by the elimination of Grassmann, Taksar and Heyman, which subtracts nothing. The policy must take
 * every action. With gross, all rewards count as gains. */
static double eliminated_value(const DynpgMdp *mdp, const double *policy, bool is_gross)
{
    enum { REWARD = SMALL + 1 };
    long double rows[SMALL][SMALL + 2] = {0};
    for (uint32_t s = 0; s < SMALL; s++) {
        rows[s][SMALL] = (ends_of(mdp) & 1U << s) != 0;
        for (uint32_t pair = mdp->first_pair[s]; pair < mdp->first_pair[s + 1]; pair++) {
            rows[s][REWARD] += policy[pair] * (is_gross ? fabs(mdp->mean_reward[pair]) : mdp->mean_reward[pair]);
            for (uint32_t t = mdp->first_transition[pair]; t < mdp->first_transition[pair + 1]; t++)
                rows[s][mdp->next[t]] += (long double)policy[pair] * mdp->probability[t];
        }
    }
    for (int last = SMALL - 1; last > 0; last--) {
        long double leaving = rows[last][SMALL];
        for (int other = 0; other < last; other++)
            leaving += rows[last][other];
        for (int s = 0; s < last; s++)
            for (int column = 0; column <= REWARD; column++)
                rows[s][column] +=
                    column < last || column >= SMALL ? rows[s][last] / leaving * rows[last][column] : 0;
    }
    return (double)(rows[0][REWARD] / rows[0][SMALL]);
}

TEST(undiscounted, a_sharp_softmax_never_gets_a_wrong_value)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    int with_value = 0, without = 0;
    for (int m = 0; m < 600; m++) {
        g_autoptr(Sketch) sketch = small_model(random);
        for (int i = sketch_solve(sketch) == DYNPG_OK ? 20 : 0; i > 0; i--) {
            double logits[3 * SMALL];
            for (uint32_t pair = 0; pair < sketch->mdp.pair_count; pair++)
                logits[pair] = g_rand_double(random) * (i % 2 ? 40 : 400);
            g_autofree double *policy = reference_softmax(&sketch->mdp, logits);
            DynpgScore score;
            g_free(values_of(sketch, policy, &score));
            without += isnan(score.value) != 0;
            if (isnan(score.value))
                continue;
            with_value++;
            assert_near(score.value, eliminated_value(&sketch->mdp, policy, false),
                        1e-10 * eliminated_value(&sketch->mdp, policy, true));
        }
    }
    g_assert_cmpint(without, >, 100);
    g_assert_cmpint(with_value, >, 4 * without);
}

TEST(undiscounted, the_scale_of_rewards_does_not_matter)
{
    for (uint32_t seed = 0; seed < 400; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(GRand) same = g_rand_copy(random);
        g_autoptr(Sketch) plain = small_model(random);
        g_autoptr(Sketch) scaled = small_model(same);
        double scale = seed % 2 ? 1e-280 : 1e99;
        for (uint32_t t = 0; t < scaled->mdp.transition_count; t++)
            scaled->mdp.reward[t] *= scale;
        g_assert_cmpint(sketch_solve(plain), ==, sketch_solve(scaled));
        for (uint32_t s = 0; plain->solution && s < SMALL; s++)
            assert_near(scaled->solution->values[s] / scale, plain->solution->values[s], 1e-12);
    }
}

TEST(undiscounted, ties_are_broken_towards_an_end)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    int changed = 0;
    for (int m = 0; m < 1000; m++) {
        g_autoptr(Sketch) sketch = small_model(random);
        const DynpgMdp *mdp = &sketch->mdp;
        if (sketch_solve(sketch) != DYNPG_OK)
            continue;
        double q[3 * SMALL], best[SMALL];
        uint32_t first_best[SMALL];
        bellman_backup(mdp, 1, sketch->solution->values, q, NULL);
        bellman_maximum(mdp, q, best, first_best);
        g_autofree double *policy = policy_of(mdp, first_best);
        Fate before = fate_of(mdp, policy);
        Arena arena = {0};
        Ending ending;
        ending_allocate(&ending, mdp, &arena);
        bool has_changed = ending_break_ties(&ending, q, 1e-12, policy, NULL);
        g_assert_false(ending_break_ties(&ending, q, 1e-12, policy, NULL));
        arena_free(&arena);
        g_assert_true(has_changed == (before.ends_surely != (1U << SMALL) - 1));
        changed += has_changed;
        Fate after = fate_of(mdp, policy);
        for (uint32_t s = 0; s < SMALL; s++) {
            assert_near(after.values[s], sketch->solution->values[s], 1e-11);
            if (mdp->action_count[s] && before.can_end & 1U << s)
                assert_near(policy[mdp->first_pair[s] + first_best[s]], 1, 0);
        }
    }
    g_assert_cmpint(changed, >, 20);
}

static uint32_t neighbour(uint32_t rows, uint32_t columns, uint32_t s, uint32_t way)
{
    uint32_t row = s / columns, column = s % columns;
    const uint32_t neighbours[] = {column ? s - 1 : s, row + 1 < rows ? s + columns : s,
                                   column + 1 < columns ? s + 1 : s, row ? s - columns : s};
    return neighbours[way % 4];
}

/* Gymnasium's. Its holes and goal are absorbing, as toolboxes write them. */
static Sketch *lake(void)
{
    const char *map = "SFFFFHFHFFFHHFFG";
    Sketch *sketch = sketch_new(16, 192);
    for (uint32_t s = 0; s < 16; s++) {
        for (uint32_t a = 0; a < 4; a++) {
            Outcome slips[3];
            for (uint32_t i = 0; i < 3; i++) {
                uint32_t next = map[s] == 'H' || map[s] == 'G' ? s : neighbour(4, 4, s, a + 3 + i);
                slips[i] = (Outcome){next, 1.0 / 3, next == 15 && s != 15};
            }
            add_action(sketch, slips, 3);
        }
        end_state(sketch);
    }
    return solved(sketch);
}

/* The cliff is along the first row, between the start and the goal. */
static Sketch *cliff(void)
{
    Sketch *sketch = sketch_new(48, 192);
    for (uint32_t s = 0; s < 48; s++) {
        for (uint32_t a = 0; a < 4 && (s == 0 || s > 11); a++) {
            uint32_t next = neighbour(4, 12, s, a);
            bool falls = next > 0 && next < 11;
            ACTION(sketch, {falls ? 0 : next, 1, falls ? -100 : -1});
        }
        end_state(sketch);
    }
    return solved(sketch);
}

/* A stake of 0 ties with the best in every state. */
static Sketch *gambler(uint32_t goal, double chance)
{
    Sketch *sketch = sketch_new(goal + 1, (size_t)goal * goal);
    for (uint32_t s = 0; s <= goal; s++) {
        for (uint32_t stake = 0; s > 0 && s < goal && stake <= MIN(s, goal - s); stake++)
            ACTION(sketch, {s + stake, chance, s + stake == goal}, {s - stake, 1 - chance, 0});
        end_state(sketch);
    }
    return solved(sketch);
}

TEST(undiscounted, textbook_models_have_their_known_values)
{
    g_autoptr(Sketch) frozen = lake();
    assert_near(frozen->solution->start_value, 14.0 / 17, 1e-14);
    g_assert_cmpfloat(frozen->solution->episode_length, >, 48);
    g_assert_cmpfloat(frozen->solution->episode_length, <, 70);
    assert_greedy_is_optimal(frozen);

    g_autoptr(Sketch) walk = cliff();
    assert_near(walk->solution->start_value, -13, 0);
    assert_near(walk->solution->episode_length, 14, 0);
    assert_greedy_is_optimal(walk);
    DynpgGapScale scale;
    g_autofree double *uniform = g_new(double, walk->mdp.pair_count);
    uniform_policy(&walk->mdp, uniform);
    g_autofree double *values = reference_values(&walk->mdp, 1, uniform);
    g_assert_cmpint(dynpg_gap_scale(&walk->mdp, walk->solution, 0, NULL, &scale), ==, DYNPG_OK);
    assert_near(scale.uniform_gap, -13 - values[0], 1e-9);
    g_assert_cmpfloat(scale.resolution, <, 1e-10);

    /* Bold play against the odds, and timid play with them. */
    g_autoptr(Sketch) bold = gambler(100, 0.4);
    assert_near(bold->solution->values[25], 0.16, 1e-15);
    assert_near(bold->solution->values[75], 0.64, 1e-15);
    assert_greedy_is_optimal(bold);
    g_autoptr(Sketch) timid = gambler(100, 0.55);
    for (uint32_t s = 1; s < 100; s++)
        assert_near(timid->solution->values[s], (1 - pow(9.0 / 11, s)) / (1 - pow(9.0 / 11, 100)), 1e-13);
    assert_greedy_is_optimal(timid);
}

TEST(undiscounted, a_fair_gamble_earns_nothing)
{
    g_autoptr(Sketch) sketch = sketch_new(1, 3);
    ACTION(sketch, {0, 0.1, 9}, {0, 0.9, -1});
    ACTION(sketch, {1, 1, 2});
    end_state(sketch);
    assert_near(solved(sketch)->solution->start_value, 2, 0);
    g_assert_cmpfloat(sketch->mdp.mean_reward[0], >, 0);
}

/* Either 1 at once, or a little more after going round two states for very long. */
static Sketch *slow_prize(double chance, double prize)
{
    Sketch *sketch = sketch_new(2, 4);
    ACTION(sketch, {2, 1, 1});
    ACTION(sketch, {1, 1 - chance, 0}, {2, chance, prize});
    end_state(sketch);
    ACTION(sketch, {0, 1, 0});
    end_state(sketch);
    return sketch;
}

TEST(undiscounted, the_error_bound_covers_gains_that_only_long_episodes_collect)
{
    for (int bits = 10; bits <= 50; bits += 4) {
        double prize = 1 + ldexp(1, -bits);
        g_autoptr(Sketch) sketch = solved(slow_prize(0x1p-28, prize));
        assert_near(sketch->solution->start_value, prize, sketch->solution->error_bound);
        g_assert_cmpfloat(sketch->solution->error_bound, <, 1e-5);
    }
    g_autoptr(Sketch) beyond = slow_prize(0x1p-40, 2);
    g_assert_cmpint(sketch_solve(beyond), ==, DYNPG_IMPRECISE);
}

/* Putting off the loss is cheap enough for any discount to prefer it. */
TEST(undiscounted, ends_even_if_going_on_costs_almost_nothing)
{
    g_autoptr(Sketch) sketch = sketch_new(1, 2);
    ACTION(sketch, {0, 1, -1e-15});
    ACTION(sketch, {1, 1, -1000});
    end_state(sketch);
    assert_near(solved(sketch)->solution->start_value, -1000, 0);
}

TEST(undiscounted, rare_exits_give_the_right_value_or_none)
{
    /* State 0 ends or enters state 1, which waits, passes to state 2 and back, or ends. */
    g_autoptr(Sketch) sketch = sketch_new(3, 6);
    ACTION(sketch, {3, 1, -1});
    ACTION(sketch, {1, 1, -1});
    end_state(sketch);
    ACTION(sketch, {1, 1, -1});
    ACTION(sketch, {2, 1, -1});
    ACTION(sketch, {3, 1, -1});
    end_state(sketch);
    ACTION(sketch, {1, 1, -1});
    end_state(sketch);
    solved(sketch);
    const double chances[] = {1e-3, 1e-9, 1e-11, 1e-12, 1e-15, 1e-17, 1e-200, 1e-320, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(chances); i++) {
        double rare = chances[i];
        DynpgScore score;
        g_autofree double *waiting = values_of(sketch, (double[]){1 - rare, rare, 1 - rare, 0, rare, 1}, &score);
        assert_near_or_nan(waiting[1] * rare, rare >= 1e-200 ? -1 : NAN, 1e-14);
        assert_near_or_nan(score.value, rare >= 1e-200 ? -2 : rare > 0 ? NAN : -1, 1e-14);
        g_autofree double *circling = values_of(sketch, (double[]){1 - rare, rare, 0, 1 - rare, rare, 1}, &score);
        assert_near_or_nan(circling[1] * rare, rare >= 1e-9 ? rare - 2 : NAN, 1e-13);
        assert_near_or_nan(score.value, rare >= 1e-9 ? rare - 3 : rare > 0 ? NAN : -1, 1e-13);
    }
}

/* Steps cost 1, and slip backwards with the chance 1/4. The last state ends. */
static Sketch *corridor(uint32_t length)
{
    Sketch *sketch = sketch_new(length, 4 * (size_t)length);
    for (uint32_t s = 0; s < length; s++) {
        for (uint32_t a = 0; a < 2; a++)
            ACTION(sketch, {s + 1, a ? 0.25 : 0.75, -1}, {s ? s - 1 : 0, a ? 0.75 : 0.25, -1});
        end_state(sketch);
    }
    return solved(sketch);
}

/* No probability is small, but the way out takes 3ⁿ steps. */
TEST(undiscounted, a_drift_away_from_the_end_gives_the_right_value_or_none)
{
    for (uint32_t length = 2; length < 80; length += 3) {
        g_autoptr(Sketch) sketch = corridor(length);
        g_autofree double *backwards = g_new(double, 2 * (size_t)length);
        for (uint32_t pair = 0; pair < 2 * length; pair++)
            backwards[pair] = pair % 2;
        DynpgScore score;
        g_free(values_of(sketch, backwards, &score));
        double steps = 3 * (pow(3, length) - 1) - 2 * length;
        if (steps < 1e10 || !isnan(score.value))
            assert_near(score.value, -steps, 1e-12 * steps);
    }
}

/* A random graph, which is too large for LU. Each state can wait or move on; the last is absorbing. */
static Sketch *maze(uint32_t states)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    Sketch *sketch = sketch_new(states, 4 * (size_t)states);
    for (uint32_t s = 0; s + 1 < states; s++) {
        Outcome moves[3] = {{s + 1, 0.5, -1}};
        for (int i = 1; i < 3; i++)
            moves[i] = (Outcome){(uint32_t)g_rand_int_range(random, 2, (int)states), 0.25, -1};
        ACTION(sketch, {s, 1, -1});
        add_action(sketch, moves, 3);
        end_state(sketch);
    }
    ACTION(sketch, {states - 1, 1, 0});
    end_state(sketch);
    return solved(sketch);
}

TEST(undiscounted, iteration_keeps_small_values_beside_huge_and_missing_ones)
{
    g_autoptr(Sketch) sketch = maze(3000);
    const double *optimal = sketch->solution->values;
    g_autofree double *policy = policy_of(&sketch->mdp, sketch->solution->greedy);
    /* No other state leads to state 0, and only that one to state 1. Half of the time is spent waiting. */
    for (uint32_t pair = 0; pair + 1 < sketch->mdp.pair_count; pair++)
        policy[pair] = 0.5;
    policy[2] = 1;
    const double chances[] = {1e-12, 1e-200, 0};
    for (size_t i = 0; i < G_N_ELEMENTS(chances); i++) {
        double rare = policy[3] = chances[i];
        DynpgScore score;
        g_autofree double *values = values_of(sketch, policy, &score);
        assert_near_or_nan(rare * score.value, rare > 0 ? -0.5 : NAN, 1e-7);
        for (uint32_t s = 2; s < sketch->mdp.state_count; s++)
            assert_near(values[s], 2 * optimal[s], 1e-8 * fabs(optimal[2]));
    }
}

/* d = μ + dᵀP, but for the absorbing state, where episodes end. */
static void check_visits(const Sketch *sketch, bool uses_lu)
{
    const DynpgMdp *mdp = &sketch->mdp;
    Arena arena = {0};
    MatrixPattern pattern;
    Evaluator evaluator, twin;
    pattern_prepare(&pattern, mdp, NULL, &arena);
    g_assert_true((pattern.cheap_lu != NULL) == uses_lu);
    pattern_transpose(&pattern, &arena);
    evaluator_allocate(&evaluator, &pattern, 1, pattern.entry_count, &arena);
    evaluator_allocate_twin(&twin, &evaluator, &arena);
    double *policy = arena_scratch(&arena, mdp->pair_count, sizeof(double));
    double *visits = arena_scratch(&arena, mdp->state_count, sizeof(double));
    uniform_policy(mdp, policy);
    evaluator_set_policy(&evaluator, policy, NULL);
    g_assert_cmpint(evaluator_visits(uses_lu ? &evaluator : &twin, mdp->initial, visits, NULL), ==, DYNPG_OK);
    g_autofree double *inflow = g_memdup2(mdp->initial, mdp->state_count * sizeof(double));
    for (uint32_t s = 0; s + 1 < mdp->state_count; s++)
        for (uint32_t t = first_of_state(mdp, s); t < first_of_state(mdp, s + 1); t++)
            inflow[mdp->next[t]] += visits[s] * mdp->probability[t] / 2;
    for (uint32_t s = 0; s < mdp->state_count; s++)
        assert_near(visits[s], inflow[s], 1e-11);
    assert_near(visits[mdp->state_count - 1], 1, 1e-8);

    policy[0] = 1;
    policy[1] = 0;
    evaluator_set_policy(&evaluator, policy, NULL);
    evaluator_follow(&twin);
    g_assert_cmpint(evaluator_visits(uses_lu ? &evaluator : &twin, mdp->initial, visits, NULL), ==, DYNPG_OK);
    g_assert_true(isnan(visits[0]));
    evaluator_release(&evaluator);
    evaluator_release(&twin);
    pattern_release(&pattern);
    arena_free(&arena);
}

TEST(undiscounted, visits_balance)
{
    g_autoptr(Sketch) small = maze(30);
    g_autoptr(Sketch) large = maze(3000);
    check_visits(small, true);
    check_visits(large, false);
}

/* Two rails with free steps between them. Dropping the steps along them would take a round for each rung. */
static Sketch *ladder(uint32_t rungs)
{
    uint32_t states = 2 * rungs;
    Sketch *sketch = sketch_new(states, 3 * (size_t)states);
    for (uint32_t s = 0; s < states; s++) {
        ACTION(sketch, {s ^ 1, 1, 0});
        ACTION(sketch, {MIN(s + 2, states), 0.75, s + 2 >= states}, {s < 2 ? states : s - 2, 0.25, 0});
        end_state(sketch);
    }
    return solved(sketch);
}

static bool count_down(void *context)
{
    int *polls = context;
    return --*polls < 0;
}

TEST(undiscounted, a_long_model_takes_few_passes_and_can_be_interrupted)
{
    g_autoptr(Sketch) sketch = ladder(3000);
    assert_near(sketch->solution->start_value, 2.0 / 3, 1e-13);
    DynpgSolution *solution;
    int left = INT_MAX;
    DynpgHost host = {&left, .interrupted = count_down};
    g_assert_cmpint(dynpg_solve(&sketch->mdp, 1, 0, &host, &solution), ==, DYNPG_OK);
    dynpg_solution_free(solution);
    int polls = INT_MAX - left;
    /* A round for each rung would poll six times for each. */
    g_assert_cmpint(polls, <, 2 * 3000);
    for (int patience = 0; patience < polls - 20; patience += 1 + polls / 12) {
        left = patience;
        g_assert_cmpint(dynpg_solve(&sketch->mdp, 1, 0, &host, &solution), ==, DYNPG_INTERRUPTED);
        g_assert_null(solution);
    }
}

TEST(undiscounted, stays_within_the_forecasts_of_memory)
{
    Sketch *sketches[] = {lake(), cliff(), gambler(100, 0.55), maze(3000), ladder(3000)};
    for (size_t i = 0; i < G_N_ELEMENTS(sketches); i++) {
        g_autoptr(Sketch) sketch = sketches[i];
        DynpgSolution *solution;
        DynpgGapScale scale;
        heap_watch();
        g_assert_cmpint(dynpg_solve(&sketch->mdp, 1, 0, NULL, &solution), ==, DYNPG_OK);
        g_assert_cmpfloat(heap_peak(), <=, dynpg_estimate_solve(&sketch->mdp, 1, 0).bytes);
        heap_watch();
        g_assert_cmpint(dynpg_gap_scale(&sketch->mdp, solution, 0, NULL, &scale), ==, DYNPG_OK);
        g_assert_cmpfloat(heap_peak(), <=, dynpg_estimate_evaluation_bytes(&sketch->mdp));
        dynpg_solution_free(solution);
    }
}

TEST(undiscounted, the_decomposition_has_errors_but_no_bounds)
{
    g_autoptr(Sketch) sketch = cliff();
    g_autofree double *policy = policy_of(&sketch->mdp, (uint32_t[48]){0});
    DynpgDecomposition *decomposition = dynpg_decomposition_create(&sketch->mdp, sketch->solution);
    DynpgErrors errors;
    g_assert_cmpint(dynpg_decomposition_add(decomposition, policy, NULL, &errors), ==, DYNPG_OK);
    dynpg_decomposition_free(decomposition);
    assert_near(errors.measured[DYNPG_TRUNCATION], 14, 0);
    g_assert_true(isnan(errors.measured[DYNPG_STATIONARY]) && isnan(errors.measured[DYNPG_OVERALL]));
    for (int term = 0; term < DYNPG_TERMS; term++)
        g_assert_true(isnan(errors.bound[term]));
    DynpgScore score;
    g_assert_cmpint(dynpg_evaluate_loop(&sketch->mdp, sketch->solution, policy, 1, NULL, &score), ==,
                    DYNPG_INVALID);
}

/* Backward induction stays for 1000 epochs. Meanwhile the start has a gap of 0, and the other state none. */
TEST(undiscounted, a_run_has_not_converged_while_a_state_has_no_value)
{
    g_autoptr(Model) model = model_from("{'states': 3, 'initial': [1, 0, 0], 'transitions': [[0, 0, 2, 1, 1], "
                                        "[1, 0, 1, 1, -1], [1, 1, 2, 1, -1000.5]]}");
    DynpgConfig config = {DYNPG_VALUE_ITERATION, .gamma = 1, .stop = {.epochs = 10, .converged = true}};
    g_autoptr(Trial) trial = trial_run(model, config, 1);
    g_assert_cmpint(dynpg_run_stop_reason(trial->run), !=, DYNPG_STOP_CONVERGED);
    assert_near(trial->result.point[DYNPG_GAP], 0, 0);
    g_assert_true(isnan(trial->result.point[DYNPG_GAP_MAX]) && isnan(trial->result.values[1]));
}
