#ifndef TESTS_CHECKS_H
#define TESTS_CHECKS_H

#include <glib.h>
#include <math.h>
#include <string.h>

/* Defines a test and adds it to the program, as /<group>/<name>. */
#define TEST(group, name) \
    static void group##_##name(void); \
    __attribute__((constructor)) static void add_##group##_##name(void) \
    { \
        g_test_add_func("/" #group "/" #name, group##_##name); \
    } \
    static void group##_##name(void)

/* NaN fails it. */
#define assert_near(found, expected, tolerance) \
    do { \
        double found_ = (found), expected_ = (expected); \
        if (!(fabs(found_ - expected_) <= (tolerance))) \
            g_error("%s: %s is %.17g, not %.17g", G_STRLOC, #found, found_, expected_); \
    } while (0)

#define assert_contains(text, part) \
    do { \
        const char *text_ = (text); \
        if (!text_ || !strstr(text_, (part))) \
            g_error("%s: \"%s\" lacks \"%s\"", G_STRLOC, text_ ? text_ : "(null)", (part)); \
    } while (0)

#endif
