/* What the driver must refuse, and with which code. */
#include "suite.h"

GPUC_FIXTURE(refuses)
{
    gpuc_kernel *add;
};

GPUC_SETUP(refuses)
{
    GPUC_NEEDS_BACKEND("opencl");
    self->add = GPUC_KERNEL(increment, "add");
}

GPUC_TEST_F(refuses, a_group_that_is_too_large)
{
    const int64_t most = (int64_t)gpuc_device()->max_group_items;
    gpuc_buffer *values = GPUC_BUFFER(int, 2 * most);
    GPUC_FILL(values, i, i);
    const gpuc_range range = gpuc_group(gpuc_2d(most, 2), most, 2, 1);
    GPUC_EXPECT_REFUSED(CL_INVALID_WORK_GROUP_SIZE, GPUC_LAUNCH(self->add, range, values, 1));
    GPUC_EXPECT_EACH(values, i, i);
}

/* Other tests launch this kernel too, and their arguments are gone. */
GPUC_TEST_F(refuses, a_launch_with_no_arguments)
{
    const size_t items = 1;
    GPUC_EXPECT_ERROR(
        CL(EnqueueNDRangeKernel)(QUEUE, gpuc_native_kernel(self->add), 1, NULL, &items, NULL, NO_EVENTS),
        CL_INVALID_KERNEL_ARGS);
}

GPUC_TEST_F(refuses, an_empty_buffer)
{
    cl_int error = CL_SUCCESS;
    GPUC_EXPECT(CL(CreateBuffer)(CONTEXT, CL_MEM_READ_WRITE, 0, NULL, &error) == NULL);
    GPUC_EXPECT_ERROR(error, CL_INVALID_BUFFER_SIZE);
}

GPUC_TEST_F(refuses, a_copy_that_overlaps)
{
    gpuc_buffer *values = GPUC_BUFFER_PLAIN(int, 16);
    GPUC_FILL(values, i, i);
    GPUC_EXPECT_ERROR(CL(EnqueueCopyBuffer)(QUEUE, MEMORY(values), MEMORY(values), 0, 16, 32, NO_EVENTS),
                      CL_MEM_COPY_OVERLAP);
    GPUC_EXPECT_EACH(values, i, i);
}

GPUC_SOURCE(unsound, "kernel void k(global int *out) { *out = undeclared; }\n");

GPUC_TEST_F(refuses, a_source_with_an_error)
{
    GPUC_EXPECT_REFUSED(CL_BUILD_PROGRAM_FAILURE, GPUC_KERNEL(unsound, "k"));
    GPUC_EXPECT_BUILD_ERROR(unsound, "", "undeclared");
}
