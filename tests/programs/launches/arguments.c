/* Integers of another size, long lists, structs and rounded ranges. */
#include "launches.h"

GPUC_SOURCE(values, "#define TAKES(type) kernel void takes_##type(global long *out, type n) { *out = n; }\n"
                    "TAKES(char) TAKES(uchar) TAKES(int) TAKES(uint) TAKES(long) TAKES(ulong)\n"
                    "typedef struct { ulong a, b; } pair;\n"
                    "kernel void takes_pair(global long *out, pair p) { *out = p.a + p.b; }\n"
                    "#define X8(f, p) f(p##0) f(p##1) f(p##2) f(p##3) f(p##4) f(p##5) f(p##6) f(p##7)\n"
                    "#define X56(f) X8(f, a) X8(f, b) X8(f, c) X8(f, d) X8(f, e) X8(f, g) X8(f, h)\n"
                    "#define X63(f) X56(f) f(i0) f(i1) f(i2) f(i3) f(i4) f(i5) f(i6)\n"
                    "#define DECLARE(name) , int name\n"
                    "#define STORE(name) *out++ = name;\n"
                    "kernel void takes_64(global int *out X63(DECLARE)) { X63(STORE) }\n"
                    "kernel void measure(global int *out) {\n"
                    "    if (get_global_id(0) || get_global_id(1)) return;\n"
                    "    out[0] = get_global_size(0);\n"
                    "    out[1] = get_global_size(1);\n"
                    "}\n");

#define TAKES(type, value, sum)                                                   \
    do {                                                                          \
        gpuc_buffer *out = GPUC_BUFFER(int64_t, 1);                               \
        GPUC_LAUNCH(GPUC_KERNEL(values, "takes_" #type), gpuc_1d(1), out, value); \
        GPUC_EXPECT_EACH(out, i, sum);                                            \
    } while (0)

GPUC_TEST(integers, fit_what_holds_their_value)
{
    const size_t variable = 7;
    TAKES(char, -128, -128);
    TAKES(char, 127U, 127);
    TAKES(uchar, 255, 255);
    TAKES(int, variable, 7);
    TAKES(uint, INT64_C(4294967295), UINT32_MAX);
    TAKES(long, -1, -1);
    TAKES(long, UINT32_MAX, UINT32_MAX);
    TAKES(ulong, (uint8_t)200, 200);
    TAKES(uint, -1, UINT32_MAX);
}

/* fails: cannot take 128 ... an integer of 1 bytes ... cannot hold: 128 */
GPUC_TEST(integers, too_large_for_a_signed_one)
{
    TAKES(char, 128, 128);
}

/* fails: cannot hold: -129 */
GPUC_TEST(integers, too_small)
{
    TAKES(char, -129, -129);
}

/* fails: cannot hold: 4294967296 */
GPUC_TEST(integers, too_large_for_an_unsigned_one)
{
    TAKES(uint, INT64_C(4294967296), 0);
}

/* fails: cannot hold: -1 */
GPUC_TEST(integers, negative_for_an_unsigned_one)
{
    TAKES(ulong, -1, -1);
}

GPUC_TEST(lists, of_64_arguments_keep_their_order)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 63);
    GPUC_LAUNCH(GPUC_KERNEL(values, "takes_64"), gpuc_1d(1), out, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12,
                13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35,
                36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58,
                59, 60, 61, 62);
    GPUC_EXPECT_EACH(out, i, i);
}

/* fails: takes 64 arguments, not 11 */
GPUC_TEST(lists, are_counted)
{
    GPUC_LAUNCH(GPUC_KERNEL(values, "takes_64"), gpuc_1d(1), counting(), 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
}

GPUC_TEST(structs, of_small_integers_are_no_buffers)
{
    for (uint64_t n = 0; n < 8; n++) {
        const struct {
            uint64_t a, b;
        } pair = {n, n + 1};
        TAKES(pair, pair, 2 * n + 1);
    }
}

/* fails: cannot take pair: it holds a gpuc_buffer * ... gpuc_native_buffer */
GPUC_TEST(structs, cannot_hold_a_buffer)
{
    const struct {
        uint64_t count;
        gpuc_buffer *values;
    } pair = {N, counting()};
    TAKES(pair, pair, 0);
}

static void expect_size(gpuc_range range, int x, int y)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 2);
    GPUC_LAUNCH(GPUC_KERNEL(values, "measure"), range, out);
    GPUC_EXPECT_EACH(out, i, i ? y : x);
}

GPUC_TEST(ranges, round_up_to_whole_groups)
{
    expect_size(gpuc_round_up(gpuc_group(gpuc_2d(17, 4), 8, 2, 5)), 24, 4);
    expect_size(gpuc_group(gpuc_round_up(gpuc_2d(17, 5)), 8, 2, 1), 24, 6);
    expect_size(gpuc_round_up(gpuc_1d(1000)), 1024, 1);
}

/* fails: in whole groups, the range does not fit */
GPUC_TEST(ranges, cannot_round_up_without_limit)
{
    expect_size(gpuc_round_up(gpuc_group(gpuc_2d(INT64_MAX, 2), 2, 1, 1)), 0, 0);
}

/* skips: the device lacks cooperative launches */
GPUC_TEST(ranges, cooperative)
{
    expect_size(gpuc_cooperative(gpuc_1d(8)), 8, 1);
}

/* skips: the device lacks clusters */
GPUC_TEST(ranges, in_clusters)
{
    expect_size(gpuc_cluster(gpuc_1d(8), 2, 1, 1), 8, 1);
}

/* fails: a cluster cannot have 0 groups in dimension 0 */
GPUC_TEST(ranges, in_empty_clusters)
{
    expect_size(gpuc_cluster(gpuc_1d(8), 0, 1, 1), 8, 1);
}
