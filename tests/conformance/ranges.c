/* Ids, sizes, offsets and groups. */
#include "conformance.h"

/* What the kernel `geometry` writes for each item, three numbers of each. CUDA C++ stops before OFFSET. */
enum { GLOBAL_ID, LOCAL_ID, GROUP_ID, GLOBAL_SIZE, LOCAL_SIZE, GROUP_COUNT, OFFSET, WORK_DIM };

static int64_t items_of(const gpuc_range *range)
{
    return range->size[0] * range->size[1] * range->size[2];
}

static int64_t geometry_of(const gpuc_range *range, int64_t item, int64_t field)
{
    const int64_t d = field % 3, size = range->size[d], group = range->group[d];
    for (int64_t below = 0; below < d; below++)
        item /= range->size[below];
    const int64_t id = item % size, left = size - id / group * group;
    switch (field / 3) {
    case GLOBAL_ID: return id + range->offset[d];
    case LOCAL_ID: return id % group;
    case GROUP_ID: return id / group;
    case GLOBAL_SIZE: return size;
    case LOCAL_SIZE: return left < group ? left : group;
    case GROUP_COUNT: return (size + group - 1) / group;
    case OFFSET: return range->offset[d];
    default: return range->dimensions;
    }
}

static void expect_geometry_from(const dialect *in, const char *kernel, gpuc_range range)
{
    const int64_t fields = in->language == GPUC_OPENCL_C ? 3 * WORK_DIM + 1 : 3 * OFFSET;
    gpuc_buffer *out = GPUC_MATRIX(uint32_t, items_of(&range), fields, fields);
    GPUC_LAUNCH(CORE(kernel), range, out);
    for (int d = 0; d < 3 && !range.has_group; d++) {
        range.group[d] = GPUC_READ(uint32_t, out)[3 * LOCAL_SIZE + d];
        GPUC_REQUIRE_GT(range.group[d], 0);
    }
    GPUC_EXPECT_EACH(out, i, geometry_of(&range, i / fields, i % fields));
}

static void expect_geometry(const dialect *in, gpuc_range range)
{
    expect_geometry_from(in, "geometry", range);
}

TEST_IN_BOTH(ids_in_1d)
{
    expect_geometry(in, gpuc_group(gpuc_1d(24), 8, 1, 1));
}

TEST_IN_BOTH(ids_in_2d)
{
    expect_geometry(in, gpuc_group(gpuc_2d(12, 10), 4, 2, 1));
}

TEST_IN_BOTH(ids_in_3d)
{
    expect_geometry(in, gpuc_group(gpuc_3d(20, 6, 14), 4, 3, 2));
}

TEST_IN_BOTH(ids_with_no_group_given)
{
    expect_geometry(in, gpuc_3d(6, 5, 7));
}

GPUC_TEST(opencl_c, ids_of_a_dimension_chosen_at_run_time)
{
    expect_geometry_from(&opencl_c, "geometry_in_a_loop",
                         gpuc_offset(gpuc_group(gpuc_3d(20, 6, 14), 4, 3, 2), 1, 2, 3));
}

GPUC_TEST(opencl_c, offsets)
{
    expect_geometry(&opencl_c, gpuc_offset(gpuc_group(gpuc_1d(24), 8, 1, 1), 1000003, 0, 0));
    expect_geometry(&opencl_c, gpuc_offset(gpuc_group(gpuc_2d(12, 10), 4, 2, 1), 0, 7, 0));
    expect_geometry(&opencl_c, gpuc_offset(gpuc_group(gpuc_3d(20, 6, 14), 4, 3, 2), 5, 70000, 11));
    expect_geometry(&opencl_c, gpuc_group(gpuc_1d(24), 8, 1, 1)); /* none is left over */
}

GPUC_TEST(opencl_c, queued_launches_keep_their_own_offsets)
{
    gpuc_buffer *values = zeros(512);
    for (int part = 0; part < 8; part++)
        GPUC_LAUNCH(GPUC_KERNEL(core_cl, "add"), gpuc_offset(gpuc_1d(64), 64 * part, 0, 0), values, part);
    GPUC_EXPECT_EACH(values, i, i / 64);
}

GPUC_TEST(opencl_c, uneven_groups)
{
    GPUC_NEEDS(GPUC_UNEVEN_GROUPS);
    expect_geometry(&opencl_c, gpuc_group(gpuc_2d(13, 5), 4, 2, 1));
}

static void expect_each_item_once(const dialect *in, gpuc_range range)
{
    gpuc_buffer *hits = zeros(items_of(&range)), *total = zeros(1);
    GPUC_LAUNCH(KERNEL_IN(in->pointers, "count_items"), range, hits, total);
    GPUC_EXPECT_EACH(hits, i, 1);
    GPUC_EXPECT_EACH(total, i, items_of(&range));
}

TEST_IN_BOTH(prime_sizes)
{
    expect_each_item_once(in, gpuc_1d(1));
    expect_each_item_once(in, gpuc_1d(10007));
    expect_each_item_once(in, gpuc_3d(13, 7, 67));
}

/* GPUs have lower limits in y and z: 65535 groups, and 64 items of a group in z. */
TEST_IN_BOTH(long_in_y_and_z)
{
    expect_each_item_once(in, gpuc_2d(1, 70000));
    expect_each_item_once(in, gpuc_3d(1, 1, 70000));
}

GPUC_TEST(opencl_c, many_groups_in_y_and_z)
{
    expect_each_item_once(&opencl_c, gpuc_group(gpuc_2d(1, 65537), 1, 1, 1));
    expect_each_item_once(&opencl_c, gpuc_group(gpuc_3d(1, 1, 65537), 1, 1, 1));
}

TEST_IN_BOTH(largest_group)
{
    const uint64_t of_kernel =
        gpuc_kernel_attributes(KERNEL_IN(in->pointers, "count_items"))->max_group_items;
    const uint64_t of_device = gpuc_device()->max_group_size[0];
    const uint64_t group = of_kernel < of_device ? of_kernel : of_device;
    expect_each_item_once(in, gpuc_group(gpuc_1d(2 * group), group, 1, 1));
}

GPUC_TEST(opencl_c, required_group)
{
    gpuc_kernel *kernel = GPUC_KERNEL(core_cl, "fixed_group");
    const uint64_t *required = gpuc_kernel_attributes(kernel)->required_group;
    GPUC_EXPECT_EQ(100 * required[0] + 10 * required[1] + required[2], 421);
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 16 * 6);
    GPUC_LAUNCH(kernel, gpuc_2d(16, 6), out);
    GPUC_EXPECT_EACH(out, i, 421);
}

GPUC_TEST(cuda_cpp, launch_bounds)
{
    gpuc_kernel *kernel = GPUC_KERNEL(core_cu, "bounded");
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(kernel)->max_group_items, 32);
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1024);
    GPUC_LAUNCH(kernel, gpuc_1d(1024), out);
    GPUC_EXPECT_LE(*GPUC_READ(int32_t, out), 32);
}

TEST_IN_BOTH(rounded_up_cooperative_and_in_clusters)
{
    const gpuc_range range = gpuc_round_up(gpuc_group(gpuc_1d(57), 8, 1, 1));
    gpuc_buffer *values = zeros(64);
    GPUC_LAUNCH(CORE("add"), gpuc_has(GPUC_COOPERATIVE) ? gpuc_cooperative(range) : range, values, 1);
    GPUC_LAUNCH(CORE("add"), gpuc_has(GPUC_CLUSTERS) ? gpuc_cluster(range, 2, 1, 1) : range, values, 2);
    GPUC_EXPECT_EACH(values, i, 3);
}
