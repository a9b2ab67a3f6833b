/* Calls every slot of the Level Zero backend, and stops at the first that does not succeed. It looks at no
 * result, so it suits a driver that runs nothing. Given `features`, it lists the device's instead. */
#undef GPUC_IMPLEMENTED /* The linter sets it, and this program needs the internals. */
#define GPUCHECK_IMPLEMENTATION
#include "gpucheck.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char source[] =
    "global int counter = 5;\n"
    "typedef struct { char c; long l; } pair;\n"
    "kernel void all(global int *out, global int *none, global int *shared, local int *scratch, pair p,\n"
    "                float3 v, read_only image2d_t image, sampler_t sampler) {\n"
    "    scratch[get_local_id(0)] = counter++ + p.l + v.z + read_imagei(image, sampler, (int2)(0)).x;\n"
    "    *shared = out[get_global_id(0)] = none ? 0 : scratch[get_local_id(0)];\n"
    "}\n";

static const gpuc_backend *backend;
static gpuc_log said;
static void *context, *queue;

GPUC_PRINTF(2, 3) static void print(gpuc_log *log, const char *format, ...)
{
    (void)log;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
}

static void expect(gpuc_status got, gpuc_status want, const char *slot)
{
    static const char *const names[] = {"ok", "absent", "rejected", "broken"};
    if (got == want) return;
    printf("%s: %s\n", slot, names[got]);
    fflush(stdout);
    _Exit(1);
}

#define SLOT(name, ...) expect(backend->name(__VA_ARGS__, &said), GPUC_OK, #name)

static void launch(void *kernel, void *memory, void *shared, void *image, void *sampler)
{
    const int64_t zeros[2] = {0, 0};
    const gpuc_launch_argument arguments[] = {
        {GPUC_PASS_MEMORY, memory, NULL, 0}, {GPUC_PASS_MEMORY, NULL, NULL, 0},
        {GPUC_PASS_SHARED, shared, NULL, 0}, {GPUC_PASS_LOCAL, NULL, NULL, 256},
        {GPUC_PASS_VALUE, NULL, zeros, 16},  {GPUC_PASS_VALUE, NULL, zeros, 16},
        {GPUC_PASS_IMAGE, image, NULL, 0},   {GPUC_PASS_SAMPLER, sampler, NULL, 0}};
    const gpuc_launch_desc desc = {
        1, {32, 1, 1}, {0, 0, 0}, {8, 0, 0}, arguments, GPUC_COUNT_OF(arguments), false, {0, 0, 0}};
    SLOT(set_cache_preference, kernel, GPUC_PREFER_L1);
    SLOT(set_arguments, kernel, arguments, GPUC_COUNT_OF(arguments));
    SLOT(launch, queue, kernel, &desc);
    SLOT(finish, queue);
}

static void use_program(void *memory, void *shared, void *image, void *sampler)
{
    const gpuc_program_desc desc = {GPUC_OPENCL_C, source, sizeof source - 1, "-cl-denorms-are-zero", NULL};
    const gpuc_region word = {memory, 0, 4};
    gpuc_kernel_info info = {0};
    void *program, *kernel;
    SLOT(build, context, &desc, &program);
    SLOT(create_kernel, program, "all", &kernel, &info);
    for (int round = 0; round < 2; round++) {
        if (round > 0) SLOT(reset_program, queue, program);
        SLOT(copy_global, queue, program, "counter", GPUC_TO_REGION, word);
        SLOT(copy_global, queue, program, "counter", GPUC_FROM_REGION, word);
        launch(kernel, memory, shared, image, sampler);
    }
    gpuc_adopted_kernel adopted;
    SLOT(adopt_kernel, context, backend->native(GPUC_HANDLE_KERNEL, kernel), &adopted, &info);
    expect(strcmp(adopted.name, "all") == 0 && info.parameter_count == 8 ? GPUC_OK : GPUC_BROKEN, GPUC_OK,
           "adopted");
    launch(adopted.kernel, memory, shared, image, sampler);
    SLOT(release, context, GPUC_HANDLE_KERNEL, adopted.kernel);
    SLOT(release, context, GPUC_HANDLE_PROGRAM, adopted.program);
    expect(backend->copy_global(queue, program, "missing", GPUC_TO_REGION, word, &said), GPUC_REJECTED,
           "copy_global");
    SLOT(release, context, GPUC_HANDLE_KERNEL, kernel);
    SLOT(release, context, GPUC_HANDLE_PROGRAM, program);
}

