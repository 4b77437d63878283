/* The product of a layer with so few outputs that they would leave a vector nearly empty. Each entry has BLOCK
 * partial sums in every set, which are added in a fixed order. */
#include "engine/kernels/floats.h"

ALWAYS_INLINE void add_products(FloatBlock *sums, const float *a, const float *b)
{
#if LANES >= 4
    *sums = _mm256_fmadd_ps(_mm256_loadu_ps(a), _mm256_loadu_ps(b), *sums);
#else
    EACH (i, BLOCK)
        (*sums)[i] = fmaf(a[i], b[i], (*sums)[i]);
#endif
}

/* Some outputs of two rows. */
ALWAYS_INLINE void dots_tile(const Product *p, size_t row, size_t column, int width)
{
    FloatBlock sums[2][2] = {0};
    const float *a = p->a + row * p->a_row, *b = p->b + column * p->depth;
    for (size_t k = 0; k < p->depth; k += BLOCK)
        EACH (i, 2)
            EACH (j, width)
                add_products(&sums[i][j], a + (size_t)i * p->a_row + k, b + (size_t)j * p->depth + k);
    EACH (j, width) {
        FloatBlock x = __builtin_shufflevector(sums[0][j], sums[1][j], 0, 1, 2, 3, 8, 9, 10, 11) +
                       __builtin_shufflevector(sums[0][j], sums[1][j], 4, 5, 6, 7, 12, 13, 14, 15);
        x += __builtin_shufflevector(x, x, 2, 3, 0, 1, 6, 7, 4, 5);
        x += __builtin_shufflevector(x, x, 1, 0, 3, 2, 5, 4, 7, 6);
        EACH (i, 2)
            p->c[(row + (size_t)i) * p->columns + column + (size_t)j] =
                p->start[(row + (size_t)i) * p->start_row + column + (size_t)j] + x[4 * i];
    }
}

void KERNEL(dots)(const Product *product, size_t count)
{
    const Product p = *product;
    for (size_t row = 0; row < p.rows; row += 2) {
        size_t column = 0;
        for (; column + 2 <= count; column += 2)
            dots_tile(&p, row, column, 2);
        if (column < count)
            dots_tile(&p, row, column, 1);
    }
}
