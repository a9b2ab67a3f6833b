/* Launches a kernel over a range, with arguments. */
#ifndef GPUC_INCLUDE_LAUNCH_H
#define GPUC_INCLUDE_LAUNCH_H

#include "include/buffers.h"

/* GPUC_LAUNCH(kernel, range, arguments...) checks the arguments against the kernel, and queues it. Each is a
 * buffer, a number, a struct, NULL or a gpuc_arg. In C there may be up to 32. */
#ifdef __cplusplus
#define GPUC_LAUNCH(kernel, ...) gpuc_impl_launch_with(GPUC_HERE, kernel, #__VA_ARGS__, __VA_ARGS__)
#else
#define GPUC_LAUNCH(kernel, ...)                                                                         \
    gpuc_launch_at(                                                                                      \
        GPUC_HERE, kernel, #__VA_ARGS__, GPUC_IMPL_FIRST(__VA_ARGS__, 0),                                \
        (const gpuc_arg[]){GPUC_IMPL_ARGS(GPUC_IMPL_ARG_COUNT(__VA_ARGS__))(__VA_ARGS__) gpuc_local(0)}, \
        GPUC_IMPL_ARG_COUNT(__VA_ARGS__))
#endif

/* The work-items of a launch. Exactly so many run, on every backend. */
typedef struct {
    uint32_t dimensions;
    bool has_group;
    int64_t size[3], group[3], offset[3];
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
/* Passes the vendor's own handle or device address, or NULL. */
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

#ifdef __cplusplus
extern "C++" {
template <class... Values>
void gpuc_impl_launch_with(const char *file, int line, gpuc_kernel *kernel, const char *text,
                           gpuc_range range, Values... values)
{
    const gpuc_arg arguments[] = {gpuc_arg_for(values)..., gpuc_arg()};
    gpuc_launch_at(file, line, kernel, text, range, arguments, sizeof...(values));
}
}
#else
/* clang-format off */
/* GPUC_IMPL_ARGS_n(range, n arguments) wraps each argument. */
#define GPUC_IMPL_ARGS_0(r)
#define GPUC_IMPL_ARGS_1(r, a) GPUC_ARG(a),
#define GPUC_IMPL_ARGS_2(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_1(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_3(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_2(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_4(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_3(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_5(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_4(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_6(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_5(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_7(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_6(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_8(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_7(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_9(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_8(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_10(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_9(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_11(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_10(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_12(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_11(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_13(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_12(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_14(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_13(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_15(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_14(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_16(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_15(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_17(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_16(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_18(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_17(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_19(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_18(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_20(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_19(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_21(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_20(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_22(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_21(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_23(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_22(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_24(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_23(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_25(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_24(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_26(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_25(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_27(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_26(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_28(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_27(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_29(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_28(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_30(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_29(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_31(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_30(r, __VA_ARGS__)
#define GPUC_IMPL_ARGS_32(r, a, ...) GPUC_ARG(a), GPUC_IMPL_ARGS_31(r, __VA_ARGS__)
#define GPUC_IMPL_PICK_COUNT(r, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, \
    a17, a18, a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count, ...) count
#define GPUC_IMPL_ARG_COUNT(...) GPUC_IMPL_PICK_COUNT(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, \
    22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, 0)
/* clang-format on */
#define GPUC_IMPL_ARGS_NAMED(count) GPUC_IMPL_ARGS_##count
#define GPUC_IMPL_ARGS(count) GPUC_IMPL_ARGS_NAMED(count)
#endif

#endif
