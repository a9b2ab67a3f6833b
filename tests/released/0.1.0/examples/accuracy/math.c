/* Holds OpenCL C's math functions to their specification, over every half and every float, and on samples of
 * doubles. Link with -lm. That suits a GPU. On a CPU, add --inputs=100000. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include "functions.h"

#include <math.h>

#define REAL double
#define F(name) name
#include "references.h"

#define REAL long double
#define F(name) name##l
#include "references.h"

static double reference_recip(double x)
{
    return 1 / x;
}

static void check(gpuc_accuracy accuracy, const char *device_reference, uint32_t allow)
{
    GPUC_TIMEOUT(3600);
    accuracy.device_reference = device_reference;
    /* A result may overflow within its limit, unless it must be exact or correctly rounded. */
    accuracy.allow = allow | (accuracy.tolerance.ulp >= 1 ? GPUC_ALLOW_OVERFLOW : 0);
    GPUC_EXPECT_ACCURATE(accuracy);
}

/* Denormal halves are optional, and so are denormals in the half_ functions. */
#define TEST_FUNCTION(name, for_half, for_float, for_double)                                             \
    GPUC_TEST(half, name)                                                                                \
    {                                                                                                    \
        check(GPUC_ACCURACY(gpuc_half, #name "(x)", reference_##name, gpuc_ulp(for_half)), NULL,         \
              GPUC_ALLOW_FLUSH);                                                                         \
    }                                                                                                    \
    GPUC_TEST(float, name)                                                                               \
    {                                                                                                    \
        check(GPUC_ACCURACY(float, #name "(x)", reference_##name, gpuc_ulp(for_float)), #name "(x)", 0); \
    }                                                                                                    \
    GPUC_TEST(double, name)                                                                              \
    {                                                                                                    \
        check(GPUC_ACCURACY(double, #name "(x)", reference_##name##l, gpuc_ulp(for_double)), NULL, 0);   \
    }
FUNCTIONS(TEST_FUNCTION)

#define TEST_REDUCED(name, largest)                                                      \
    GPUC_TEST(float, half_##name)                                                        \
    {                                                                                    \
        gpuc_accuracy accuracy =                                                         \
            GPUC_ACCURACY(float, "half_" #name "(x)", reference_##name, gpuc_ulp(8192)); \
        accuracy.source = "#define recip(x) (1 / (x))";                                  \
        accuracy.low = -(largest);                                                       \
        accuracy.high = (largest);                                                       \
        check(accuracy, #name "(x)", GPUC_ALLOW_FLUSH);                                  \
    }
REDUCED_FUNCTIONS(TEST_REDUCED)
