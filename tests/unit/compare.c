#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <math.h>

typedef struct {
    gpuc_comparison_result result;
    char report[1024];
} outcome;

static gpuc_suspects suspects;

static gpuc_comparison_desc first_run(gpuc_element got, gpuc_element want, int64_t count,
                                      gpuc_tolerance tolerance)
{
    suspects.count = 0;
    suspects.checksum = 0;
    const gpuc_comparison_desc desc = {.got = got,
                                       .want = want,
                                       .tolerance = tolerance,
                                       .count = count,
                                       .got_was_poisoned = true,
                                       .suspects = &suspects,
                                       .got_name = "y",
                                       .want_name = "f(i)"};
    return desc;
}

/* Feeds pieces that fit no block. */
static outcome compare(const gpuc_comparison_desc *desc, const void *got, const void *want)
{
    outcome done = {{.mismatches = -1}, ""};
    gpuc_text text = {0};
    gpuc_comparison *comparison = gpuc_comparison_begin(desc, &text);
    for (size_t at = 0, count = (size_t)desc->count; comparison && at < count; at += 40001)
        gpuc_comparison_feed(comparison, (const char *)got + at * desc->got.size,
                             (const char *)(want ? want : got) + at * desc->want.size,
                             GPUC_MIN(count - at, 40001));
    if (comparison) done.result = gpuc_comparison_end(comparison, &text);
    snprintf(done.report, sizeof done.report, "%s", gpuc_text_string(&text));
    gpuc_text_free(&text);
    return done;
}

#define DESCRIBE(got, want, tolerance) \
    first_run(GPUC_IMPL_ELEMENT_BEHIND(got), GPUC_IMPL_ELEMENT_BEHIND(want), GPUC_COUNT_OF(got), tolerance)
#define COMPARE(got, want, tolerance) \
    compare((gpuc_comparison_desc[]){DESCRIBE(got, want, tolerance)}, got, want)
#define ONE(got_type, got, want_type, want, tolerance) \
    COMPARE(((got_type[]){got}), ((want_type[]){want}), tolerance)
#define EXPECT_SAYS(done, words)                                                             \
    do {                                                                                     \
        const outcome said = done;                                                           \
        if (!GPUC_EXPECT(strstr(said.report, words))) GPUC_FAIL("it said: %s", said.report); \
    } while (0)

enum { N = 100000 };
static float floats[N];
static double doubles[N];
static uint8_t bytes[N], other_bytes[N];

static void make_right(void)
{
    for (int i = 0; i < N; i++) {
        doubles[i] = 1.5 * i;
        floats[i] = (float)doubles[i];
        bytes[i] = other_bytes[i] = (uint8_t)i;
    }
}

GPUC_HOST_TEST(report, unwritten_tail)
{
    make_right();
    gpuc_poison_fill(GPUC_TYPE_FLOAT, false, floats + 976, 24 * sizeof(float));
    gpuc_comparison_desc desc = DESCRIBE(floats, doubles, gpuc_ulp(1));
    desc.count = 1000;
    GPUC_EXPECT_STREQ(compare(&desc, floats, doubles).report,
                      "y: 24 of 1000 elements differ from f(i) (allowed: 1 ulp)\n"
                      "elements 976..999 were never written\n"
                      "at 976: got poison, want 1464");
    desc.columns = 100;
    EXPECT_SAYS(compare(&desc, floats, doubles),
                "at row 9, column 76 to row 9, column 99 were never written");
    gpuc_poison_fill(GPUC_TYPE_FLOAT, false, floats + 5000, (N - 5001) * sizeof(float));
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_equal()), "elements 976..999, 5000..99998 were never written");
}

