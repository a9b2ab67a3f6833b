/* An inclusive scan within each group, which also leaves the group's total. */
kernel void scan_groups(global const int *in, global int *out, global int *totals, int n)
{
    local int part[GROUP];
    const int i = get_local_id(0), at = get_global_id(0);
    int sum = at < n ? in[at] : 0;
    for (int step = 1; step < GROUP; step *= 2) {
        part[i] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i >= step) sum += part[i - step];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (at < n) out[at] = sum;
    if (i == GROUP - 1) totals[get_group_id(0)] = sum;
}

/* Adds the total of all the earlier groups. */
kernel void add_earlier(global const int *scanned_totals, global int *out, int n)
{
    const int group = get_group_id(0), at = get_global_id(0);
    if (group > 0 && at < n) out[at] += scanned_totals[group - 1];
}
