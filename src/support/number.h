#ifndef SUPPORT_NUMBER_H
#define SUPPORT_NUMBER_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    char text[32];
    size_t length;
} NumberText;

NumberText integer_text(int64_t n);

/* The shortest decimal that reads back as exactly this number. */
NumberText number_text(double x);

/* A share in percent, without the sign %, to the nearest tenth; ">99.9" for what would be 100.0 and is not 1. */
NumberText percent_text(double share);

/* The significant digits for a swept number: 4, or more where those would make 0.99999 a 1. */
int setting_digits(double x);

/* For qsort, on doubles. */
int compare_numbers(const void *a, const void *b);

/* At least the length of its text, in a fraction of the time. */
size_t number_text_bound(double x);

#endif
