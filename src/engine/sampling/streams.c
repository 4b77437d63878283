#include "engine/sampling/streams.h"

enum { STREAMS_AT_ONCE = RANDOM_WORDS / 8 };

ALWAYS_INLINE void interact(Stream *streams, size_t count, DynpgRun *run, const SampledSoftmax *sampled,
                            Interaction *played)
{
    const DynpgMdp mdp = *run->mdp;
    const Simulator *simulator = &run->study->simulator;
    for (size_t i = 0; i < count; i++)
        if (!streams[i].left)
            streams[i] =
                (Stream){simulator_start(simulator, random_word(run->random)), (uint32_t)run->config->rollout};
    const uint64_t *words = random_take(run->random, 2 * count);
    uint32_t transitions[STREAMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        uint32_t state = streams[i].state, action = sampled_softmax_draw(sampled, state, words[2 * i]), next;
        uint32_t transition = transitions[i] = simulator_move(
            simulator, mdp.first_transition + mdp.first_pair[state] + action, words[2 * i + 1], &next);
        uint32_t left = mdp.action_count[next] ? streams[i].left - 1 : 0;
        streams[i] = (Stream){next, left};
        played[i] = (Interaction){state, sampled->softmaxes.first_slot[state] + action, next, left > 0,
                                  mdp.reward[transition]};
    }
    for (size_t i = 0; mdp.reward_std && i < count; i++)
        if (mdp.reward_std[transitions[i]] > 0)
            played[i].reward += mdp.reward_std[transitions[i]] * random_normal(run->random, &simulator->ziggurat);
    for (size_t i = 0; run->config->entropy > 0 && i < count; i++)
        played[i].reward += sampled_softmax_bonus(sampled, played[i].state,
                                                  played[i].slot - sampled->softmaxes.first_slot[played[i].state]);
}

void streams_play(Stream *streams, DynpgRun *run, uint64_t times, Interaction *played)
{
    size_t count = run->config->streams;
    for (uint64_t time = 0; time < times; time++, played += count)
        for (size_t first = 0; first < count; first += STREAMS_AT_ONCE)
            interact(streams + first, fewer(count - first, STREAMS_AT_ONCE), run, &run->actor.sampled,
                     played + first);
}
