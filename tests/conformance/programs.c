/* Builds, kernels' names and attributes, and device globals. */
#include "conformance.h"

#include <stdio.h>
#include <string.h>

static void expect_value(const dialect *in, const char *options, int want)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(gpuc_impl_kernel(GPUC_HERE, in->options, "value", options), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, want);
}

TEST_IN_BOTH(options)
{
    expect_value(in, "-DVALUE=1", 1);
    expect_value(in, "-D BASE=20  -DVALUE=\"(BASE + 2)\"", 22);
    expect_value(in, "-DVALUE=1", 1);
}

/* The core kernels include a file beside them; this one is elsewhere. */
TEST_IN_BOTH(include_folders)
{
    char options[4096];
    const int folder = (int)(strlen(__FILE__) - strlen("programs.c"));
    snprintf(options, sizeof options, "-DWITH_FAR -DVALUE=FROM_FAR -I \"%.*skernels/extra\"", folder,
             __FILE__);
    expect_value(in, options, 300);
}

TEST_IN_BOTH(build_errors_name_their_line)
{
    const char *options = "-DWITH_MISTAKE -DVALUE=1";
    gpuc_impl_expect_build_error(GPUC_HERE, in->options, options, "no_such_name");
    gpuc_impl_expect_build_error(GPUC_HERE, in->options, options,
                                 in->language == GPUC_OPENCL_C ? "options.cl:5" : "options.cu:5");
    expect_value(in, "-DVALUE=1", 1); /* the device is still sound */
}

GPUC_TEST(cuda_cpp, namespaces)
{
    gpuc_buffer *values = counting(64);
    GPUC_LAUNCH(GPUC_KERNEL(core_cu, "outer::inner::add"), gpuc_1d(64), values, 2);
    GPUC_LAUNCH(GPUC_KERNEL(core_cu, "add"), gpuc_1d(64), values, 3);
    GPUC_EXPECT_EACH(values, i, i + 203);
}

GPUC_TEST(cuda_cpp, templates)
{
    gpuc_buffer *whole = counting(64), *real = GPUC_BUFFER(float, 64);
    GPUC_FILL(real, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(core_cu, "outer::scale<int, 2>"), gpuc_1d(64), whole, 5);
    GPUC_LAUNCH(GPUC_KERNEL(core_cu, "outer::scale<float,3>"), gpuc_1d(64), real, 0.5F);
    GPUC_EXPECT_EACH(whole, i, 10 * i);
    GPUC_EXPECT_EACH(real, i, 1.5 * (double)i);
}

TEST_IN_BOTH(kernel_attributes)
{
    const gpuc_kernel_info *info = gpuc_kernel_attributes(CORE("add"));
    GPUC_EXPECT_GE(info->max_group_items, 1);
    GPUC_EXPECT_LE(info->max_group_items, gpuc_device()->max_group_items);
    GPUC_EXPECT_LE(info->group_multiple, gpuc_device()->max_group_items);
    GPUC_EXPECT_EQ(info->required_group[0] | info->required_group[1] | info->required_group[2], 0);
    const char *with_array = in->language == GPUC_OPENCL_C ? "three_locals" : "two_shared";
    GPUC_EXPECT_GE(gpuc_kernel_attributes(CORE(with_array))->local_bytes, 32);
}

/* A backend need not know a kernel's parameters, but what it says of them must be true. */
TEST_IN_BOTH(parameters)
{
    const gpuc_kernel_info *info = gpuc_kernel_attributes(CORE("scalars"));
    const size_t sizes[] = {1, sizeof(void *), 1, 2, 4, 2, 4, 1, 4};
    GPUC_REQUIRE(!info->parameters || info->parameter_count == 9);
    for (size_t i = 0; info->parameters && i < 9; i++) {
        const gpuc_parameter *parameter = &info->parameters[i];
        const gpuc_parameter_kind kind = i == 1   ? GPUC_PARAMETER_BUFFER
                                         : i == 4 ? GPUC_PARAMETER_REAL
                                                  : GPUC_PARAMETER_INTEGER;
        if (parameter->kind != GPUC_PARAMETER_UNKNOWN) GPUC_EXPECT_EQ(parameter->kind, kind);
        if (parameter->size) GPUC_EXPECT_EQ(parameter->size, sizes[i]);
    }
}

