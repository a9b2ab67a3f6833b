/* Softmax along each row, by a group of 64 for each. T is half or float. */
#define LOAD_half(at, from) vload_half(at, from)
#define LOAD_float(at, from) from[at]
#define STORE_half(value, at, to) vstore_half(value, at, to)
#define STORE_float(value, at, to) to[at] = value
#define JOIN(a, b) a##b
#define FOR_TYPE(name, type) JOIN(name, type)
#define LOAD FOR_TYPE(LOAD_, T)
#define STORE FOR_TYPE(STORE_, T)

float reduce(local float *shared, float own, bool largest)
{
    const int id = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[id] = own;
    for (int step = 32; step > 0; step /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (id < step) shared[id] = largest ? fmax(shared[id], shared[id + step]) : shared[id] + shared[id + step];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return shared[0];
}

kernel void softmax(global const T *x, global T *y, int columns, int pitch)
{
    local float shared[64];
    const int first = get_group_id(0) * pitch + get_local_id(0), end = get_group_id(0) * pitch + columns;
    float top = -INFINITY, sum = 0;
    for (int at = first; at < end; at += 64)
        top = fmax(top, LOAD(at, x));
    top = reduce(shared, top, true);
    for (int at = first; at < end; at += 64)
        sum += exp(LOAD(at, x) - top);
    sum = reduce(shared, sum, false);
    for (int at = first; at < end; at += 64)
        STORE(exp(LOAD(at, x) - top) / sum, at, y);
}
