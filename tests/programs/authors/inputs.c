/* Seeded input that is not uniform. */
#include "gpucheck.h"

#include <math.h>

GPUC_TEST(normal, follows_the_bell)
{
    enum { N = 400000 };
    gpuc_buffer *x = GPUC_BUFFER(float, N);
    GPUC_FILL_NORMAL(x, 10, 2);
    const double *values = GPUC_READ_DOUBLES(x);
    for (int step = -7; step <= 7; step++) {
        const double share = erfc(-0.5 * step / sqrt(2)) / 2;
        int below = 0;
        for (int i = 0; i < N; i++)
            below += values[i] < 10 + step;
        GPUC_EXPECT_LT(fabs(below - N * share), 6 * sqrt(N * share * (1 - share)));
    }
}

/* fails: x cannot be filled normally */
GPUC_TEST(normal, needs_reals)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 4);
    GPUC_FILL_NORMAL(x, 0, 1);
}

static int count_of(const double *values, int count, double value)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += isnan(value) ? isnan(values[i]) != 0
                              : values[i] == value && !signbit(values[i]) == !signbit(value);
    return found;
}

GPUC_TEST_GRID(
    edges, of_reals,
    "type least most = half 0x1p-24 65504, bf16 0x1p-133 0x1.fep127, e4m3 0x1p-9 448, e5m2 0x1p-16 57344,"
    "float 0x1p-149 0x1.fffffep127, double 0x1p-1074 0x1.fffffffffffffp1023")
{
    enum { N = 4096 };
    gpuc_buffer *x = GPUC_MATRIX_OF(gpuc_axis_type("type"), N / 64, 64, 65);
    GPUC_FILL_EDGES(x);
    const double *values = GPUC_READ_DOUBLES(x), most = gpuc_axis_real("most");
    const double edges[] = {0, 1, gpuc_axis_real("least"), most, NAN, most == 448 ? NAN : INFINITY};
    for (size_t i = 0; i < GPUC_COUNT_OF(edges); i++) {
        GPUC_EXPECT_GT(count_of(values, N, edges[i]), 0);
        GPUC_EXPECT_GT(count_of(values, N, -edges[i]), 0);
    }
}

GPUC_TEST_GRID(edges, of_integers,
               "type least most = char -128 127, ushort 0 65535, int -2147483648 2147483647")
{
    enum { N = 65536 }; /* enough that no seed misses an edge */
    gpuc_buffer *x = GPUC_BUFFER_OF(gpuc_axis_type("type"), N);
    GPUC_FILL_EDGES(x);
    const int edges[] = {0, 1, 63, 64, 65, gpuc_axis_int("least"), gpuc_axis_int("most")};
    for (size_t i = 0; i < GPUC_COUNT_OF(edges); i++)
        GPUC_EXPECT_GT(count_of(GPUC_READ_DOUBLES(x), N, edges[i]), 0);
}