TEST_IN_BOTH(cache_preference)
{
    GPUC_NEEDS(GPUC_CACHE_PREFERENCE);
    const gpuc_cache_preference all[] = {GPUC_PREFER_L1, GPUC_PREFER_LOCAL, GPUC_PREFER_EQUAL,
                                         GPUC_PREFER_NONE};
    gpuc_buffer *values = zeros(64);
    for (int i = 0; i < 4; i++) {
        GPUC_PREFER_CACHE(CORE("add"), all[i]);
        GPUC_LAUNCH(CORE("add"), gpuc_1d(64), values, 1);
    }
    GPUC_EXPECT_EACH(values, i, 4);
}

#define GLOBAL(name, type, count) gpuc_impl_global(GPUC_HERE, in->globals, name, GPUC_ELEMENT(type), count)

static void bump(const dialect *in, int by)
{
    GPUC_LAUNCH(KERNEL_IN(in->globals, "bump"), gpuc_1d(1), by);
}

static void expect_report(const dialect *in, int want)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 1);
    GPUC_LAUNCH(KERNEL_IN(in->globals, "report"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, want);
}

/* Each of these tests starts from the initial values and leaves others, so each checks the reset. */

TEST_IN_BOTH(globals_are_shared_by_kernels)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_EXPECT_EACH(GLOBAL("counter", int32_t, 1), i, 5); /* without one, PoCL 3.1 shares nothing */
    expect_report(in, 10);
    bump(in, 2);
    expect_report(in, 12);
}

TEST_IN_BOTH(globals_have_initial_values_and_can_be_written)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_buffer *counter = GLOBAL("counter", int32_t, 1), *weights = GLOBAL("weights", float, 3);
    GPUC_EXPECT_EACH(counter, i, 5);
    GPUC_EXPECT_EACH(weights, i, 0.5 + (double)i);
    GPUC_FILL(counter, i, 100);
    GPUC_FILL(gpuc_slice(weights, 2, 1), i, 10);
    expect_report(in, 120);
    GPUC_EXPECT_EACH(weights, i, i < 2 ? 0.5 + (double)i : 10);
}

TEST_IN_BOTH(globals_can_be_named_after_a_launch)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    bump(in, 10);
    GPUC_EXPECT_EACH(GLOBAL("counter", int32_t, 1), i, 15);
    expect_report(in, 20);
}

TEST_IN_BOTH(globals_with_no_initializer_are_zero)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_buffer *cells = GLOBAL("cells", int32_t, 1000);
    GPUC_EXPECT_EACH(cells, i, 0);
    GPUC_FILL(cells, i, i);
    GPUC_LAUNCH(KERNEL_IN(in->globals, "double_cells"), gpuc_group(gpuc_1d(1000), 10, 1, 1));
    GPUC_LAUNCH(KERNEL_IN(in->globals, "double_cells"), gpuc_group(gpuc_1d(1000), 8, 1, 1));
    GPUC_EXPECT_EACH(cells, i, 4 * i);
}

TEST_IN_BOTH(globals_are_apart_in_a_second_context)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    GPUC_EXPECT_EACH(GLOBAL("cells", int32_t, 1000), i, 0);
    gpuc_queue *first = gpuc_current_queue();
    bump(in, 1);
    gpuc_use_queue(gpuc_new_context());
    bump(in, 30);
    expect_report(in, 40);
    gpuc_use_queue(first);
    expect_report(in, 11);
}

GPUC_TEST(cuda_cpp, globals_in_constant_memory_and_a_namespace)
{
    GPUC_NEEDS(GPUC_DEVICE_GLOBALS);
    gpuc_buffer *factor = GPUC_GLOBAL(globals_cu, "tuning::factor", int32_t, 1),
                *out = GPUC_BUFFER(int32_t, 1);
    GPUC_EXPECT_EACH(factor, i, 3);
    GPUC_FILL(factor, i, 8);
    GPUC_LAUNCH(GPUC_KERNEL(globals_cu, "report_factor"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 8);
}
