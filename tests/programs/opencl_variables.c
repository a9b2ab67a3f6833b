/* Program-scope variables on OpenCL. Run with --repeat=2, so that each test follows one that changed them. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(state,
            "#define DECLARE(name) global int name##_total = 40\n"
            "typedef struct { int counter; float weight; } item;\n"
            "global int counter = 5;\n"
            "static int hidden;\n"
            "DECLARE(pasted);\n"
            "item items[2] = {{1, 0.5f}, {2, 1.5f}};\n"
            "global int *global last = &items[1].counter;\n"
            "int cells[1000];\n"
            "constant int table[2] = {7, 8};\n"
            "global const int fixed = 3;\n"
            "kernel void bump(int by) { counter += by; hidden++; pasted_total++; *last += table[1]; }\n"
            "kernel void tally(global int *out, int by) { *out = counter += by; }\n"
            "kernel void report(global int *out) {\n"
            "    vstore4((int4)(counter, hidden, pasted_total, items[1].counter + fixed), 0, out);\n"
            "}\n"
            "kernel void mirror(local int *spare) {\n"
            "    local int tile[10];\n"
            "    size_t i = get_local_id(0);\n"
            "    tile[i] = spare[i] = cells[get_global_id(0)];\n"
            "    barrier(CLK_LOCAL_MEM_FENCE);\n"
            "    cells[get_global_id(0)] = tile[9 - i] + spare[9 - i];\n"
            "}\n");

static void expect_report(int counter, int bumps)
{
    const int want[] = {counter, bumps, 40 + bumps, 5 + 8 * bumps};
    gpuc_buffer *out = GPUC_BUFFER(int, 4);
    GPUC_LAUNCH(GPUC_KERNEL(state, "report"), gpuc_1d(1), out);
    GPUC_EXPECT_ARRAY(out, want, 4);
}

GPUC_TEST(variables, are_as_the_driver_keeps_them_if_never_named)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    expect_report(5, 0);
    GPUC_LAUNCH(GPUC_KERNEL(state, "bump"), gpuc_1d(1), 2);
    expect_report(7, 1);
}

GPUC_TEST(variables, are_kept_between_launches_and_reset_though_never_named)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    for (int by = 1; by <= 2; by++) {
        gpuc_buffer *out = GPUC_BUFFER(int, 1);
        GPUC_LAUNCH(GPUC_KERNEL(state, "tally"), gpuc_1d(1), out, by);
        GPUC_EXPECT_EACH(out, i, by == 1 ? 6 : 8);
    }
}

GPUC_TEST(variables, can_be_named_after_a_launch)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_LAUNCH(GPUC_KERNEL(state, "bump"), gpuc_1d(1), 10);
    GPUC_LAUNCH(GPUC_KERNEL(state, "report"), gpuc_1d(1), GPUC_BUFFER(int, 4));
    gpuc_buffer *counter = GPUC_GLOBAL(state, "counter", int, 1);
    GPUC_EXPECT_EACH(counter, i, 15);
    GPUC_EXPECT_EQ(*GPUC_READ(int, GPUC_GLOBAL(state, "hidden", int, 1)), 1);
    GPUC_EXPECT_EQ(*GPUC_READ(int, GPUC_GLOBAL(state, "pasted_total", int, 1)), 41);
    GPUC_FILL(counter, i, 100);
    expect_report(100, 1);
}

GPUC_TEST(variables, are_shared_between_group_sizes_and_beside_local_memory)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_buffer *cells = GPUC_GLOBAL(state, "cells", int, 1000);
    GPUC_EXPECT_EACH(cells, i, 0);
    GPUC_FILL(cells, i, i);
    const gpuc_range half = gpuc_group(gpuc_1d(500), 10, 1, 1);
    GPUC_LAUNCH(GPUC_KERNEL(state, "mirror"), half, gpuc_local(40));
    GPUC_LAUNCH(GPUC_KERNEL(state, "mirror"), gpuc_offset(half, 500, 0, 0), gpuc_local(40));
    GPUC_EXPECT_EACH(cells, i, 2 * (i / 10 * 10 + 9 - i % 10));
}

GPUC_TEST(variables, are_apart_in_a_second_context)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_queue *first = gpuc_current_queue();
    GPUC_EXPECT_EACH(GPUC_GLOBAL(state, "counter", int, 1), i, 5);
    GPUC_LAUNCH(GPUC_KERNEL(state, "bump"), gpuc_1d(1), 1);
    gpuc_sync();
    gpuc_use_queue(gpuc_new_context());
    expect_report(5, 0);
    gpuc_use_queue(first);
    expect_report(6, 1);
}

GPUC_TEST(statics, in_a_function_are_reset)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_SOURCE_PRINTF(calls, GPUC_OPENCL_C, "%s",
                       "int base = 10;\n"
                       "int next(void) { static global int calls; return base + ++calls; }\n"
                       "kernel void count(global int *out) { *out = next(); }\n");
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(calls, "count"), gpuc_1d(1), out);
    GPUC_LAUNCH(GPUC_KERNEL(calls, "count"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 12);
    GPUC_EXPECT_EQ(*GPUC_READ(int, GPUC_GLOBAL(calls, "base", int, 1)), 10);
}

GPUC_TEST(refused, name)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_EXPECT_EACH(GPUC_GLOBAL(state, "countr", int, 1), i, 5);
}

GPUC_TEST(refused, size)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_EXPECT_EACH(GPUC_GLOBAL(state, "cells", int, 999), i, 0);
}