GPUC_HOST_TEST(report, first_worst_and_what_would_pass)
{
    make_right();
    for (int i = 7; i < N; i++)
        doubles[i] += i == 77777 ? 2.5 : 0.25;
    GPUC_EXPECT_STREQ(
        COMPARE(floats, doubles, gpuc_abs(0.1)).report,
        "y: 99993 of 100000 elements differ from f(i) (allowed: 0.1 absolute)\n"
        "only a head is right; the tail is wrong: 7..99999\n"
        "at 7: got 10.5, want 10.75, off by 0.25 (bits 0x41280000 and 0x412c0000)\n"
        "worst at 77777: got 116665.5, want 116668, off by 2.5 (bits 0x47e3dcc0 and 0x47e3de00)\n"
        "gpuc_abs(2.5) would have passed");
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_rel(1e-9)), "gpuc_rel(0.0233) would have passed");
    GPUC_EXPECT(!strstr(COMPARE(floats, doubles, gpuc_equal()).report, "would have passed")); /* 263000 ulp */
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_close(1e-6, 1e-3)),
                "gpuc_close(0.000248, 0.248) would have passed");
    floats[90000] *= 2;
    GPUC_EXPECT(!strstr(COMPARE(floats, doubles, gpuc_abs(0.1)).report, "would have passed"));
    floats[90000] = NAN;
    const outcome done = COMPARE(floats, doubles, gpuc_abs(0.1));
    EXPECT_SAYS(done, "worst at 90000: got nan");
    GPUC_EXPECT(!strstr(done.report, "would have passed"));
    GPUC_EXPECT(done.result.unexpected_nans);
}

GPUC_HOST_TEST(report, worst_integer)
{
    make_right();
    for (int i = 0; i < N; i++)
        bytes[i] ^= i == 70001 ? 8 : 1;
    const outcome done = COMPARE(bytes, other_bytes, gpuc_equal());
    EXPECT_SAYS(done, "worst at 70001: got 121, want 113, off by 8 (bits 0x79 and 0x71)");
    GPUC_EXPECT(!strstr(done.report, "would have passed"));
    EXPECT_SAYS(COMPARE(bytes, other_bytes, gpuc_abs(1)), "gpuc_abs(8) would have passed");
    GPUC_EXPECT_EQ(done.result.mismatches, N);
    GPUC_EXPECT(!strstr(done.report, "never written"));
}

GPUC_HOST_TEST(report, missing_results_are_no_rounding)
{
    memset(bytes, 0, sizeof bytes);
    memset(other_bytes, 1, sizeof other_bytes);
    const outcome done = COMPARE(bytes, other_bytes, gpuc_equal());
    EXPECT_SAYS(done, "are all zeros");
    GPUC_EXPECT(!strstr(done.report, "would have passed"));
}

GPUC_HOST_TEST(report, zeros_and_strides)
{
    make_right();
    for (int i = 3; i < N; i += 4)
        floats[i] = 0;
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_ulp(2)),
                "a stride of 4, from 3 to 99999\nthe wrong elements are all zeros");
    floats[80001] = 1;
    const outcome done = COMPARE(floats, doubles, gpuc_ulp(2));
    GPUC_EXPECT(!strstr(done.report, "stride") && !strstr(done.report, "zeros") &&
                !strstr(done.report, "shifted"));
}

GPUC_HOST_TEST(report, shifts)
{
    make_right();
    for (int i = 0; i < N; i++)
        floats[i] += 1.5f;
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_equal()), "shifted by one: element i holds what i + 1 should");
    for (int i = 0; i < N; i++)
        floats[i] -= 3;
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_equal()), "shifted by one: element i holds what i - 1 should");
}

GPUC_HOST_TEST(rule, edges)
{
    GPUC_EXPECT_EQ(ONE(float, 0.0f, double, -0.0, gpuc_equal()).result.mismatches, 0);
    EXPECT_SAYS(ONE(float, 0.0f, double, -0.0, gpuc_bits()), "got 0, want -0");
    EXPECT_SAYS(ONE(float, NAN, double, -(double)NAN, gpuc_bits()), "got nan, want -nan");
    GPUC_EXPECT_EQ(ONE(float, NAN, double, (double)NAN, gpuc_bits()).result.mismatches, 0);
    EXPECT_SAYS(ONE(float, FLT_MAX, float, INFINITY, gpuc_rel(1e-3)), "got 3.4028235e+38, want inf");
    GPUC_EXPECT_EQ(ONE(gpuc_half, gpuc_to_half(65504), double, 65519.75, gpuc_ulp(2)).result.mismatches, 0);
    EXPECT_SAYS(ONE(gpuc_half, gpuc_to_half(1e9), double, 65519.75, gpuc_ulp(2)), "got inf, want 65519.75");
    GPUC_EXPECT_EQ(ONE(gpuc_half, gpuc_to_half(1e9), int, 70000, gpuc_ulp(2)).result.mismatches, 0);
    EXPECT_SAYS(ONE(uint64_t, UINT64_MAX - 1, uint64_t, UINT64_MAX, gpuc_abs(0)),
                "got 18446744073709551614, want 18446744073709551615, off by 1 ");
    EXPECT_SAYS(ONE(uint8_t, 255, int, 256, gpuc_abs(5)), "want 256, which uint8_t cannot hold");
    EXPECT_SAYS(ONE(int, 2, double, 2.5, gpuc_equal()), "got 2, want 2.5, off by 0.5");
    EXPECT_SAYS(ONE(float, 1e-9f, int, 0, gpuc_rel(1e-2)), "got 1e-09, want 0");
}

