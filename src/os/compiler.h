/* What differs between compilers, and between C and C++. */
#ifndef GPUC_OS_COMPILER_H
#define GPUC_OS_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(_MSC_VER) && !defined(__clang__)
#define GPUC_MSVC
/* The old one passes on __VA_ARGS__ as one argument, which would drop a tolerance without a word. */
#if !defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL
#error "gpucheck needs MSVC's conforming preprocessor: compile with /Zc:preprocessor"
#endif
#endif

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

#ifdef GPUC_MSVC
#define GPUC_PRINTF(format_at, first_at)
#define GPUC_MAYBE_UNUSED
#define GPUC_EXTENSION
#else
#if defined(__MINGW32__) && !defined(__clang__)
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

/* The bytes from a pointer to the end of its array, or SIZE_MAX if the compiler cannot tell; and whether a
 * value is a pointer. Neither evaluates its argument. */
#ifdef GPUC_MSVC
#define GPUC_OBJECT_SIZE(pointer) SIZE_MAX
#define GPUC_IS_POINTER(value) _Generic((value), void * : true, default : false)
#else
#define GPUC_OBJECT_SIZE(pointer) __builtin_object_size(pointer, 0)
#define GPUC_IS_POINTER(value) (__builtin_classify_type(value) == __builtin_classify_type((void *)0))
#endif

/* For a function whose doubles must be rounded once, where the x87 would round them twice. */
#if defined(__i386__) && !defined(__clang__)
#define GPUC_ROUNDS_ONCE __attribute__((__target__("sse2,fpmath=sse")))
#else
#define GPUC_ROUNDS_ONCE
#endif

/* snprintf for a long double. mingw-w64's is wider than that of the Universal C Runtime, which it may use. */
#ifdef __MINGW32__
#define GPUC_SNPRINTF_LONG_DOUBLE __mingw_snprintf
#else
#define GPUC_SNPRINTF_LONG_DOUBLE snprintf
#endif

#ifdef _WIN32
#define GPUC_EXPORT __declspec(dllexport)
#else
#define GPUC_EXPORT __attribute__((__visibility__("default")))
#endif

/* GCC compiles what stands between these two at another level. nvcc passes the pragmas on, but warns. */
#define GPUC_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __NVCC__
#define GPUC_NVCC_PRAGMA GPUC_PRAGMA
#else
#define GPUC_NVCC_PRAGMA(...)
#endif
/* clang-format off */
#define GPUC_PUSH_GCC_LEVEL(level)                                               \
    GPUC_NVCC_PRAGMA(nv_diagnostic push) GPUC_NVCC_PRAGMA(nv_diag_suppress 1675) \
    GPUC_PRAGMA(GCC push_options) GPUC_PRAGMA(GCC optimize(level))
#define GPUC_POP_GCC_LEVEL GPUC_PRAGMA(GCC pop_options) GPUC_NVCC_PRAGMA(nv_diagnostic pop)
/* clang-format on */

/* GPUC_AT_START opens the definition of a function that runs before main, and GPUC_BEFORE_START of one that
 * runs before those. */
#ifdef GPUC_MSVC
#pragma section(".CRT$XCT", read)
#pragma section(".CRT$XCU", read)
/* /GL and /Gw drop an entry that nothing refers to, and only an external one can be asked for by name. */
#define GPUC_RUN_FROM(section, function)                                           \
    static void function(void);                                                    \
    GPUC_API void (*const function##_entry)(void);                                 \
    __declspec(allocate(section)) void (*const function##_entry)(void) = function; \
    __pragma(comment(linker, "/include:" #function "_entry")) static void function(void)
#define GPUC_BEFORE_START(function) GPUC_RUN_FROM(".CRT$XCT", function)
#else
#define GPUC_BEFORE_START(function) __attribute__((__constructor__(101))) static void function(void)
#endif

#if defined(__cplusplus)
#define GPUC_AT_START(function)                                             \
    static void function(void);                                             \
    [[maybe_unused]] static const bool function##_ran = (function(), true); \
    static void function(void)
#elif defined(GPUC_MSVC)
#define GPUC_AT_START(function) GPUC_RUN_FROM(".CRT$XCU", function)
#elif defined(__MINGW32__) && !defined(__clang__)
/* Its constructors run last first. */
#define GPUC_AT_START(function)                                                                         \
    static void function(void);                                                                         \
    __attribute__((__section__(".CRT$XCU"), __used__, __no_reorder__)) static void (*function##_entry)( \
        void) = function;                                                                               \
    static void function(void)
#else
#define GPUC_AT_START(function) __attribute__((__constructor__)) static void function(void)
#endif

/* The arguments as a string, after their macros have been expanded. */
#define GPUC_TEXT_OF(...) GPUC_QUOTE(__VA_ARGS__)
#define GPUC_QUOTE(...) #__VA_ARGS__

#define GPUC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Any function; cast it to its real type before the call. */
typedef void (*gpuc_function)(void);

#endif
