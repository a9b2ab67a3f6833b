/* What a device says of itself is true. */
#include "conformance.h"

#include <string.h>

GPUC_SOURCE_FILE(capabilities, "kernels/capabilities.cl");
GPUC_SOURCE_FILE(images, "kernels/images.cl");

GPUC_TEST(device, is_described)
{
    const gpuc_device_info *device = gpuc_device();
    GPUC_EXPECT(device->name[0] && device->vendor[0]);
    GPUC_EXPECT(strncmp(device->id, device->backend, strlen(device->backend)) == 0);
    GPUC_EXPECT_GE(device->compute_units, 1);
    GPUC_EXPECT_GE(device->max_buffer_bytes, 1 << 20);
    GPUC_EXPECT_GE(device->memory_bytes, device->max_buffer_bytes);
    GPUC_EXPECT_GE(device->local_memory_bytes, 1024);
    /* A side may exceed the limit on a whole group: AMD's OpenCL reports 1024 and 256. */
    GPUC_EXPECT_GE(device->max_group_items, 1);
    for (int d = 0; d < 3; d++)
        GPUC_EXPECT_GE(device->max_group_size[d], 1);
    GPUC_EXPECT(device->view_alignment && !(device->view_alignment & (device->view_alignment - 1)));
}

GPUC_TEST(opencl_c, version_is_given)
{
    GPUC_EXPECT_BUILD(core_cl, "");
    GPUC_EXPECT_GE(gpuc_device()->opencl_c_version, 11);
}

#define USING(capability) GPUC_KERNEL(capabilities, "use", "-D" capability)

GPUC_TEST(opencl_c, fp16)
{
    GPUC_NEEDS(GPUC_FP16);
    gpuc_buffer *values = GPUC_BUFFER(gpuc_half, 64);
    GPUC_FILL(values, i, i);
    GPUC_LAUNCH(USING("FP16"), gpuc_1d(64), values);
    GPUC_EXPECT_EACH(values, i, 1.5 * (double)i + 1);
}

GPUC_TEST(opencl_c, fp64)
{
    GPUC_NEEDS(GPUC_FP64);
    gpuc_buffer *out = GPUC_BUFFER(double, 1);
    GPUC_LAUNCH(USING("FP64"), gpuc_1d(1), 1.0F, 0x1p-50, out);
    GPUC_EXPECT_EACH(out, i, 1 + 0x1p-50);
}

GPUC_TEST(opencl_c, int64)
{
    GPUC_NEEDS(GPUC_INT64);
    gpuc_buffer *out = GPUC_BUFFER(int64_t, 1);
    GPUC_LAUNCH(USING("INT64"), gpuc_1d(1), (int8_t)-3, (INT64_C(1) << 60) + 1, out);
    GPUC_EXPECT_EACH(out, i, -3 * (INT64_C(1) << 60) - 3);
}

GPUC_TEST(opencl_c, int64_atomics)
{
    GPUC_NEEDS(GPUC_INT64_ATOMICS);
    gpuc_buffer *sum = GPUC_BUFFER(int64_t, 1);
    GPUC_FILL(sum, i, 1);
    GPUC_LAUNCH(USING("INT64_ATOMICS"), gpuc_1d(1024), sum);
    GPUC_EXPECT_EACH(sum, i, (INT64_C(1) << 43) + 1);
}

GPUC_TEST(opencl_c, denormals)
{
    GPUC_NEEDS(GPUC_DENORMALS);
    gpuc_buffer *out = GPUC_BUFFER(float, 1);
    GPUC_LAUNCH(USING("DENORMALS"), gpuc_1d(1), 0x1p-140F, out);
    GPUC_EXPECT_EACH(out, i, 0x1p-142);
}

GPUC_TEST(opencl_c, linear_ids)
{
    GPUC_NEEDS(GPUC_LINEAR_IDS);
    gpuc_buffer *out = GPUC_BUFFER(int32_t, 8 * 6 * 4);
    GPUC_LAUNCH(USING("LINEAR_IDS"), gpuc_offset(gpuc_group(gpuc_3d(8, 6, 4), 4, 3, 2), 5, 6, 7), out);
    GPUC_EXPECT_EACH(out, i, i % 4 + i / 8 % 3 * 4 + i / 48 % 2 * 12);
}

GPUC_TEST(opencl_c, sub_groups)
{
    GPUC_NEEDS(GPUC_SUB_GROUPS);
    gpuc_buffer *total = zeros(1);
    GPUC_LAUNCH(USING("SUB_GROUPS"), gpuc_group(gpuc_1d(256), 64, 1, 1), total);
    GPUC_EXPECT_EACH(total, i, 256);
}

/* Each channel holds its own index. */
static gpuc_buffer *counting_image(int width, int height)
{
    gpuc_buffer *image = GPUC_IMAGE(float, GPUC_CHANNELS_RGBA, GPUC_FLOAT, width, height);
    GPUC_FILL(image, i, i);
    return image;
}

GPUC_TEST(opencl_c, images_of_floats)
{
    GPUC_NEEDS(GPUC_IMAGES);
    gpuc_buffer *to = GPUC_IMAGE(float, GPUC_CHANNELS_RGBA, GPUC_FLOAT, 5, 3);
    GPUC_LAUNCH(GPUC_KERNEL(images, "shift"), gpuc_2d(5, 3), counting_image(5, 3),
                gpuc_sampler(false, GPUC_ADDRESS_CLAMP_TO_EDGE, GPUC_FILTER_NEAREST), to);
    GPUC_EXPECT_EACH(to, i, i % 20 < 16 ? i + 4 : i);
}

GPUC_TEST(opencl_c, images_of_bytes)
{
    GPUC_NEEDS(GPUC_IMAGES);
    gpuc_buffer *from = GPUC_IMAGE(uint8_t, GPUC_CHANNELS_RGBA, GPUC_UNSIGNED_INT8, 67, 3);
    gpuc_buffer *to = GPUC_IMAGE(uint8_t, GPUC_CHANNELS_RGBA, GPUC_UNSIGNED_INT8, 67, 3);
    GPUC_FILL(from, i, i % 101);
    GPUC_LAUNCH(GPUC_KERNEL(images, "increment"), gpuc_2d(67, 3), from, to);
    GPUC_EXPECT_EACH(to, i, i % 101 + 1);
}

/* `pixel` counts from the first of a 4 x 2 image; a fraction lies between two. */
static void expect_sample(gpuc_arg sampler, float x, float y, double pixel)
{
    gpuc_buffer *out = GPUC_BUFFER(float, 4);
    GPUC_LAUNCH(GPUC_KERNEL(images, "sample"), gpuc_1d(1), counting_image(4, 2), sampler, x, y, out);
    GPUC_EXPECT_EACH(out, i, 4 * pixel + (double)i, gpuc_abs(0.05));
}

GPUC_TEST(opencl_c, images_through_samplers)
{
    GPUC_NEEDS(GPUC_IMAGES);
    expect_sample(gpuc_sampler(true, GPUC_ADDRESS_REPEAT, GPUC_FILTER_NEAREST), 1.375F, 0.75F, 5);
    expect_sample(gpuc_sampler(true, GPUC_ADDRESS_MIRRORED_REPEAT, GPUC_FILTER_NEAREST), 1.375F, 0.75F, 6);
    expect_sample(gpuc_sampler(false, GPUC_ADDRESS_CLAMP_TO_EDGE, GPUC_FILTER_LINEAR), 2.0F, 0.5F, 1.5);
}
