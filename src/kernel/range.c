#include "src/kernel/range.h"
#include "src/running/needs.h"

gpuc_range gpuc_impl_range_of(uint32_t dimensions, int64_t x, int64_t y, int64_t z)
{
    const gpuc_range range = {dimensions, false, {x, y, z}, {1, 1, 1}, {0, 0, 0},
                              false,      false, false,     {1, 1, 1}};
    return range;
}

gpuc_range gpuc_impl_range_with_group(gpuc_range range, int64_t x, int64_t y, int64_t z)
{
    range.has_group = true;
    range.group[0] = x;
    range.group[1] = y;
    range.group[2] = z;
    return range;
}

gpuc_range gpuc_impl_range_with_offset(gpuc_range range, int64_t x, int64_t y, int64_t z)
{
    range.offset[0] = x;
    range.offset[1] = y;
    range.offset[2] = z;
    return range;
}

gpuc_range gpuc_impl_range_with_cluster(gpuc_range range, int64_t x, int64_t y, int64_t z)
{
    range.has_cluster = true;
    range.cluster[0] = x;
    range.cluster[1] = y;
    range.cluster[2] = z;
    return range;
}

gpuc_range gpuc_round_up(gpuc_range range)
{
    range.rounds_up = true;
    return range;
}

gpuc_range gpuc_cooperative(gpuc_range range)
{
    range.is_cooperative = true;
    return range;
}

/* The lesser of the two, except that a limit of 0 means that the backend does not know it. */
static uint64_t gpuc_within(uint64_t value, uint64_t limit)
{
    return limit ? GPUC_MIN(value, limit) : value;
}

static uint64_t gpuc_groups_in_cluster(const gpuc_kernel_info *kernel, const gpuc_launch_desc *desc, size_t d)
{
    return desc->cluster[d] ? desc->cluster[d] : GPUC_MAX(kernel->cluster[d], 1);
}

/* Picks a group size. Unless the range will be rounded up, it divides the range, so no item runs beyond. */
static void gpuc_choose_group(const gpuc_device_info *device, const gpuc_kernel_info *kernel,
                              gpuc_launch_desc *desc, bool rounds_up)
{
    enum { GPUC_USUAL_GROUP = 256 };
    uint64_t room =
        gpuc_within(gpuc_within(GPUC_USUAL_GROUP, kernel->max_group_items), device->max_group_items);
    for (size_t d = 0; d < 3; d++) {
        uint64_t group = GPUC_MIN(room, desc->size[d]);
        if (rounds_up) group = GPUC_MIN(room, gpuc_power_of_two_above((size_t)group));
        group = gpuc_within(group, device->max_group_size[d]);
        while (!rounds_up && group > 1 && desc->size[d] % (group * gpuc_groups_in_cluster(kernel, desc, d)))
            group--;
        desc->group[d] = group;
        room /= GPUC_MAX(group, 1);
    }
}

static bool gpuc_check_group(gpuc_running *test, const gpuc_built_kernel *kernel,
                             const gpuc_launch_desc *desc)
{
    const gpuc_device_info *device = &test->session->info;
    const uint64_t *group = desc->group, *size = desc->size, *required = kernel->info.required_group;
    const uint64_t most =
        gpuc_within(gpuc_within(UINT32_MAX, kernel->info.max_group_items), device->max_group_items);
    uint64_t room = most;
    bool uneven = false;
    for (size_t d = 0; d < 3; d++) {
        if (required[0] && group[d] != required[d])
            return gpuc_stop(test, "%s requires groups of " GPUC_TRIPLE ", not " GPUC_TRIPLE, kernel->name,
                             GPUC_THREE(required), GPUC_THREE(group));
        if (group[d] > gpuc_within(room, device->max_group_size[d])) {
            gpuc_fail(test,
                      "a group of " GPUC_TRIPLE " is too large: %s takes %" PRIu64
                      " items here, within " GPUC_TRIPLE,
                      GPUC_THREE(group), kernel->name, most, GPUC_THREE(device->max_group_size));
            test->stopped = true;
            return false;
        }
        room /= group[d];
        uneven |= size[d] % group[d] != 0;
    }
    if (!uneven || gpuc_device_features(test->session)->capabilities & GPUC_UNEVEN_GROUPS) return true;
    if (test->session->status != GPUC_OK) return false;
    return gpuc_stop(test,
                     "groups of " GPUC_TRIPLE " do not divide the range, " GPUC_TRIPLE
                     ", which counts work-items; gpuc_round_up(range) adds the rest",
                     GPUC_THREE(group), GPUC_THREE(size));
}

