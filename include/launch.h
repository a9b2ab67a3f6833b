/* Launches a kernel over a range, with arguments. */
#ifndef GPUC_INCLUDE_LAUNCH_H
#define GPUC_INCLUDE_LAUNCH_H

#include "include/buffers.h"

/* GPUC_LAUNCH(kernel, range, arguments...) checks the arguments against the kernel, and queues it. Each is a
 * buffer, a number, a struct, NULL or a gpuc_arg. In C there may be up to 64. */
#ifdef __cplusplus
#define GPUC_LAUNCH(kernel, ...) gpuc_impl_launch_with(GPUC_HERE, kernel, #__VA_ARGS__, __VA_ARGS__)
#else
#define GPUC_LAUNCH(kernel, ...)                                                     \
    gpuc_launch_at(GPUC_HERE, kernel, #__VA_ARGS__, GPUC_IMPL_FIRST(__VA_ARGS__, 0), \
                   GPUC_IMPL_ARGS(__VA_ARGS__))
#endif

/* GPUC_SET_ARGUMENTS(kernel, arguments...) makes the same checks, and sets the arguments of
 * gpuc_native_kernel(kernel) for a launch that the test queues itself. CUDA and HIP take arguments only at
 * the launch, so it also gives a `void **` for that, which lasts until the test ends. */
#ifdef __cplusplus
#define GPUC_SET_ARGUMENTS(...) gpuc_impl_set_with(GPUC_HERE, #__VA_ARGS__, __VA_ARGS__)
#else
#define GPUC_SET_ARGUMENTS(...)                                                       \
    gpuc_impl_set_arguments(GPUC_HERE, GPUC_IMPL_FIRST(__VA_ARGS__, 0), #__VA_ARGS__, \
                            GPUC_IMPL_ARGS(__VA_ARGS__))
#endif

/* The work-items of a launch. Exactly so many run, on every backend, unless it is rounded up. */
typedef struct {
    uint32_t dimensions;
    bool has_group;
    int64_t size[3], group[3], offset[3];
    bool rounds_up, is_cooperative, has_cluster;
    int64_t cluster[3];
} gpuc_range;

/* These make a range of one, two or three dimensions. */
#define gpuc_1d(x) gpuc_impl_range_of(1, GPUC_IMPL_WHOLE(x), 1, 1)
#define gpuc_2d(x, y) gpuc_impl_range_of(2, GPUC_IMPL_WHOLE(x), GPUC_IMPL_WHOLE(y), 1)
#define gpuc_3d(x, y, z) gpuc_impl_range_of(3, GPUC_IMPL_WHOLE(x), GPUC_IMPL_WHOLE(y), GPUC_IMPL_WHOLE(z))
/* Gives the range with a work-group size. Here and below, numbers past its dimensions are ignored. */
#define gpuc_group(range, x, y, z) \
    gpuc_impl_range_with_group(range, GPUC_IMPL_WHOLE(x), GPUC_IMPL_WHOLE(y), GPUC_IMPL_WHOLE(z))
/* Gives the range with its ids starting from these. */
#define gpuc_offset(range, x, y, z) \
    gpuc_impl_range_with_offset(range, GPUC_IMPL_WHOLE(x), GPUC_IMPL_WHOLE(y), GPUC_IMPL_WHOLE(z))
/* Gives the range with its groups in clusters of so many. It needs GPUC_CLUSTERS. */
#define gpuc_cluster(range, x, y, z) \
    gpuc_impl_range_with_cluster(range, GPUC_IMPL_WHOLE(x), GPUC_IMPL_WHOLE(y), GPUC_IMPL_WHOLE(z))
/* Gives the range grown to whole groups and clusters. */
GPUC_API gpuc_range gpuc_round_up(gpuc_range range);
/* Gives the range with all its groups running at once. It needs GPUC_COOPERATIVE. */
GPUC_API gpuc_range gpuc_cooperative(gpuc_range range);

/* What an argument is. */
typedef enum {
    GPUC_ARG_VALUE, /* `pointer` leads to it */
    GPUC_ARG_BUFFER,
    GPUC_ARG_LOCAL,
    GPUC_ARG_NATIVE,
    GPUC_ARG_SAMPLER,
    GPUC_ARG_HOST_POINTER, /* a mistake, unless it is NULL */
    GPUC_ARG_READY         /* only for gpuc_arg_of: the value is a gpuc_arg already */
} gpuc_arg_kind;

