/* A scan in one pass: each group waits for the total of the one before it. A total is stored plus 1, so that 0
 * means "not yet". Groups take their places by ticket, or by their own numbers. */
kernel void chained_scan(global const int *x, global int *y, global int *totals, global int *tickets, int by_ticket)
{
    local int place, before, values[32];
    const int item = get_local_id(0);
    if (item == 0) place = by_ticket ? atomic_add(tickets, 1) : get_group_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    values[item] = x[place * 32 + item];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
        for (int k = 1; k < 32; k++) values[k] += values[k - 1];
        int stored = place == 0;
        while (stored == 0) stored = atomic_or(totals + place - 1, 0);
        before = stored - 1;
        atomic_xchg(totals + place, stored + values[31]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    y[place * 32 + item] = before + values[item];
}
