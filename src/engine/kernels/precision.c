/* Between the float64 of an optimiser and the padded float32 rows of a network. */
#include "engine/kernels/floats.h"

typedef float Narrow __attribute__((vector_size(LANES * sizeof(float)), may_alias, aligned(sizeof(float))));
typedef Vector __attribute__((may_alias, aligned(sizeof(double)))) Wide;

bool KERNEL(narrow)(Padded shape, double scale, const double *from, float *to)
{
    Mask fits = ~(Mask){0};
    bool rest_fits = true;
    for (size_t row = 0; row < shape.rows; row++, from += shape.used, to += shape.columns) {
        size_t i = 0;
        for (; i + LANES <= shape.used; i += LANES) {
            Vector x = scale * *(const Wide *)(from + i);
            fits &= magnitude(x) <= LARGEST_WEIGHT;
            *(Narrow *)(to + i) = __builtin_convertvector(x, Narrow);
        }
        for (; i < shape.used; i++) {
            rest_fits &= fabs(scale * from[i]) <= LARGEST_WEIGHT;
            to[i] = (float)(scale * from[i]);
        }
    }
    return rest_fits && !any(~fits);
}

void KERNEL(widen)(Padded shape, double scale, const float *from, double *sum)
{
    for (size_t row = 0; row < shape.rows; row++, from += shape.columns, sum += shape.used) {
        size_t i = 0;
        for (; i + LANES <= shape.used; i += LANES)
            *(Wide *)(sum + i) += scale * __builtin_convertvector(*(const Narrow *)(from + i), Vector);
        for (; i < shape.used; i++)
            sum[i] += scale * (double)from[i];
    }
}
