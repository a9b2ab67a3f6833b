/* 5,000 small tests, as a grid with -DGRID and otherwise as plain tests with names as long. See grid.py. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(blas, "kernel void put(float a, global float *y) { y[get_global_id(0)] = a; }");

static void check(int a, int count)
{
    gpuc_buffer *y = GPUC_BUFFER(float, count);
    GPUC_LAUNCH(GPUC_KERNEL(blas, "put"), gpuc_1d(64), (float)a, y);
    GPUC_EXPECT_EACH(y, i, a);
}

#ifdef GRID
GPUC_TEST_GRID(blas, put, "a = 10..59", "b = 0..99", "count = 64")
{
    check(100 * gpuc_axis_int("a") + gpuc_axis_int("b"), gpuc_axis_int("count"));
}
#else
/* clang-format off */
#define ONE(n) GPUC_TEST(blas, put_ab_is_##n##_count_64) { check(n, 64); }
#define TEN(n) ONE(n##0) ONE(n##1) ONE(n##2) ONE(n##3) ONE(n##4) ONE(n##5) ONE(n##6) ONE(n##7) ONE(n##8) ONE(n##9)
#define HUNDRED(n) TEN(n##0) TEN(n##1) TEN(n##2) TEN(n##3) TEN(n##4) TEN(n##5) TEN(n##6) TEN(n##7) TEN(n##8) TEN(n##9)
#define THOUSAND(n) HUNDRED(n##0) HUNDRED(n##1) HUNDRED(n##2) HUNDRED(n##3) HUNDRED(n##4) \
                    HUNDRED(n##5) HUNDRED(n##6) HUNDRED(n##7) HUNDRED(n##8) HUNDRED(n##9)
THOUSAND(1) THOUSAND(2) THOUSAND(3) THOUSAND(4) THOUSAND(5)
/* clang-format on */
#endif
