/* Classic control as a table. The states are the points of a grid over a box, with the last dimension running
 * fastest. A step lands on the corners of the simplex around its end, with weights whose mean is that end. */
#ifndef FORMATS_CONTROL_H
#define FORMATS_CONTROL_H

#include "formats/generators/generator.h"

enum { MOST_DIMENSIONS = 4 };

typedef struct {
    double low[MOST_DIMENSIONS], high[MOST_DIMENSIONS];
} Box;

typedef struct {
    unsigned dimensions, actions;
    const char *names[MOST_DIMENSIONS + 1];
    Box box, starts; /* episodes start uniformly in the second */
    double reward;   /* of every step */
    /* Moves the point, and says whether the episode ends there. */
    bool (*step)(double *point, unsigned action);
} Control;

typedef struct {
    const json_t *bins;
} ControlParams;

/* The field is the generator's own "bins", whose default is a text. */
void control_generate(const Control *control, const Field *field, const ControlParams *params, Maker *maker);

#endif
