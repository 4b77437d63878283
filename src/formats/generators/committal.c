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
     .fallback = -0.3, .label = "Mean of a gamble"},
    {"gamble_std", FIELD_NUMBER, offsetof(Params, gamble_std), "The standard deviation of that reward.", 0, 1e9,
     .fallback = 10, .label = "Spread of a gamble"},
    {0},
};

static void generate(const void *given, Maker *maker)
{
    const Params *p = given;
    if (!maker_begin(maker, 7, MAX((double)p->gambles, 5), NULL, (double)p->gambles + 13))
        return;
    for (uint32_t a = 0; a < p->gambles; a++)
        maker_add(maker, (Transition){1, a, 0, 1, p->gamble_mean, p->gamble_std});
    maker_add(maker, (Transition){2, 0, 1, 1});
    maker_add(maker, (Transition){2, 1, 3, 1});
    maker_add(maker, (Transition){2, 2, 4, 1});
    for (uint32_t s = 4; s <= 5; s++)
        for (uint32_t a = 0; a < 5; a++)
            maker_add(maker, (Transition){s, a, s + 1, 1, 1.25, 1.25});
}

const Generator committal_generator = {
    "committal",    "The paper's example of committal behaviour (Appendix B, Figures 2 and 4).",
    0.99,           params,
    sizeof(Params), generate,
};