/* Asks for what only some devices can do. */
static bool gpuc_resolve_manner(gpuc_running *test, const gpuc_range *range, gpuc_launch_desc *desc)
{
    for (size_t d = 0; range->has_cluster && d < 3; d++) {
        const int64_t groups = d < range->dimensions ? range->cluster[d] : 1;
        if (groups < 1 || groups > INT32_MAX)
            return gpuc_stop(test, "a cluster cannot have %" PRId64 " groups in dimension %zu", groups, d);
        desc->cluster[d] = (uint64_t)groups;
    }
    desc->cooperative = range->is_cooperative;
    return (!range->has_cluster || gpuc_need(test, GPUC_CLUSTERS)) &&
           (!range->is_cooperative || gpuc_need(test, GPUC_COOPERATIVE));
}

static bool gpuc_fit_whole_groups(gpuc_running *test, const gpuc_kernel_info *kernel, const gpuc_range *range,
                                  gpuc_launch_desc *desc)
{
    uint64_t room = SIZE_MAX;
    for (size_t d = 0; d < 3; d++) {
        const uint64_t cluster = gpuc_groups_in_cluster(kernel, desc, d), group = desc->group[d];
        const uint64_t clusters = (desc->size[d] - 1) / group / cluster + 1;
        if (clusters > GPUC_MIN(room, SIZE_MAX - desc->offset[d]) / group / cluster)
            return gpuc_stop(test, "in whole groups, the range does not fit in a size_t");
        const uint64_t size = clusters * cluster * group;
        if (!range->rounds_up && size != desc->size[d])
            return gpuc_stop(test,
                             "clusters of " GPUC_TRIPLE " groups of " GPUC_TRIPLE
                             " do not divide the range, " GPUC_TRIPLE,
                             GPUC_THREE(desc->cluster), GPUC_THREE(desc->group), GPUC_THREE(desc->size));
        room /= desc->size[d] = size;
    }
    return true;
}

bool gpuc_resolve_range(gpuc_running *test, const gpuc_built_kernel *kernel, const gpuc_range *range,
                        gpuc_launch_desc *desc)
{
    if (range->dimensions < 1 || range->dimensions > 3)
        return gpuc_stop(test, "a range has 1 to 3 dimensions, not %" PRIu32, range->dimensions);
    desc->dimensions = range->dimensions;
    uint64_t room = SIZE_MAX;
    for (size_t d = 0; d < 3; d++) {
        const bool used = d < range->dimensions;
        const int64_t size = used ? range->size[d] : 1, offset = used ? range->offset[d] : 0;
        const int64_t group = used && range->has_group ? range->group[d] : 1;
        if (size < 1 || group < 1 || offset < 0 || (uint64_t)size > room ||
            (uint64_t)offset > SIZE_MAX - (uint64_t)size)
            return gpuc_stop(test,
                             "dimension %zu of the range has %" PRId64 " items, groups of %" PRId64
                             " and an offset of %" PRId64
                             ": sizes start at 1 and offsets at 0, and all must fit in a size_t",
                             d, size, group, offset);
        room /= (uint64_t)size;
        desc->size[d] = (uint64_t)size;
        desc->offset[d] = (uint64_t)offset;
        desc->group[d] = range->has_group ? (uint64_t)group : kernel->info.required_group[d];
    }
    if (!gpuc_resolve_manner(test, range, desc)) return false;
    const bool is_given = desc->group[0] != 0, is_whole = range->rounds_up || range->has_cluster;
    if (!is_given && (is_whole || !gpuc_chooses_groups(test->session)))
        gpuc_choose_group(&test->session->info, &kernel->info, desc, range->rounds_up);
    return (!is_whole || gpuc_fit_whole_groups(test, &kernel->info, range, desc)) &&
           (!is_given || test->session->expects_refusal || gpuc_check_group(test, kernel, desc));
}
