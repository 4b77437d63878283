/* The matrix product of a network's layers. Each entry sums its terms in order, so its bits depend neither on the
 * width of the vectors nor on the other rows. */
#include "engine/kernels/floats.h"

/* A tile's sums, a row of B and one entry of A must fit into the registers. */
enum { TILE_HEIGHT = 6, TILE_VECTORS = LANES == 8 ? 4 : 2 };

/* Some columns of B. */
typedef struct {
    const float *first;
    size_t stride;
} Strip;

#define TILE_OF(Type, StoredType, multiply_add) \
    enum { WIDTH = sizeof(Type) / sizeof(float) }; \
    Type sums[TILE_HEIGHT][TILE_VECTORS], b[TILE_VECTORS]; \
    EACH (i, height) \
        EACH (j, vectors) \
            sums[i][j] = \
                *(const StoredType *)(p->start + (row + (size_t)i) * p->start_row + column + (size_t)j * WIDTH); \
    const float *a = p->a + row * p->a_row, *b_row = strip.first; \
    for (size_t k = p->depth; k > 0; k--, a += p->a_step, b_row += strip.stride) { \
        EACH (j, vectors) \
            b[j] = *(const StoredType *)(b_row + (size_t)j * WIDTH); \
        EACH (i, height) \
            EACH (j, vectors) \
                sums[i][j] = multiply_add(a[(size_t)i * p->a_row] - (Type){0}, b[j], sums[i][j]); \
    } \
    EACH (i, height) \
        EACH (j, vectors) \
    *(StoredType *)(p->c + (row + (size_t)i) * p->columns + column + (size_t)j * WIDTH) = sums[i][j]

ALWAYS_INLINE void whole_tile(const Product *p, Strip strip, size_t row, size_t column, int height, int vectors)
{
    TILE_OF(Floats, StoredFloats, fused);
}

/* Only the widest set has rows that can end in half a vector. */
ALWAYS_INLINE void half_tile(const Product *p, Strip strip, size_t row, size_t column, int height, int vectors)
{
#if LANES == 8
    TILE_OF(__m256, __m256_u, _mm256_fmadd_ps);
#else
    (void)p, (void)strip, (void)row, (void)column, (void)height, (void)vectors;
#endif
}

ALWAYS_INLINE void tile(const Product *p, Strip strip, size_t row, size_t column, int height, int vectors)
{
    if (vectors)
        whole_tile(p, strip, row, column, height, vectors);
    else
        half_tile(p, strip, row, column, height, 1);
}

/* All rows of some columns, so that those columns of B stay in the cache. */
ALWAYS_INLINE void panel(const Product *p, Strip strip, size_t column, int vectors)
{
    size_t row = 0;
    for (; row + TILE_HEIGHT <= p->rows; row += TILE_HEIGHT)
        tile(p, strip, row, column, TILE_HEIGHT, vectors);
    for (; row + 2 <= p->rows; row += 2)
        tile(p, strip, row, column, 2, vectors);
    if (row < p->rows)
        tile(p, strip, row, column, 1, vectors);
}

static __attribute__((noinline)) void full_panel(const Product *product, Strip strip, size_t column)
{
    const Product p = *product;
    panel(&p, strip, column, TILE_VECTORS);
}

/* The long rows of a wide layer compete for a few of the cache's sets, so their strip is copied together first. */
static void packed_panel(Product p, size_t column)
{
    enum { WIDTH = TILE_VECTORS * FLOAT_LANES, DEPTH = 4096 / WIDTH };
    _Alignas(Floats) float packed[DEPTH * WIDTH];
    for (size_t left = p.depth; left > 0; left -= p.depth) {
        p.depth = left < DEPTH ? left : DEPTH;
        for (size_t k = 0; k < p.depth; k++, p.b += p.columns)
            EACH (j, TILE_VECTORS)
                FLOATS_AT(packed[k * WIDTH + (size_t)j * FLOAT_LANES]) =
                    FLOATS_AT(p.b[column + (size_t)j * FLOAT_LANES]);
        full_panel(&p, (Strip){packed, WIDTH}, column);
        p.a += p.depth * p.a_step;
        p.start = p.c;
        p.start_row = p.columns;
    }
}

void KERNEL(product)(const Product *product)
{
    const Product p = *product;
    const bool packs = p.columns >= 128 && p.rows >= 32 && p.depth >= 32;
    size_t column = 0;
    for (; column + (size_t)TILE_VECTORS * FLOAT_LANES <= p.columns; column += (size_t)TILE_VECTORS * FLOAT_LANES)
        if (packs)
            packed_panel(p, column);
        else
            full_panel(&p, (Strip){p.b + column, p.columns}, column);
    for (; TILE_VECTORS > 2 && column + (size_t)2 * FLOAT_LANES <= p.columns; column += (size_t)2 * FLOAT_LANES)
        panel(&p, (Strip){p.b + column, p.columns}, column, 2);
    for (; column + FLOAT_LANES <= p.columns; column += FLOAT_LANES)
        panel(&p, (Strip){p.b + column, p.columns}, column, 1);
    if (column < p.columns)
        panel(&p, (Strip){p.b + column, p.columns}, column, 0);
}
