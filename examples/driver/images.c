/* Images of each shape. A kernel reads pixel (x, y, z), so a wrong pitch cannot cancel out in a round trip.
 */
#include "suite.h"

GPUC_SOURCE(reading,
            "kernel void flatten(read_only IMAGE image, global int4 *out) {\n"
            "    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
            "    out[(z * get_global_size(1) + y) * get_global_size(0) + x] = read_imagei(image, AT);\n"
            "}\n");

static void expect_pixels(gpuc_buffer *image, gpuc_range range, const char *options)
{
    gpuc_buffer *pixels = GPUC_BUFFER(int, gpuc_count(image));
    GPUC_FILL(image, i, i);
    GPUC_LAUNCH(GPUC_KERNEL(reading, "flatten", options), range, image, pixels);
    GPUC_EXPECT_EACH(pixels, i, i);
    GPUC_EXPECT_EACH(image, i, i);
}

GPUC_TEST(images, one_dimension)
{
    expect_pixels(GPUC_IMAGE_1D(int, GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32, 7), gpuc_1d(7),
                  "-DIMAGE=image1d_t -DAT=x");
}

GPUC_TEST(images, three_dimensions)
{
    expect_pixels(GPUC_IMAGE_3D(int, GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32, 7, 5, 3), gpuc_3d(7, 5, 3),
                  "-DIMAGE=image3d_t -DAT=(int4)(x,y,z,0)");
}

GPUC_TEST(images, array_of_rows)
{
    expect_pixels(GPUC_IMAGE_1D_ARRAY(int, GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32, 7, 5), gpuc_2d(7, 5),
                  "-DIMAGE=image1d_array_t -DAT=(int2)(x,y)");
}

GPUC_TEST(images, array_of_planes)
{
    expect_pixels(GPUC_IMAGE_2D_ARRAY(int, GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32, 7, 5, 3), gpuc_3d(7, 5, 3),
                  "-DIMAGE=image2d_array_t -DAT=(int4)(x,y,z,0)");
}

GPUC_TEST(images, buffer)
{
    expect_pixels(GPUC_IMAGE_BUFFER(int, GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32, 7), gpuc_1d(7),
                  "-DIMAGE=image1d_buffer_t -DAT=x");
}
