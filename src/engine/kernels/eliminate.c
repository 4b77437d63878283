/* Gaussian elimination on eight dense systems at once, one in each lane. */
#include "engine/kernels/vector.h"

/* So many pivots are applied in one pass over a row, which is then read and written that much less often. */
enum { DEPTH = 4, VECTORS = BLOCK / LANES };

/* Clears so many of a row's columns, from the first on, with the pivots' rows, whose diagonal stands for 1. */
ALWAYS_INLINE void clear_columns(double *row, const double *pivots, size_t first, int depth, size_t width)
{
    Vector factors[DEPTH][VECTORS];
    EACH (p, depth)
        EACH (v, VECTORS) {
            size_t place = (first + (size_t)p) * BLOCK + (size_t)v * LANES;
            factors[p][v] = AT(row[place]);
            EACH (q, p)
                factors[p][v] -= factors[q][v] * AT(pivots[(size_t)q * width + place]);
        }
    for (size_t column = (first + (size_t)depth) * BLOCK; column < width; column += BLOCK)
        EACH (v, VECTORS) {
            size_t place = column + (size_t)v * LANES;
            Vector entry = AT(row[place]);
            EACH (p, depth)
                entry -= factors[p][v] * AT(pivots[(size_t)p * width + place]);
            AT(row[place]) = entry;
        }
}

static void divide_by_diagonal(double *row, size_t diagonal, size_t width)
{
    for (size_t lane = 0; lane < BLOCK; lane += LANES) {
        Vector inverse = 1 / AT(row[diagonal * BLOCK + lane]);
        for (size_t place = (diagonal + 1) * BLOCK + lane; place < width; place += BLOCK)
            AT(row[place]) *= inverse;
    }
}

static void substitute_back(const double *rows, size_t size, double *x)
{
    for (size_t i = size; i-- > 0;)
        for (size_t lane = 0; lane < BLOCK; lane += LANES) {
            const double *row = rows + i * (size + 1) * BLOCK + lane;
            Vector sum = AT(row[size * BLOCK]);
            for (size_t j = size - 1; j > i; j--)
                sum -= AT(row[j * BLOCK]) * AT(x[j * BLOCK + lane]);
            AT(x[i * BLOCK + lane]) = sum;
        }
}

void KERNEL(eliminate)(double *rows, size_t size, double *x)
{
    size_t width = (size + 1) * BLOCK;
    for (size_t first = 0; first < size; first += DEPTH) {
        for (size_t i = first; i < first + DEPTH && i < size; i++) {
            for (size_t pivot = first; pivot < i; pivot++)
                clear_columns(rows + i * width, rows + pivot * width, pivot, 1, width);
            divide_by_diagonal(rows + i * width, i, width);
        }
        for (size_t i = first + DEPTH; i < size; i++)
            clear_columns(rows + i * width, rows + first * width, first, DEPTH, width);
    }
    substitute_back(rows, size, x);
}
