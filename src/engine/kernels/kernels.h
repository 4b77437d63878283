/* The vector kernels. Each source file here is compiled once per instruction set. All work in blocks of
 * eight lanes, however wide the registers are, and fuse only the multiply-adds of networks, so all give the same
 * bits.
 *
 * A softmax is kept as logits θ and weights exp(θ). Unused lanes have θ = −∞ and weight 0. */
#ifndef ENGINE_KERNELS_H
#define ENGINE_KERNELS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    BLOCK = 8,
    HALF_BLOCK = 4,
    TILE = 6, /* blocks that step in turn: enough to hide each other's latency, few enough to stay in cache */
    TILE_ROWS = 96,
    ABREAST = 4, /* dependency chains that the source interleaves, as a processor overlaps only about two */
    RANDOM_WORDS = 256,
};

/* One action of eight states. */
typedef struct {
    double theta[BLOCK], weight[BLOCK];
    double loss[BLOCK]; /* max_b Q(s,b) − Q(s,a) */
} BanditRow;

/* Eight states, one per lane. */
typedef struct {
    double total[BLOCK]; /* Σ_a weight */
    double lost[BLOCK];  /* Σ_a weight·loss; over total, it is the state's optimisation error */
    double rate[BLOCK];  /* the step size times the state's share of the objective */
} BanditBlock;

typedef struct {
    bool natural;
    /* Scales each state's step, and stops a state whose optimisation error is within the tolerance. */
    bool adaptive;
    double tolerance;
    double entropy;      /* τ; not with adaptive */
    const double *sizes; /* a factor on the rates for each step, or NULL */
} BanditRule;

typedef struct {
    BanditBlock *blocks;
    const uint32_t *first_row; /* [count + 1] */
    BanditRow *rows;
    uint32_t count;
} BanditSpan;

typedef struct {
    uint64_t steps; /* in which some state moved */
    bool settled;   /* adaptive: every state has stopped */
    bool diverged;
    bool interrupted; /* before anything moved */
} BanditOutcome;

static inline void merge_outcomes(BanditOutcome *all, BanditOutcome part)
{
    all->steps = part.steps > all->steps ? part.steps : all->steps;
    all->settled &= part.settled;
    all->diverged |= part.diverged;
}

/* Up to so many exact gradient steps on every state of the span. */
typedef BanditOutcome AscendKernel(const BanditSpan *span, const BanditRule *rule, uint64_t steps);

/* What an optimiser remembers of the gradients. Without moments a move is size·g. With one it is size·m, where
 * m ← first_decay·m + g. With two it is size·m/(√v + eps), where m and v are running means of g and g². */
typedef struct {
    uint32_t count;
    double first_decay, second_decay;
    double *first, *second;
} Moments;

typedef struct {
    double size, eps;
} MoveSize;

/* Adds the move for factor·gradient to the parameters, and clears the gradient. It and the moments are padded to
 * whole blocks. */
typedef void MoveKernel(const Moments *moments, MoveSize size, double factor, double *gradient, double *parameters,
                        size_t count);

/* to += scale·from, and from ← 0, on aligned arrays. */
typedef void DrainKernel(double scale, double *from, double *to, size_t count);

/* In place, on an aligned array that is padded to whole blocks. exp is that of kernels/vector.h, and log takes only
 * positive, normal numbers. */
typedef void MapKernel(double *numbers, size_t count);

/* What the clip update keeps of a row: π_old, and the advantage times the state's share. */
typedef struct {
    double probability[BLOCK], advantage[BLOCK];
} FrozenRow;

/* While no action enters or leaves, projected steps move a block's policy along a line: start + travelled·slope,
 * where travelled is the sum of their sizes and stays below room. A block's first row has those two. */
typedef struct {
    double start[BLOCK], slope[BLOCK];
    double travelled, room, padding[BLOCK - 2];
} PathRow;

