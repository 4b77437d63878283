/* A seed's stream of random words, and the draws made from them. */
#ifndef ENGINE_SAMPLING_RANDOM_H
#define ENGINE_SAMPLING_RANDOM_H

#include "engine/kernels/kernels.h"

typedef struct {
    uint64_t words[RANDOM_WORDS];
    uint64_t seed, pages;
    size_t left;
} Random;

/* How many words can be taken at once. If they are fewer than are needed, it turns to a new page. */
static inline size_t random_left(Random *random, size_t needed)
{
    if (random->left < needed) {
        kernels->random(random->seed, random->pages++, random->words);
        random->left = RANDOM_WORDS;
    }
    return random->left;
}

/* At most RANDOM_WORDS consecutive words. A page is used from its end. */
static inline const uint64_t *random_take(Random *random, size_t count)
{
    random->left = random_left(random, count) - count;
    return random->words + random->left;
}

static inline uint64_t random_word(Random *random) { return *random_take(random, 1); }

/* The index-th word of a short stream whose key is a random word: Wang Yi's wyrand, which passes BigCrush. */
#define KEYED_STRIDE UINT64_C(0xA0761D6478BD642F)
#define KEYED_FLIPS UINT64_C(0xE7037ED1A0B428DB)
static inline uint64_t keyed_word(uint64_t key, uint64_t index)
{
    uint64_t state = key + index * KEYED_STRIDE;
    __extension__ unsigned __int128 product = (unsigned __int128)state * (state ^ KEYED_FLIPS);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* In [0, 1) */
static inline double unit_from(uint64_t word) { return (double)(int64_t)(word >> 11) * 0x1p-53; }

/* From 0 to count − 1 */
static inline uint64_t random_below(uint64_t word, uint64_t count)
{
    return (uint64_t)(__extension__(unsigned __int128) word * count >> 64);
}

/* An entry of Walker's alias table: the chance of keeping its own index in the high 40 bits, and the
 * other index in the low 24. */
typedef uint64_t Alias;
#define ALIAS_INDEX UINT64_C(0xFFFFFF)

/* The weights must sum to 1. The table is its own workspace. */
void alias_build(const double *weights, uint32_t count, Alias *table);

static inline uint32_t alias_draw(const Alias *table, uint32_t count, uint64_t word)
{
    uint32_t own = (uint32_t)random_below(word, count);
    /* A mask, because a compiler would branch, and a processor could not predict it. */
    uint32_t is_other = -(uint32_t)((word * count | ALIAS_INDEX) >= table[own]);
    return own ^ ((own ^ (uint32_t)(table[own] & ALIAS_INDEX)) & is_other);
}

/* Marsaglia and Tsang's ziggurat: the right edge and the height of each layer under exp(−x²/2). */
enum { LAYERS = 256 };
typedef struct {
    double edge[LAYERS + 1], height[LAYERS + 1];
} Ziggurat;

void ziggurat_build(Ziggurat *ziggurat);

/* Where a draw takes further words from, in the rare case that one is not enough: a stream, or else a key. */
typedef struct {
    Random *random;
    uint64_t key, index;
} MoreWords;

double normal_at_edge(MoreWords more, const Ziggurat *ziggurat, size_t layer, double x);

static inline double normal_from(uint64_t word, MoreWords more, const Ziggurat *ziggurat)
{
    size_t layer = word % LAYERS;
    double x = (2 * unit_from(word) - 1) * ziggurat->edge[layer];
    return __builtin_fabs(x) < ziggurat->edge[layer + 1] ? x : normal_at_edge(more, ziggurat, layer, x);
}

static inline double random_normal(Random *random, const Ziggurat *ziggurat)
{
    return normal_from(random_word(random), (MoreWords){random}, ziggurat);
}

/* It takes the key's words from their far end. */
static inline double keyed_normal(uint64_t key, uint64_t index, const Ziggurat *ziggurat)
{
    uint64_t word = keyed_word(key, ~index);
    return normal_from(word, (MoreWords){.key = word}, ziggurat);
}

#endif
