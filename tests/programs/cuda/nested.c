/* A kernel that launches another. The tests of the suite `fails` are meant to fail. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_CUDA(nested,
                 "__global__ void child(int *row, int first) { row[threadIdx.x] = first + threadIdx.x; }\n"
                 "static __global__ void parent(int *rows, int columns) {\n"
                 "    child<<<1, columns>>>(rows + 32 * threadIdx.x, 32 * threadIdx.x);\n"
                 "}\n");

static void number_rows(int columns)
{
    gpuc_buffer *rows = GPUC_BUFFER(int, 4 * 32);
    GPUC_LAUNCH(GPUC_KERNEL(nested, "parent", "-rdc=true"), gpuc_group(gpuc_1d(4), 4, 1, 1), rows, columns);
    GPUC_EXPECT_EACH(rows, i, i);
}

GPUC_TEST(children, write_every_row)
{
    number_rows(32);
}

GPUC_TEST(fails, short_rows)
{
    number_rows(31);
}

GPUC_TEST(fails, long_rows)
{
    number_rows(33);
}
