/* The matrix product of a network's layers. Each entry sums its terms in order, so its bits depend neither on the
 * width of the vectors nor on the other rows. */
#include "engine/kernels/floats.h"

/* A tile's sums, a row of B and one entry of A must fit into the registers. */
enum { TILE_HEIGHT = 6, TILE_VECTORS = LANES == 8 ? 4 : 2 };

#define TILE_OF(Type, StoredType, multiply_add) \
    enum { WIDTH = sizeof(Type) / sizeof(float) }; \
    Type sums[TILE_HEIGHT][TILE_VECTORS], b[TILE_VECTORS]; \
    EACH (i, height) \
        EACH (j, vectors) \
            sums[i][j] = \
                *(const StoredType *)(p->start + (row + (size_t)i) * p->start_row + column + (size_t)j * WIDTH); \
    const float *a = p->a + row * p->a_row, *b_row = p->b + column; \
    for (size_t k = p->depth; k > 0; k--, a += p->a_step, b_row += p->columns) { \
        EACH (j, vectors) \
            b[j] = *(const StoredType *)(b_row + (size_t)j * WIDTH); \
        EACH (i, height) \
            EACH (j, vectors) \
                sums[i][j] = multiply_add(a[(size_t)i * p->a_row] - (Type){0}, b[j], sums[i][j]); \
    } \
    EACH (i, height) \
        EACH (j, vectors) \
    *(StoredType *)(p->c + (row + (size_t)i) * p->columns + column + (size_t)j * WIDTH) = sums[i][j]

ALWAYS_INLINE void whole_tile(const Product *p, size_t row, size_t column, int height, int vectors)
{
    TILE_OF(Floats, StoredFloats, fused);
}

/* Only the widest set has rows that can end in half a vector. */
ALWAYS_INLINE void half_tile(const Product *p, size_t row, size_t column, int height, int vectors)
{
#if LANES == 8
    TILE_OF(__m256, __m256_u, _mm256_fmadd_ps);
#else
    (void)p, (void)row, (void)column, (void)height, (void)vectors;
#endif
}

ALWAYS_INLINE void tile(const Product *p, size_t row, size_t column, int height, int vectors)
{
    if (vectors)
        whole_tile(p, row, column, height, vectors);
    else
        half_tile(p, row, column, height, 1);
}

/* All rows of some columns, so that those columns of B stay in the cache. */
ALWAYS_INLINE void panel(const Product *p, size_t column, int vectors)
{
    size_t row = 0;
    for (; row + TILE_HEIGHT <= p->rows; row += TILE_HEIGHT)
        tile(p, row, column, TILE_HEIGHT, vectors);
    for (; row + 2 <= p->rows; row += 2)
        tile(p, row, column, 2, vectors);
    if (row < p->rows)
        tile(p, row, column, 1, vectors);
}

void KERNEL(product)(const Product *product)
{
    const Product p = *product;
    size_t column = 0;
    for (; column + (size_t)TILE_VECTORS * FLOAT_LANES <= p.columns; column += (size_t)TILE_VECTORS * FLOAT_LANES)
        panel(&p, column, TILE_VECTORS);
    for (; TILE_VECTORS > 2 && column + (size_t)2 * FLOAT_LANES <= p.columns; column += (size_t)2 * FLOAT_LANES)
        panel(&p, column, 2);
    for (; column + FLOAT_LANES <= p.columns; column += FLOAT_LANES)
        panel(&p, column, 1);
    if (column < p.columns)
        panel(&p, column, 0);
}
