/* Maps, rectangles, fills, sub-buffers, host pointers and SVM. */
#include "suite.h"

enum { COUNT = 1024, HALF = COUNT / 2 };

/* A buffer whose elements hold their indices. */
GPUC_FIXTURE(memory)
{
    gpuc_buffer *values;
};

GPUC_SETUP(memory)
{
    GPUC_NEEDS_BACKEND("opencl");
    self->values = GPUC_BUFFER_PLAIN(int, COUNT);
    GPUC_FILL(self->values, i, i);
}

GPUC_TEST_F(memory, map_reads_and_writes_at_an_offset)
{
    cl_int error;
    int *part = CL(EnqueueMapBuffer)(QUEUE, MEMORY(self->values), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE,
                                     100 * sizeof(int), 50 * sizeof(int), NO_EVENTS, &error);
    GPUC_CALL(error);
    gpuc_buffer *mapped = GPUC_HOST_BUFFER(int, part, 50);
    GPUC_EXPECT_EACH(mapped, i, 100 + i);
    GPUC_FILL(mapped, i, -1);
    gpuc_free(mapped);
    GPUC_CALL(CL(EnqueueUnmapMemObject)(QUEUE, MEMORY(self->values), part, NO_EVENTS));
    GPUC_EXPECT_EACH(self->values, i, i >= 100 && i < 150 ? -1 : i);
}

/* The values as 8 slices of 8 rows of 16, and a box of 5 x 3 x 2 that starts at (2, 1, 4). */
static const size_t box_origin[] = {2 * sizeof(int), 1, 4}, box[] = {5 * sizeof(int), 3, 2},
                    zero[] = {0, 0, 0};
#define PITCHES 16 * sizeof(int), 128 * sizeof(int)
#define IN_BOX(i) (2 + (i) % 5 + 16 * (1 + (i) / 5 % 3) + 128 * (4 + (i) / 15))

GPUC_TEST_F(memory, rectangle_is_copied_between_pitches)
{
    gpuc_buffer *padded = GPUC_MATRIX(int, 6, 5, 7);
    GPUC_CALL(CL(EnqueueCopyBufferRect)(QUEUE, MEMORY(self->values), MEMORY(padded), box_origin, zero, box,
                                        PITCHES, 7 * sizeof(int), 21 * sizeof(int), NO_EVENTS));
    GPUC_EXPECT_EACH(padded, i, IN_BOX(i));
}

GPUC_TEST_F(memory, rectangle_is_read_to_the_host)
{
    int packed[30] = {0};
    GPUC_CALL(CL(EnqueueReadBufferRect)(QUEUE, MEMORY(self->values), CL_TRUE, box_origin, zero, box, PITCHES,
                                        0, 0, packed, NO_EVENTS));
    GPUC_EXPECT_EACH(GPUC_HOST_BUFFER(int, packed, 30), i, IN_BOX(i));
}

GPUC_TEST_F(memory, fill_repeats_a_wide_pattern)
{
    GPUC_NEEDS_VERSION(1, 2);
    const int pattern[] = {-1, -2, -3, -4};
    GPUC_CALL(CL(EnqueueFillBuffer)(QUEUE, MEMORY(self->values), pattern, sizeof pattern, 8 * sizeof(int),
                                    40 * sizeof(int), NO_EVENTS));
    GPUC_EXPECT_EACH(self->values, i, i >= 8 && i < 48 ? pattern[i % 4] : i);
}

GPUC_TEST_F(memory, sub_buffer_starts_at_its_origin)
{
    const cl_buffer_region half = {HALF * sizeof(int), HALF * sizeof(int)};
    CREATE(mem, upper, CreateSubBuffer, MEMORY(self->values), 0, CL_BUFFER_CREATE_TYPE_REGION, &half);
    GPUC_LAUNCH(GPUC_KERNEL(increment, "add"), gpuc_1d(HALF), GPUC_BUFFER_NATIVE(int, upper, HALF), 7);
    GPUC_EXPECT_EACH(self->values, i, i < HALF ? i : i + 7);
}

GPUC_TEST(host_pointer, holds_the_results_once_mapped)
{
    GPUC_NEEDS_BACKEND("opencl");
    static int host[COUNT];
    GPUC_FILL(GPUC_HOST_BUFFER(int, host, COUNT), i, i);
    CREATE(mem, over_host, CreateBuffer, CONTEXT, CL_MEM_USE_HOST_PTR, sizeof host, host);
    GPUC_LAUNCH(GPUC_KERNEL(increment, "add"), gpuc_1d(COUNT), gpuc_native_arg(over_host), 3);
    cl_int error;
    void *mapped =
        CL(EnqueueMapBuffer)(QUEUE, over_host, CL_TRUE, CL_MAP_READ, 0, sizeof host, NO_EVENTS, &error);
    GPUC_CALL(error);
    GPUC_EXPECT(mapped == host);
    GPUC_EXPECT_EACH(GPUC_HOST_BUFFER(int, host, COUNT), i, i + 3);
    GPUC_CALL(CL(EnqueueUnmapMemObject)(QUEUE, over_host, mapped, NO_EVENTS));
}

GPUC_FIXTURE(svm)
{
    int *address;
    gpuc_buffer *values;
};

GPUC_SETUP(svm)
{
    GPUC_NEEDS_BACKEND("opencl");
    GPUC_NEEDS_VERSION(2, 0);
    cl_device_svm_capabilities kinds = 0;
    GPUC_CALL(CL(GetDeviceInfo)(DEVICE, CL_DEVICE_SVM_CAPABILITIES, sizeof kinds, &kinds, NULL));
    if (!kinds) GPUC_SKIP("needs SVM");
    self->address = CL(SVMAlloc)(CONTEXT, CL_MEM_READ_WRITE, COUNT * sizeof(int), 0);
    GPUC_REQUIRE(self->address != NULL);
    self->values = GPUC_BUFFER_NATIVE(int, self->address, COUNT);
    GPUC_FILL(self->values, i, i);
}

GPUC_TEARDOWN(svm)
{
    if (self->address) CL(SVMFree)(CONTEXT, self->address);
}

GPUC_TEST_F(svm, pointer_may_lead_inside_an_allocation)
{
    GPUC_LAUNCH(GPUC_KERNEL(increment, "add"), gpuc_1d(10), gpuc_native_arg(self->address + 3), 100);
    GPUC_EXPECT_EACH(self->values, i, i >= 3 && i < 13 ? i + 100 : i);
}

GPUC_TEST_F(svm, is_filled_in_part)
{
    const int pattern = -9;
    GPUC_CALL(CL(EnqueueSVMMemFill)(QUEUE, self->address + 32, &pattern, sizeof pattern, 32 * sizeof(int),
                                    NO_EVENTS));
    GPUC_LAUNCH(GPUC_KERNEL(increment, "add"), gpuc_1d(COUNT), self->values, 1);
    GPUC_EXPECT_EACH(self->values, i, i / 32 == 1 ? -8 : i + 1);
}
