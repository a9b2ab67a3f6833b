/* Sound tests, for the faulty driver to spoil. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdlib.h>
#include <string.h>

GPUC_SOURCE(work, "kernel void add(global int *values, int amount) { values[get_global_id(0)] += amount; }\n"
                  "kernel void trap(void) {}\n");

static void add_and_check(int amount)
{
    gpuc_buffer *values = GPUC_BUFFER(int, 8);
    GPUC_FILL(values, i, i * amount);
    GPUC_LAUNCH(GPUC_KERNEL(work, "add"), gpuc_1d(8), values, amount);
    GPUC_EXPECT_EACH(values, i, (i + 1) * amount);
}

GPUC_TEST(small, checked)
{
    add_and_check(3);
}

/* Nothing is read back, so only the driver's word can fail it. */
GPUC_TEST(small, unchecked)
{
    GPUC_LAUNCH(GPUC_KERNEL(work, "trap"), gpuc_1d(1));
}

static const int amounts[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};

GPUC_TEST_EACH(then, sound, int, amounts)
{
    add_and_check(*param);
}

GPUC_HOST_TEST(host, passes)
{
    GPUC_EXPECT_EQ(amounts[0], 1);
}

GPUC_TEST(environment, is_restored)
{
    const char *vendors = getenv("OCL_ICD_VENDORS");
    GPUC_EXPECT(vendors && strstr(vendors, ".icd"));
    GPUC_EXPECT(getenv("OCL_ICD_FILENAMES") == NULL);
}
