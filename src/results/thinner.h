/* Picks the points of a curve to show, while the curve streams past in chunks of columns. */
#ifndef RESULTS_THINNER_H
#define RESULTS_THINNER_H

#include "store/trace.h"

/* The points from first to end of a rising axis. Count them with window_measure, unless they are known. */
typedef struct {
    size_t axis;
    double from, to;
    bool has_neighbours; /* also the last point before from, and the first after to */
    size_t first, end, total;
} Window;

void window_measure(Window *window, const double *columns, size_t points);

/* Call it after window_measure has seen all points. */
void window_add_neighbours(Window *window);

typedef struct {
    Window window;
    /* The most points to keep: 0 for all, or at least 2. A longer curve keeps its ends, and in each bucket the
     * extremes of the columns in spiky. */
    size_t most;
    size_t width;
    size_t spiky[MOST_COLUMNS], spiky_count;
} Thinning;

typedef struct Thinner Thinner;

Thinner *thinner_new(const Thinning *thinning);
void thinner_take(Thinner *thinner, const double *columns, size_t points);

/* Frees the thinner, and returns the points as rows of doubles. */
GArray *thinner_finish(Thinner *thinner);

/* Of a stored trace, whose window is yet to be measured. */
GArray *thin_trace(Snapshot *snapshot, RunKey key, Thinning thinning, GError **error);

#endif