/* Steps that are more than a multiple of the gradient. The blocks' rates hold only the states' shares. */
typedef struct {
    BanditRule rule;
    const MoveSize *sizes; /* by step */
    Moments moments;       /* by row and lane */
    /* For the projected update, NULL otherwise. The weights are then probabilities, and θ only marks the lanes in
     * use. */
    PathRow *paths;
    FrozenRow *frozen; /* NULL unless it clips */
    double clip;
    uint64_t passes, first_step;
} Stepwise;

typedef BanditOutcome StepwiseKernel(const BanditSpan *span, const Stepwise *how, uint64_t steps);

/* In a step whose size is not the user's, no logit falls further than this behind its state's best action. */
#define LONGEST_FALL 30.0

typedef enum { REGION_CURVATURE, REGION_DIVERGENCE, REGION_MOVE } RegionPass;

typedef struct {
    RegionPass pass;
    double size, unit; /* the natural step has the size size/unit */
    double entropy;
    /* By a block's first row: each state's largest (A/unit)², which the passes that give a curvature leave. */
    double (*reaches)[BLOCK];
} RegionStep;

/* Returns Σ_s rate·Var_π(A/unit), or the step's Σ_s rate·KL(π ‖ π_new). Or it takes the step, and returns the
 * former for the new policy, or NAN if θ is no longer finite. */
typedef double RegionKernel(const BanditSpan *span, const RegionStep *step);

typedef struct {
    const double *matrix; /* Φ as [rows][count][BLOCK], padded with 0 */
    const double *weights;
    uint32_t count; /* a multiple of ABREAST */
    double entropy;
} LinearPolicy;

/* Sets θ = Φw, and adds Φᵀ times the step that θ would take to the slopes, [count][BLOCK]. False if θ is not
 * finite. */
typedef bool LinearKernel(const BanditSpan *span, const LinearPolicy *policy, double *slopes);

/* A softmax for each state, whose actions fill rows of slots. */
typedef struct {
    uint32_t width;             /* of a row: BLOCK, or HALF_BLOCK if no state has more actions */
    const uint32_t *first_slot; /* [states + 1] */
    double *theta, *weight;     /* [slots] */
    double *cdf;         /* [states][width]: 1 + the chance of each lane and those before it; last, 1/Σ weight */
    double *pending_sum; /* [states]: Σ of the terms added to θ; θ −= pending_sum·π is still to be applied */
    uint64_t *changed_rows; /* [states]: bit row % 64 is set where θ has changed since the weights were made */
} Softmaxes;
#define ALL_ROWS UINT64_MAX

/* For these distinct states, applies θ −= pending_sum·π and recomputes the weights and the CDF. Returns false if a
 * logit is no longer finite. */
typedef bool SoftmaxKernel(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count);

/* The same for a list of all the states that have slots, in their order, when nothing is pending. */
typedef bool SoftmaxAllKernel(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count);

/* PPO's minibatch, by slot: the sums of its positive and of its negative advantages, and 1/π_old. */
typedef struct {
    double *positive, *negative;
    const double *inverses;
    double clip;
} ClippedSums;

/* For these states, turns each slot's term into its entry of Σ term·∇log π. With sums, which it clears, the terms
 * are first set to Σ ρ·A over the advantages that are not clipped. */
typedef void GradientKernel(const Softmaxes *softmaxes, const uint32_t *states, uint32_t count,
                            const ClippedSums *sums, double *terms);

/* The page-th RANDOM_WORDS words of a seed's stream. */
typedef void RandomKernel(uint64_t seed, uint64_t page, uint64_t *words);

/* A draw from an alias table of sampling/random.h for each word. */
typedef void DrawKernel(const uint64_t *table, uint32_t entries, const uint64_t *words, size_t count,
                        uint32_t *drawn);

/* The entries of one alias table among many. */
typedef struct {
    uint32_t first, count;
} Choices;

typedef struct {
    const Choices *choices;
    const uint64_t *keys;
    size_t count;
} KeyedDraws;

/* Each draws among its own choices, with the index-th word of its key. */
typedef void DrawKeyedKernel(const uint64_t *tables, const KeyedDraws *draws, uint64_t index, uint32_t *drawn);

