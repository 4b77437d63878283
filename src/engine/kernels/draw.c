/* keyed_word and alias_draw of sampling/random.h, a draw in each lane. They do the draws that fill no vector. */
#include <string.h>

#include "engine/kernels/vector.h"
#include "engine/sampling/random.h"

/* Two lanes are no quicker than one draw after another. */
enum { HAS_LANES = LANES > 2 };

typedef uint32_t Indices __attribute__((vector_size(LANES * sizeof(uint32_t))));

ALWAYS_INLINE Bits load(const void *words)
{
    Bits loaded;
    memcpy(&loaded, words, sizeof loaded);
    return loaded;
}

ALWAYS_INLINE void store(uint32_t *to, Bits indices)
{
    Indices narrow = __builtin_convertvector(indices, Indices);
    memcpy(to, &narrow, sizeof narrow);
}

ALWAYS_INLINE Bits low_half(Bits x) { return x & UINT32_MAX; }

ALWAYS_INLINE Bits product_of_low_halves(Bits a, Bits b)
{
#if LANES == 8
    return (Bits)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif LANES == 4
    return (Bits)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#else
    return low_half(a) * low_half(b);
#endif
}

ALWAYS_INLINE Bits keyed_words(Bits keys, uint64_t index)
{
    Bits a = keys + index * KEYED_STRIDE, b = a ^ KEYED_FLIPS;
    Bits low = product_of_low_halves(a, b), middle = product_of_low_halves(a >> 32, b) + (low >> 32);
    Bits other_middle = product_of_low_halves(a, b >> 32) + low_half(middle);
    Bits high = product_of_low_halves(a >> 32, b >> 32) + (middle >> 32) + (other_middle >> 32);
    return high ^ (other_middle << 32 | low_half(low));
}

/* Loads are by lane, since a gather is no quicker, and on many processors much slower. */
ALWAYS_INLINE Bits alias_draws(const Alias *table, Bits first, Bits count, Bits words)
{
    Bits low = product_of_low_halves(words, count),
         middle = product_of_low_halves(words >> 32, count) + (low >> 32);
    Bits own = first + (middle >> 32), entry;
    EACH (lane, LANES)
        entry[lane] = table[own[lane]];
    Bits is_other = (Bits)((middle << 32 | low_half(low) | ALIAS_INDEX) >= entry);
    return ((first + (entry & ALIAS_INDEX)) & is_other) | (own & ~is_other);
}

void KERNEL(draw)(const Alias *table, uint32_t entries, const uint64_t *words, size_t count, uint32_t *drawn)
{
    size_t i = 0;
    for (; HAS_LANES && i + LANES <= count; i += LANES)
        store(drawn + i, alias_draws(table, (Bits){0}, (Bits){0} + entries, load(words + i)));
    for (; i < count; i++)
        drawn[i] = alias_draw(table, entries, words[i]);
}

void KERNEL(draw_keyed)(const Alias *tables, const KeyedDraws *draws, uint64_t index, uint32_t *drawn)
{
    const KeyedDraws all = *draws;
    size_t i = 0;
    /* A single vector would only wait for itself. */
    for (; HAS_LANES && all.count >= 2 * LANES && i + LANES <= all.count; i += LANES) {
        Bits choices = load(all.choices + i); /* x86 is little-endian */
        store(drawn + i,
              alias_draws(tables, low_half(choices), choices >> 32, keyed_words(load(all.keys + i), index)));
    }
    for (; i < all.count; i++)
        drawn[i] = all.choices[i].first +
                   alias_draw(tables + all.choices[i].first, all.choices[i].count, keyed_word(all.keys[i], index));
}
