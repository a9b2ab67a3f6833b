/* OpenCL C 1.1, with no extension. */
#include "place.h"
#include "record.h"

kernel void nothing(void) {}

kernel void add(global int *values, int amount) { values[get_global_id(0)] += amount; }

kernel void copy_bytes(global uchar *to, global const uchar *from) { to[get_global_id(0)] = from[get_global_id(0)]; }

#define RECORD(d)                    \
    out[d] = get_global_id(d);       \
    out[3 + d] = get_local_id(d);    \
    out[6 + d] = get_group_id(d);    \
    out[9 + d] = get_global_size(d); \
    out[12 + d] = get_local_size(d); \
    out[15 + d] = get_num_groups(d); \
    out[18 + d] = get_global_offset(d)

kernel void geometry(global uint *out)
{
    out += 22 * place();
    RECORD(0);
    RECORD(1);
    RECORD(2);
    out[21] = get_work_dim();
}

kernel void geometry_in_a_loop(global uint *out)
{
    out += 22 * place();
    for (volatile uint d = 0; d < 3; d++) {
        RECORD(d);
    }
    out[21] = get_work_dim();
}

kernel __attribute__((reqd_work_group_size(4, 2, 1))) void fixed_group(global int *out)
{
    out[place()] = 100 * get_local_size(0) + 10 * get_local_size(1) + get_local_size(2);
}

kernel void scalars(char a, global int *out, uchar b, short c, float d, ushort e, int f, char g, uint h)
{
    out[0] = a;
    out[1] = b;
    out[2] = c;
    out[3] = (int)(4 * d);
    out[4] = e;
    out[5] = f;
    out[6] = g;
    out[7] = h >> 1;
}

kernel void vectors(char a, float4 b, short2 c, int3 d, uchar4 e, global int *out)
{
    out[0] = a;
    out[1] = (int)(b.x + 10 * b.y + 100 * b.z + 1000 * b.w);
    out[2] = c.x + 10 * c.y;
    out[3] = d.x + 10 * d.y + 100 * d.z;
    out[4] = e.x + 10 * e.y + 100 * e.z + 1000 * e.w;
}

kernel void wide_vector(char a, int16 b, global int16 *out) { *out = b + a; }

kernel void structs(char a, record b, global const record *c, global int *out)
{
    out[0] = a;
    out[1] = b.tag + b.count + (int)b.weights[2] + b.last;
    out[2] = c[1].tag + c[1].count + (int)c[1].weights[2] + c[1].last;
    out[3] = sizeof b;
}

kernel void padded_struct(padded a, char b, global int *out) { *out = a.first + a.last + b; }

kernel void is_null(global const int *maybe, global int *out) { *out = maybe ? *maybe : -1; }

constant int primes[4] = {2, 3, 5, 7};

kernel void constants(constant int *given, global int *out)
{
    size_t i = get_global_id(0);
    out[i] = given[i] * primes[i % 4];
}

/* For groups of 8. Each array is read by another item than wrote it, after all three are written. */
kernel void three_locals(local char *small, global int *out, local int4 *wide)
{
    local int fixed[8];
    size_t i = get_local_id(0);
    fixed[i] = get_global_id(0);
    small[i] = i;
    wide[i] = (int4)(1, 2, 3, 1000 * (int)i);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = fixed[7 - i] + 100 * small[7 - i] + wide[7 - i].w;
}

/* Sums each group's values, passing them through `words` of local memory. */
kernel void sum_groups(global const int *values, global int *sums, int words, local int *room)
{
    size_t i = get_local_id(0);
    local int *last = room + words - get_local_size(0);
    last[i] = values[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < step) last[i] += last[i + step];
    }
    if (i == 0) sums[get_group_id(0)] = last[0];
}
