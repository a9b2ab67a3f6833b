/* A work-group reduction in local memory, on random input, for several group sizes. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(reduce, "kernel void sum(global const int *in, global int *sums, local int *part) {\n"
                    "    size_t i = get_local_id(0);\n"
                    "    part[i] = in[get_global_id(0)];\n"
                    "    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {\n"
                    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
                    "        if (i < step) part[i] += part[i + step];\n"
                    "    }\n"
                    "    if (i == 0) sums[get_group_id(0)] = part[0];\n"
                    "}\n");

static int sum_of(const int *values, size_t count)
{
    int sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

static const size_t group_sizes[] = {1, 32, 256};

GPUC_TEST_EACH(reduction, sums_each_group, size_t, group_sizes)
{
    const size_t group = *param, groups = 10;
    gpuc_kernel *sum = GPUC_KERNEL(reduce, "sum");
    if (group > gpuc_kernel_attributes(sum)->max_group_items) GPUC_SKIP("groups of %zu are too large", group);

    gpuc_buffer *in = GPUC_BUFFER(int, groups *group);
    gpuc_buffer *sums = GPUC_BUFFER(int, groups);
    GPUC_FILL_RANDOM(in, -1000, 1000);
    const int *values = GPUC_READ(int, in); /* before the launch, which could change it */
    GPUC_LAUNCH(sum, gpuc_group(gpuc_1d(groups * group), group, 1, 1), in, sums,
                gpuc_local(group * sizeof(int)));
    GPUC_EXPECT_EACH(sums, g, sum_of(values + (size_t)g * group, group));
}
