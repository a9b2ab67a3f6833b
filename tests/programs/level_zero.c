/* What is particular to Level Zero. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include <level_zero/ze_api.h>

#define ZE(name) ((__typeof__(&name))gpuc_symbol(#name))

GPUC_SOURCE(basic,
            "inline int twice(int x) { return 2 * x; }\n"
            "kernel void ids(global int *out) { out[get_global_linear_id()] = twice(get_global_id(0)); }\n"
            "kernel void add_one(global int *x) { x[get_global_id(0)] += 1; }\n");
GPUC_SOURCE(dimensions, "kernel void count(global int *out) { *out = get_work_dim(); }\n");
GPUC_SOURCE(
    counters,
    "global int named = 5;\n"
    "kernel void step(global int *out) { static global int hidden = 70; *out = named++ + hidden++; }\n");
GPUC_SOURCE(sampling,
            "kernel void left_of(read_only image2d_t image, sampler_t sampler, global float4 *out) {\n"
            "    *out = read_imagef(image, sampler, (float2)(-0.375f, 0.5f));\n"
            "}\n");
GPUC_SOURCE(macros, "kernel void k(global int *out) { *out = VALUE + __OPENCL_C_VERSION__; }\n");

GPUC_TEST(good, offset)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 6);
    GPUC_LAUNCH(GPUC_KERNEL(basic, "ids"), gpuc_offset(gpuc_1d(6), 100, 0, 0), out);
    GPUC_EXPECT_EACH(out, i, 2 * (100 + i));
}

/* No barrier and no event lies between the user's commands and gpucheck's. */
GPUC_TEST(good, native_commands_keep_their_place)
{
    gpuc_buffer *x = GPUC_BUFFER(int, 8), *y = GPUC_BUFFER(int, 8);
    ze_command_list_handle_t list = gpuc_native_queue();
    ze_kernel_handle_t kernel = gpuc_native_kernel(GPUC_KERNEL(basic, "add_one"));
    void *from = gpuc_native_buffer(x), *to = gpuc_native_buffer(y);
    const ze_group_count_t groups = {2, 1, 1};
    GPUC_FILL(x, i, 10 * i);
    GPUC_LAUNCH(GPUC_KERNEL(basic, "add_one"), gpuc_1d(8), x);
    GPUC_CALL(ZE(zeCommandListAppendMemoryCopy)(list, to, from, 8 * sizeof(int), NULL, 0, NULL));
    GPUC_CALL(ZE(zeKernelSetArgumentValue)(kernel, 0, sizeof to, &to));
    GPUC_CALL(ZE(zeKernelSetGroupSize)(kernel, 4, 1, 1));
    GPUC_CALL(ZE(zeCommandListAppendLaunchKernel)(list, kernel, &groups, NULL, 0, NULL));
    GPUC_LAUNCH(GPUC_KERNEL(basic, "add_one"), gpuc_1d(8), y);
    GPUC_EXPECT_EACH(y, i, 10 * i + 3);
    GPUC_CALL(ZE(zeContextGetStatus)(gpuc_native_context()));
}

static const int twice[] = {0, 1};

GPUC_TEST_EACH(good, variables_start_fresh, int, twice)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(counters, "step"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 75);
    GPUC_EXPECT_EACH(GPUC_GLOBAL(counters, "named", int, 1), i, 6);
}

typedef struct {
    gpuc_addressing addressing;
    int pixel; /* that a read left of the image gives; -1 for the border */
} edge;
static const edge edges[] = {{GPUC_ADDRESS_CLAMP, -1},
                             {GPUC_ADDRESS_CLAMP_TO_EDGE, 0},
                             {GPUC_ADDRESS_MIRRORED_REPEAT, 1},
                             {GPUC_ADDRESS_REPEAT, 2}};

GPUC_TEST_EACH(good, addressing, edge, edges)
{
    static const int stored_at[] = {2, 1, 0, 3};
    GPUC_NEEDS(GPUC_IMAGES);
    gpuc_buffer *image = GPUC_IMAGE(uint8_t, GPUC_CHANNELS_BGRA, GPUC_UNORM_INT8, 4, 1),
                *out = GPUC_BUFFER(float, 4);
    GPUC_FILL(image, i, 10 + i);
    GPUC_LAUNCH(GPUC_KERNEL(sampling, "left_of"), gpuc_1d(1), image,
                gpuc_sampler(true, param->addressing, GPUC_FILTER_NEAREST), out);
    GPUC_EXPECT_EACH(out, i, param->pixel < 0 ? 0 : (10 + 4 * param->pixel + stored_at[i]) / 255.0,
                     gpuc_ulp(2));
}

