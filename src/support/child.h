/* Other programs, run without a shell. */
#ifndef SUPPORT_CHILD_H
#define SUPPORT_CHILD_H

#include <stdatomic.h>

#include "support/problem.h"

typedef struct {
    char **environment;
    double seconds;                 /* after which it is killed */
    const atomic_bool *is_stopping; /* it is killed once this is set */
} ChildTerms;

/* Finds the program on the PATH, and returns its output, which the caller frees. Unless it exits with 0, the error
 * has its last words, and is PROBLEM_BUSY if it had to be killed. It does not outlive the calling thread. */
char *child_run(const char *const *arguments, const ChildTerms *terms, GError **error);

/* The end of a file of messages, as one line of UTF-8; empty if it cannot be read. The caller frees it. */
char *last_words(int descriptor);

#endif
