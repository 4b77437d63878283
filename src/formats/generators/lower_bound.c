/* A reconstruction of the MDP of Li, Wei, Chi and Chen (2023), on which PG needs ever more steps from level to
 * level (Section 5.1). It was made without their text at hand. */
#include <sleef.h>

#include "formats/generators/generator.h"

typedef struct {
    uint64_t levels, first_buffer, second_buffer, boosters;
    double chance;
} Params;

static const Field params[] = {
    {"levels", FIELD_COUNT, offsetof(Params, levels),
     "H, with the two buffers. The construction needs γ^(2H) ≥ 2/3.", 3, 100000, .fallback = 9},
    {"c_p", FIELD_NUMBER, offsetof(Params, chance), "The action a2 leads on with probability c_p·(1−γ).", 0, 1,
     .fallback = 0.15, .label = "Constant c_p"},
    {"n1", FIELD_COUNT, offsetof(Params, first_buffer), "The copies of level 1.", 1, 1e15, .fallback = 1,
     .label = "Copies of level 1"},
    {"n2", FIELD_COUNT, offsetof(Params, second_buffer), "The copies of level 2.", 1, 1e15, .fallback = 8e6,
     .label = "Copies of level 2"},
    {"m", FIELD_COUNT, offsetof(Params, boosters), "The copies of each level's and each adjoint's booster.", 1,
     1e15, .fallback = 1e6, .label = "Copies of each booster"},
    {0},
};

enum { LEVEL, ADJOINT, LEVEL_BOOSTER, ADJOINT_BOOSTER, KINDS };

static uint32_t state_of(const Params *p, uint32_t kind, uint32_t level)
{
    return kind * (uint32_t)p->levels + level - 1;
}

static double power(const Maker *maker, double exponent)
{
    return Sleef_cinz_powd1_u10purec(maker->gamma, exponent);
}

static double threshold(const Maker *maker, uint32_t level) { return power(maker, 2.0 * level / 3) / 2; }

static void add_level(const Params *p, uint32_t level, Maker *maker)
{
    uint32_t s = state_of(p, LEVEL, level), adjoint = state_of(p, ADJOINT, level);
    double chance = p->chance * (1 - maker->gamma), reward = power(maker, 2.0 * level / 3 + 5.0 / 6) / 2;
    if (level <= 2) {
        maker_add(maker, (Transition){s, 0, BUILDER_END, 1, -power(maker, 2 * level)});
        maker_add(maker, (Transition){s, 1, BUILDER_END, 1, power(maker, 2 * level)});
    } else {
        maker_add(maker, (Transition){s, 0, BUILDER_END, 1,
                                      reward + power(maker, 2) * chance * threshold(maker, level - 2)});
        maker_add(maker, (Transition){s, 1, adjoint - 1, 1});
        maker_add(maker, (Transition){s, 2, adjoint - 2, chance, reward});
        maker_add(maker, (Transition){s, 2, BUILDER_END, 1 - chance, reward});
    }
    maker_add(maker, (Transition){adjoint, 0, BUILDER_END, 1, maker->gamma * threshold(maker, level)});
    maker_add(maker, (Transition){adjoint, 1, s, 1});
    maker_add(maker, (Transition){state_of(p, LEVEL_BOOSTER, level), 1, s, 1});
    maker_add(maker, (Transition){state_of(p, ADJOINT_BOOSTER, level), 1, adjoint, 1});
}

static void generate(const void *given, Maker *maker)
{
    static const char *const kind_names[] = {"level", "adjoint", "level booster", "adjoint booster"};
    const Params *p = given;
    if (!maker_begin(maker, 0, 3, (const char *[]){"a0", "a1", "a2"}, 8 * (double)p->levels))
        return;
    maker->draft->copies = json_array();
    for (uint32_t kind = 0; kind < KINDS; kind++)
        for (uint32_t level = 1; level <= p->levels; level++) {
            g_autofree char *name = g_strdup_printf("%s %u", kind_names[kind], level);
            uint64_t copies = kind > ADJOINT                 ? p->boosters
                              : kind == ADJOINT || level > 2 ? 1
                              : level == 1                   ? p->first_buffer
                                                             : p->second_buffer;
            if (!builder_declare_state(maker->draft->builder, (Label){.text = name}, &maker->error))
                return;
            json_array_append_new(maker->draft->copies, json_integer((json_int_t)copies));
        }
    for (uint32_t level = 1; level <= p->levels && !maker->error; level++)
        add_level(p, level, maker);
}

const Generator lower_bound_generator = {
    "lower_bound",
    "A reconstruction of the MDP on which vanilla PG slows down from level to level (Section 5.1). Its rewards "
    "depend on γ.",
    0.98,
    params,
    sizeof(Params),
    generate,
};
