#include "engine/sampling/pg_episodes.h"

#include "engine/numeric.h"

enum { MOST_EPISODES = 8, MOST_MOVES_AHEAD = 4096, SHORT_EPISODE = 6 };

struct PgEpisodes {
    uint32_t count, taken;
    uint64_t played_at;       /* the step whose policy played them */
    uint64_t moved, replayed; /* in the episodes taken */
    uint64_t lengths[MOST_EPISODES];
    Move moves[]; /* [episodes][rollout + 1] */
};

static uint32_t most_episodes(const DynpgConfig *config)
{
    return (uint32_t)fewer(MOST_MOVES_AHEAD / config->rollout + 1, MOST_EPISODES);
}

static size_t episodes_size(const DynpgConfig *config)
{
    return sizeof(PgEpisodes) + most_episodes(config) * (config->rollout + 1) * sizeof(Move);
}

PgEpisodes *pg_episodes_allocate(DynpgRun *run)
{
    /* With one episode at a time, none is under way when the run is saved, so scratch memory will do. */
    if (most_episodes(run->config) == 1)
        return arena_scratch(&run->arena, 1, episodes_size(run->config));
    return arena_state(&run->arena, 1, episodes_size(run->config));
}

/* Plays episodes to their ends, each from the move at this time, whose state and word are set. */
ALWAYS_INLINE void play(PgEpisodes *episodes, DynpgRun *run, uint32_t first, uint32_t count, uint64_t time,
                        PgBlocks blocks)
{
    const Simulator *simulator = &run->study->simulator;
    const DynpgMdp mdp = *run->study->mdp;
    const uint64_t rollout = run->config->rollout;
    uint32_t going_on[MOST_EPISODES];
    for (uint32_t i = 0; i < count; i++)
        episodes->lengths[going_on[i] = first + i] = rollout;
    for (; count && time < rollout; time++) {
        if (run->config->network.layers) {
            uint32_t states[MOST_EPISODES];
            for (uint32_t i = 0; i < count; i++)
                states[i] = episodes->moves[going_on[i] * (rollout + 1) + time].state;
            sampled_softmax_update(&run->actor.sampled, states, count);
        }
        const uint64_t *words = random_take(run->random, 2 * (size_t)count);
        for (uint32_t i = count; i-- > 0; words += 2) {
            Move *move = episodes->moves + going_on[i] * (rollout + 1) + time;
            uint32_t state = move->state,
                     action =
                         sampled_softmax_draw(&run->actor.sampled, pg_actor_state(blocks, state, time), move->word);
            uint32_t next, transition = simulator_move(
                               simulator, mdp.first_transition + mdp.first_pair[state] + action, words[0], &next);
            move->action = action;
            move->transition = transition;
            move[1].state = next;
            move[1].word = words[1];
            if (mdp.can_end && !mdp.action_count[next]) {
                episodes->lengths[going_on[i]] = time + 1;
                going_on[i] = going_on[--count];
            }
        }
    }
}

/* Playing ahead does not pay for short episodes, nor where much is played again. */
static uint32_t next_count(const PgEpisodes *episodes, const DynpgConfig *config)
{
    if (episodes->moved <= (uint64_t)SHORT_EPISODE * episodes->count || most_episodes(config) == 1)
        return 1;
    return 3 * episodes->replayed > episodes->moved ? (episodes->count + 1) / 2
                                                    : (uint32_t)fewer(episodes->count + 1, most_episodes(config));
}

ALWAYS_INLINE void play_ahead(PgEpisodes *episodes, DynpgRun *run, PgBlocks blocks)
{
    uint32_t count = episodes->count = next_count(episodes, run->config);
    episodes->taken = 0;
    episodes->moved = episodes->replayed = 0;
    episodes->played_at = run->at->steps;
    const uint64_t *words = random_take(run->random, 2 * (size_t)count);
    for (size_t i = 0; i < count; i++) {
        Move *move = episodes->moves + i * (run->config->rollout + 1);
        move->state = simulator_start(&run->study->simulator, words[2 * i]);
        move->word = words[2 * i + 1];
    }
    if (count == 1)
        play(episodes, run, 0, 1, 0, blocks);
    else
        play(episodes, run, 0, count, 0, blocks);
}

ALWAYS_INLINE const Move *take_next(PgEpisodes *episodes, DynpgRun *run, uint64_t *length, PgBlocks blocks)
{
    if (episodes->taken == episodes->count)
        play_ahead(episodes, run, blocks);
    uint32_t episode = episodes->taken++;
    const Move *moves = episodes->moves + episode * (run->config->rollout + 1);
    uint64_t played = episodes->lengths[episode], kept = episodes->played_at == run->at->steps ? played : 0;
    while (kept < played &&
           sampled_softmax_draw(&run->actor.sampled, pg_actor_state(blocks, moves[kept].state, kept),
                                moves[kept].word) == moves[kept].action)
        kept++;
    if (kept < played)
        play(episodes, run, episode, 1, kept, blocks);
    *length = episodes->lengths[episode];
    episodes->moved += *length;
    episodes->replayed += *length - kept;
    return moves;
}

const Move *pg_episodes_next(PgEpisodes *episodes, DynpgRun *run, uint64_t *length)
{
    /* Passing a constant makes the compiler specialise the loops for a stationary policy. */
    return run->config->horizon ? take_next(episodes, run, length, pg_blocks(run))
                                : take_next(episodes, run, length, (PgBlocks){0});
}
