/* Policies as a method has learnt them, each with its counts: from a JSON object of lists, or from an .npz. */
#ifndef FORMATS_POINTS_H
#define FORMATS_POINTS_H

#include "dynpg/run.h"
#include "formats/model.h"
#include "formats/source.h"

enum { MOST_POSTED_POINTS = 100000, POSTED_COLUMNS = DYNPG_SECONDS + 1 };

typedef struct {
    size_t count;
    double *columns[POSTED_COLUMNS]; /* steps, interactions, epochs and seconds; NULL where one is left out */
    double *policies;                /* [count][pairs] */
} PostedPoints;

/* Checks the shapes, and that each policy is one. Clear the points afterwards, even if it fails. */
bool posted_points_read(const Source *source, const Model *model, PostedPoints *points, GError **error);
void posted_points_clear(PostedPoints *points);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PostedPoints, posted_points_clear)

#endif
