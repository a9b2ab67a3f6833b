/* What differs between compilers, and between C and C++. */
#ifndef GPUC_OS_COMPILER_H
#define GPUC_OS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Marks what the parts share. The assembled header makes it static. */
#ifndef GPUC_INTERNAL
#define GPUC_INTERNAL extern
#endif

#ifdef __cplusplus
#define GPUC_API extern "C"
#define GPUC_CAST(type, value) static_cast<type>(value)
#define GPUC_NULL nullptr
#define GPUC_ALIGNOF(type) alignof(type)
#define GPUC_ZEROED \
    {               \
    }
#else
#define GPUC_API extern
#define GPUC_CAST(type, value) ((type)(value))
#define GPUC_NULL NULL
#define GPUC_ALIGNOF(type) _Alignof(type)
#define GPUC_ZEROED \
    {               \
        0           \
    }
#endif

#if defined(_MSC_VER) && !defined(__clang__)
#define GPUC_PRINTF(format_at, first_at)
#define GPUC_MAYBE_UNUSED
#define GPUC_EXTENSION
#else
#ifdef __MINGW32__
#define GPUC_PRINTF(format_at, first_at) __attribute__((__format__(__gnu_printf__, format_at, first_at)))
#else
#define GPUC_PRINTF(format_at, first_at) __attribute__((__format__(__printf__, format_at, first_at)))
#endif
#define GPUC_MAYBE_UNUSED __attribute__((__unused__))
#define GPUC_EXTENSION __extension__
#endif

/* For a test's expression in `i`: that an index is too wide to become a double exactly is not its fault. */
#ifdef __GNUC__
#define GPUC_ALLOW_CONVERSIONS \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"")
#define GPUC_END_ALLOWANCE _Pragma("GCC diagnostic pop")
#else
#define GPUC_ALLOW_CONVERSIONS
#define GPUC_END_ALLOWANCE
#endif

/* Opens the definition of a function that runs before main. */
#if defined(__cplusplus)
#define GPUC_AT_START(function)                                             \
    static void function(void);                                             \
    [[maybe_unused]] static const bool function##_ran = (function(), true); \
    static void function(void)
#elif defined(_MSC_VER) && !defined(__clang__)
#pragma section(".CRT$XCU", read)
#define GPUC_AT_START(function)                                                                 \
    static void function(void);                                                                 \
    __declspec(allocate(".CRT$XCU")) static void (*volatile function##_entry)(void) = function; \
    static void function(void)
#else
#define GPUC_AT_START(function) __attribute__((__constructor__)) static void function(void)
#endif

#define GPUC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Any function; cast it to its real type before the call. */
typedef void (*gpuc_function)(void);

#endif
