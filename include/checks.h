/* Checks on host values, skips, and what a test needs. REQUIRE, SKIP and NEEDS return from their function. */
#ifndef GPUC_INCLUDE_CHECKS_H
#define GPUC_INCLUDE_CHECKS_H

#include "include/backend.h"
#include "include/slips.h"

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
                                      gpuc_number a, gpuc_number b, const char *a_text, const char *b_text);
GPUC_API bool gpuc_impl_check_strings(const char *file, int line, bool required, const char *a, const char *b,
                                      const char *a_text, const char *b_text);

GPUC_API void gpuc_impl_fail(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
GPUC_API void gpuc_impl_note(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
GPUC_API void gpuc_impl_skip(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);

/* Whether the test has skipped, or failed in a way that makes its later operations do nothing. */
GPUC_API bool gpuc_stopped(void);

/* Stops the test if the text is that of a condition. */
GPUC_API uint32_t gpuc_impl_capabilities(const char *file, int line, int64_t capabilities, const char *text);
/* Each returns whether the test may go on. */
GPUC_API bool gpuc_impl_needs(const char *file, int line, uint32_t capabilities);
GPUC_API bool gpuc_impl_needs_backend(const char *file, int line, const char *backends);
GPUC_API bool gpuc_impl_needs_extension(const char *file, int line, const char *extensions);
GPUC_API bool gpuc_impl_needs_fresh_process(const char *file, int line);
GPUC_API bool gpuc_impl_needs_device_alone(const char *file, int line);
GPUC_API void gpuc_impl_timeout(const char *file, int line, double seconds);

#define GPUC_IMPL_RETURN_UNLESS(holds) \
    do {                               \
        if (!(holds)) return;          \
    } while (0)
#define GPUC_IMPL_RELATE(required, relation, a, b, a_text, b_text)                                           \
    gpuc_impl_check_numbers(GPUC_HERE, required, relation, GPUC_IMPL_NUMBER(a), GPUC_IMPL_NUMBER(b), a_text, \
                            b_text)

#define GPUC_EXPECT(...) gpuc_impl_check(GPUC_HERE, false, GPUC_IMPL_CONDITION(__VA_ARGS__), #__VA_ARGS__)
#define GPUC_EXPECT_EQ(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_EQ, a, b, #a, #b)
#define GPUC_EXPECT_NE(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_NE, a, b, #a, #b)
#define GPUC_EXPECT_LT(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_LT, a, b, #a, #b)
#define GPUC_EXPECT_LE(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_LE, a, b, #a, #b)
#define GPUC_EXPECT_GT(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_GT, a, b, #a, #b)
#define GPUC_EXPECT_GE(a, b) GPUC_IMPL_RELATE(false, GPUC_IMPL_IS_GE, a, b, #a, #b)
#define GPUC_EXPECT_STREQ(a, b) \
    gpuc_impl_check_strings(GPUC_HERE, false, GPUC_IMPL_STRING(a), GPUC_IMPL_STRING(b), #a, #b)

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

#define GPUC_FAIL(...) gpuc_impl_fail(GPUC_HERE, __VA_ARGS__)
#define GPUC_NOTE(...) gpuc_impl_note(GPUC_HERE, __VA_ARGS__)
#define GPUC_SKIP(...)                                                      \
    do {                                                                    \
        if (false) (void)GPUC_IMPL_STRING(GPUC_IMPL_FIRST(__VA_ARGS__, 0)); \
        gpuc_impl_skip(GPUC_HERE, __VA_ARGS__);                             \
        return;                                                             \
    } while (0)

/* Capabilities may be joined with |. */
#define GPUC_NEEDS(capabilities)             \
    GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs( \
        GPUC_HERE, gpuc_impl_capabilities(GPUC_HERE, GPUC_IMPL_INTEGER(capabilities), #capabilities)))
/* One backend, or any of a list: "cuda,hip". */
#define GPUC_NEEDS_BACKEND(backends) GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_backend(GPUC_HERE, backends))
/* One extension, or all of a list. */
#define GPUC_NEEDS_EXTENSION(extensions) \
    GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_extension(GPUC_HERE, extensions))

/* Where these two do not yet hold, the test stops and is started again so that they do. Put them first. */
#define GPUC_NEEDS_FRESH_PROCESS() GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_fresh_process(GPUC_HERE))
#define GPUC_NEEDS_DEVICE_ALONE() GPUC_IMPL_RETURN_UNLESS(gpuc_impl_needs_device_alone(GPUC_HERE))

/* This test's time limit, in place of --timeout. */
#define GPUC_TIMEOUT(seconds) gpuc_impl_timeout(GPUC_HERE, seconds)

#endif
