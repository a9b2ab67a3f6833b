/* A buffer's elements against the pointer that takes it. */
#include "launches.h"

#define TAKES(type, buffer) GPUC_LAUNCH(GPUC_KERNEL(pointers, "takes_" #type), gpuc_1d(1), buffer)

GPUC_SOURCE(pointers, "typedef float real;\n"
                      "typedef struct { int a; float b; } pair;\n"
                      "#define TAKES(type) kernel void takes_##type(global type *p) {}\n"
                      "TAKES(void) TAKES(uchar) TAKES(ushort) TAKES(half) TAKES(uint) TAKES(long)\n"
                      "TAKES(float) TAKES(float4) TAKES(real) TAKES(pair)\n");

GPUC_TEST(elements, ordinary_reasons_for_another_type)
{
    typedef struct {
        float x, y;
    } point;
    gpuc_buffer *floats = GPUC_BUFFER(float, 4);
    TAKES(void, floats);
    TAKES(uchar, floats);
    TAKES(pair, floats);
    TAKES(float4, floats);
    TAKES(real, floats);
    TAKES(float, GPUC_BUFFER(uint8_t, 4));
    TAKES(float, GPUC_BUFFER(point, 4));
    TAKES(uint, GPUC_BUFFER(int32_t, 4));
    TAKES(ushort, GPUC_BUFFER(gpuc_half, 4));
    TAKES(ushort, GPUC_BUFFER(gpuc_bf16, 4));
    TAKES(half, GPUC_BUFFER(uint16_t, 4));
    TAKES(half, GPUC_BUFFER(gpuc_half, 4));
    TAKES(uchar, GPUC_BUFFER(gpuc_e4m3, 4));
}

/* fails: @: takes_float: parameter 0 ... real numbers of 4 bytes, and this is a buffer of double ...
 * GPUC_VIEW_AS */
GPUC_TEST(elements, of_another_size)
{
    TAKES(float, GPUC_BUFFER(double, 4)); /* @ */
}

/* fails: it points to real numbers of 4 bytes, and this is a buffer of int */
GPUC_TEST(elements, of_another_kind)
{
    TAKES(float4, GPUC_BUFFER(int32_t, 4));
}

/* fails: it points to half, and this is a buffer of gpuc_bf16 */
GPUC_TEST(elements, of_the_other_16_bit_real)
{
    TAKES(half, GPUC_BUFFER(gpuc_bf16, 4));
}

/* fails: it points to integers of 8 bytes, and this is a buffer of int */
GPUC_TEST(elements, of_a_narrower_integer)
{
    TAKES(long, GPUC_BUFFER(int32_t, 4));
}
