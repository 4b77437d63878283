#include "engine/policies/exact_softmax.h"

#include <string.h>

#include "engine/numeric.h"
#include "engine/parallel.h"

void exact_softmax_lay_out(BlockLayout *layout, const DynpgMdp *mdp, Arena *arena)
{
    uint32_t count = mdp->state_count - mdp->terminal_count;
    layout->mdp = mdp;
    layout->block_count = (count + BLOCK - 1) / BLOCK;
    layout->states = arena_scratch(arena, (size_t)layout->block_count * BLOCK, sizeof(uint32_t));
    layout->first_row = arena_scratch(arena, (size_t)layout->block_count + 1, sizeof(uint32_t));
    uint32_t *place = arena_scratch(arena, (size_t)mdp->most_actions + 2, sizeof(uint32_t));
    /* An upper bound, until they are sorted: no block is wider than the narrowest state of the next. */
    layout->row_count = fewer((uint64_t)layout->block_count * mdp->most_actions,
                              mdp->pair_count / BLOCK + 2 * (uint64_t)mdp->most_actions);
    if (arena->failed)
        return;

    /* A counting sort. */
    for (uint32_t s = 0; s < mdp->state_count; s++)
        place[mdp->action_count[s] + 1] += mdp->action_count[s] > 0;
    for (uint32_t actions = 1; actions <= mdp->most_actions; actions++)
        place[actions] += place[actions - 1];
    for (uint32_t s = 0; s < mdp->state_count; s++)
        if (mdp->action_count[s])
            layout->states[place[mdp->action_count[s]]++] = s;
    for (uint32_t i = count; i < layout->block_count * BLOCK; i++)
        layout->states[i] = mdp->state_count;
    for (uint32_t b = 0; b < layout->block_count; b++) {
        uint32_t widest = layout->states[fewer((uint64_t)(b + 1) * BLOCK, count) - 1];
        layout->first_row[b + 1] = layout->first_row[b] + mdp->action_count[widest];
    }
    layout->row_count = layout->first_row[layout->block_count];
}

uint64_t exact_softmax_step_work(const BlockLayout *layout) { return 10 + 3 * layout->row_count; }

void exact_softmax_allocate(ExactSoftmax *softmax, const BlockLayout *layout, Arena *arena)
{
    softmax->layout = layout;
    softmax->blocks = arena_state(arena, layout->block_count, sizeof(BanditBlock));
    softmax->rows = arena_state(arena, layout->row_count, sizeof(BanditRow));
}

void exact_softmax_copy(ExactSoftmax *to, const ExactSoftmax *from)
{
    memcpy(to->blocks, from->blocks, from->layout->block_count * sizeof(BanditBlock));
    memcpy(to->rows, from->rows, from->layout->row_count * sizeof(BanditRow));
}

/* One state's place in its block. */
typedef struct {
    BanditBlock *block;
    BanditRow *rows;
    uint32_t index, row_count, state, actions, first_pair;
} Lane;

static inline Lane lane_at(const ExactSoftmax *softmax, uint32_t position)
{
    const BlockLayout *layout = softmax->layout;
    uint32_t b = position / BLOCK, state = layout->states[position];
    return (Lane){.block = softmax->blocks + b,
                  .rows = softmax->rows + layout->first_row[b],
                  .index = position % BLOCK,
                  .row_count = layout->first_row[b + 1] - layout->first_row[b],
                  .state = state,
                  .actions = layout->mdp->action_count[state],
                  .first_pair = layout->mdp->first_pair[state]};
}

typedef struct {
    const ExactSoftmax *softmax;
    const double *q, *shares, *logits;
    double step_size;
    double *policy;
} Pass;

static void over_blocks(RangeTask *task, Pass pass, const DynpgHost *host)
{
    const BlockLayout *layout = pass.softmax->layout;
    parallel_ranges(host, layout->block_count, (uint64_t)2 * BLOCK * layout->row_count, task, &pass);
}