/* One argument of a launch. Make it with the functions below. */
typedef struct {
    gpuc_arg_kind kind;
    gpuc_element element;
    const void *pointer;
    gpuc_sampler_desc sampler;
} gpuc_arg;

/* Passes so much local memory. In CUDA C++ it comes last, and sizes `extern __shared__`. */
GPUC_API gpuc_arg gpuc_local(size_t bytes);
/* Passes a value of any type of that size. It is read at the launch. */
GPUC_API gpuc_arg gpuc_bytes(const void *pointer, size_t size);
/* Passes the vendor's own handle, a device address, an SVM or USM pointer, or NULL. */
GPUC_API gpuc_arg gpuc_native_arg(void *handle);
/* Passes a sampler. */
GPUC_API gpuc_arg gpuc_sampler(bool normalized, gpuc_addressing addressing, gpuc_filtering filtering);

/* Launches with an array of arguments, of any length. GPUC_HERE gives the file and line. `text` is the range
 * and the arguments as reports should spell them, between commas; or NULL. */
GPUC_API void gpuc_launch_at(const char *file, int line, gpuc_kernel *kernel, const char *text,
                             gpuc_range range, const gpuc_arg *arguments, size_t count);
/* Makes an argument for it. `value` points to a variable that holds the number, struct or handle. */
GPUC_API gpuc_arg gpuc_arg_of(gpuc_arg_kind kind, gpuc_element element, const void *value);
/* gpuc_arg_for(value) in C++, and GPUC_ARG(value) in C, do that for whatever GPUC_LAUNCH takes. */
#ifdef __cplusplus
extern "C++" {
template <class Value> gpuc_arg gpuc_arg_for(const Value &value)
{
    constexpr gpuc_arg_kind kind = std::is_same_v<Value, gpuc_arg>        ? GPUC_ARG_READY
                                   : std::is_same_v<Value, gpuc_buffer *> ? GPUC_ARG_BUFFER
                                   : std::is_pointer_v<Value>             ? GPUC_ARG_HOST_POINTER
                                                                          : GPUC_ARG_VALUE;
    if constexpr (std::is_null_pointer_v<Value>)
        return gpuc_native_arg(value);
    else
        return gpuc_arg_of(kind, gpuc_impl_element_for<Value>(), &value);
}
}
#else
/* clang-format off */
#define GPUC_ARG(value) gpuc_arg_of(                                                         \
    _Generic((value), gpuc_arg: GPUC_ARG_READY, gpuc_buffer *: GPUC_ARG_BUFFER,              \
             default: GPUC_IMPL_IS_POINTER(value) ? GPUC_ARG_HOST_POINTER : GPUC_ARG_VALUE), \
    GPUC_ELEMENT(GPUC_IMPL_TYPEOF(value)), (GPUC_IMPL_TYPEOF(value)[1]){value})
/* clang-format on */
#endif

/* ---- What the macros above are made of. Tests need none of these names. ---- */

GPUC_API gpuc_range gpuc_impl_range_of(uint32_t dimensions, int64_t x, int64_t y, int64_t z);
GPUC_API gpuc_range gpuc_impl_range_with_group(gpuc_range range, int64_t x, int64_t y, int64_t z);
GPUC_API gpuc_range gpuc_impl_range_with_offset(gpuc_range range, int64_t x, int64_t y, int64_t z);
GPUC_API gpuc_range gpuc_impl_range_with_cluster(gpuc_range range, int64_t x, int64_t y, int64_t z);
GPUC_API void **gpuc_impl_set_arguments(const char *file, int line, gpuc_kernel *kernel, const char *text,
                                        const gpuc_arg *arguments, size_t count);

