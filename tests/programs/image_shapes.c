/* Each shape of image is read by a kernel, with the coordinates in the order that a buffer's index has. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

GPUC_SOURCE(code, "kernel void flatten(read_only IMAGE image, global int4 *out) {\n"
                  "    const int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);\n"
                  "    out[(z * get_global_size(1) + y) * get_global_size(0) + x] = read_imagei(image, AT);\n"
                  "}\n");

#define FORMAT int32_t, GPUC_CHANNELS_RGBA, GPUC_SIGNED_INT32
#define MAKE(macro, ...) macro(__VA_ARGS__)

static void check(gpuc_buffer *image, const char *options, gpuc_range pixels)
{
    gpuc_buffer *out = GPUC_BUFFER(int32_t, gpuc_count(image));
    GPUC_FILL(image, i, i);
    GPUC_FILL(gpuc_slice(image, 5, 1), i, -1);
    GPUC_LAUNCH(GPUC_KERNEL(code, "flatten", options), pixels, image, out);
    GPUC_EXPECT_EACH(out, i, i == 5 ? -1 : i);
    GPUC_EXPECT_BUFFER(image, out);
}

GPUC_TEST(image, one_dimension)
{
    check(MAKE(GPUC_IMAGE_1D, FORMAT, 5), "-DIMAGE=image1d_t -DAT=x", gpuc_1d(5));
}

GPUC_TEST(image, over_a_buffer)
{
    check(MAKE(GPUC_IMAGE_BUFFER, FORMAT, 5), "-DIMAGE=image1d_buffer_t -DAT=x", gpuc_1d(5));
}

GPUC_TEST(image, three_dimensions)
{
    check(MAKE(GPUC_IMAGE_3D, FORMAT, 5, 3, 2), "-DIMAGE=image3d_t -DAT=(int4)(x,y,z,0)", gpuc_3d(5, 3, 2));
}

GPUC_TEST(image, array_of_rows)
{
    check(MAKE(GPUC_IMAGE_1D_ARRAY, FORMAT, 5, 3), "-DIMAGE=image1d_array_t -DAT=(int2)(x,y)", gpuc_2d(5, 3));
}

GPUC_TEST(image, array_of_planes)
{
    check(MAKE(GPUC_IMAGE_2D_ARRAY, FORMAT, 5, 3, 2), "-DIMAGE=image2d_array_t -DAT=(int4)(x,y,z,0)",
          gpuc_3d(5, 3, 2));
}

/* fails: an image needs sizes of at least 1 */
GPUC_TEST(image, no_depth)
{
    MAKE(GPUC_IMAGE_3D, FORMAT, 5, 3, 0);
}
