#include "engine/policies/ray.h"

#include "engine/policies/fisher.h"

RayRoom ray_room_allocate(const DynpgMdp *mdp, size_t parameters, Arena *arena)
{
    return (RayRoom){arena_scratch(arena, mdp->pair_count, sizeof(double)),
                     arena_scratch(arena, mdp->pair_count, sizeof(double)),
                     arena_scratch(arena, mdp->pair_count, sizeof(double)),
                     arena_scratch(arena, (size_t)mdp->pair_count + BLOCK, sizeof(double)),
                     arena_scratch(arena, parameters, sizeof(double)),
                     arena_scratch(arena, FISHER_VECTORS * parameters, sizeof(double))};
}

Ray ray_make(WeightedStates where, const RayRoom *room, uint64_t *work)
{
    Ray ray = {where, room, .work = work};
    const uint32_t *first = where.mdp->first_pair;
    for (uint32_t i = 0; i < where.count; i++) {
        uint32_t s = weighted_state(&where, i);
        Extent moves = no_extent;
        for (uint32_t pair = first[s]; pair < first[s + 1]; pair++)
            extent_add(&moves, room->moves[pair]);
        for (uint32_t pair = first[s]; pair < first[s + 1]; pair++)
            room->moves[pair] -= moves.most;
        ray.length = larger(ray.length, moves.most - moves.least);
        ray.total_weight += where.mdp->action_count[s] ? where.weights[s] : 0;
    }
    ray.length = ray.length > DBL_MIN ? ray.length : 0;
    for (uint32_t i = 0; i < where.count && ray.length > 0; i++)
        for (uint32_t s = weighted_state(&where, i), pair = first[s]; pair < first[s + 1]; pair++)
            room->moves[pair] *= 1 / ray.length;
    return ray;
}

/* A state's slopes sum to 0, so its moves need no centring. */
double ray_slope(const Ray *ray)
{
    double slope = 0;
    for (uint32_t i = 0; i < ray->where.count; i++) {
        PairRange pairs = pairs_of(ray->where.mdp, weighted_state(&ray->where, i));
        slope += dot(ray->room->slopes + pairs.first, ray->room->moves + pairs.first, pairs.count);
    }
    return slope;
}

double ray_curvature(const Ray *ray)
{
    const WeightedStates where = ray->where;
    const double *moves = ray->room->moves;
    double curvature = 0;
    for (uint32_t i = 0; i < where.count; i++) {
        uint32_t s = weighted_state(&where, i), first = where.mdp->first_pair[s],
                 end = where.mdp->first_pair[s + 1];
        double mean = dot(where.policy + first, moves + first, end - first), variance = 0;
        for (uint32_t pair = first; pair < end; pair++)
            variance += where.policy[pair] * (moves[pair] - mean) * (moves[pair] - mean);
        curvature += where.weights[s] * variance;
    }
    return curvature / ray->total_weight;
}

/* A ratio π_new/π is its factor exp(move) over its state's total of π·factor. */
RayPoint ray_measure(const Ray *ray, double size)
{
    const WeightedStates where = ray->where;
    const uint32_t *first = where.mdp->first_pair;
    double *factors = ray->room->factors;
    size_t count = 0;
    for (uint32_t i = 0; i < where.count; i++)
        for (uint32_t s = weighted_state(&where, i), pair = first[s]; pair < first[s + 1]; pair++)
            factors[count++] = ray_move(ray, pair, size);
    kernels->exp(factors, count);
    *ray->work += 5 * count;
    /* The totals take the place of the factors that are used up. */
    RayPoint point = {0};
    size_t totals = count = 0;
    for (uint32_t i = 0; i < where.count; i++) {
        uint32_t s = weighted_state(&where, i);
        double total = 0, moved = 0, moved_after = 0, gained = 0, slopes = 0;
        for (uint32_t pair = first[s]; pair < first[s + 1]; pair++) {
            double move = ray_move(ray, pair, size), factor = factors[count++];
            total += where.policy[pair] * factor;
            moved += where.policy[pair] * move;
            moved_after += where.policy[pair] * factor * move;
            gained += ray->room->slopes[pair] * factor;
            slopes += ray->room->slopes[pair];
        }
        if (first[s] == first[s + 1])
            continue;
        double inverse = 1 / (factors[totals++] = total);
        point.gain += gained * inverse - slopes;
        point.divergence -= where.weights[s] * moved;
        point.surprise += where.weights[s] * moved_after * inverse;
    }
    kernels->log(factors, totals);
    double logs = 0;
    for (uint32_t i = 0; i < where.count; i++)
        if (where.mdp->action_count[weighted_state(&where, i)])
            logs += where.weights[weighted_state(&where, i)] * *factors++;
    return (RayPoint){point.gain, (point.divergence + logs) / ray->total_weight, point.surprise - logs};
}
