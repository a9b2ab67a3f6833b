/* Has the machine's devices check each other's built-in functions, with no reference. With one device it
 * skips. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include "functions.h"

#include <float.h>

enum { COUNT = 1 << 16 };

GPUC_SOURCE(apply,
            "kernel void apply(global const T *a, global const T *b, global const T *c, global T *out) {\n"
            "    const size_t i = get_global_id(0);\n"
            "    out[i] = CALL;\n"
            "}\n");

/* Two results that are each within `ulp` of the truth are this close, also if one device flushes denormals.
 */
static void agree_on_floats(const char *options, double ulp)
{
    gpuc_buffer *x = GPUC_BUFFER(float, COUNT), *out = GPUC_BUFFER(float, COUNT);
    GPUC_FILL_RANDOM(x, -30, 30);
    GPUC_LAUNCH(GPUC_KERNEL(apply, "apply", options), gpuc_1d(COUNT), x, x, x, out);
    GPUC_EXPECT_AGREE(out, ulp > 0 ? gpuc_close((2 * ulp + 1) * FLT_EPSILON, 2 * FLT_MIN) : gpuc_equal());
}

#define TEST_FLOAT(name, for_half, for_float, for_double)               \
    GPUC_TEST(float, name)                                              \
    {                                                                   \
        agree_on_floats("-DT=float -DCALL=" #name "(a[i])", for_float); \
    }
FUNCTIONS(TEST_FLOAT)

static void agree_on_integers(gpuc_element element, int lanes, const char *options)
{
    gpuc_buffer *a = GPUC_BUFFER_OF(element, COUNT), *b = GPUC_BUFFER_OF(element, COUNT);
    gpuc_buffer *c = GPUC_BUFFER_OF(element, COUNT), *out = GPUC_BUFFER_OF(element, COUNT);
    GPUC_FILL_EDGES(a);
    GPUC_FILL_EDGES(b);
    GPUC_FILL_EDGES(c);
    const int64_t items = COUNT / lanes;
    GPUC_LAUNCH(GPUC_KERNEL(apply, "apply", options), gpuc_1d(items), a, b, c, out);
    GPUC_EXPECT_AGREE(out);
}

#define TEST_INTEGER(name, arguments)                                                    \
    GPUC_TEST(int4, name)                                                                \
    {                                                                                    \
        agree_on_integers(GPUC_ELEMENT(int32_t), 4, "-DT=int4 -DCALL=" #name arguments); \
    }                                                                                    \
    GPUC_TEST(long, name)                                                                \
    {                                                                                    \
        agree_on_integers(GPUC_ELEMENT(int64_t), 1, "-DT=long -DCALL=" #name arguments); \
    }
TEST_INTEGER(add_sat, "(a[i],b[i])")
TEST_INTEGER(clz, "(a[i])")
TEST_INTEGER(hadd, "(a[i],b[i])")
TEST_INTEGER(mad_sat, "(a[i],b[i],c[i])")
TEST_INTEGER(mul_hi, "(a[i],b[i])")
TEST_INTEGER(rhadd, "(a[i],b[i])")
TEST_INTEGER(rotate, "(a[i],b[i])")
TEST_INTEGER(sub_sat, "(a[i],b[i])")
