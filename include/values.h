/* How the macros learn a value's type: by _Generic in C, and by templates in C++. */
#ifndef GPUC_INCLUDE_VALUES_H
#define GPUC_INCLUDE_VALUES_H

#include "include/types.h"

/* The file and line, for a function that takes them, such as gpuc_launch_at. */
#define GPUC_HERE __FILE__, __LINE__

/* Gives the gpuc_element of a type. */
#ifdef __cplusplus
#define GPUC_ELEMENT(type) gpuc_impl_element_for<type>()
#else
#define GPUC_ELEMENT(type) gpuc_impl_element_of(GPUC_IMPL_TYPE_OF(*(type *)0), sizeof(type))
#endif

/* ---- What the macros are made of. Tests need none of these names. ---- */

#define GPUC_IMPL_FIRST(first, ...) first
#define GPUC_IMPL_SECOND(first, second, ...) second
#define GPUC_IMPL_THIRD(first, second, third, ...) third
#define GPUC_IMPL_AS_IT_IS(value) value
/* The second argument, or `otherwise`. A third fails to compile, so that none is silently dropped. */
#define GPUC_IMPL_OPTIONAL(otherwise, ...)                                  \
    GPUC_IMPL_THIRD(__VA_ARGS__, GPUC_IMPL_AS_IT_IS, GPUC_IMPL_AS_IT_IS, 0) \
    (GPUC_IMPL_SECOND(__VA_ARGS__, otherwise, 0))

GPUC_API gpuc_element gpuc_impl_element_of(gpuc_type type, size_t size);

GPUC_API gpuc_impl_number gpuc_impl_number_signed(long long value);
GPUC_API gpuc_impl_number gpuc_impl_number_unsigned(unsigned long long value);
GPUC_API gpuc_impl_number gpuc_impl_number_half(gpuc_half value);
GPUC_API gpuc_impl_number gpuc_impl_number_bf16(gpuc_bf16 value);
GPUC_API gpuc_impl_number gpuc_impl_number_e4m3(gpuc_e4m3 value);
GPUC_API gpuc_impl_number gpuc_impl_number_e5m2(gpuc_e5m2 value);
GPUC_API gpuc_impl_number gpuc_impl_number_float(float value);
GPUC_API gpuc_impl_number gpuc_impl_number_double(double value);
GPUC_API gpuc_impl_number gpuc_impl_number_long_double(long double value);
/* Has the type bytes, and holds the address as a uint64_t. */
GPUC_API gpuc_impl_number gpuc_impl_number_pointer(const volatile void *value);

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

template <class Value> constexpr gpuc_type gpuc_impl_type_of()
{
    using Plain = std::remove_cv_t<Value>;
    if constexpr (std::is_enum_v<Plain>) {
        return gpuc_impl_type_of<std::underlying_type_t<Plain>>();
    } else if constexpr (std::is_integral_v<Plain> && sizeof(Plain) <= 8) {
        constexpr int doublings = (sizeof(Plain) > 1) + (sizeof(Plain) > 2) + (sizeof(Plain) > 4);
        return static_cast<gpuc_type>(GPUC_TYPE_I8 + 2 * doublings + std::is_unsigned_v<Plain>);
    } else {
        return std::is_same_v<Plain, gpuc_half>     ? GPUC_TYPE_HALF
               : std::is_same_v<Plain, gpuc_bf16>   ? GPUC_TYPE_BF16
               : std::is_same_v<Plain, gpuc_e4m3>   ? GPUC_TYPE_E4M3
               : std::is_same_v<Plain, gpuc_e5m2>   ? GPUC_TYPE_E5M2
               : std::is_same_v<Plain, float>       ? GPUC_TYPE_FLOAT
               : std::is_same_v<Plain, double>      ? GPUC_TYPE_DOUBLE
               : std::is_same_v<Plain, long double> ? GPUC_TYPE_LONG_DOUBLE
                                                    : GPUC_TYPE_BYTES;
    }
}

template <class Value> gpuc_element gpuc_impl_element_for()
{
    if constexpr (std::is_void_v<Value>) {
        return {GPUC_TYPE_BYTES, 0};
    } else {
        static_assert(std::is_trivially_copyable_v<Value>, "a device takes only plain data");
        return {gpuc_impl_type_of<Value>(), sizeof(Value)};
    }
}

template <class Value> gpuc_element gpuc_impl_element_behind(const Value *)
{
    return gpuc_impl_element_for<Value>();
}

