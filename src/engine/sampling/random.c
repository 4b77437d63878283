#include "engine/sampling/random.h"

#include "engine/inline.h"
#include "engine/numeric.h"

static Alias alias_entry(double keep, uint32_t other)
{
    uint64_t chance = (uint64_t)(int64_t)smaller(larger(keep, 0) * 0x1p40 + 0.5, 0x1p40 - 1);
    return chance << 24 | other;
}

/* Goes through the heavy entries, or the light ones. It marks 64 at a time, since a branch on each could not be
 * predicted. */
typedef struct {
    uint32_t end;
    uint64_t marks;
} Cursor;

/* Returns the count after the last. */
ALWAYS_INLINE uint32_t next_entry(Cursor *cursor, const double *weights, uint32_t count, bool is_heavy)
{
    for (; !cursor->marks; cursor->end += 64) {
        if (cursor->end >= count)
            return count;
        for (size_t i = fewer(cursor->end + 64, count); i-- > cursor->end;)
            cursor->marks = 2 * cursor->marks + ((weights[i] * count >= 1) == is_heavy);
    }
    uint32_t found = cursor->end - 64 + (uint32_t)__builtin_ctzll(cursor->marks);
    cursor->marks &= cursor->marks - 1;
    return found;
}

/* Light entries are topped up from the current heavy one, which is topped up from the next once it is light. */
void alias_build(const double *weights, uint32_t count, Alias *table)
{
    Cursor heavies = {0}, lights = {0};
    uint32_t heavy = next_entry(&heavies, weights, count, true), donor = heavy < count ? heavy : 0;
    double left = weights[donor] * count;
    for (uint32_t i = 0; i < count; i++)
        table[i] = ~ALIAS_INDEX | i;
    for (uint32_t i; (i = next_entry(&lights, weights, count, false)) < count;) {
        double own = weights[i] * count;
        table[i] = alias_entry(own, donor);
        left -= 1 - own;
        while (left < 1 && (heavy = next_entry(&heavies, weights, count, true)) < count) {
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

static uint64_t another_word(MoreWords *more)
{
    return more->random ? random_word(more->random) : keyed_word(more->key, ++more->index);
}

static double exponential(MoreWords *more) { return -stable_log(1 - unit_from(another_word(more))); }

double normal_at_edge(MoreWords more, const Ziggurat *ziggurat, size_t layer, double x)
{
    if (layer == 0) {
        double beyond;
        do
            beyond = exponential(&more) / ziggurat->edge[1];
        while (2 * exponential(&more) < beyond * beyond);
        return copysign(ziggurat->edge[1] + beyond, x);
    }
    double low = ziggurat->height[layer], high = ziggurat->height[layer + 1];
    if (low + unit_from(another_word(&more)) * (high - low) < bell(x))
        return x;
    uint64_t word = another_word(&more);
    return normal_from(word, more, ziggurat);
}
