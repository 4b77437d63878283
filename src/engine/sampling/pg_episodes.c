#include "engine/sampling/pg_episodes.h"

#include "engine/sampling/outcome_table.h"

void pg_episodes_prepare(DynpgStudy *study) { study->own = outcome_table_build(&study->simulator, &study->arena); }

/* What the episodes of a study share. */
typedef struct {
    const OutcomeEntry *outcomes;
    const uint32_t *first_pair, *first_transition;
    const double *reward_std;
    uint32_t first_actor_state; /* at the time under way */
} World;

/* Returns the next state. The usual case is a stationary table with narrow rows, and rewards without noise or
 * entropy. */
ALWAYS_INLINE uint32_t make_move(World world, const PgEpisode *episode, uint32_t state, uint64_t time,
                                 bool is_usual)
{
    const SampledSoftmax *sampled = &episode->run->actor.sampled;
    /* A word's low half draws the action, and its high half all but decides the outcome. */
    uint64_t word = keyed_word(episode->key, time);
    uint32_t actor_state = is_usual ? state : state + world.first_actor_state;
    uint32_t action = is_usual ? narrow_draw(episode->cdf, state, word << 32)
                               : sampled_softmax_draw(sampled, actor_state, word << 32);
    const uint32_t *range = world.first_transition + world.first_pair[state] + action;
    Outcome outcome = outcome_draw(world.outcomes, range[0], range[1] - range[0], word);
    if (!is_usual && world.reward_std && world.reward_std[outcome.transition] > 0)
        outcome.reward += world.reward_std[outcome.transition] *
                          random_normal(episode->run->random, &episode->run->study->simulator.ziggurat);
    if (!is_usual)
        outcome.reward += sampled_softmax_bonus(sampled, actor_state, action);
    episode->moves[time] = (Move){actor_state, action, outcome.reward};
    return outcome.next;
}

/* A network computes many states for little more than one. */
static void look_ahead(PgEpisode *const *episodes, size_t count, uint32_t first_actor_state)
{
    uint32_t states[MOST_EPISODES_OF_RUN];
    for (size_t i = 0; i < count; i++)
        states[i] = episodes[i]->state + first_actor_state;
    sampled_softmax_update(&episodes[0]->run->actor.sampled, states, count);
}

ALWAYS_INLINE void play(PgEpisode *episodes, size_t count, bool is_usual, bool can_end)
{
    const DynpgRun *run = episodes->run;
    const DynpgMdp *mdp = run->study->simulator.mdp;
    const uint32_t *action_count = mdp->action_count;
    const uint32_t states_per_time = run->config->horizon ? mdp->state_count : 0;
    World world = {run->study->own, mdp->first_pair, mdp->first_transition, mdp->reward_std,
                   run->mdp->state_count - mdp->state_count};
    PgEpisode *under_way[MOST_PG_EPISODES];
    for (size_t i = 0; i < count; i++)
        under_way[i] = episodes + i;
    uint64_t time = 0;
    const uint64_t rollout = run->config->rollout;
    for (; count > 1 && time < rollout; time++, world.first_actor_state -= states_per_time) {
        if (!is_usual && run->config->network.layers)
            look_ahead(under_way, count, world.first_actor_state);
        size_t going_on = 0;
        for (size_t i = 0; i < count; i++) {
            PgEpisode *episode = under_way[i];
            episode->state = make_move(world, episode, episode->state, time, is_usual);
            if (can_end) {
                episode->length = time + 1;
                under_way[going_on] = episode;
                going_on += action_count[episode->state] > 0;
            }
        }
        count = can_end ? going_on : count;
    }
    if (count != 1)
        return;
    /* On its own, an episode is quicker with its state in a register. */
    PgEpisode last = *under_way[0];
    for (; time < rollout && (!can_end || action_count[last.state]); world.first_actor_state -= states_per_time)
        last.state = make_move(world, &last, last.state, time++, is_usual);
    under_way[0]->length = time;
}

void pg_episodes_play(PgEpisode *episodes, size_t count)
{
    const DynpgRun *run = episodes->run;
    const DynpgMdp *mdp = run->study->simulator.mdp;
    bool is_usual = sampled_softmax_is_narrow_table(&run->actor.sampled) && !run->config->horizon &&
                    !mdp->reward_std && !(run->config->entropy > 0);
    if (!is_usual)
        play(episodes, count, false, true);
    else if (mdp->can_end)
        play(episodes, count, true, true);
    else
        play(episodes, count, true, false);
}
