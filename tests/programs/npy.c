/* Moves NumPy's files through a device, for tests/wide/test_numpy.py. Paths start at the working folder. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <string.h>

static void copy(const void *name, void *self GPUC_IMPL_MAYBE_UNUSED)
{
    char from[80], to[80];
    snprintf(from, sizeof from, "in/%s.npy", (const char *)name);
    snprintf(to, sizeof to, "out/%s.npy", (const char *)name);
    gpuc_buffer *x = GPUC_BUFFER_NPY(from);
    GPUC_EXPECT_NPY(x, from, gpuc_bits());
    GPUC_SAVE_NPY(x, to);
}

GPUC_ADD_TESTS(copies)
{
    static char names[2000][64];
    FILE *list = fopen("names", "r");
    for (size_t i = 0; list && i < GPUC_COUNT_OF(names) && fscanf(list, "%63s", names[i]) == 1; i++) {
        const gpuc_test test = gpuc_test_of("copy", names[i], copy, names[i]);
        gpuc_add_test(&test);
    }
    if (list) fclose(list);
}

/* thirds.npy is arange(6).reshape(2, 3) / 3, and raw.npy holds the bf16 values 1 and 2. */
GPUC_TEST(use, converts)
{
    gpuc_buffer *x = GPUC_MATRIX(gpuc_half, 2, 3, 5), *raw = GPUC_BUFFER(gpuc_bf16, 2);
    GPUC_FILL_NPY(x, "thirds.npy");
    GPUC_EXPECT_EACH(x, i, (double)i / 3);
    GPUC_EXPECT_NPY(x, "thirds.npy", gpuc_ulp(0.5));
    GPUC_FILL_NPY(raw, "raw.npy");
    GPUC_EXPECT_EACH(raw, i, i + 1);
}

/* fails: x has 2 columns and thirds.npy has 3 */
GPUC_TEST(use, transposed)
{
    gpuc_buffer *x = GPUC_MATRIX(float, 3, 2, 2);
    GPUC_FILL_NPY(x, "thirds.npy");
}

/* fails: x has 5 elements and thirds.npy has 6 */
GPUC_TEST(use, too_short)
{
    gpuc_buffer *x = GPUC_BUFFER(float, 5);
    GPUC_EXPECT_NPY(x, "thirds.npy");
}

/* fails: absent.npy is not found */
GPUC_TEST(use, missing)
{
    GPUC_READ_DOUBLES(GPUC_BUFFER_NPY("absent.npy"));
}

/* fails: x: 1 of 6 elements differ from "thirds.npy" ... saved as failed/use.saved.opencl_0. */
GPUC_TEST(use, saved)
{
    gpuc_buffer *x = GPUC_MATRIX(gpuc_bf16, 2, 3, 4);
    GPUC_FILL(x, i, i == 4 ? -1 : (double)i / 3);
    GPUC_EXPECT_NPY(x, "thirds.npy");
}
