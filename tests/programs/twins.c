/* What a twin of OpenCL C must keep, and what it must find. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(code, "#define HIDDEN local int *hidden\n"
                  "kernel void ids(global int *out) {\n"
                  "    size_t place = 0, agrees = __LINE__ == 3;\n"
                  "    for (uint d = 2; d-- > 0;) {\n"
                  "        const size_t id = get_global_id(d) - get_global_offset(d);\n"
                  "        agrees &= id == get_group_id(d) * get_local_size(d) + get_local_id(d);\n"
                  "        place = place * get_global_size(d) + id;\n"
                  "    }\n"
                  "    out[place] = agrees ? place : -1;\n"
                  "}\n"
                  "kernel void swap(global int *out, local int *a, int step, local char *b) {\n"
                  "    local int c[8];\n"
                  "    const int own = get_local_id(0);\n"
                  "    a[own] = own, b[own] = step, c[own] = 100;\n"
                  "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                  "    out[get_global_id(0)] = a[7 - own] * b[7 - own] + c[7 - own];\n"
                  "}\n"
                  "kernel void partly_hidden(global int *out, local int *a, HIDDEN) {\n"
                  "    out[get_global_id(0)] = a[get_local_id(0)] = hidden[get_local_id(0)] = 1;\n"
                  "}\n"
                  "kernel void unset(global int *out, int word, local int *a) {\n"
                  "    out[get_global_id(0)] = a[get_local_id(0)] == word;\n"
                  "}\n");

static gpuc_range eights(int count)
{
    return gpuc_group(gpuc_1d(count), 8, 1, 1);
}

GPUC_TEST(right, ids_agree_with_each_other)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 48);
    GPUC_LAUNCH(GPUC_KERNEL(code, "ids"), gpuc_offset(gpuc_group(gpuc_2d(8, 6), 4, 2, 1), 5, 70, 0), out);
    GPUC_EXPECT_EACH(out, i, i);
}

GPUC_TEST(right, arguments_keep_their_places)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 16);
    GPUC_LAUNCH(GPUC_KERNEL(code, "swap"), eights(16), out, gpuc_local(32), 3, gpuc_local(8));
    GPUC_EXPECT_EACH(out, i, (7 - i % 8) * 3 + 100);
}

GPUC_TEST(right, arguments_in_one_group)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(GPUC_KERNEL(code, "swap"), eights(8), out, gpuc_local(32), 3, gpuc_local(8));
    GPUC_EXPECT_EACH(out, i, (7 - i) * 3 + 100);
}

GPUC_TEST(fallback, a_macro_hides_a_local_pointer)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 16);
    GPUC_LAUNCH(GPUC_KERNEL(code, "partly_hidden"), eights(16), out, gpuc_local(32), gpuc_local(32));
    GPUC_EXPECT_EACH(out, i, 1);
}

GPUC_SOURCE(calling, "kernel void inner(global int *out, local int *a) { *out = *a = get_global_id(0); }\n"
                     "kernel void outer(global int *out, local int *a) { inner(out, a); }\n");

/* Its twin builds only without the fills. */
GPUC_TEST(wrong, order_in_a_kernel_that_another_calls)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(calling, "outer"), eights(8), out, gpuc_local(4));
    GPUC_EXPECT_EACH(out, i, 7);
}

GPUC_SOURCE(guarded, "#define GUARD(id, n) if (id >= n) return\n"
                     "kernel void pick(global int *out, int n) {\n"
                     "    const int id = get_global_id(0), own = get_local_id(0);\n"
                     "    GUARD(id, n);\n"
                     "    local int scratch[8][4];\n"
                     "    for (int i = 0; i < 4; i++) scratch[own][i] = i;\n"
                     "    out[id] = scratch[own][id % 4];\n"
                     "}\n");

GPUC_TEST(right, a_macro_returns_before_a_declaration)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 13);
    GPUC_LAUNCH(GPUC_KERNEL(guarded, "pick"), eights(16), out, 13);
    GPUC_EXPECT_EACH(out, i, i % 4);
}

GPUC_SOURCE(commented, "/* No sub_group function is needed. */\n"
                       "kernel void last(global int *out) { *out = get_global_id(0); }\n");

GPUC_TEST(wrong, order_beside_a_comment)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(commented, "last"), eights(8), out);
    GPUC_EXPECT_EACH(out, i, 7);
}

GPUC_SOURCE(late, "kernel void shift(global int *out) {\n"
                  "    const int own = get_local_id(0);\n"
                  "    local int a[8];\n"
                  "    a[own] = 1;\n"
                  "    local int b[8];\n"
                  "    out[get_global_id(0)] = b[own] = a[own ? own - 1 : 0];\n"
                  "}\n"
                  "kernel void unset(global int *out, int word) {\n"
                  "    local int a[8];\n"
                  "    a[get_local_id(0)] = word;\n"
                  "    local int b[8];\n"
                  "    out[get_global_id(0)] = b[get_local_id(0)] == a[get_local_id(0)];\n"
                  "}\n");

/* The barrier that ends a fill of b would make this kernel right. */
GPUC_TEST(wrong, order_before_a_late_array)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(GPUC_KERNEL(late, "shift"), eights(8), out);
    GPUC_EXPECT_EACH(out, i, 1);
}

GPUC_SOURCE(uneven, "kernel void place(global int *out) {\n"
                    "    out[get_global_linear_id()] = get_group_id(0) * 8 + get_local_linear_id();\n"
                    "}\n");

GPUC_TEST(right, uneven_groups_and_linear_ids)
{
    GPUC_NEEDS(GPUC_LINEAR_IDS);
    const int count = gpuc_device()->capabilities & GPUC_UNEVEN_GROUPS ? 21 : 24;
    gpuc_buffer *out = GPUC_BUFFER(int, count);
    GPUC_LAUNCH(GPUC_KERNEL(uneven, "place"), eights(count), out);
    GPUC_EXPECT_EACH(out, i, i);
}

/* Two rounds bring a huge and a hugely negative number, and NaN. */
static const uint32_t extremes[] = {0x7B7B7B7B, 0xE1E1E1E1, 0xFFFFFFFF};

GPUC_TEST_EACH(wrong, unset, uint32_t, extremes)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(GPUC_KERNEL(code, "unset"), eights(8), out, *param, gpuc_local(32));
    GPUC_EXPECT_EACH(out, i, 0);
}

GPUC_TEST_GRID(wrong, unset_late, "sign = 0, 1")
{
    gpuc_buffer *out = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(GPUC_KERNEL(late, "unset"), eights(8), out, extremes[gpuc_axis_int("sign")]);
    GPUC_EXPECT_EACH(out, i, 0);
}
