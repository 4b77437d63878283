#include "engine/solve/linear_solvers.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"

typedef struct {
    const LinearSystem *system;
    const double *in;
    double *out;
} Product;

ALWAYS_INLINE double row_times(const LinearSystem *system, uint32_t row, const double *x)
{
    int32_t first = system->start[row], count = system->start[row + 1] - first;
    return sparse_dot(system->entries + first, (const uint32_t *)system->column + first, (size_t)count, x);
}

/* In a pass over the rows. A small matrix should stay in the cache for the next one. */
ALWAYS_INLINE double next_row_times(const LinearSystem *system, uint32_t row, const double *x)
{
    enum { MOST_CACHED_ENTRIES = 500000, FETCHED_ENTRIES = 16 };
    if (system->start[system->mdp->state_count] > MOST_CACHED_ENTRIES)
        for (int32_t e = system->start[row]; e < system->start[row + 1]; e += FETCHED_ENTRIES)
            fetch_ahead(system->entries + e, (const uint32_t *)system->column + e);
    return row_times(system, row, x);
}

static void multiply_rows(void *argument, Range range)
{
    const Product product = *(const Product *)argument;
    for (uint32_t s = range.begin; s < range.end; s++)
        product.out[s] = next_row_times(product.system, s, product.in);
}

static size_t over_rows(const LinearSystem *system, RangeTask *task, void *argument)
{
    uint32_t states = system->mdp->state_count;
    return parallel_ranges(system->host, states, (uint64_t)system->start[states] / 2, task, argument);
}

typedef struct {
    double size, sum;
} Miss;

typedef struct {
    const LinearSystem *system;
    const double *x;
    Miss misses[MOST_RANGES];
} Comparison;

static void compare_rows(void *argument, Range range)
{
    Comparison *comparison = argument;
    const LinearSystem system = *comparison->system;
    double *residual = system.workspace;
    Miss miss = {0};
    for (uint32_t s = range.begin; s < range.end; s++) {
        residual[s] = system.right[s] - next_row_times(&system, s, comparison->x);
        miss = (Miss){larger(miss.size, fabs(residual[s])), miss.sum + residual[s]};
    }
    comparison->misses[range.index] = miss;
}

/* Leaves b − A·x at the start of the workspace. A NaN gives an infinite size. */
static Miss residual_of(const LinearSystem *system, const double *x)
{
    Comparison comparison;
    comparison.system = system;
    comparison.x = x;
    size_t ranges = over_rows(system, compare_rows, &comparison);
    Miss all = {0};
    for (size_t i = 0; i < ranges; i++)
        all = (Miss){larger(all.size, comparison.misses[i].size), all.sum + comparison.misses[i].sum};
    return (Miss){isnan(all.sum) ? INFINITY : all.size, all.sum};
}

double linear_residual(const LinearSystem *system) { return residual_of(system, system->x).size; }

typedef struct {
    const LinearSystem *system;
    double shift, growth;
} Relaxation;

static void relax_rows(void *argument, Range range)
{
    const Relaxation by = *(const Relaxation *)argument;
    const double *residual = by.system->workspace;
    const uint32_t *action_count = by.system->mdp->action_count;
    double *x = by.system->x;
    for (uint32_t s = range.begin; s < range.end; s++)
        x[s] += residual[s] + by.growth * x[s] + (action_count[s] ? by.shift : 0);
}

/* x += r, and a move along the slowest mode that takes away r's mean. That mode is constant for values, and
 * for visits close to x itself. */
static void relax(const LinearSystem *system, double gamma, double residual_sum)
{
    const DynpgMdp *mdp = system->mdp;
    double mass = 0;
    for (uint32_t s = 0; system->transposed && s < mdp->state_count; s++)
        mass += system->x[s];
    double missing = mdp->can_end ? 0 : residual_sum * gamma / (1 - gamma);
    Relaxation by = {system, system->transposed ? 0 : missing / mdp->state_count, mass > 0 ? missing / mass : 0};
    parallel_ranges(system->host, mdp->state_count, mdp->state_count, relax_rows, &by);
}

double linear_relax(const LinearSystem *system, double gamma, double goal)
{
    Miss miss = residual_of(system, system->x);
    /* A step may fall short of the pace while the earlier ones are ahead of it. */
    double expected = 2 * miss.size;
    while (miss.size > goal && miss.size < expected && !host_interrupted(system->host)) {
        expected = 0.87 * smaller(expected, 2 * miss.size);
        relax(system, gamma, miss.sum);
        miss = residual_of(system, system->x);
    }
    return miss.size;
}

/* x ≈ A⁻¹·b, from 0: a sweep, a correction for each group of states, and another sweep. */
static void cycle(const LinearSystem *system)
{
    double *residual = system->coarse->residual;
    memset(system->x, 0, system->mdp->state_count * sizeof(double));
    linear_sweep(system);
    over_rows(system, multiply_rows, &(Product){system, system->x, residual});
    for (uint32_t s = 0; s < system->mdp->state_count; s++)
        residual[s] = system->right[s] - residual[s];
    coarse_correct(system->coarse, system->transposed, residual, system->x);
    linear_sweep(system);
}

/* With A = L + D + U, symmetric Gauss-Seidel preconditions from both sides: (D + L)⁻¹·A·(D + U)⁻¹·D. */
static bool is_swept(const LinearSystem *system)
{
    return system->upper && !system->preconditioner && !system->coarse;
}

