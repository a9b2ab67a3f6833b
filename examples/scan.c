/* A prefix sum of any length, over drawn sizes. Break kernels/scan.cl to see a failure shrink. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE_FILE(prefix, "kernels/scan.cl");

static gpuc_buffer *scan(gpuc_buffer *in, int n, int group)
{
    const char *options = gpuc_with_axes("-DGROUP={group}");
    const int groups = (n + group - 1) / group;
    const gpuc_range range = gpuc_group(gpuc_1d(groups * group), group, 1, 1);
    gpuc_buffer *out = GPUC_BUFFER(int, n), *totals = GPUC_BUFFER(int, groups);
    GPUC_LAUNCH(GPUC_KERNEL(prefix, "scan_groups", options), range, in, out, totals, n);
    if (groups == 1) return out;
    gpuc_buffer *earlier = scan(totals, groups, group);
    GPUC_LAUNCH(GPUC_KERNEL(prefix, "add_earlier", options), range, earlier, out, n);
    return out;
}

GPUC_TEST_GRID(scan, sums, "group = 32, 64", "n = any 1..5000")
{
    const int n = gpuc_axis_int("n"), group = gpuc_axis_int("group");
    gpuc_kernel *scan_groups = GPUC_KERNEL(prefix, "scan_groups", gpuc_with_axes("-DGROUP={group}"));
    if (gpuc_kernel_attributes(scan_groups)->max_group_items < (size_t)group)
        GPUC_SKIP("needs larger groups");
    gpuc_buffer *in = GPUC_BUFFER(int, n);
    GPUC_FILL_RANDOM(in, -1000, 1000);
    const int *values = GPUC_READ(int, in);
    int want[5000];
    for (int i = 0; i < n; i++)
        want[i] = values[i] + (i ? want[i - 1] : 0);
    gpuc_buffer *out = scan(in, n, group);
    GPUC_EXPECT_ARRAY(out, want, n);
}
