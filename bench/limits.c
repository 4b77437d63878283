/* What one core of this machine can do at best. Build it for the machine: cc -O2 -march=native -ffp-contract=off */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A compiler takes vectors that are wider than the registers through memory. */
#if defined(__AVX512F__)
enum { LANES = 8 };
#elif defined(__AVX__)
enum { LANES = 4 };
#else
enum { LANES = 2 };
#endif
typedef double Vector __attribute__((vector_size(LANES * sizeof(double))));

enum { CHAINS = 12, STREAM = 1 << 24, GATHERED = 50000, INDICES = 4096, TRIES = 9 };

static double *numbers;
static uint32_t indices[INDICES];
static volatile double sink, one = 1;

/* Each returns how many things it did. */

static double arithmetic(void)
{
    Vector x[CHAINS], factor = (Vector){0} + one;
    for (int k = 0; k < CHAINS; k++)
        x[k] = factor * k;
    for (int i = 0; i < 1 << 22; i++)
#pragma GCC unroll 12
        for (int k = 0; k < CHAINS; k++)
            x[k] = x[k] * factor + factor;
    for (int k = 0; k < CHAINS; k++)
        for (int lane = 0; lane < LANES; lane++)
            sink = x[k][lane];
    return 2.0 * CHAINS * (1 << 22) * LANES / 8;
}

static double stream(void)
{
    Vector sum = {0};
    for (const Vector *x = (const Vector *)numbers; x < (const Vector *)(numbers + STREAM); x++)
        sum += *x;
    for (int lane = 0; lane < LANES; lane++)
        sink = sum[lane];
    return STREAM * sizeof(double) / 12.0;
}

static double gather(void)
{
    double sums[4] = {0};
    for (int pass = 0; pass < 4096; pass++)
        for (int i = 0; i < INDICES; i += 4)
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++)
                sums[k] += numbers[indices[i + k]];
    sink = sums[0] + sums[1] + sums[2] + sums[3];
    return 4096.0 * INDICES;
}

static void report(const char *what, double (*work)(void))
{
    double best = 1e9;
    for (int i = 0; i < TRIES; i++) {
        clock_t began = clock();
        double count = work(), each = (double)(clock() - began) / CLOCKS_PER_SEC / count;
        best = each < best ? each : best;
    }
    printf("%-52s %.3f ns\n", what, 1e9 * best);
}

int main(void)
{
    numbers = aligned_alloc(sizeof(Vector), STREAM * sizeof(double));
    if (!numbers)
        return EXIT_FAILURE;
    for (size_t i = 0; i < STREAM; i++)
        numbers[i] = one;
    for (uint64_t i = 0; i < INDICES; i++)
        indices[i] = (uint32_t)((i * i * UINT64_C(0x9E3779B97F4A7C15) >> 32) % GATHERED);
    report("adding or multiplying eight doubles", arithmetic);
    report("reading a transition's 12 bytes from memory", stream);
    report("reading one of 50,000 values at random", gather);
    return EXIT_SUCCESS;
}
