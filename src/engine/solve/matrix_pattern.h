/* The sparsity pattern of I − γP_π, which all policies on the same actions share. */
#ifndef ENGINE_SOLVE_MATRIX_PATTERN_H
#define ENGINE_SOLVE_MATRIX_PATTERN_H

#include <suitesparse/klu.h>

#include "dynpg/mdp.h"
#include "engine/arena.h"

#define NO_ENTRY UINT32_MAX

/* Ordering a random graph of so many states takes about a second, and the time grows almost as their square. */
enum { MOST_RANDOM_STATES = 100000 };

/* The same pattern by columns. */
typedef struct {
    int32_t *start, *row; /* each column begins with its diagonal */
    uint32_t *entry;      /* in the order by rows */
    int32_t *upper;       /* as the pattern's */
} Columns;

typedef struct {
    const DynpgMdp *mdp;
    const uint32_t *choice; /* [states]: the only action of each state; NULL if all may be taken */
    int32_t *start;         /* [states + 1]; each row begins with its diagonal */
    int32_t *column;
    size_t entry_count;     /* an upper bound, until it is laid out */
    uint32_t *entry;        /* [transitions]: where each adds to the matrix; NO_ENTRY if the episode ends */
    int32_t *marks;         /* [2·states] of workspace */
    klu_symbolic *cheap_lu; /* set if factorising costs no more than iterating */
    int32_t *upper;         /* [states], after pattern_split: where each row goes on to the right of its diagonal */
    Columns columns;        /* after pattern_transpose */
} MatrixPattern;

/* Check arena->failed afterwards. */
void pattern_allocate(MatrixPattern *pattern, const DynpgMdp *mdp, Arena *arena);

/* May be called again with another choice, which must stay as it is while the pattern is used. */
void pattern_lay_out(MatrixPattern *pattern, const uint32_t *choice, const DynpgHost *host);

/* False for a large pattern that is like a random graph, for which a fill-reducing ordering takes too long. marks
 * is a workspace of 2·states entries. */
bool pattern_is_quick_to_order(const MatrixPattern *pattern, int32_t *marks);

/* Sets cheap_lu where it pays. */
void pattern_consider_lu(MatrixPattern *pattern, bool mixes_slowly);

/* Allocates the pattern, lays it out for all actions, and considers LU. Check arena->failed afterwards. */
void pattern_prepare(MatrixPattern *pattern, const DynpgMdp *mdp, const DynpgHost *host, Arena *arena);

/* Unless LU is cheap, puts each row's entries to the left of the diagonal before those to its right. Iteration then
 * takes fewer steps, and rounds differently. The pattern must not be laid out again. Check arena->failed
 * afterwards. */
void pattern_split(MatrixPattern *pattern, Arena *arena);

/* Fills in columns. The pattern must not be laid out again. Check arena->failed afterwards. */
void pattern_transpose(MatrixPattern *pattern, Arena *arena);

/* An ordering for LU, or NULL if factorising would take more than about so many operations, or too long in any
 * case. */
klu_symbolic *pattern_order(const MatrixPattern *pattern, double most_operations);

/* The same for a pattern by rows that is no larger than the MDP's. */
klu_symbolic *pattern_order_entries(const DynpgMdp *mdp, int size, int32_t *start, int32_t *column,
                                    double most_operations);

/* The most that such an ordering and its factors take, with so many entries in the pattern. */
double pattern_most_lu_bytes(const DynpgMdp *mdp, size_t entries);

/* The most that KLU takes for a matrix, if L has this fill. */
double pattern_lu_bytes(double states, double entries, double fill);

/* KLU's settings for these matrices. */
klu_common pattern_lu_settings(void);

void pattern_release(MatrixPattern *pattern);

/* The pairs that a state may take, from *first to the result. */
static inline uint32_t pattern_pairs(const MatrixPattern *pattern, uint32_t state, uint32_t *first)
{
    uint32_t actions = pattern->mdp->action_count[state];
    *first = pattern->mdp->first_pair[state] + (pattern->choice ? pattern->choice[state] : 0);
    return *first + (pattern->choice && actions ? 1 : actions);
}

#endif
