#ifndef TESTS_FUZZ_POINTS_H
#define TESTS_FUZZ_POINTS_H

#include <stdio.h>

/* Reads the file as the body of POST /jobs/ID/points. */
void fuzz_points(FILE *file);

#endif