GPUC_TEST(good, options)
{
    gpuc_buffer *out = GPUC_BUFFER(int, 1);
    GPUC_LAUNCH(GPUC_KERNEL(macros, "k", "-D \"VALUE=3 + 4\" -cl-std=CL1.2"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 127);
    GPUC_LAUNCH(GPUC_KERNEL(macros, "k", "-DVALUE=sizeof(\\\"abc\\\")\r\n\t-w"), gpuc_1d(1), out);
    GPUC_EXPECT_EACH(out, i, 304);
    GPUC_EXPECT_BUILD_ERROR(macros, "-DVALUE=1 -I \"a b", "quote");
    GPUC_EXPECT_BUILD_ERROR(macros, "", "macros:1:41");
    GPUC_EXPECT_BUILD_ERROR(macros, "-DVALUE=1 -cl-no-such-option", "no-such-option");
}

GPUC_TEST(good, parameters)
{
    GPUC_SOURCE_PRINTF(kinds, GPUC_OPENCL_C,
                       "typedef float real; typedef struct { char c; long l[2]; } s;\n"
                       "kernel void k(real scale, s value, local int *scratch, short3 v) {}");
    const gpuc_kernel_info *info = gpuc_kernel_attributes(GPUC_KERNEL(kinds, "k"));
    GPUC_REQUIRE_EQ(info->parameter_count, 4);
    GPUC_EXPECT(info->parameters[0].kind == GPUC_PARAMETER_REAL && info->parameters[0].size == 4);
    GPUC_EXPECT_STREQ(info->parameters[0].name, "scale");
    GPUC_EXPECT_STREQ(info->parameters[0].type, "real");
    GPUC_EXPECT(info->parameters[1].kind == GPUC_PARAMETER_BYTES && info->parameters[1].size == 24);
    GPUC_EXPECT_EQ(info->parameters[2].kind, GPUC_PARAMETER_LOCAL);
    GPUC_EXPECT_EQ(info->parameters[3].size, 8);
}

GPUC_TEST(good, conformance_kernels_build)
{
    GPUC_SOURCE_FILE(core, "../conformance/kernels/core.cl");
    GPUC_SOURCE_FILE(capabilities, "../conformance/kernels/capabilities.cl");
    GPUC_SOURCE_FILE(globals, "../conformance/kernels/globals.cl");
    GPUC_SOURCE_FILE(images, "../conformance/kernels/images.cl");
    GPUC_EXPECT_BUILD(core, "");
    static const char *const choices[] = {"-DFP16", "-DINT64_ATOMICS", "-DLINEAR_IDS", "-DSUB_GROUPS"};
    for (size_t i = 0;
         i < GPUC_COUNT_OF(choices) && gpuc_has(GPUC_FP16 | GPUC_INT64_ATOMICS | GPUC_SUB_GROUPS); i++)
        GPUC_EXPECT_BUILD(capabilities, choices[i]);
    GPUC_EXPECT_BUILD(globals, "");
    if (gpuc_has(GPUC_IMAGES)) GPUC_EXPECT_BUILD(images, "");
}

GPUC_TEST(good, missing_function)
{
    GPUC_SOURCE_PRINTF(unlinked, GPUC_OPENCL_C,
                       "int absent(void); kernel void k(global int *x) { *x = absent(); }");
    GPUC_EXPECT_BUILD_ERROR(unlinked, "", "absent");
}

/* The test that runs this program writes these files into the working folder, and a wrong answer.h beside
 * them. */
GPUC_TEST(good, files)
{
    GPUC_SOURCE_FILE(text, "a b/kernel.cl");
    GPUC_SOURCE_FILE(binary, "a b/kernel.spv");
    gpuc_buffer *out = GPUC_BUFFER(int, 2);
    GPUC_LAUNCH(GPUC_KERNEL(text, "answer", "-I \"more here\""), gpuc_1d(1), gpuc_slice(out, 0, 1));
    GPUC_LAUNCH(GPUC_KERNEL(binary, "answer"), gpuc_1d(1), gpuc_slice(out, 1, 1));
    GPUC_EXPECT_EACH(out, i, 42);
}

GPUC_TEST(good, cache_preference)
{
    GPUC_PREFER_CACHE(GPUC_KERNEL(basic, "ids"), GPUC_PREFER_L1);
}

/* This one is refused by the driver, with no compiler before it. */
GPUC_TEST(good, refused_module)
{
    GPUC_SOURCE_FILE(unlinked, "unlinked.spv");
    GPUC_EXPECT_BUILD_ERROR(unlinked, "", NULL);
}

/* skips: the module is SPIR-V 1.6, and this device takes 1. */
GPUC_TEST(skipped, later_spirv)
{
    GPUC_SOURCE_FILE(later, "later.spv");
    GPUC_EXPECT_BUILD(later, "");
}

/* skips: get_work_dim */
GPUC_TEST(skipped, dimensions_that_cannot_be_told)
{
    GPUC_LAUNCH(GPUC_KERNEL(dimensions, "count"), gpuc_2d(1, 1), GPUC_BUFFER(int, 1));
}

/* skips: R, RG, RGBA or BGRA */
GPUC_TEST(skipped, format)
{
    GPUC_FILL(GPUC_IMAGE(uint8_t, GPUC_CHANNELS_A, GPUC_UNORM_INT8, 4, 1), i, i);
}

/* fails: 32 bits */
GPUC_TEST(bad, range)
{
    GPUC_LAUNCH(GPUC_KERNEL(basic, "ids"), gpuc_offset(gpuc_1d(2), UINT32_MAX, 0, 0), GPUC_BUFFER(int, 2));
}

/* fails: named has 4 bytes, not 8 */
GPUC_TEST(bad, global_size)
{
    GPUC_EXPECT_EACH(GPUC_GLOBAL(counters, "named", int, 2), i, 5);
}

/* fails: cannot read the SPIR-V module, at byte 0 */
GPUC_TEST(bad, module)
{
    GPUC_SOURCE_BYTES(text, GPUC_SPIRV, "not a module at all, this", 24);
    GPUC_EXPECT_BUILD(text, "");
}

/* fails: ZE_RESULT_ERROR_INVALID_NULL_HANDLE */
GPUC_TEST(bad, null_handle)
{
    GPUC_CALL(ZE(zeContextGetStatus)(NULL));
}
