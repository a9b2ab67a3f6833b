/* Tests that meet two build errors. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(typo, "kernel void k(global int *y) { *y = VALUE; }\n");

GPUC_TEST_GRID(typo, in_a_grid, "value = one, two", "n = 1..3")
{
    GPUC_KERNEL(typo, "k", *gpuc_axis("value") == 'o' ? "-DVALUE=one" : "-DVALUE=two");
}

GPUC_TEST(typo, alone)
{
    GPUC_KERNEL(typo, "k", "-DVALUE=one -DUNUSED");
}

GPUC_TEST_GRID(typo, at_drawn_sizes, "n = any 1..9")
{
    GPUC_KERNEL(typo, "k", "-DVALUE=one");
}