#ifdef __cplusplus
extern "C++" {
template <class... Values>
void gpuc_impl_launch_with(const char *file, int line, gpuc_kernel *kernel, const char *text,
                           gpuc_range range, Values... values)
{
    const gpuc_arg arguments[] = {gpuc_arg_for(values)..., gpuc_arg()};
    gpuc_launch_at(file, line, kernel, text, range, arguments, sizeof...(values));
}

template <class... Values>
void **gpuc_impl_set_with(const char *file, int line, const char *text, gpuc_kernel *kernel, Values... values)
{
    const gpuc_arg arguments[] = {gpuc_arg_for(values)..., gpuc_arg()};
    return gpuc_impl_set_arguments(file, line, kernel, text, arguments, sizeof...(values));
}
}
#else
/* clang-format off */
/* 1S_n wraps the first n arguments. 8S_n wraps n groups of eight, and gives the rest to the macro `r`. */
#define GPUC_IMPL_1S_0(...)
#define GPUC_IMPL_1S_1(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_0(__VA_ARGS__)
#define GPUC_IMPL_1S_2(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_1(__VA_ARGS__)
#define GPUC_IMPL_1S_3(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_2(__VA_ARGS__)
#define GPUC_IMPL_1S_4(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_3(__VA_ARGS__)
#define GPUC_IMPL_1S_5(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_4(__VA_ARGS__)
#define GPUC_IMPL_1S_6(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_5(__VA_ARGS__)
#define GPUC_IMPL_1S_7(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_6(__VA_ARGS__)
#define GPUC_IMPL_1S_8(a, ...) GPUC_ARG(a), GPUC_IMPL_1S_7(__VA_ARGS__)
#define GPUC_IMPL_8S_0(r, ...) r(__VA_ARGS__)
#define GPUC_IMPL_8S_1(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_0(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_2(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_1(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_3(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_2(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_4(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_3(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_5(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_4(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_6(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_5(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_7(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_6(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_8S_8(r, ...) GPUC_IMPL_1S_8(__VA_ARGS__) GPUC_IMPL_8S_7(r, GPUC_IMPL_DROP_8(__VA_ARGS__))
#define GPUC_IMPL_DROP_8(a, b, c, d, e, f, g, h, ...) __VA_ARGS__
#define GPUC_IMPL_X8(...) __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, \
    __VA_ARGS__, __VA_ARGS__, __VA_ARGS__, __VA_ARGS__
/* With n arguments and then a table of 65 entries, this gives the entry that is n from the end. */
#define GPUC_IMPL_LOOK_UP(...) GPUC_IMPL_65TH(__VA_ARGS__, 0)
#define GPUC_IMPL_65TH(first, a1, a2, a3, a4, a5, a6, a7, a8, b1, b2, b3, b4, b5, b6, b7, b8, c1, c2, c3, c4, \
    c5, c6, c7, c8, d1, d2, d3, d4, d5, d6, d7, d8, e1, e2, e3, e4, e5, e6, e7, e8, f1, f2, f3, f4, f5, f6,   \
    f7, f8, g1, g2, g3, g4, g5, g6, g7, g8, h1, h2, h3, h4, h5, h6, h7, h8, entry, ...) entry
#define GPUC_IMPL_ARRAY_OF(eights, ones, first, ...) \
    (const gpuc_arg[]){GPUC_IMPL_8S_##eights(GPUC_IMPL_1S_##ones, __VA_ARGS__) gpuc_local(0)}, 8 * eights + ones
#define GPUC_IMPL_ARRAY(...) GPUC_IMPL_ARRAY_OF(__VA_ARGS__, 0)
#define GPUC_IMPL_FEW_ARGS(...) GPUC_IMPL_ARRAY(GPUC_IMPL_LOOK_UP(__VA_ARGS__, 8, GPUC_IMPL_X8(7),           \
    GPUC_IMPL_X8(6), GPUC_IMPL_X8(5), GPUC_IMPL_X8(4), GPUC_IMPL_X8(3), GPUC_IMPL_X8(2), GPUC_IMPL_X8(1), \
    GPUC_IMPL_X8(0)), GPUC_IMPL_LOOK_UP(__VA_ARGS__, 0, GPUC_IMPL_X8(7, 6, 5, 4, 3, 2, 1, 0)), __VA_ARGS__)
#define GPUC_IMPL_TOO_MANY_ARGS(...) NULL, sizeof(struct { char unused; \
    _Static_assert(0, "in C, a kernel takes up to 64 arguments here; gpuc_launch_at takes any number"); })
/* Gives an array of all its arguments but the first, and their count. Past 64, the look-up misses its table. */
#define GPUC_IMPL_FITS() 0, GPUC_IMPL_FEW_ARGS
#define GPUC_IMPL_CHOOSE(...) GPUC_IMPL_SECOND(__VA_ARGS__, GPUC_IMPL_TOO_MANY_ARGS, 0)
#define GPUC_IMPL_ARGS(...) GPUC_IMPL_CHOOSE(GPUC_IMPL_LOOK_UP(__VA_ARGS__, GPUC_IMPL_FITS, \
    GPUC_IMPL_X8(GPUC_IMPL_X8(GPUC_IMPL_FITS)))())(__VA_ARGS__)
/* clang-format on */
#endif

#endif
