/* OpenCL C's functions of one real argument, with the limits of its specification's "Relative Error as ULPs",
 * full profile. It sets none for lgamma or the native_ functions. */
#ifndef FUNCTIONS_H
#define FUNCTIONS_H

/* X(name, limit in ulp for half, for float, for double). A limit of 0.5 is "correctly rounded". */
/* clang-format off */
#define FUNCTIONS(X) \
    X(acos, 2, 4, 4)     X(acosh, 2, 4, 4)    X(acospi, 2, 5, 5)   X(asin, 2, 4, 4)     X(asinh, 2, 4, 4) \
    X(asinpi, 2, 5, 5)   X(atan, 2, 5, 5)     X(atanh, 2, 5, 5)    X(atanpi, 2, 5, 5)   X(cbrt, 2, 2, 2) \
    X(ceil, 0, 0, 0)     X(cos, 2, 4, 4)      X(cosh, 2, 4, 4)     X(cospi, 2, 4, 4)    X(degrees, 2, 2, 2) \
    X(erf, 4, 16, 16)    X(erfc, 4, 16, 16)   X(exp, 2, 3, 3)      X(exp2, 2, 3, 3)     X(exp10, 2, 3, 3) \
    X(expm1, 2, 3, 3)    X(fabs, 0, 0, 0)     X(floor, 0, 0, 0)    X(log, 2, 3, 3)      X(log2, 2, 3, 3) \
    X(log10, 2, 3, 3)    X(log1p, 2, 2, 2)    X(logb, 0, 0, 0)     X(radians, 2, 2, 2)  X(rint, 0, 0, 0) \
    X(round, 0, 0, 0)    X(rsqrt, 1, 2, 2)    X(sin, 2, 4, 4)      X(sinh, 2, 4, 4)     X(sinpi, 2, 4, 4) \
    X(sqrt, 0.5, 3, 0.5) X(tan, 2, 5, 5)      X(tanh, 2, 5, 5)     X(tanpi, 2, 6, 6)    X(tgamma, 4, 16, 16) \
    X(trunc, 0, 0, 0)

/* X(name, the largest input or 0 for any). These take floats, and half_NAME is within 8192 ulp of NAME. */
#define REDUCED_FUNCTIONS(X) \
    X(cos, 65536) X(exp, 0) X(exp2, 0) X(exp10, 0) X(log, 0) X(log2, 0) X(log10, 0) X(recip, 0) X(rsqrt, 0) \
    X(sin, 65536) X(sqrt, 0) X(tan, 65536)
/* clang-format on */

#endif
