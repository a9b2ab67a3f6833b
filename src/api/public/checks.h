/* Checks on host values, skips, and what a test needs. REQUIRE, SKIP and NEEDS return from their function. */
#ifndef GPUC_API_PUBLIC_CHECKS_H
#define GPUC_API_PUBLIC_CHECKS_H

#include "backends/backend.h"
#include "src/api/public/slips.h"

typedef enum { GPUC_IS_EQ, GPUC_IS_NE, GPUC_IS_LT, GPUC_IS_LE, GPUC_IS_GT, GPUC_IS_GE } gpuc_relation;

/* Each returns whether it held. A `required` one that does not also stops the test. */
GPUC_API bool gpuc_check_at(const char *file, int line, bool required, bool holds, const char *text);
GPUC_API bool gpuc_check_numbers_at(const char *file, int line, bool required, gpuc_relation relation,
                                    gpuc_number a, gpuc_number b, const char *a_text, const char *b_text);
GPUC_API bool gpuc_check_strings_at(const char *file, int line, bool required, const char *a, const char *b,
                                    const char *a_text, const char *b_text);

GPUC_API void gpuc_fail_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
GPUC_API void gpuc_note_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);
GPUC_API void gpuc_skip_at(const char *file, int line, const char *format, ...) GPUC_PRINTF(3, 4);

/* Whether the test has skipped, or failed in a way that makes its later operations do nothing. */
GPUC_API bool gpuc_stopped(void);

/* Stops the test if the text is that of a condition. */
GPUC_API uint32_t gpuc_capabilities_at(const char *file, int line, int64_t capabilities, const char *text);
/* Each returns whether the test may go on. */
GPUC_API bool gpuc_needs_at(const char *file, int line, uint32_t capabilities);
GPUC_API bool gpuc_needs_backend_at(const char *file, int line, const char *backends);
GPUC_API bool gpuc_needs_extension_at(const char *file, int line, const char *extensions);
GPUC_API bool gpuc_needs_fresh_process_at(const char *file, int line);
GPUC_API bool gpuc_needs_device_alone_at(const char *file, int line);
GPUC_API void gpuc_timeout_at(const char *file, int line, double seconds);

#define GPUC_RETURN_UNLESS(holds) \
    do {                          \
        if (!(holds)) return;     \
    } while (0)
#define GPUC_RELATE(required, relation, a, b, a_text, b_text) \
    gpuc_check_numbers_at(GPUC_HERE, required, relation, GPUC_NUMBER(a), GPUC_NUMBER(b), a_text, b_text)

#define GPUC_EXPECT(...) gpuc_check_at(GPUC_HERE, false, GPUC_CONDITION(__VA_ARGS__), #__VA_ARGS__)
#define GPUC_EXPECT_EQ(a, b) GPUC_RELATE(false, GPUC_IS_EQ, a, b, #a, #b)
#define GPUC_EXPECT_NE(a, b) GPUC_RELATE(false, GPUC_IS_NE, a, b, #a, #b)
#define GPUC_EXPECT_LT(a, b) GPUC_RELATE(false, GPUC_IS_LT, a, b, #a, #b)
#define GPUC_EXPECT_LE(a, b) GPUC_RELATE(false, GPUC_IS_LE, a, b, #a, #b)
#define GPUC_EXPECT_GT(a, b) GPUC_RELATE(false, GPUC_IS_GT, a, b, #a, #b)
#define GPUC_EXPECT_GE(a, b) GPUC_RELATE(false, GPUC_IS_GE, a, b, #a, #b)
#define GPUC_EXPECT_STREQ(a, b) \
    gpuc_check_strings_at(GPUC_HERE, false, GPUC_STRING(a), GPUC_STRING(b), #a, #b)

#define GPUC_REQUIRE(...) \
    GPUC_RETURN_UNLESS(gpuc_check_at(GPUC_HERE, true, GPUC_CONDITION(__VA_ARGS__), #__VA_ARGS__))
#define GPUC_REQUIRE_EQ(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_EQ, a, b, #a, #b))
#define GPUC_REQUIRE_NE(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_NE, a, b, #a, #b))
#define GPUC_REQUIRE_LT(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_LT, a, b, #a, #b))
#define GPUC_REQUIRE_LE(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_LE, a, b, #a, #b))
#define GPUC_REQUIRE_GT(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_GT, a, b, #a, #b))
#define GPUC_REQUIRE_GE(a, b) GPUC_RETURN_UNLESS(GPUC_RELATE(true, GPUC_IS_GE, a, b, #a, #b))
#define GPUC_REQUIRE_STREQ(a, b) \
    GPUC_RETURN_UNLESS(gpuc_check_strings_at(GPUC_HERE, true, GPUC_STRING(a), GPUC_STRING(b), #a, #b))

#define GPUC_FAIL(...) gpuc_fail_at(GPUC_HERE, __VA_ARGS__)
#define GPUC_NOTE(...) gpuc_note_at(GPUC_HERE, __VA_ARGS__)
#define GPUC_SKIP(...)                                            \
    do {                                                          \
        if (false) (void)GPUC_STRING(GPUC_FIRST(__VA_ARGS__, 0)); \
        gpuc_skip_at(GPUC_HERE, __VA_ARGS__);                     \
        return;                                                   \
    } while (0)

/* Capabilities may be joined with |. */
#define GPUC_NEEDS(capabilities)      \
    GPUC_RETURN_UNLESS(gpuc_needs_at( \
        GPUC_HERE, gpuc_capabilities_at(GPUC_HERE, GPUC_INTEGER(capabilities), #capabilities)))
/* One backend, or any of a list: "cuda,hip". */
#define GPUC_NEEDS_BACKEND(backends) GPUC_RETURN_UNLESS(gpuc_needs_backend_at(GPUC_HERE, backends))
/* One extension, or all of a list. */
#define GPUC_NEEDS_EXTENSION(extensions) GPUC_RETURN_UNLESS(gpuc_needs_extension_at(GPUC_HERE, extensions))

/* Where these two do not yet hold, the test stops and is started again so that they do. Put them first. */
#define GPUC_NEEDS_FRESH_PROCESS() GPUC_RETURN_UNLESS(gpuc_needs_fresh_process_at(GPUC_HERE))
#define GPUC_NEEDS_DEVICE_ALONE() GPUC_RETURN_UNLESS(gpuc_needs_device_alone_at(GPUC_HERE))

/* This test's time limit, in place of --timeout. */
#define GPUC_TIMEOUT(seconds) gpuc_timeout_at(GPUC_HERE, seconds)

#endif
