/* Drawing and shrinking, with no device. Tests append each shape that they run at to the file in LOG. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

/* Returns how many bytes the log had. */
static long log_shape(const char *axes)
{
    FILE *file = getenv("LOG") ? fopen(getenv("LOG"), "a") : NULL;
    if (!file) return -1;
    const long before = ftell(file);
    fprintf(file, "%s\n", gpuc_with_axes(axes));
    fclose(file);
    return before;
}

static void fail_above(const void *limit, void *self)
{
    (void)self;
    log_shape("{n}");
    GPUC_EXPECT_LE(gpuc_axis_int("n"), *(const int *)limit);
}

static void add(const char *suite, const char *name, const char *axis, const int *limit)
{
    gpuc_test test = gpuc_test_of(suite, name, fail_above, limit);
    test.host_only = true;
    gpuc_add_grid(&test, &axis, 1);
}

static void skip_large_sizes(const void *data, void *self)
{
    (void)data, (void)self;
    if (gpuc_axis_int("n") > 1024) GPUC_SKIP("too large");
    GPUC_EXPECT_GT(gpuc_axis_int("n"), 0);
}

static void skip_odd_sizes(const void *data, void *self)
{
    (void)data, (void)self;
    const int n = gpuc_axis_int("n");
    if (n % 32) GPUC_SKIP("no whole warps");
    GPUC_EXPECT_LE(n, 1500);
}

static void skip_always(const void *data, void *self)
{
    (void)data, (void)self;
    log_shape("{n}");
    GPUC_SKIP("never");
}

static void hang_above(const void *data, void *self)
{
    (void)data, (void)self;
    const struct timespec minute = {60, 0};
    if (gpuc_axis_int("n") > 64) thrd_sleep(&minute, NULL);
    GPUC_EXPECT(true);
}

static void fail_once(const void *data, void *self)
{
    (void)data, (void)self;
    GPUC_EXPECT(log_shape("{n}") != 2); /* the second draw, after "1\n" */
}

static void misuse_small_sizes(const void *data, void *self)
{
    (void)data, (void)self;
    const int n = gpuc_axis_int("n");
    if (n > 1 && n < 10) gpuc_axis("absent");
    GPUC_EXPECT_LE(n, 100);
}

GPUC_ADD_TESTS(drawn)
{
    static const int never = INT32_MAX, thousand = 1000, negative = -700, billion = 1234567890;
    add("passes", "wide", "n = any 1..5000", &never);
    add("passes", "narrow", "n = any 3 .. 9", &never);
    add("fails", "limit", "n = 7, 2000, any 1..5000", &thousand);
    add("fails", "negative", "n = any -5000..5000", &negative);
    add("fails", "all_ints", "n = any -2147483648..2147483647", &billion);
    const char *const malformed[][2] = {
        {"backwards", "n = any 5000..1"},     {"open", "n = any 1.."},
        {"thousands", "n = any 1..5,000"},    {"real", "n = any 1..5e3"},
        {"dots", "n = any 1...5000"},         {"capital", "n = Any 1..5000"},
        {"brackets", "n = any(1..5000)"},     {"dash", "n = any 1-5000"},
        {"huge", "n = any 1..5000000000"},    {"two", "m n = any 1..5 any 1..9"},
        {"many", "a b c d e n = any 1..5000"}};
    for (size_t i = 0; i < GPUC_COUNT_OF(malformed); i++)
        add("malformed", malformed[i][0], malformed[i][1], &never);

    const gpuc_test others[] = {gpuc_test_of("skips", "large", skip_large_sizes, NULL),
                                gpuc_test_of("skips", "some", skip_odd_sizes, NULL),
                                gpuc_test_of("skips", "all", skip_always, NULL),
                                gpuc_test_of("slow", "hangs", hang_above, NULL),
                                gpuc_test_of("flaky", "once", fail_once, NULL),
                                gpuc_test_of("fails", "beside_a_mistake", misuse_small_sizes, NULL)};
    for (size_t i = 0; i < GPUC_COUNT_OF(others); i++) {
        const char *axis = "n = any 1..5000";
        gpuc_test test = others[i];
        test.host_only = true;
        gpuc_add_grid(&test, &axis, 1);
    }
}

/* With no range, "any" is a plain value. */
GPUC_TEST_GRID(plain, votes, "vote width = any 32, all 32")
{
    GPUC_EXPECT_EQ(gpuc_axis_int("width"), 32);
}
