/* What a twin with waits must not break, and what it must find. It needs compute capability 9.0. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <stdio.h>
#include <string.h>

#ifndef CUBIN
#define CUBIN "disturbed.cubin"
#endif

GPUC_SOURCE_FILE(code, "disturbed.cu");
GPUC_SOURCE_FILE(binary, CUBIN);

static gpuc_range groups(int count, int items)
{
    return gpuc_group(gpuc_1d(count * items), items, 1, 1);
}

GPUC_TEST_GRID(right, globals, "step = 1, 7")
{
    const int step = (int)gpuc_axis_int("step");
    GPUC_FILL(GPUC_GLOBAL(code, "step", int, 1), i, step);
    GPUC_LAUNCH(GPUC_KERNEL(code, "add<1>"), groups(3, 64));
    GPUC_LAUNCH(GPUC_KERNEL(code, "add<10>"), gpuc_1d(1));
    gpuc_kernel *late = GPUC_KERNEL(code, step == 1 ? "add<100>" : "add<50 * 2>");
    GPUC_LAUNCH(late, groups(2, 64));
    gpuc_native_kernel(late);
    GPUC_LAUNCH(late, groups(2, 64));
    GPUC_EXPECT_EACH(GPUC_GLOBAL(code, "total", int, 1), i, 5 + step * (192 + 10 + 25600));
}

GPUC_TEST(right, every_run_gives_the_same_bits_and_figures)
{
    static float first[256];
    static uint32_t registers;
    gpuc_kernel *mix = GPUC_KERNEL(code, "mix");
    gpuc_buffer *x = GPUC_BUFFER(float, 257), *y = GPUC_BUFFER(float, 256);
    GPUC_FILL_RANDOM(x, 1, 2);
    GPUC_LAUNCH(mix, groups(1, 256), x, y);
    if (!registers) memcpy(first, GPUC_READ(float, y), sizeof first);
    if (!registers) registers = gpuc_kernel_attributes(mix)->registers;
    GPUC_EXPECT_ARRAY(y, first, 256, gpuc_ulp(0));
    GPUC_EXPECT_EQ(gpuc_kernel_attributes(mix)->registers, registers);
}

GPUC_TEST(right, few_registers_to_spare)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 56), *y = GPUC_BUFFER(int, 1024);
    GPUC_FILL(x, i, i == 55);
    GPUC_LAUNCH(GPUC_KERNEL(code, "crowded"), groups(1, 1024), x, y);
    GPUC_EXPECT_EACH(y, i, 1);
}

/* With no bound on the waits, it would take minutes. */
GPUC_TEST(right, many_barriers)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 4096);
    GPUC_LAUNCH(GPUC_KERNEL(code, "many_barriers"), groups(4096, 1024), y, 100000);
    GPUC_EXPECT_EACH(y, i, 100000);
}

GPUC_TEST(right, groups_that_wait_for_earlier_ones)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 300);
    GPUC_FILL(y, i, 0);
    GPUC_LAUNCH(GPUC_KERNEL(code, "chain"), groups(300, 64), y);
    GPUC_EXPECT_EACH(y, i, i + 1);
}

static void reverse(gpuc_kernel *kernel, int count, bool is_cooperative)
{
    gpuc_buffer *x = GPUC_BUFFER(int, count * 128), *y = GPUC_BUFFER(int, count * 128);
    GPUC_LAUNCH(kernel, is_cooperative ? gpuc_cooperative(groups(count, 128)) : groups(count, 128), x, y);
    GPUC_EXPECT_EACH(y, i, count * 128 - 1 - i);
}

GPUC_TEST(right, cooperative)
{
    reverse(GPUC_KERNEL(code, "whole_grid"), 40, true);
}

GPUC_TEST(right, adopted)
{
    gpuc_kernel *own = GPUC_KERNEL(code, "whole_grid"), *adopted = gpuc_adopt_kernel(gpuc_native_kernel(own));
    GPUC_EXPECT(gpuc_native_program(adopted) == gpuc_native_program(own));
    reverse(adopted, 40, true);
}

