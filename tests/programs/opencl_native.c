/* The OpenCL backend's side of a test's own memory, of constants, and of --verbatim. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>

#include <stdlib.h>

GPUC_SOURCE(plain,
            "typedef int number;\nkernel void add(global number *x, number n) { x[get_global_id(0)] += n; }");

GPUC_TEST(given, a_source_and_options)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 4);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(plain, "add", " -D  A=1 -w"), gpuc_1d(4), x, 2);
    GPUC_EXPECT_EACH(x, i, i + 2);
}

GPUC_SOURCE(later, "global int counter;\nkernel void k(void) { counter++; }\n");

GPUC_TEST(given, a_source_that_needs_2_0)
{
    GPUC_EXPECT_BUILD(later, "");
}

static void free_usm(void *address)
{
    GPUC_CALL(GPUC_NATIVE(clMemBlockingFreeINTEL)(gpuc_native_context(), address));
}

GPUC_TEST(own, usm_on_the_device)
{
    int *address =
        GPUC_NATIVE(clDeviceMemAllocINTEL)(gpuc_native_context(), gpuc_native_device(), NULL, 400, 0, NULL);
    gpuc_defer(free_usm, address);
    gpuc_buffer *x = GPUC_BUFFER_NATIVE(int, address, 100);
    GPUC_FILL(x, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(plain, "add"), gpuc_1d(10), gpuc_slice(x, 3, 10), 1000);
    GPUC_LAUNCH(GPUC_KERNEL(plain, "add"), gpuc_1d(1), gpuc_native_arg(address + 99), 1);
    GPUC_EXPECT_EACH(x, i, i + (i >= 3 && i < 13 ? 1000 : i == 99));
}

GPUC_TEST(own, buffer_that_is_too_small)
{
    GPUC_BUFFER_NATIVE(int, gpuc_native_buffer(GPUC_BUFFER_PLAIN(int, 4)), 5);
}

GPUC_TEST(own, buffer_of_another_context)
{
    void *handle = gpuc_native_buffer(GPUC_BUFFER_PLAIN(int, 4));
    gpuc_use_queue(gpuc_new_context());
    GPUC_BUFFER_NATIVE(int, handle, 4);
}

GPUC_SOURCE_FILE(module, "../../examples/driver/module.spv");

GPUC_TEST(constants, that_are_malformed_are_refused)
{
    GPUC_EXPECT_BUILD(module,
                      "--spec-const=1:i32:4294967295 --spec-const=1:i32:-2147483648 --spec-const=1:i32:0x1F");
    static const char *const words[] = {"--spec-const=1:i32:4294967296",
                                        "--spec-const=1:i32:-2147483649",
                                        "--spec-const=1:i32:",
                                        "--spec-const=1:i32:1.5",
                                        "--spec-const=1:i24:1",
                                        "--spec-const=x:i32:1",
                                        "--spec-const=7:f32:one",
                                        "--spec-const=1:i1:2",
                                        "--spec-const=1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        GPUC_EXPECT_BUILD_ERROR(module, words[i], "is not --spec-const=ID:TYPE:VALUE");
    GPUC_EXPECT_REFUSED(CL_INVALID_SPEC_ID, GPUC_KERNEL(module, "constants", "--spec-const=2:i32:1"));
}