/* C = start + A·B in float32. B and C have rows of so many columns, a multiple of BLOCK. A(i,k) is
 * a[i·a_row + k·a_step], so A may be a transpose. With a start_row of 0 all rows start alike; start may be C. */
typedef struct {
    float *c;
    const float *start, *a, *b;
    size_t rows, depth, columns;
    size_t start_row, a_row, a_step;
} Product;

typedef void ProductKernel(const Product *product);

/* The same for the first few columns of C, where b holds Bᵀ. The depth is a multiple of BLOCK, and a_step is 1. It
 * goes on to an even number of rows. */
typedef void DotsKernel(const Product *product, size_t count);

/* Of BLOCK rows of BLOCK numbers. */
typedef void TransposeKernel(const float *from, size_t from_row, float *to, size_t to_row);

/* In place: tanh or ReLU; and slopes times its derivative where it gave these outputs. Both go on to a multiple of
 * 2·BLOCK numbers. */
typedef void ActivateKernel(bool is_relu, float *numbers, size_t count);
typedef void DifferentiateKernel(bool is_relu, const float *outputs, float *slopes, size_t count);

/* A matrix whose rows have `used` doubles, or as many floats and padding up to `columns`. */
typedef struct {
    size_t rows, used, columns;
} Padded;

/* A network with a larger weight has diverged. Below it, no sum of a tanh network can overflow. */
#define LARGEST_WEIGHT 1e30

/* to = scale·from, which is false if any is NaN or beyond LARGEST_WEIGHT; and sum += scale·from. */
typedef bool NarrowKernel(Padded shape, double scale, const double *from, float *to);
typedef void WidenKernel(Padded shape, double scale, const float *from, double *sum);

/* Solves eight systems A·x = b, from rows[size][size + 1][BLOCK] = (A | b), which it overwrites, into
 * x[size][BLOCK]. It exchanges no rows, so A's diagonal must dominate. */
typedef void EliminateKernel(double *rows, size_t size, double *x);

typedef struct {
    const char *name;
    AscendKernel *ascend;
    StepwiseKernel *stepwise, *project;
    MapKernel *exp, *log;
    RegionKernel *region;
    MoveKernel *move;
    DrainKernel *drain;
    LinearKernel *linear;
    SoftmaxKernel *softmax;
    SoftmaxAllKernel *softmax_all;
    GradientKernel *gradient;
    RandomKernel *random;
    DrawKernel *draw;
    DrawKeyedKernel *draw_keyed;
    ProductKernel *product;
    DotsKernel *dots;
    TransposeKernel *transpose;
    ActivateKernel *activate;
    DifferentiateKernel *differentiate;
    NarrowKernel *narrow;
    WidenKernel *widen;
    EliminateKernel *eliminate;
} Kernels;

/* The set in use. */
extern const Kernels *kernels;

#define DECLARE_KERNELS(set) \
    AscendKernel ascend_##set; \
    StepwiseKernel stepwise_##set, project_##set; \
    MapKernel exp_##set, log_##set; \
    RegionKernel region_##set; \
    MoveKernel move_##set; \
    DrainKernel drain_##set; \
    LinearKernel linear_##set; \
    SoftmaxKernel softmax_##set; \
    SoftmaxAllKernel softmax_all_##set; \
    GradientKernel gradient_##set; \
    RandomKernel random_##set; \
    DrawKernel draw_##set; \
    DrawKeyedKernel draw_keyed_##set; \
    ProductKernel product_##set; \
    DotsKernel dots_##set; \
    TransposeKernel transpose_##set; \
    ActivateKernel activate_##set; \
    DifferentiateKernel differentiate_##set; \
    NarrowKernel narrow_##set; \
    WidenKernel widen_##set; \
    EliminateKernel eliminate_##set

DECLARE_KERNELS(portable);
DECLARE_KERNELS(avx2);
DECLARE_KERNELS(avx512);

#endif
