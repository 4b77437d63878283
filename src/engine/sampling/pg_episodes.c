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

/* Returns the next state. The usual case is a stationary table with narrow rows, and rewards without noise. */
ALWAYS_INLINE uint32_t make_move(World world, const PgEpisode *episode, uint32_t state, uint64_t time,
                                 bool is_usual)
{
    /* A word's low half draws the action, and its high half all but decides the outcome. */
    uint64_t word = keyed_word(episode->key, time);
    uint32_t actor_state = is_usual ? state : state + world.first_actor_state;
    uint32_t action = is_usual ? narrow_draw(episode->cdf, state, word << 32)
                               : sampled_softmax_draw(&episode->run->actor.sampled, actor_state, word << 32);
    const uint32_t *range = world.first_transition + world.first_pair[state] + action;
    Outcome outcome = outcome_draw(world.outcomes, range[0], range[1] - range[0], word);
    if (!is_usual && world.reward_std)
        outcome.reward += world.reward_std[outcome.transition] *
                          keyed_normal(episode->key, time, &episode->run->study->simulator.ziggurat);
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

static void play_together(PgEpisode *episodes, size_t count)
{
    const DynpgRun *run = episodes->run;
    if (!sampled_softmax_is_narrow_table(&run->actor.sampled) || run->config->horizon ||
        run->study->mdp->reward_std)
        play(episodes, count, false, true);
    else if (run->study->simulator.mdp->can_end)
        play(episodes, count, true, true);
    else
        play(episodes, count, true, false);
}

enum { DRAFTS = 16 };

struct PgDrafts {
    PgEpisode episodes[DRAFTS];
    Move *moves; /* [DRAFTS][rollout] */
};

bool pg_drafts_help(const DynpgStudy *study)
{
    /* With fewer states, the steps in between would spoil most drafts. */
    enum { FEWEST_STATES_PER_MOVE = 20 };
    return study->trained_mdp->state_count / FEWEST_STATES_PER_MOVE >= study->config.rollout && !study->function;
}

PgDrafts *pg_drafts_allocate(DynpgRun *run)
{
    PgDrafts *drafts = arena_struct(&run->arena, sizeof *drafts);
    if (drafts)
        drafts->moves = arena_scratch(&run->arena, DRAFTS * run->config->rollout, sizeof(Move));
    return drafts;
}

/* The words that the run took last are the episode's, and those before them on the page are the next episodes'. */
static bool take_draft(PgDrafts *drafts, PgEpisode *episode)
{
    DynpgRun *run = episode->run;
    size_t place = run->random->left / 2 % DRAFTS;
    PgEpisode *draft = drafts->episodes + place;
    if (draft->key != episode->key || !draft->length) {
        for (size_t i = 0; i <= place; i++)
            drafts->episodes[i] = pg_episode_of(run, run->random->words + run->random->left - 2 * (place - i),
                                                drafts->moves + i * run->config->rollout);
        play_together(drafts->episodes, place + 1);
    }
    uint32_t changes = 0;
    for (uint64_t t = 0; t < draft->length; t++)
        changes |= draft->moves[t].action ^ sampled_softmax_draw(&run->actor.sampled, draft->moves[t].state,
                                                                 keyed_word(draft->key, t) << 32);
    if (!changes)
        *episode = *draft;
    draft->length = 0;
    return !changes;
}

void pg_episodes_play(PgEpisode *episodes, size_t count, PgDrafts *drafts)
{
    if (count > 1 || !drafts || !take_draft(drafts, episodes))
        play_together(episodes, count);
}
