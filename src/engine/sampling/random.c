#include "engine/sampling/random.h"

#include "engine/numeric.h"

static Alias alias_entry(double keep, uint32_t other)
{
    uint64_t chance = (uint64_t)(int64_t)smaller(larger(keep, 0) * 0x1p40 + 0.5, 0x1p40 - 1);
    return chance << 24 | other;
}

static uint32_t next_heavy(const double *weights, uint32_t count, uint32_t i)
{
    while (i < count && weights[i] * count < 1)
        i++;
    return i;
}

/* Light entries are topped up from the current heavy one, which is topped up from the next once it is light. */
void alias_build(const double *weights, uint32_t count, Alias *table)
{
    uint32_t heavy = next_heavy(weights, count, 0), donor = heavy < count ? heavy : 0;
    double left = weights[donor] * count;
    for (uint32_t i = 0; i < count; i++)
        table[i] = alias_entry(1, i);
    for (uint32_t i = 0; i < count; i++) {
        double own = weights[i] * count;
        if (own >= 1)
            continue;
        table[i] = alias_entry(own, donor);
        left -= 1 - own;
        while (left < 1 && heavy < count && (heavy = next_heavy(weights, count, heavy + 1)) < count) {
            table[donor] = alias_entry(left, heavy);
            left = weights[heavy] * count - (1 - left);
            donor = heavy;
        }
    }
}

static double bell(double x) { return stable_exp(-x * x / 2); }

void ziggurat_build(Ziggurat *ziggurat)
{
    const double tail_start = 3.6541528853610088, layer_area = 0.004928673233974655;
    double *edge = ziggurat->edge, *height = ziggurat->height;
    edge[1] = tail_start;
    height[1] = bell(tail_start);
    edge[0] = layer_area / height[1];
    height[0] = 0;
    for (size_t i = 2; i < LAYERS; i++) {
        height[i] = height[i - 1] + layer_area / edge[i - 1];
        edge[i] = sqrt(-2 * stable_log(height[i]));
    }
    edge[LAYERS] = 0;
    height[LAYERS] = 1;
}

static double random_exponential(Random *random) { return -stable_log(1 - unit_from(random_word(random))); }

double random_normal_edge(Random *random, const Ziggurat *ziggurat, size_t layer, double x)
{
    if (layer == 0) {
        double beyond;
        do
            beyond = random_exponential(random) / ziggurat->edge[1];
        while (2 * random_exponential(random) < beyond * beyond);
        return copysign(ziggurat->edge[1] + beyond, x);
    }
    double low = ziggurat->height[layer], high = ziggurat->height[layer + 1];
    bool under = low + unit_from(random_word(random)) * (high - low) < bell(x);
    return under ? x : random_normal(random, ziggurat);
}