ALWAYS_INLINE double entries_times(const LinearSystem *system, int32_t first, int32_t end, const double *x)
{
    return sparse_dot(system->entries + first, (const uint32_t *)system->column + first, (size_t)(end - first), x);
}

/* out = (D + U)⁻¹·D·in */
static void sweep_back(const LinearSystem *system, const double *in, double *out)
{
    const LinearSystem a = *system;
    for (uint32_t s = a.mdp->state_count; s--;)
        out[s] = in[s] - entries_times(&a, a.upper[s], a.start[s + 1], out) * (1 / a.entries[a.start[s]]);
    host_offer_turn(system->host);
}

/* x ← (D + L)⁻¹·D·x */
static void sweep_on(const LinearSystem *system, double *x)
{
    const LinearSystem a = *system;
    for (uint32_t s = 0; s < a.mdp->state_count; s++)
        x[s] -= entries_times(&a, a.start[s] + 1, a.upper[s], x) * (1 / a.entries[a.start[s]]);
    host_offer_turn(system->host);
}

/* M⁻¹·in, in the last vector of the workspace; or without a preconditioner, in itself. */
static const double *precondition(const LinearSystem *system, const double *in)
{
    size_t n = system->mdp->state_count;
    LinearSystem inner = *system;
    inner.right = in;
    inner.x = system->workspace + (SOLVER_VECTORS - 1) * n;
    if (system->preconditioner)
        preconditioner_solve(system->preconditioner, system->transposed, memcpy(inner.x, in, n * sizeof *in));
    else if (system->coarse)
        cycle(&inner);
    else if (system->upper)
        sweep_back(system, in, inner.x);
    else
        return in;
    return inner.x;
}

/* out = A·M⁻¹·in */
static void multiply_preconditioned(const LinearSystem *system, const double *in, double *out)
{
    const double *inner = precondition(system, in);
    if (!is_swept(system)) {
        over_rows(system, multiply_rows, &(Product){system, inner, out});
        return;
    }
    /* Eisenstat's trick: A = (D + L) + (D + U) − D, so the two sweeps leave no product to be taken. */
    size_t n = system->mdp->state_count;
    for (size_t i = 0; i < n; i++)
        out[i] = in[i] - inner[i];
    sweep_on(system, out);
    for (size_t i = 0; i < n; i++)
        out[i] += inner[i];
}

double linear_krylov(const LinearSystem *system, double residual, double goal, unsigned products)
{
    size_t n = system->mdp->state_count;
    double *r = system->workspace, *shadow = r + n, *p = shadow + n, *v = p + n, *t = v + n, *z = t + n;
    double *best = z + n;
    if (is_swept(system)) {
        for (size_t i = 0; i < n; i++)
            r[i] /= system->entries[system->start[i]];
        sweep_on(system, r);
    }
    /* Solves for the correction z, scaled so that no inner product underflows. The usual shadow
     * residual, r itself, breaks down at once where rewards are sparse; a scattered one does not. */
    for (size_t i = 0; i < n; i++) {
        p[i] = r[i] /= residual;
        shadow[i] = (uint32_t)((i * i + i + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 32) * 0x1p-32;
        z[i] = best[i] = 0;
    }
    double rho = dot(shadow, r, n), best_size = is_swept(system) ? max_norm(r, n) : 1;
    for (unsigned spent = 0; spent < products && !host_interrupted(system->host); spent += 2) {
        multiply_preconditioned(system, p, v);
        double alpha = rho / dot(shadow, v, n);
        for (size_t i = 0; i < n; i++)
            r[i] -= alpha * v[i];
        multiply_preconditioned(system, r, t);
        double length = dot(t, t, n), omega = length > 0 ? dot(t, r, n) / length : 0;
        if (!isfinite(alpha) || !isfinite(omega))
            break;
        for (size_t i = 0; i < n; i++) {
            z[i] += alpha * p[i] + omega * r[i];
            r[i] -= omega * t[i];
        }
        double size = max_norm(r, n);
        if (size < best_size) {
            best_size = size;
            memcpy(best, z, n * sizeof *z);
        }
        if (size * residual <= goal / 2)
            break;
        double next_rho = dot(shadow, r, n), beta = next_rho / rho * (alpha / omega);
        for (size_t i = 0; i < n; i++)
            p[i] = r[i] + beta * (p[i] - omega * v[i]);
        rho = next_rho;
    }
    const double *correction = precondition(system, best);
    for (size_t i = 0; i < n; i++)
        best[i] = system->x[i] + residual * correction[i];
    double reached = residual_of(system, best).size;
    if (!(reached < residual))
        return linear_residual(system);
    memcpy(system->x, best, n * sizeof *best);
    return reached;
}

void linear_sweep(const LinearSystem *system)
{
    uint32_t states = system->mdp->state_count;
    uint32_t stride = poll_stride(states, (uint64_t)system->start[states]);
    for (uint32_t i = 0; i < 2 * states; i++) {
        offer_turn_at(system->host, i, stride);
        uint32_t s = i < states ? i : 2 * states - 1 - i;
        system->x[s] += (system->right[s] - row_times(system, s, system->x)) / system->entries[system->start[s]];
    }
}
