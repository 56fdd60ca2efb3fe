/* cmocka, with checks for real numbers and messages. A NaN fails them all. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Defines a test that needs no state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* cmocka jumps out of a failed test; the abort tells static analysis so. */
#define CHECK_MESSAGE(condition, ...)                                                              \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            fail_msg(__VA_ARGS__);                                                                 \
            abort();                                                                               \
        }                                                                                          \
    } while (0)

#define CHECK(condition) CHECK_MESSAGE(condition, "%s", #condition)

/* For a call that fills the HelioError `error`. */
#define CHECK_OK(call, error) CHECK_MESSAGE(call, "%s", (error).message)

#define CHECK_NEAR(value, expected, tolerance)                                                     \
    CHECK_MESSAGE(fabs((double)(value) - (double)(expected)) <= (tolerance),                       \
                  "%s is %.9g, not %.9g within %.3g", #value, (double)(value), (double)(expected), \
                  (double)(tolerance))

#define CHECK_BELOW(value, limit)                                                                  \
    CHECK_MESSAGE((value) < (limit), "%s is %.9g, not below %.9g", #value, (double)(value),        \
                  (double)(limit))

#define CHECK_CONTAINS(text, part)                                                                 \
    CHECK_MESSAGE(strstr(text, part), "\"%s\" does not contain \"%s\"", text, part)
