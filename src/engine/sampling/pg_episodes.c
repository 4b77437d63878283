#include "engine/sampling/pg_episodes.h"

#include "engine/sampling/outcome_table.h"

void pg_episodes_prepare(DynpgStudy *study) { study->own = outcome_table_build(&study->simulator, &study->arena); }

/* What the episodes of a study share. */
typedef struct {
    const OutcomeEntry *outcomes;
    const uint32_t *first_pair, *first_transition;
    const double *reward_std;
    uint32_t first_actor_state; /* at the time under way */
    bool updates;               /* whether a function's outputs are brought up to date on the way */
} World;

/* Returns the next state. The usual case is a stationary table with narrow rows, and rewards without noise. */
ALWAYS_INLINE uint32_t make_move(World world, const PgEpisode *episode, uint32_t state, uint64_t time,
                                 bool is_usual)
{
    /* A word's low half draws the action, and its high half all but decides the outcome. */
    uint64_t word = keyed_word(episode->key, time);
    uint32_t actor_state = is_usual ? state : state + world.first_actor_state;
    const SampledSoftmax *sampled = &episode->run->actor.sampled;
    uint32_t action = is_usual        ? narrow_draw(episode->cdf, state, word << 32)
                      : world.updates ? sampled_softmax_draw(sampled, actor_state, word << 32)
                                      : sampled_softmax_draw_as_cached(sampled, actor_state, word << 32);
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

/* From this time on. */
ALWAYS_INLINE void play(PgEpisode *episodes, size_t count, uint64_t time, bool updates, bool is_usual, bool can_end)
{
    const DynpgRun *run = episodes->run;
    const DynpgMdp *mdp = run->study->simulator.mdp;
    const uint32_t *action_count = mdp->action_count;
    const uint32_t states_per_time = run->config->horizon ? mdp->state_count : 0;
    World world = {run->study->own,
                   mdp->first_pair,
                   mdp->first_transition,
                   mdp->reward_std,
                   run->mdp->state_count - mdp->state_count - (uint32_t)time * states_per_time,
                   updates};
    PgEpisode *under_way[MOST_PG_EPISODES];
    for (size_t i = 0; i < count; i++)
        under_way[i] = episodes + i;
    const uint64_t rollout = run->config->rollout;
    for (; count > 1 && time < rollout; time++, world.first_actor_state -= states_per_time) {
        if (!is_usual && updates && run->config->network.layers)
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

static void play_together(PgEpisode *episodes, size_t count, uint64_t time, bool updates)
{
    const DynpgRun *run = episodes->run;
    const DynpgMdp *mdp = run->study->simulator.mdp;
    if (updates || run->actor.sampled.softmaxes.width != HALF_BLOCK || run->config->horizon || mdp->reward_std)
        play(episodes, count, time, updates, false, true);
    else if (mdp->can_end)
        play(episodes, count, time, false, true, true);
    else
        play(episodes, count, time, false, true, false);
}

enum { DRAFTS = 16 };

struct PgDrafts {
    PgEpisode episodes[DRAFTS];
    Move *moves; /* [DRAFTS][rollout] */
};

bool pg_drafts_help(const DynpgStudy *study)
{
    /* With fewer states, the steps in between would spoil most drafts. */
    enum { FEWEST_STATES_PER_MOVE = 10 };
    return study->function || study->trained_mdp->state_count / FEWEST_STATES_PER_MOVE >= study->config.rollout;
}

PgDrafts *pg_drafts_allocate(DynpgRun *run)
{
    PgDrafts *drafts = arena_struct(&run->arena, sizeof *drafts);
    if (drafts)
        drafts->moves = arena_scratch(&run->arena, DRAFTS * run->config->rollout, sizeof(Move));
    return drafts;
}

/* A function computes many states for much less than each on its own. */
static void update_states_of(const PgEpisode *draft)
{
    enum { AT_ONCE = 64 };
    for (uint64_t first = 0; first < draft->length; first += AT_ONCE) {
        uint32_t states[AT_ONCE];
        size_t count = fewer(draft->length - first, AT_ONCE);
        for (size_t i = 0; i < count; i++)
            states[i] = draft->moves[first + i].state;
        sampled_softmax_update(&draft->run->actor.sampled, states, count);
    }
}

/* The words that the run took last are the episode's, and those before them on the page are the next episodes'. */
static void play_from_draft(PgDrafts *drafts, PgEpisode *episode)
{
    DynpgRun *run = episode->run;
    size_t place = run->random->left / 2 % DRAFTS;
    PgEpisode *draft = drafts->episodes + place;
    if (draft->key != episode->key || !draft->length) {
        for (size_t i = 0; i <= place; i++)
            drafts->episodes[i] = pg_episode_of(run, run->random->words + run->random->left - 2 * (place - i),
                                                drafts->moves + i * run->config->rollout);
        play_together(drafts->episodes, place + 1, 0, false);
    }
    if (run->study->function)
        update_states_of(draft);
    *episode = *draft;
    draft->length = 0;
    const Move *moves = episode->moves;
    uint64_t kept = 0;
    while (kept < episode->length &&
           moves[kept].action == sampled_softmax_draw_as_cached(&run->actor.sampled, moves[kept].state,
                                                                keyed_word(episode->key, kept) << 32))
        kept++;
    if (kept == episode->length)
        return;
    episode->state = moves[kept].state % run->study->mdp->state_count;
    play_together(episode, 1, kept, run->study->function);
}

void pg_episodes_play(PgEpisode *episodes, size_t count, PgDrafts *drafts)
{
    if (count == 1 && drafts)
        play_from_draft(drafts, episodes);
    else
        play_together(episodes, count, 0, episodes->run->study->function);
}