static void reset_blocks(void *argument, Range range)
{
    const Pass *pass = argument;
    for (uint32_t position = range.begin * BLOCK; position < range.end * BLOCK; position++) {
        Lane lane = lane_at(pass->softmax, position);
        /* An unused lane gets one action, so that its total is not 0. */
        uint32_t actions = lane.actions ? lane.actions : 1;
        for (uint32_t a = 0; a < lane.row_count; a++) {
            lane.rows[a].theta[lane.index] = a >= actions                   ? -INFINITY
                                             : pass->logits && lane.actions ? pass->logits[lane.first_pair + a]
                                                                            : 0;
            lane.rows[a].weight[lane.index] = a < actions;
        }
        lane.block->total[lane.index] = actions;
        lane.block->rate[lane.index] = 0;
    }
}

bool exact_softmax_set_logits(ExactSoftmax *softmax, const double *logits, const DynpgHost *host)
{
    over_blocks(reset_blocks, (Pass){.softmax = softmax, .logits = logits}, host);
    /* A natural step of size 0 only computes the weights. */
    return !logits || !exact_softmax_ascend(softmax, (BanditRule){.natural = true}, 1, host).diverged;
}

static void pose_blocks(void *argument, Range range)
{
    const Pass *pass = argument;
    for (uint32_t position = range.begin * BLOCK; position < range.end * BLOCK; position++) {
        Lane lane = lane_at(pass->softmax, position);
        if (!lane.actions)
            continue;
        const double *q = pass->q + lane.first_pair;
        double best = q[0], lost = 0;
        for (uint32_t a = 1; a < lane.actions; a++)
            best = larger(best, q[a]);
        for (uint32_t a = 0; a < lane.actions; a++) {
            lane.rows[a].loss[lane.index] = best - q[a];
            lost += lane.rows[a].weight[lane.index] * (best - q[a]);
        }
        lane.block->lost[lane.index] = lost;
        lane.block->rate[lane.index] = pass->step_size * (pass->shares ? pass->shares[lane.state] : 1);
    }
}

void exact_softmax_pose(ExactSoftmax *softmax, const double *q, const double *shares, double step_size,
                        const DynpgHost *host)
{
    over_blocks(pose_blocks, (Pass){.softmax = softmax, .q = q, .shares = shares, .step_size = step_size}, host);
}

typedef struct {
    const ExactSoftmax *softmax;
    const double *policy;
    bool has_changed[MOST_RANGES];
} Writing;

static void write_blocks(void *argument, Range range)
{
    Writing *writing = argument;
    bool has_changed = false;
    for (uint32_t position = range.begin * BLOCK; position < range.end * BLOCK; position++) {
        Lane lane = lane_at(writing->softmax, position);
        for (uint32_t a = 0; a < lane.actions; a++) {
            has_changed |= lane.rows[a].weight[lane.index] != writing->policy[lane.first_pair + a];
            lane.rows[a].weight[lane.index] = writing->policy[lane.first_pair + a];
        }
        lane.block->total[lane.index] = 1;
    }
    writing->has_changed[range.index] = has_changed;
}

bool exact_softmax_set_policy(ExactSoftmax *softmax, const double *policy, const DynpgHost *host)
{
    Writing writing = {softmax, policy};
    size_t ranges = parallel_ranges(host, softmax->layout->block_count, BLOCK * softmax->layout->row_count,
                                    write_blocks, &writing);
    return memchr(writing.has_changed, true, ranges);
}

static void read_blocks(void *argument, Range range)
{
    const Pass *pass = argument;
    for (uint32_t position = range.begin * BLOCK; position < range.end * BLOCK; position++) {
        Lane lane = lane_at(pass->softmax, position);
        for (uint32_t a = 0; a < lane.actions; a++)
            pass->policy[lane.first_pair + a] = lane.rows[a].weight[lane.index] / lane.block->total[lane.index];
    }
}

void exact_softmax_policy(const ExactSoftmax *softmax, double *policy, const DynpgHost *host)
{
    over_blocks(read_blocks, (Pass){.softmax = softmax, .policy = policy}, host);
}

static void read_logs(void *argument, Range range)
{
    const Pass *pass = argument;
    for (uint32_t position = range.begin * BLOCK; position < range.end * BLOCK; position++) {
        Lane lane = lane_at(pass->softmax, position);
        double log_total = lane.actions ? stable_log(lane.block->total[lane.index]) : 0;
        for (uint32_t a = 0; a < lane.actions; a++)
            pass->policy[lane.first_pair + a] = lane.rows[a].theta[lane.index] - log_total;
    }
}

