/* A direction in which the logits of some states move, and what a step along it does to the policy. Line searches
 * and trust regions use it. */
#ifndef ENGINE_POLICIES_RAY_H
#define ENGINE_POLICIES_RAY_H

#include "engine/numeric.h"
#include "engine/policies/function.h"

/* Arrays by pair, and last by parameter. */
typedef struct {
    double *policy;
    double *slopes; /* of the surrogate, with respect to each ratio π_new/π */
    double *moves;
    double *factors; /* workspace */
    double *parameter_moves, *workspace;
    double *logits, *bent; /* by pair, for a curved function: its outputs, and how a step really moves them */
} RayRoom;

/* The function may have no kind. Check arena->failed afterwards. */
RayRoom ray_room_allocate(const Function *function, Arena *arena);

/* The moves are scaled so that the widest range of any state's is 1, and shifted so that each state's largest is 0.
 */
typedef struct {
    WeightedStates where;
    const RayRoom *room;
    double length; /* that range before the scaling; 0 if nothing moves */
    double total_weight;
    const Function *function;
    bool was_interrupted; /* and so is of no use */
} Ray;

/* Of the room's moves. Its parameter_moves are those of the ray's length. */
Ray ray_make(WeightedStates where, const RayRoom *room, const Function *function);

static inline bool ray_is_curved(const Ray *ray) { return ray->room->bent; }

/* How far a logit moves in a step of this size; on a curved ray, to first order. */
static inline double ray_move(const Ray *ray, uint32_t pair, double size)
{
    return larger(size * ray->room->moves[pair], -LONGEST_FALL);
}

/* At size 0: the surrogate's derivative, and the mean divergence's second derivative. */
double ray_slope(const Ray *ray);
double ray_curvature(const Ray *ray);

typedef struct {
    double gain;       /* of the surrogate */
    double divergence; /* the weighted mean of KL(π ‖ π_new) */
    double surprise;   /* the weighted sum of KL(π_new ‖ π) */
} RayPoint;

RayPoint ray_measure(const Ray *ray, double size);

#endif