template <class Value> gpuc_impl_number gpuc_impl_number_of(Value value)
{
    if constexpr (std::is_enum_v<Value>)
        return gpuc_impl_number_of(static_cast<std::underlying_type_t<Value>>(value));
    else if constexpr (std::is_same_v<Value, gpuc_half>)
        return gpuc_impl_number_half(value);
    else if constexpr (std::is_same_v<Value, gpuc_bf16>)
        return gpuc_impl_number_bf16(value);
    else if constexpr (std::is_same_v<Value, gpuc_e4m3>)
        return gpuc_impl_number_e4m3(value);
    else if constexpr (std::is_same_v<Value, gpuc_e5m2>)
        return gpuc_impl_number_e5m2(value);
    else if constexpr (std::is_same_v<Value, float>)
        return gpuc_impl_number_float(value);
    else if constexpr (std::is_same_v<Value, double>)
        return gpuc_impl_number_double(value);
    else if constexpr (std::is_same_v<Value, long double>)
        return gpuc_impl_number_long_double(value);
    else if constexpr (std::is_integral_v<Value> && sizeof(Value) <= 8 && std::is_signed_v<Value>)
        return gpuc_impl_number_signed(value);
    else if constexpr (std::is_integral_v<Value> && sizeof(Value) <= 8)
        return gpuc_impl_number_unsigned(value);
    else
        return gpuc_impl_number_pointer(value);
}
}

#define GPUC_IMPL_ELEMENT_BEHIND(pointer) gpuc_impl_element_behind(false ? (pointer) : nullptr)
#define GPUC_IMPL_NUMBER(value) gpuc_impl_number_of(value)
#else
/* The comma drops qualifiers and turns an array into a pointer. */
#define GPUC_IMPL_TYPEOF(value) __typeof__((void)0, (value))

/* clang-format off */
#define GPUC_IMPL_TYPE_OF(value) _Generic((value),                      \
    _Bool: GPUC_TYPE_U8,                                                \
    char: ((char)-1 < 1 ? GPUC_TYPE_I8 : GPUC_TYPE_U8),                 \
    signed char: GPUC_TYPE_I8, unsigned char: GPUC_TYPE_U8,             \
    short: GPUC_TYPE_I16, unsigned short: GPUC_TYPE_U16,                \
    int: GPUC_TYPE_I32, unsigned: GPUC_TYPE_U32,                        \
    long: (sizeof(long) == 8 ? GPUC_TYPE_I64 : GPUC_TYPE_I32),          \
    unsigned long: (sizeof(long) == 8 ? GPUC_TYPE_U64 : GPUC_TYPE_U32), \
    long long: GPUC_TYPE_I64, unsigned long long: GPUC_TYPE_U64,        \
    gpuc_half: GPUC_TYPE_HALF, gpuc_bf16: GPUC_TYPE_BF16,               \
    gpuc_e4m3: GPUC_TYPE_E4M3, gpuc_e5m2: GPUC_TYPE_E5M2,               \
    float: GPUC_TYPE_FLOAT, double: GPUC_TYPE_DOUBLE,                   \
    long double: GPUC_TYPE_LONG_DOUBLE,                                 \
    default: GPUC_TYPE_BYTES)

/* The conditional widens integers, GCC's bit-fields too, and leaves pointers alone. */
#define GPUC_IMPL_WIDENED(value) (1 ? _Generic((value), gpuc_half: 0, gpuc_bf16: 0, gpuc_e4m3: 0, \
    gpuc_e5m2: 0, float: 0, double: 0, long double: 0, default: (value)) : 0LL)
/* The array refuses a 128-bit integer, which would be cut short. */
#define GPUC_IMPL_NUMBER(value) _Generic((value),                                      \
    gpuc_half: gpuc_impl_number_half, gpuc_bf16: gpuc_impl_number_bf16,                \
    gpuc_e4m3: gpuc_impl_number_e4m3, gpuc_e5m2: gpuc_impl_number_e5m2,                \
    float: gpuc_impl_number_float, double: gpuc_impl_number_double,                    \
    long double: gpuc_impl_number_long_double,                                         \
    char (*)[sizeof GPUC_IMPL_WIDENED(value) <= 8 ? 1 : -1]: gpuc_impl_number_pointer, \
    default: _Generic(GPUC_IMPL_WIDENED(value), long long: gpuc_impl_number_signed, \
        unsigned long long: gpuc_impl_number_unsigned, default: gpuc_impl_number_pointer))(value)

/* GCC gives a bit-field a type of its own, which the conditional promotes. */
#define GPUC_IMPL_PLAIN_TYPE(type) __typeof__(_Generic(*(type *)0, char: *(type *)0,                   \
    signed char: *(type *)0, unsigned char: *(type *)0, short: *(type *)0, unsigned short: *(type *)0, \
    default: 1 ? *(type *)0 : ((void)0, *(type *)0)))

/* A void pointer gives an element of size 0, which stands for the buffer's own type. */
typedef struct { char unused; } gpuc_impl_untyped;
#define GPUC_IMPL_TARGET(pointer) (*_Generic((pointer), void *: (gpuc_impl_untyped *)0, \
    const void *: (gpuc_impl_untyped *)0, default: (pointer)))
#define GPUC_IMPL_ELEMENT_BEHIND(pointer) gpuc_impl_element_of(GPUC_IMPL_TYPE_OF(GPUC_IMPL_TARGET(pointer)), \
    _Generic(GPUC_IMPL_TARGET(pointer), gpuc_impl_untyped: 0, default: sizeof(GPUC_IMPL_TARGET(pointer))))
/* clang-format on */
#endif

#endif