void exact_softmax_log_policy(const ExactSoftmax *softmax, double *logs, const DynpgHost *host)
{
    over_blocks(read_logs, (Pass){.softmax = softmax, .policy = logs}, host);
}

double exact_softmax_error(const ExactSoftmax *softmax)
{
    double largest = 0;
    for (const BanditBlock *block = softmax->blocks; block < softmax->blocks + softmax->layout->block_count;
         block++)
        for (size_t lane = 0; lane < BLOCK; lane++)
            largest = block->rate[lane] > 0 ? larger(largest, block->lost[lane] / block->total[lane]) : largest;
    return largest;
}

typedef struct {
    const ExactSoftmax *softmax;
    BanditRule rule;
    const Stepwise *stepwise; /* or NULL */
    uint64_t steps;
    BanditOutcome outcomes[MOST_RANGES];
} Ascent;

static uint32_t blocks_per_tile(const BlockLayout *layout)
{
    return (uint32_t)fewer(TILE_ROWS / layout->mdp->most_actions + 1, TILE);
}

static void ascend_tiles(void *argument, Range range)
{
    Ascent *ascent = argument;
    const ExactSoftmax *softmax = ascent->softmax;
    uint32_t tile = blocks_per_tile(softmax->layout);
    BanditSpan span = exact_softmax_span(softmax, range.begin * tile,
                                         (uint32_t)fewer((uint64_t)range.end * tile, softmax->layout->block_count));
    ascent->outcomes[range.index] = ascent->stepwise && ascent->stepwise->paths
                                        ? kernels->project(&span, ascent->stepwise, ascent->steps)
                                    : ascent->stepwise ? kernels->stepwise(&span, ascent->stepwise, ascent->steps)
                                                       : kernels->ascend(&span, &ascent->rule, ascent->steps);
}

static BanditOutcome ascend(ExactSoftmax *softmax, BanditRule rule, const Stepwise *stepwise, uint64_t steps,
                            const DynpgHost *host)
{
    Ascent ascent;
    ascent.softmax = softmax;
    ascent.rule = rule;
    ascent.stepwise = stepwise;
    ascent.steps = steps;
    uint64_t work = fewer(steps, rule.adaptive ? 64 : UINT32_MAX) * exact_softmax_step_work(softmax->layout);
    uint32_t tiles = (softmax->layout->block_count - 1) / blocks_per_tile(softmax->layout) + 1;
    size_t ranges = parallel_ranges(host, tiles, work, ascend_tiles, &ascent);
    BanditOutcome all = {.settled = true};
    for (size_t i = 0; i < ranges; i++)
        merge_outcomes(&all, ascent.outcomes[i]);
    return all;
}

BanditOutcome exact_softmax_ascend(ExactSoftmax *softmax, BanditRule rule, uint64_t steps, const DynpgHost *host)
{
    return ascend(softmax, rule, NULL, steps, host);
}

BanditOutcome exact_softmax_step(ExactSoftmax *softmax, const Stepwise *how, uint64_t steps, const DynpgHost *host)
{
    return ascend(softmax, how->rule, how, steps, host);
}

typedef struct {
    const ExactSoftmax *softmax;
    const RegionStep *step;
    double sums[MOST_RANGES];
} RegionSearch;

static void search_blocks(void *argument, Range range)
{
    RegionSearch *search = argument;
    BanditSpan span = exact_softmax_span(search->softmax, range.begin, range.end);
    search->sums[range.index] = kernels->region(&span, search->step);
}

double exact_softmax_region(ExactSoftmax *softmax, const RegionStep *step, const DynpgHost *host)
{
    RegionSearch search = {softmax, step};
    size_t ranges = parallel_ranges(host, softmax->layout->block_count,
                                    3 * exact_softmax_step_work(softmax->layout), search_blocks, &search);
    double sum = 0;
    for (size_t i = 0; i < ranges; i++)
        sum += search.sums[i];
    return sum;
}
