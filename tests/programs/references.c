/* Holds the references of examples/accuracy to MPFR, signs of zero included. */
#define GPUCHECK_MAIN
#include "gpucheck.h"

#include "examples/accuracy/functions.h"

#include <math.h>
#include <mpfr.h>

#define REAL double
#define F(name) name
#include "examples/accuracy/references.h"

#define REAL long double
#define F(name) name##l
#include "examples/accuracy/references.h"

typedef int exact_function(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);

static int mpfr_degrees(mpfr_ptr to, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_const_pi(to, mode);
    mpfr_div(to, x, to, mode);
    return mpfr_mul_ui(to, to, 180, mode);
}

static int mpfr_radians(mpfr_ptr to, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_const_pi(to, mode);
    mpfr_mul(to, x, to, mode);
    return mpfr_div_ui(to, to, 180, mode);
}

static int mpfr_logb(mpfr_ptr to, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_abs(to, x, mode);
    mpfr_log2(to, to, mode);
    return mpfr_rint_floor(to, to, mode);
}

/* MPFR's own gives +inf for -0, where IEEE 754 has -inf. */
static int mpfr_rsqrt(mpfr_ptr to, mpfr_srcptr x, mpfr_rnd_t mode)
{
    mpfr_sqrt(to, x, mode);
    return mpfr_ui_div(to, 1, to, mode);
}

#undef mpfr_ceil
#undef mpfr_floor
#undef mpfr_round
#undef mpfr_trunc
#define mpfr_ceil mpfr_rint_ceil
#define mpfr_floor mpfr_rint_floor
#define mpfr_round mpfr_rint_round
#define mpfr_trunc mpfr_rint_trunc
#define mpfr_fabs mpfr_abs
#define mpfr_tgamma mpfr_gamma

/* Results below `least` or above `most` round to 0 or infinity in the tested type. */
static bool agrees(exact_function *exact, double x, long double got, long double share, long double least,
                   long double most)
{
    MPFR_DECL_INIT(input, 53);
    MPFR_DECL_INIT(result, 100);
    mpfr_set_d(input, x, MPFR_RNDN);
    exact(result, input, MPFR_RNDN);
    const long double want = mpfr_get_ld(result, MPFR_RNDN);
    if (isnan(want) || isnan(got)) return isnan(want) && isnan(got);
    if (!signbit(want) != !signbit(got)) return false;
    return fabsl(want) > most ? fabsl(got) > most : fabsl(got - want) <= fabsl(want) * share + least;
}

/* Special values, quarters, numbers of an everyday size, and numbers of any size up to 2^exponents. */
static double input_at(int i, int digits, int exponents)
{
    static const double special[] = {-0.0, HUGE_VAL, -HUGE_VAL, (double)NAN};
    const uint64_t any = (gpuc_seed() + (uint64_t)i) * UINT64_C(0x9e3779b97f4a7c15);
    const int spread = i % 2 ? 8 : exponents, exponent = (int)(any >> 8 & 0xffff) % (2 * spread) - spread;
    if (i < 4) return special[i];
    return i < 260 ? (i - 132) / 4.0
                   : ldexp((double)(any >> (64 - digits)), exponent - digits) * (i % 4 < 2 ? 1 : -1);
}

/* Within 2^-24 ulp of a float, and 1/64 ulp of a double. */
#define TEST_REFERENCE(name, for_half, for_float, for_double)                                               \
    GPUC_HOST_TEST(reference, name)                                                                         \
    {                                                                                                       \
        for (int i = 0; i < 2000; i++) {                                                                    \
            const double x = input_at(i, 24, 128), wide = input_at(i, 53, 1024);                            \
            if (!GPUC_EXPECT(agrees(mpfr_##name, x, reference_##name(x), 0x1p-48L, 0x1p-180L, 0x1p130L)))   \
                GPUC_NOTE("at %a", x);                                                                      \
            if (!GPUC_EXPECT(                                                                               \
                    agrees(mpfr_##name, wide, reference_##name##l(wide), 0x1p-59L, 0x1p-1090L, 0x1p1026L))) \
                GPUC_NOTE("at %a", wide);                                                                   \
        }                                                                                                   \
    }
FUNCTIONS(TEST_REFERENCE)