/* Allowing races lets the two queues run at once, while both kernels still get their shared memory filled. */
GPUC_TEST(right, cooperative_beside_a_plain_launch)
{
    enum { ROUNDS = 300 };
    GPUC_ALLOW_RACES();
    gpuc_queue *first = gpuc_current_queue(), *second = gpuc_new_queue();
    gpuc_buffer *y = GPUC_BUFFER(int, 512);
    GPUC_FILL(y, i, 0);
    gpuc_sync();
    for (int round = 0; round < ROUNDS; round++) {
        gpuc_use_queue(first);
        GPUC_LAUNCH(GPUC_KERNEL(code, "shared_grid"), gpuc_cooperative(groups(4, 128)), y);
        gpuc_use_queue(second);
        GPUC_LAUNCH(GPUC_KERNEL(code, "zero"), groups(4, 32), gpuc_local(32768));
    }
    GPUC_EXPECT_EACH(y, i, ROUNDS);
}

GPUC_TEST(wrong, not_cooperative)
{
    reverse(GPUC_KERNEL(code, "whole_grid"), 40, false);
}

GPUC_TEST(wrong, too_many_to_cooperate)
{
    reverse(GPUC_KERNEL(code, "whole_grid"), 40000, true);
}

static void trade(const char *name, int cluster)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 32 * 64);
    GPUC_LAUNCH(GPUC_KERNEL(code, name), gpuc_cluster(groups(32, 64), cluster, 1, 1), y);
    GPUC_EXPECT_EACH(y, i, i / 64 ^ 1);
}

GPUC_TEST_GRID(right, clusters, "size = 2, 16")
{
    trade("neighbours<true>", (int)gpuc_axis_int("size"));
}

GPUC_TEST(wrong, race_in_a_cluster)
{
    trade("neighbours<false>", 2);
}

static void read_unset(gpuc_kernel *zero, gpuc_kernel *any_negative)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 8);
    GPUC_LAUNCH(zero, groups(1024, 32), gpuc_local(32768));
    GPUC_LAUNCH(any_negative, groups(8, 1), y, gpuc_local(256));
    GPUC_EXPECT_EACH(y, i, 0);
}

GPUC_TEST(wrong, unset_shared_memory)
{
    read_unset(GPUC_KERNEL(code, "zero"), GPUC_KERNEL(code, "any_negative"));
}

GPUC_TEST(wrong, unset_shared_memory_in_a_cubin)
{
    read_unset(GPUC_KERNEL(binary, "zero"), GPUC_KERNEL(binary, "any_negative"));
}

GPUC_TEST(wrong, race_after_a_long_loop)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 1000 * 128);
    GPUC_FILL(y, i, 9);
    GPUC_LAUNCH(GPUC_KERNEL(code, "late_reuse"), groups(1000, 128), y, 500);
    GPUC_EXPECT_EACH(y, i, 500);
}

static void mark(int place)
{
    gpuc_buffer *y = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(code, "mark"), gpuc_1d(1), y, place);
    GPUC_EXPECT_EACH(y, i, 1);
}

GPUC_TEST(right, the_last_of_a_shared_array)
{
    mark(99);
}

GPUC_TEST(wrong, just_past_a_shared_array)
{
    mark(100);
}

GPUC_TEST(right, more_buffers_than_fences)
{
    for (int count = 0; count < 200; count++) {
        gpuc_buffer *y = GPUC_BUFFER(int, 1);
        GPUC_LAUNCH(GPUC_KERNEL(code, "mark"), gpuc_1d(1), y, 0);
        GPUC_EXPECT_EACH(y, i, 1);
    }
}

GPUC_SOURCE_CUDA(aligned, "__global__ void last(int *y) {\n"
                          "    __shared__ volatile char own[5];\n"
                          "    extern __shared__ __align__(ALIGNMENT) volatile char rest[];\n"
                          "    own[threadIdx.x + 4] = 1, rest[threadIdx.x + 32] = 2;\n"
                          "    *y = own[4] + rest[32];\n"
                          "}\n");

GPUC_TEST_GRID(right, the_last_of_dynamic_memory, "alignment = 1, 16, 1024")
{
    char options[32];
    snprintf(options, sizeof options, "-DALIGNMENT=%s", gpuc_axis("alignment"));
    gpuc_buffer *y = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(aligned, "last", options), gpuc_1d(1), y, gpuc_local(33));
    GPUC_EXPECT_EACH(y, i, 3);
}
