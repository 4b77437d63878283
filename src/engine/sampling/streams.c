#include "engine/sampling/streams.h"

#include "engine/sampling/outcome_table.h"

enum { STREAMS_AT_ONCE = RANDOM_WORDS / 8 };

void streams_prepare(DynpgStudy *study) { study->own = outcome_table_build(&study->simulator, &study->arena); }

/* The usual case is a table with narrow rows, and rewards without noise or entropy. */
ALWAYS_INLINE void interact(Stream *streams, size_t count, DynpgRun *run, const double *values, Played played,
                            bool is_usual)
{
    const DynpgMdp *mdp = run->mdp;
    const SampledSoftmax *sampled = &run->actor.sampled;
    const uint32_t *first_pair = mdp->first_pair, *first_transition = mdp->first_transition,
                   *first_slot = sampled->softmaxes.first_slot;
    const double *cdfs = sampled->softmaxes.cdf;
    const OutcomeEntry *outcomes = run->study->own;
    const double gamma = run->config->gamma;
    uint32_t transitions[STREAMS_AT_ONCE];
    for (size_t i = 0; i < count; i++)
        if (!streams[i].left || (mdp->can_end && !mdp->action_count[streams[i].state]))
            streams[i] = (Stream){simulator_start(&run->study->simulator, random_word(run->random)),
                                  (uint32_t)run->config->rollout};
    uint32_t states[STREAMS_AT_ONCE];
    for (size_t i = 0; !is_usual && i < count; i++)
        states[i] = streams[i].state;
    if (!is_usual && sampled->version)
        sampled_softmax_update(sampled, states, count);
    /* A word's low half draws the action, and its high half all but decides the outcome. */
    const uint64_t *words = random_take(run->random, count);
    /* Each stage is a loop of its own, so that a processor has many streams' loads under way at once. */
    uint32_t pairs[STREAMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        uint32_t state = played.draws[i].state = streams[i].state;
        uint32_t action = is_usual ? narrow_draw(cdfs, state, words[i] << 32)
                                   : sampled_softmax_draw(sampled, state, words[i] << 32);
        pairs[i] = first_pair[state] + action;
        played.draws[i].slot = first_slot[state] + action;
    }
    OutcomePick picks[STREAMS_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        const uint32_t *range = first_transition + pairs[i];
        picks[i] = outcome_pick(outcomes, range[0], range[1] - range[0], words[i]);
        __builtin_prefetch(picks[i].entry);
    }
    for (size_t i = 0; i < count; i++) {
        Outcome outcome = outcome_resolve(outcomes, first_transition[pairs[i]], picks[i]);
        if (!is_usual)
            transitions[i] = outcome.transition;
        played.draws[i].term = outcome.reward + gamma * values[outcome.next] - values[streams[i].state];
        if (!is_usual && played.next) {
            played.draws[i].term = outcome.reward;
            played.next[i] = outcome.next;
        }
        streams[i].state = outcome.next;
        played.goes_on[i] = --streams[i].left > 0;
    }
    for (size_t i = 0; mdp->can_end && i < count; i++)
        played.goes_on[i] &= mdp->action_count[streams[i].state] > 0;
    for (size_t i = 0; !is_usual && i < count; i++) {
        Draw *draw = played.draws + i;
        if (mdp->reward_std && mdp->reward_std[transitions[i]] > 0)
            draw->term +=
                mdp->reward_std[transitions[i]] * random_normal(run->random, &run->study->simulator.ziggurat);
        draw->term += sampled_softmax_bonus(sampled, draw->state, draw->slot - first_slot[draw->state]);
    }
}

void streams_play(Stream *streams, DynpgRun *run, uint64_t times, const double *values, Played played)
{
    const SampledSoftmax *sampled = &run->actor.sampled;
    bool is_usual = !sampled->function && sampled->softmaxes.width == HALF_BLOCK && !run->mdp->reward_std &&
                    !(run->config->entropy > 0);
    for (uint64_t time = 0; time < times; time++)
        for (size_t first = 0, count; first < run->config->streams; first += count) {
            count = fewer(run->config->streams - first, STREAMS_AT_ONCE);
            if (is_usual)
                interact(streams + first, count, run, values, played, true);
            else
                interact(streams + first, count, run, values, played, false);
            played = played_from(played, count);
        }
}
