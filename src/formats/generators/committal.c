/* The paper's example (Appendix B): from state 2, a noisy gamble that loses on average lures a learner away
 * from a path that pays. */
#include "formats/generators/generator.h"

typedef struct {
    uint64_t gambles;
    double gamble_mean, gamble_std;
} Params;

static const Field params[] = {
    {"gambles", FIELD_COUNT, offsetof(Params, gambles), "The number of actions of state 1.", 1, 1e6,
     .fallback = 300},
    {"gamble_mean", FIELD_NUMBER, offsetof(Params, gamble_mean), "The mean reward of each of them.", -1e9, 1e9,
     .fallback = -0.3},
    {"gamble_std", FIELD_NUMBER, offsetof(Params, gamble_std), "The standard deviation of that reward.", 0, 1e9,
     .fallback = 10},
    {0},
};

static bool generate(const void *given, Draft *draft, GError **error)
{
    const Params *p = given;
    const struct {
        uint32_t state, first_action, actions, next;
        double mean, std;
    } groups[] = {
        {1, 0, (uint32_t)p->gambles, 0, p->gamble_mean, p->gamble_std},
        {2, 0, 1, 1, 0, 0},
        {2, 1, 1, 3, 0, 0},
        {2, 2, 1, 4, 0, 0},
        {4, 0, 5, 5, 1.25, 1.25},
        {5, 0, 5, 6, 1.25, 1.25},
    };
    if (!builder_count_states(draft->builder, 7, error))
        return false;
    for (size_t g = 0; g < G_N_ELEMENTS(groups); g++)
        for (uint32_t a = 0; a < groups[g].actions; a++) {
            Transition t = {groups[g].state, 0, groups[g].next, 1, groups[g].mean, groups[g].std};
            if (!builder_action(draft->builder, (Label){.number = groups[g].first_action + a}, &t.action, error) ||
                !builder_add(draft->builder, t, error))
                return false;
        }
    return true;
}

const Generator committal_generator = {
    "committal",    "The paper's example of committal behaviour (Appendix B, Figures 2 and 4).",
    0.99,           params,
    sizeof(Params), generate,
};
