/* Checks on host values, skips, and what a test needs. There is no longjmp: GPUC_REQUIRE, GPUC_SKIP and
 * GPUC_NEEDS return from the void function that they are in. */
#ifndef GPUC_INCLUDE_CHECKS_H
#define GPUC_INCLUDE_CHECKS_H

#include "include/backend.h"
#include "include/slips.h"

/* Fails the test unless the condition holds, and goes on. Each GPUC_EXPECT here gives whether it held. */
#define GPUC_EXPECT(...) gpuc_impl_check(GPUC_HERE, false, GPUC_IMPL_CONDITION(__VA_ARGS__), #__VA_ARGS__)
/* These compare two numbers or two pointers by exact value, so -1 < 1u. NaN is unequal to everything. */
#define GPUC_EXPECT_EQ(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_EQ, a, b, #a, #b)
#define GPUC_EXPECT_NE(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_NE, a, b, #a, #b)
#define GPUC_EXPECT_LT(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_LT, a, b, #a, #b)
#define GPUC_EXPECT_LE(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_LE, a, b, #a, #b)
#define GPUC_EXPECT_GT(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_GT, a, b, #a, #b)
#define GPUC_EXPECT_GE(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_GE, a, b, #a, #b)
/* Compares two strings. */
#define GPUC_EXPECT_STREQ(a, b) \
    gpuc_impl_check_strings(GPUC_HERE, false, GPUC_IMPL_STRING(a), GPUC_IMPL_STRING(b), #a, #b)

/* The same checks, but a failure stops the test and returns. */
#define GPUC_REQUIRE(...) \
    GPUC_IMPL_RETURN_UNLESS(gpuc_impl_check(GPUC_HERE, true, GPUC_IMPL_CONDITION(__VA_ARGS__), #__VA_ARGS__))
#define GPUC_REQUIRE_EQ(a, b) GPUC_IMPL_RETURN_UNLESS(GPUC_IMPL_RELATE(true, GPUC_IMPL_IS_EQ, a, b, #a, #b))
#define GPUC_REQUIRE_NE(a, b) GPUC_IMPL_RETURN_UNLESS(GPUC_IMPL_RELATE(true, GPUC_IMPL_IS_NE, a, b, #a, #b))
#define GPUC_REQUIRE_LT(a, b) GPUC_IMPL_RETURN_UNLESS(GPUC_IMPL_RELATE(true, GPUC_IMPL_IS_LT, a, b, #a, #b))
#define GPUC_REQUIRE_LE(a, b) GPUC_IMPL_RETURN_UNLESS(GPUC_IMPL_RELATE(true, GPUC_IMPL_IS_LE, a, b, #a, #b))
#define GPUC_REQUIRE_GT(a, b) GPUC_IMPL_RETURN_UNLESS(GPUC_IMPL_RELATE(true, GPUC_IMPL_IS_GT, a, b, #a, #b))
#define GPUC_REQUIRE_GE(a, b) GPUC_IMPL_RETURN_UNLESS(GPUC_IMPL_RELATE(true, GPUC_IMPL_IS_GE, a, b, #a, #b))
#define GPUC_REQUIRE_STREQ(a, b) \
    GPUC_IMPL_RETURN_UNLESS(     \
        gpuc_impl_check_strings(GPUC_HERE, true, GPUC_IMPL_STRING(a), GPUC_IMPL_STRING(b), #a, #b))

/* Fails the test with a message, formatted as by printf, and goes on. */
#define GPUC_FAIL(...) gpuc_impl_fail(GPUC_HERE, __VA_ARGS__)
/* Adds such a message to the test's result, and changes no verdict. */
#define GPUC_NOTE(...) gpuc_impl_note(GPUC_HERE, __VA_ARGS__)
/* Skips the test with such a message, and returns. An earlier failure still stands. */
#define GPUC_SKIP(...)                                                      \
    do {                                                                    \
        if (false) (void)GPUC_IMPL_STRING(GPUC_IMPL_FIRST(__VA_ARGS__, 0)); \
        gpuc_impl_skip(GPUC_HERE, __VA_ARGS__);                             \
        return;                                                             \
    } while (0)

/* Whether the test has skipped, or failed in a way that makes its later operations do nothing. */
GPUC_API bool gpuc_stopped(void);

/* Skips the test unless the device has all of these gpuc_capability bits, joined with |. */
#define GPUC_NEEDS(capabilities)             \
    GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs( \
        GPUC_HERE, gpuc_impl_capabilities(GPUC_HERE, GPUC_IMPL_INTEGER(capabilities), #capabilities)))
/* Skips the test unless it runs on this backend, or on any of a list: "cuda,hip". */
#define GPUC_NEEDS_BACKEND(backends) GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_backend(GPUC_HERE, backends))
/* Skips the test unless the device has this OpenCL C extension, or all of a list. */
#define GPUC_NEEDS_EXTENSION(extensions) \
    GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_extension(GPUC_HERE, extensions))
/* These two ask for a process of the test's own, and for a device that no other test is using. If that is not
 * yet so, the test stops and is started again, so put them first. */
#define GPUC_NEEDS_FRESH_PROCESS() GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_fresh_process(GPUC_HERE))
#define GPUC_NEEDS_DEVICE_ALONE() GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_device_alone(GPUC_HERE))

/* Sets this test's time limit, in place of --timeout. */
#define GPUC_TIMEOUT(seconds) gpuc_impl_timeout(GPUC_HERE, seconds)

/* A test that passes runs again, under conditions that bring out races and stray reads. The first of these is
 * for a body with side effects, which must not. The second is for kernels that race, or rely on the order of
 * work-items, groups or queues, on purpose. */
#define GPUC_RUN_ONCE() gpuc_impl_run_once(GPUC_HERE)
#define GPUC_ALLOW_RACES() gpuc_impl_allow_races(GPUC_HERE)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

typedef enum {
    GPUC_IMPL_IS_EQ,
    GPUC_IMPL_IS_NE,
    GPUC_IMPL_IS_LT,
    GPUC_IMPL_IS_LE,
    GPUC_IMPL_IS_GT,
    GPUC_IMPL_IS_GE
} gpuc_impl_relation;

/* Each returns whether it held. A `required` one that does not also stops the test. */
GPUC_API bool gpuc_impl_check(const char *file, int line, bool required, bool holds, const char *text);
GPUC_API bool gpuc_impl_check_numbers(const char *file, int line, bool required, gpuc_impl_relation relation,
                                      gpuc_impl_number a, gpuc_impl_number b, const char *a_text,
                                      const char *b_text);
GPUC_API bool gpuc_impl_check_strings(const char *file, int line, bool required, const char *a, const char *b,
                                      const char *a_text, const char *b_text);

typedef enum { GPUC_IMPL_FAILURE, GPUC_IMPL_MISTAKE, GPUC_IMPL_SKIP, GPUC_IMPL_NOTE } gpuc_impl_message;
GPUC_API void gpuc_impl_say(gpuc_impl_message kind, const char *file, int line, const char *format, ...)
    GPUC_PRINTF(4, 5);
#define gpuc_impl_fail(...) gpuc_impl_say(GPUC_IMPL_FAILURE, __VA_ARGS__)
#define gpuc_impl_skip(...) gpuc_impl_say(GPUC_IMPL_SKIP, __VA_ARGS__)
#define gpuc_impl_note(...) gpuc_impl_say(GPUC_IMPL_NOTE, __VA_ARGS__)

/* Stops the test if the text is that of a condition. */
GPUC_API uint32_t gpuc_impl_capabilities(const char *file, int line, int64_t capabilities, const char *text);
/* Each returns whether the test may go on. */
GPUC_API bool gpuc_impl_needs(const char *file, int line, uint32_t capabilities);
GPUC_API bool gpuc_impl_needs_backend(const char *file, int line, const char *backends);
GPUC_API bool gpuc_impl_needs_extension(const char *file, int line, const char *extensions);
GPUC_API bool gpuc_impl_needs_fresh_process(const char *file, int line);
GPUC_API bool gpuc_impl_needs_device_alone(const char *file, int line);
GPUC_API void gpuc_impl_timeout(const char *file, int line, double seconds);
GPUC_API void gpuc_impl_run_once(const char *file, int line);
GPUC_API void gpuc_impl_allow_races(const char *file, int line);

#define GPUC_IMPL_RETURN_UNLESS(holds) \
    do {                               \
        if (!(holds)) return;          \
    } while (0)
#define GPUC_IMPL_RELATE(required, relation, a, b, a_text, b_text)                                           \
    gpuc_impl_check_numbers(GPUC_HERE, required, relation, GPUC_IMPL_NUMBER(a), GPUC_IMPL_NUMBER(b), a_text, \
                            b_text)

#endif