GPUC_HOST_TEST(rule, ulp_at_a_power_of_two)
{
    gpuc_tolerance tolerance = gpuc_ulp(1);
    EXPECT_SAYS(ONE(float, 1 + FLT_EPSILON, int, 1, tolerance), "off by 2 ulp");
    tolerance.ulp_away_from_zero = true;
    GPUC_EXPECT_EQ(ONE(float, 1 + FLT_EPSILON, int, 1, tolerance).result.mismatches, 0);
}

typedef struct {
    int32_t a, b, c;
} triple;

GPUC_HOST_TEST(rule, refusals)
{
    const triple some[1] = {{1, 2, 3}};
    EXPECT_SAYS(ONE(float, 1, int, 1, gpuc_ulp(-1)), "cannot be negative or NaN, and this one is -1");
    EXPECT_SAYS(ONE(int, 1, int, 1, gpuc_close(0, (double)NAN)), "this one is nan");
    EXPECT_SAYS(COMPARE(some, some, gpuc_abs(1)), "take no tolerance");
    EXPECT_SAYS(COMPARE(some, floats, gpuc_equal()), "cannot compare");
    gpuc_comparison_desc desc = DESCRIBE(floats, floats, gpuc_equal());
    gpuc_text text = {0};
    GPUC_EXPECT_EQ(gpuc_comparison_end(gpuc_comparison_begin(&desc, &text), &text).mismatches, N);
    GPUC_EXPECT(strstr(gpuc_text_string(&text), "0 elements were compared, not 100000"));
    gpuc_text_free(&text);
    desc.count = 0;
    EXPECT_SAYS(compare(&desc, floats, floats), "no elements");
}

/* The last 24 elements of one side are left alone by both runs. */
static int64_t unwritten_after_two_runs(gpuc_element element, gpuc_tolerance tolerance, int side, bool read)
{
    gpuc_comparison_desc desc = first_run(element, element, 1000, tolerance);
    desc.want_nothing = read;
    desc.want_was_poisoned = true;
    for (int run = 0; run < 2; run++, desc.flipped = true) {
        memset(bytes, 0, sizeof bytes);
        memset(other_bytes, 0, sizeof bytes);
        if (side & 1)
            gpuc_poison_fill(element.type, desc.flipped, bytes + 976 * element.size, 24 * element.size);
        if (side & 2)
            gpuc_poison_fill(element.type, desc.flipped, other_bytes + 976 * element.size, 24 * element.size);
        const outcome done = compare(&desc, bytes, read ? NULL : other_bytes);
        if (done.result.mismatches)
            EXPECT_SAYS(done, side == 2 ? "976..999 of f(i) were never" : "976..999 were never");
        if (done.result.mismatches || !suspects.count) return done.result.unwritten;
    }
    return 0;
}

GPUC_HOST_TEST(poison, is_found_in_every_type)
{
    for (int type = GPUC_TYPE_BYTES; type <= GPUC_TYPE_DOUBLE; type++) {
        const gpuc_element element = {(gpuc_type)type,
                                      type ? gpuc_type_size((gpuc_type)type) : sizeof(triple)};
        GPUC_EXPECT_EQ(unwritten_after_two_runs(element, gpuc_equal(), 1, true), 24);
        for (int side = 1; side <= 3; side++) {
            GPUC_EXPECT_EQ(unwritten_after_two_runs(element, gpuc_bits(), side, false), 24);
            if (type) GPUC_EXPECT_EQ(unwritten_after_two_runs(element, gpuc_abs(1e30), side, false), 24);
        }
    }
}

GPUC_HOST_TEST(poison, is_found_in_structs_of_any_size)
{
    for (size_t size = 1; size <= 20; size++)
        GPUC_EXPECT_EQ(unwritten_after_two_runs((gpuc_element){GPUC_TYPE_BYTES, size}, gpuc_equal(), 1, true),
                       24);
}

