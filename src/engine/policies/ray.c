#include "engine/policies/ray.h"

#include "engine/policies/fisher.h"

RayRoom ray_room_allocate(const Function *function, Arena *arena)
{
    size_t pairs = function->mdp->pair_count, parameters = function->kind ? parameter_count(function) : 0;
    RayRoom room = {arena_scratch(arena, pairs, sizeof(double)),
                    arena_scratch(arena, pairs, sizeof(double)),
                    arena_scratch(arena, pairs, sizeof(double)),
                    arena_scratch(arena, pairs + BLOCK, sizeof(double)),
                    arena_scratch(arena, parameters, sizeof(double)),
                    arena_scratch(arena, FISHER_VECTORS * parameters, sizeof(double))};
    if (function->kind && function->kind->is_curved) {
        room.logits = arena_scratch(arena, pairs, sizeof(double));
        room.bent = arena_scratch(arena, pairs, sizeof(double));
    }
    return room;
}

/* Shifts each state's moves so that its largest is 0, and returns the widest range. */
static double lower_moves(WeightedStates where, double *moves)
{
    const uint32_t *first = where.mdp->first_pair;
    double widest = 0;
    for (uint32_t i = 0; i < where.states.count; i++) {
        uint32_t s = state_at(where.states, i);
        Extent extent = no_extent;
        for (uint32_t pair = first[s]; pair < first[s + 1]; pair++)
            extent_add(&extent, moves[pair]);
        for (uint32_t pair = first[s]; pair < first[s + 1]; pair++)
            moves[pair] -= extent.most;
        widest = larger(widest, extent.most - extent.least);
    }
    return widest;
}

Ray ray_make(WeightedStates where, const RayRoom *room, const Function *function)
{
    Ray ray = {where, room, lower_moves(where, room->moves), .function = function};
    if (ray_is_curved(&ray))
        function->kind->forward(function, rows_by_pair(where.mdp, where.states), room->logits);
    const uint32_t *first = where.mdp->first_pair;
    for (uint32_t i = 0; i < where.states.count; i++) {
        uint32_t s = state_at(where.states, i);
        ray.total_weight += where.mdp->action_count[s] ? where.weights[s] : 0;
    }
    ray.length = ray.length > DBL_MIN ? ray.length : 0;
    for (uint32_t i = 0; i < where.states.count && ray.length > 0; i++)
        for (uint32_t s = state_at(where.states, i), pair = first[s]; pair < first[s + 1]; pair++)
            room->moves[pair] *= 1 / ray.length;
    return ray;
}

/* A state's slopes sum to 0, so its moves need no centring. */
double ray_slope(const Ray *ray)
{
    double slope = 0;
    for (uint32_t i = 0; i < ray->where.states.count; i++) {
        PairRange pairs = pairs_of(ray->where.mdp, state_at(ray->where.states, i));
        slope += dot(ray->room->slopes + pairs.first, ray->room->moves + pairs.first, pairs.count);
    }
    return slope;
}

double ray_curvature(const Ray *ray)
{
    const WeightedStates where = ray->where;
    const double *moves = ray->room->moves;
    double curvature = 0;
    for (uint32_t i = 0; i < where.states.count; i++) {
        uint32_t s = state_at(where.states, i), first = where.mdp->first_pair[s],
                 end = where.mdp->first_pair[s + 1];
        double mean = dot(where.policy + first, moves + first, end - first), variance = 0;
        for (uint32_t pair = first; pair < end; pair++)
            variance += where.policy[pair] * (moves[pair] - mean) * (moves[pair] - mean);
        curvature += where.weights[s] * variance;
    }
    return curvature / ray->total_weight;
}

/* Takes the step with a copy of the parameters, and leaves the true moves in room->bent. False if it diverges. */
static bool bend(const Ray *ray, double size)
{
    const Function *function = ray->function;
    const RayRoom *room = ray->room;
    const uint32_t *first = ray->where.mdp->first_pair;
    for (size_t j = 0, count = parameter_count(function); j < count; j++)
        room->workspace[j] =
            function->parameters[j] + (size > 0 ? size * (room->parameter_moves[j] / ray->length) : 0);
    bool is_finite = function_load(function, room->workspace);
    function->kind->forward(function, rows_by_pair(ray->where.mdp, ray->where.states), room->bent);
    function_load(function, function->parameters);
    for (uint32_t i = 0; i < ray->where.states.count; i++)
        for (uint32_t s = state_at(ray->where.states, i), pair = first[s]; pair < first[s + 1]; pair++)
            is_finite &= isfinite(room->bent[pair] -= room->logits[pair]);
    lower_moves(ray->where, room->bent);
    return is_finite;
}

static double true_move(const Ray *ray, uint32_t pair, double size)
{
    return ray_is_curved(ray) ? larger(ray->room->bent[pair], -LONGEST_FALL) : ray_move(ray, pair, size);
}

/* A ratio π_new/π is its factor exp(move) over its state's total of π·factor. */
RayPoint ray_measure(const Ray *ray, double size)
{
    const WeightedStates where = ray->where;
    const uint32_t *first = where.mdp->first_pair;
    double *factors = ray->room->factors;
    size_t count = 0;
    if (ray_is_curved(ray) && !bend(ray, size))
        return (RayPoint){-INFINITY, INFINITY};
    for (uint32_t i = 0; i < where.states.count; i++)
        for (uint32_t s = state_at(where.states, i), pair = first[s]; pair < first[s + 1]; pair++)
            factors[count++] = true_move(ray, pair, size);
    kernels->exp(factors, count);
    *ray->function->work += 5 * count;
    /* The totals take the place of the factors that are used up. */
    RayPoint point = {0};
    size_t totals = count = 0;
    for (uint32_t i = 0; i < where.states.count; i++) {
        uint32_t s = state_at(where.states, i);
        double total = 0, moved = 0, moved_after = 0, gained = 0, slopes = 0;
        for (uint32_t pair = first[s]; pair < first[s + 1]; pair++) {
            double move = true_move(ray, pair, size), factor = factors[count++];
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
    for (uint32_t i = 0; i < where.states.count; i++)
        if (where.mdp->action_count[state_at(where.states, i)])
            logs += where.weights[state_at(where.states, i)] * *factors++;
    return (RayPoint){point.gain, (point.divergence + logs) / ray->total_weight, point.surprise - logs};
}
