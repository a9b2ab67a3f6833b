/* Checks the accuracy of a function, over every input or a seeded part of them. */
#ifndef GPUC_INCLUDE_ACCURACY_H
#define GPUC_INCLUDE_ACCURACY_H

#include "include/values.h"

/* Ways in which a result may be outside the tolerance and still pass. */
typedef enum {
    GPUC_ALLOW_FLUSH = 1 << 0,    /* denormals may count as zero; a device without them always has this */
    GPUC_ALLOW_OVERFLOW = 1 << 1, /* an infinity may stand for the first power of two that is out of range */
    GPUC_ALLOW_ANY_ZERO = 1 << 2  /* a zero may have the other sign */
} gpuc_allowance;

/* Private: a host function of one or two doubles, or long doubles. */
typedef struct {
    gpuc_function function;
    int arguments;
    gpuc_type type;
} gpuc_impl_reference;

/* What to check. Make one with GPUC_ACCURACY, and then set any of the optional fields. */
typedef struct {
    gpuc_type type;
    const char *expression; /* OpenCL C, in x, or in x and y */
    gpuc_impl_reference reference;
    gpuc_tolerance tolerance;

    /* The rest is optional. */
    const char *device_reference; /* the reference again, as OpenCL C in the double x */
    const char *source;           /* what the expressions call */
    const char *options;          /* for the build */
    double low, high;             /* the inputs, inclusive; if both are 0, all of them */
    uint64_t inputs;              /* try about so many */
    uint32_t allow;               /* of gpuc_allowance */
} gpuc_accuracy;

/* Describes a check of an OpenCL C expression against a host function of higher precision:
 * GPUC_ACCURACY(float, "sin(x)", sin, gpuc_ulp(4)) */
#define GPUC_ACCURACY(type, expression, reference, tolerance) \
    gpuc_impl_accuracy_of(GPUC_ELEMENT(type), expression, GPUC_IMPL_REFERENCE(type, reference), tolerance)
/* Runs the check that a gpuc_accuracy describes, and reports the worst error. */
#define GPUC_EXPECT_ACCURATE(...) gpuc_impl_expect_accurate(GPUC_HERE, __VA_ARGS__)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

GPUC_API gpuc_impl_reference gpuc_impl_unary_reference(double (*function)(double));
GPUC_API gpuc_impl_reference gpuc_impl_binary_reference(double (*function)(double, double));
GPUC_API gpuc_impl_reference gpuc_impl_long_unary_reference(long double (*function)(long double));
GPUC_API gpuc_impl_reference gpuc_impl_long_binary_reference(long double (*function)(long double,
                                                                                     long double));
GPUC_API gpuc_accuracy gpuc_impl_accuracy_of(gpuc_element element, const char *expression,
                                             gpuc_impl_reference reference, gpuc_tolerance tolerance);
GPUC_API void gpuc_impl_expect_accurate(const char *file, int line, gpuc_accuracy accuracy);

#ifdef __cplusplus
extern "C++" {
/* The tested type picks one of a function's overloads. */
template <class Tested> struct gpuc_impl_references {
    static gpuc_impl_reference of(double (*f)(double))
    {
        return gpuc_impl_unary_reference(f);
    }
    static gpuc_impl_reference of(double (*f)(double, double))
    {
        return gpuc_impl_binary_reference(f);
    }
};
template <> struct gpuc_impl_references<double> {
    static gpuc_impl_reference of(long double (*f)(long double))
    {
        return gpuc_impl_long_unary_reference(f);
    }
    static gpuc_impl_reference of(long double (*f)(long double, long double))
    {
        return gpuc_impl_long_binary_reference(f);
    }
};
}
#define GPUC_IMPL_REFERENCE(type, function) gpuc_impl_references<type>::of(function)
#else
/* clang-format off */
#define GPUC_IMPL_REFERENCE(type, function) _Generic((function),  \
    double (*)(double): gpuc_impl_unary_reference,                \
    double (*)(double, double): gpuc_impl_binary_reference,       \
    long double (*)(long double): gpuc_impl_long_unary_reference, \
    long double (*)(long double, long double): gpuc_impl_long_binary_reference)(function)
/* clang-format on */
#endif

#endif