GPUC_HOST_TEST(poison, data_may_equal_it)
{
    static uint16_t every[65536];
    for (int i = 0; i < 65536; i++)
        every[i] = (uint16_t)i;
    for (int type = GPUC_TYPE_I8; type <= GPUC_TYPE_BF16; type++) {
        const gpuc_element element = {(gpuc_type)type, gpuc_type_size((gpuc_type)type)};
        if (element.size > 2) continue;
        gpuc_comparison_desc desc = first_run(element, element, 65536, gpuc_bits());
        GPUC_EXPECT_EQ(compare(&desc, every, every).result.mismatches, 0);
        GPUC_EXPECT_GT(suspects.count, 0);
        desc.flipped = true;
        GPUC_EXPECT_EQ(compare(&desc, every, every).result.mismatches, 0);
    }
}

GPUC_HOST_TEST(poison, a_hole_spans_bytes_that_pass_by_chance)
{
    make_right();
    gpuc_poison_fill(GPUC_TYPE_U8, false, bytes + 100, N - 100);
    EXPECT_SAYS(COMPARE(bytes, other_bytes, gpuc_equal()), "elements 100..99999 were never written");
}

GPUC_HOST_TEST(poison, survives_arithmetic)
{
    make_right();
    gpuc_poison_fill(GPUC_TYPE_FLOAT, false, floats, sizeof floats);
    for (int i = 0; i < N; i++) {
        floats[i] = -(floats[i] + 1);
        doubles[i] = (double)NAN;
    }
    EXPECT_SAYS(COMPARE(floats, doubles, gpuc_equal()),
                "100000 are NaNs made from poison: the likely cause is an unfilled");
}

GPUC_HOST_TEST(poison, in_a_field)
{
    triple got[2], want[2] = {{1, 2, 3}, {4, 5, 6}};
    gpuc_poison_fill(GPUC_TYPE_BYTES, false, got, sizeof got);
    memcpy(got, want, sizeof got - 4);
    EXPECT_SAYS(COMPARE(got, want, gpuc_equal()),
                "at 1, from byte 8: got f5 f5 f5 f5 (poison), want 06 00 00 00");
}

GPUC_HOST_TEST(poison, past_the_cap_on_suspects)
{
    enum { MANY = 4400000 };
    static uint8_t data[MANY];
    for (int i = 0; i < MANY; i += 2)
        data[i] = (uint8_t)gpuc_poison_pattern(GPUC_TYPE_U8, false);
    data[MANY - 3] = (uint8_t)gpuc_poison_pattern(GPUC_TYPE_U8, true);
    gpuc_comparison_desc desc = DESCRIBE(data, data, gpuc_equal());
    desc.want_nothing = true;
    GPUC_EXPECT_EQ(compare(&desc, data, NULL).result.mismatches, 0);
    GPUC_EXPECT_LE(suspects.capacity * sizeof *suspects.items, 32 << 20);
    desc.flipped = true;
    GPUC_EXPECT_EQ(compare(&desc, data, NULL).result.mismatches, 0);
    data[MANY - 2] = data[MANY - 3];
    EXPECT_SAYS(compare(&desc, data, NULL), "at least one element was never written");
}

/* One long run of suspects falls apart into more runs than a list holds. */
GPUC_HOST_TEST(poison, past_the_cap_in_a_later_run)
{
    enum { MANY = 4400000 };
    static uint8_t data[MANY];
    gpuc_poison_fill(GPUC_TYPE_U8, false, data, MANY);
    gpuc_comparison_desc desc = DESCRIBE(data, data, gpuc_equal());
    desc.want_nothing = true;
    GPUC_EXPECT_EQ(compare(&desc, data, NULL).result.mismatches, 0);
    for (int i = 0; i < MANY; i += 2)
        data[i] = (uint8_t)gpuc_poison_pattern(GPUC_TYPE_U8, true);
    gpuc_suspects still_suspect = {0};
    desc.flipped = true;
    desc.still_suspect = &still_suspect;
    GPUC_EXPECT_GT(compare(&desc, data, NULL).result.unwritten, 0);
    GPUC_EXPECT_LE(still_suspect.capacity * sizeof *still_suspect.items, 32 << 20);
    free(still_suspect.items);
}