static void use_memory(void)
{
    const gpuc_image_desc shape = {GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32, 4, 4, 1, GPUC_SHAPE_2D, NULL};
    const gpuc_sampler_desc sampling = {false, GPUC_ADDRESS_CLAMP, GPUC_FILTER_NEAREST};
    void *memory, *shared, *staging, *image, *sampler;
    SLOT(allocate, context, GPUC_MEMORY_DEVICE, 512, &memory);
    SLOT(allocate, context, GPUC_MEMORY_SHARED, 4, &shared);
    SLOT(allocate, context, GPUC_MEMORY_STAGING, 256, &staging);
    SLOT(create_image, context, &shape, &image);
    SLOT(create_sampler, context, &sampling, &sampler);

    const gpuc_region first = {memory, 0, 256}, second = {memory, 256, 256};
    SLOT(fill, queue, first, 7);
    SLOT(read, queue, first, staging);
    SLOT(write, queue, second, staging);
    SLOT(copy, queue, first, second);
    SLOT(copy_image, queue, image, &shape, GPUC_FROM_REGION, first);
    SLOT(copy_image, queue, image, &shape, GPUC_TO_REGION, second);
    for (int kind = GPUC_SHAPE_1D; kind < GPUC_SHAPE_BUFFER; kind++) {
        const bool is_deep = kind == GPUC_SHAPE_3D || kind == GPUC_SHAPE_2D_ARRAY;
        const gpuc_image_desc other = {
            GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32,      4,   kind == GPUC_SHAPE_1D ? 1 : 2,
            is_deep ? 2 : 1,    (gpuc_image_shape)kind, NULL};
        void *shaped;
        SLOT(create_image, context, &other, &shaped);
        SLOT(copy_image, queue, shaped, &other, GPUC_FROM_REGION, first);
        SLOT(finish, queue);
        SLOT(release, context, GPUC_HANDLE_IMAGE, shaped);
    }
    int64_t nanoseconds = 0;
    SLOT(start_clock, queue, false);
    SLOT(stop_clock, queue, &nanoseconds);
    SLOT(finish, queue);
    use_program(memory, shared, image, sampler);

    SLOT(release, context, GPUC_HANDLE_SAMPLER, sampler);
    SLOT(release, context, GPUC_HANDLE_IMAGE, image);
    SLOT(release, context, GPUC_HANDLE_STAGING_MEMORY, staging);
    SLOT(release, context, GPUC_HANDLE_SHARED_MEMORY, shared);
    SLOT(release, context, GPUC_HANDLE_MEMORY, memory);
}

int main(int argc, char **argv)
{
    const gpuc_driver_desc desc = {NULL, NULL, true, false};
    gpuc_device_info info = {0};
    void *driver;
    uint32_t count;
    backend = gpuc_level_zero_backend();
    said.print = print;
    SLOT(open, &desc, &driver, &count);
    SLOT(describe, driver, 0, &info);
    SLOT(create_context, driver, 0, true, &context);
    if (argc > 1 && strcmp(argv[1], "features") == 0) {
        SLOT(describe_features, context, &info);
        printf("%s, OpenCL C %u: %s %s\n", info.name, info.opencl_c_version, info.extensions,
               info.opencl_c_features);
        return 0;
    }
    SLOT(create_queue, context, &queue);
    use_memory();
    SLOT(release, context, GPUC_HANDLE_QUEUE, queue);
    SLOT(release, context, GPUC_HANDLE_CONTEXT, context);
    puts("every slot succeeded");
    return 0;
}
