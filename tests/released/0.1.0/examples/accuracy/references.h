/* A reference_NAME for each function. It is included once for double and once for long double, with REAL as
 * the type and F(name) as a function's name for it. */

#define PI ((REAL)3.14159265358979323846264338327950288L)
#define DEFINE(name, value)                 \
    static REAL F(reference_##name)(REAL x) \
    {                                       \
        return value;                       \
    }
#define FROM_LIBM(name) DEFINE(name, F(name)(x))

/* clang-format off */
FROM_LIBM(acos) FROM_LIBM(acosh) FROM_LIBM(asin) FROM_LIBM(asinh) FROM_LIBM(atan) FROM_LIBM(atanh)
FROM_LIBM(cbrt) FROM_LIBM(ceil) FROM_LIBM(cos) FROM_LIBM(cosh) FROM_LIBM(erf) FROM_LIBM(erfc) FROM_LIBM(exp)
FROM_LIBM(exp2) FROM_LIBM(expm1) FROM_LIBM(fabs) FROM_LIBM(floor) FROM_LIBM(log) FROM_LIBM(log2)
FROM_LIBM(log10) FROM_LIBM(log1p) FROM_LIBM(logb) FROM_LIBM(rint) FROM_LIBM(round) FROM_LIBM(sin)
FROM_LIBM(sinh) FROM_LIBM(sqrt) FROM_LIBM(tan) FROM_LIBM(tanh) FROM_LIBM(tgamma) FROM_LIBM(trunc)

DEFINE(acospi, F(acos)(x) / PI)
DEFINE(asinpi, F(asin)(x) / PI)
DEFINE(atanpi, F(atan)(x) / PI)
DEFINE(degrees, x * (180 / PI))
DEFINE(exp10, F(pow)(10, x))
DEFINE(radians, x * (PI / 180))
DEFINE(rsqrt, 1 / F(sqrt)(x))

/* These fold x into [-1/2, 1/2], which is exact, and give each zero the sign that the specification does. */
static REAL F(reference_sinpi)(REAL x)
{
    const REAL turn = F(remainder)(x, 2), size = F(fabs)(turn);
    if (size == 0 || size == 1) return F(copysign)(0, x);
    return F(copysign)(F(sin)(PI * (2 * size > 1 ? 1 - size : size)), turn);
}
DEFINE(cospi, F(sin)(PI * ((REAL)0.5 - F(fabs)(F(remainder)(x, 2)))))
DEFINE(tanpi, F(reference_sinpi)(x) / F(reference_cospi)(x))
/* clang-format on */

#undef PI
#undef DEFINE
#undef FROM_LIBM
#undef REAL
#undef F
