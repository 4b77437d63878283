/* Transposes a square of float32. */
#include "engine/kernels/floats.h"

/* Interleaving the upper half of the rows with the lower one turns the bits of each entry's place by one, and three
 * turns exchange its row and its column. */
void KERNEL(transpose)(const float *from, size_t from_row, float *to, size_t to_row)
{
    FloatBlock rows[4][BLOCK];
    EACH (i, BLOCK)
        rows[0][i] = FLOAT_BLOCK_AT(from[(size_t)i * from_row]);
    EACH (turn, 3)
        EACH (i, BLOCK / 2) {
            FloatBlock upper = rows[turn][i], lower = rows[turn][i + BLOCK / 2];
            rows[turn + 1][2 * i] = __builtin_shufflevector(upper, lower, 0, 8, 1, 9, 2, 10, 3, 11);
            rows[turn + 1][2 * i + 1] = __builtin_shufflevector(upper, lower, 4, 12, 5, 13, 6, 14, 7, 15);
        }
    EACH (i, BLOCK)
        FLOAT_BLOCK_AT(to[(size_t)i * to_row]) = rows[3][i];
}
