/* Every test fails. A baseline may excuse those of the suite "known", and none of the suite "broken". */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(one, "kernel void one(global int *v) { v[0] = 1; }\n");
GPUC_SOURCE(refused, "kernel void k(void) { no such thing; }\n");
GPUC_SOURCE(headless, "#include \"absent.h\"\nkernel void k(void) {}\n");
GPUC_SOURCE_FILE(absent, "absent.cl");

GPUC_TEST(known, wrong_value)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(one, "one"), gpuc_1d(1), v);
    GPUC_EXPECT_EACH(v, i, 2);
}

GPUC_TEST(known, requirement)
{
    GPUC_REQUIRE(gpuc_device() == NULL);
}

GPUC_TEST(known, build)
{
    GPUC_KERNEL(refused, "k");
}

GPUC_TEST(known, group_too_large)
{
    GPUC_LAUNCH(GPUC_KERNEL(one, "one"), gpuc_group(gpuc_1d(1 << 20), 1 << 20, 1, 1), GPUC_BUFFER(int, 1));
}

GPUC_TEST(known, driver_lacks_function)
{
    gpuc_symbol("clNoSuchFunction");
}

GPUC_TEST(broken, compared_with_itself)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(one, "one"), gpuc_1d(1), v);
    GPUC_EXPECT_BUFFER(v, v);
}

GPUC_TEST(broken, tolerance)
{
    gpuc_buffer *v = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(one, "one"), gpuc_1d(1), v);
    GPUC_EXPECT_EACH(v, i, 2, gpuc_abs(-1));
}

GPUC_TEST_GRID(broken, axis, "n = 4..")
{
    GPUC_EXPECT(gpuc_axis_int("n") > 0);
}

GPUC_TEST(broken, kernel_file)
{
    GPUC_KERNEL(absent, "k");
}

GPUC_TEST(broken, header)
{
    GPUC_KERNEL(headless, "k");
}

GPUC_TEST(broken, kernel_name)
{
    GPUC_KERNEL(one, "renamed");
}

GPUC_TEST(broken, data_file)
{
    GPUC_BUFFER_NPY("absent.npy");
}

GPUC_TEST(broken, arguments)
{
    GPUC_LAUNCH(GPUC_KERNEL(one, "one"), gpuc_1d(1), GPUC_BUFFER(int, 1), 2);
}

GPUC_TEST(broken, no_check) {}
