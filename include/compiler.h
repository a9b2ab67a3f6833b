/* What differs between compilers, and between C and C++. */
#ifndef GPUC_INCLUDE_COMPILER_H
#define GPUC_INCLUDE_COMPILER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Any function; cast it to its real type before the call. */
typedef void (*gpuc_function)(void);

/* The number of elements in an array. */
#define GPUC_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Declares a function with C linkage. */
#ifdef __cplusplus
#define GPUC_API extern "C"
#else
#define GPUC_API extern
#endif

/* Makes a plug-in's entry visible outside its shared library. */
#ifdef _WIN32
#define GPUC_EXPORT __declspec(dllexport)
#else
#define GPUC_EXPORT __attribute__((__visibility__("default")))
#endif

/* Follows a parameter that is not used, as many of a plug-in's are. */
#define GPUC_MAYBE_UNUSED GPUC_IMPL_MAYBE_UNUSED

/* Has the compiler check a function's arguments as it does printf's. */
#if defined(_MSC_VER) && !defined(__clang__)
#define GPUC_PRINTF(format_at, first_at)
#elif defined(__MINGW32__) && !defined(__clang__)
#define GPUC_PRINTF(format_at, first_at) __attribute__((__format__(__gnu_printf__, format_at, first_at)))
#else
#define GPUC_PRINTF(format_at, first_at) __attribute__((__format__(__printf__, format_at, first_at)))
#endif

/* ---- What the other macros are made of. Tests need none of these names. ---- */

#if defined(_MSC_VER) && !defined(__clang__)
/* MSVC's old preprocessor passes on __VA_ARGS__ as one argument, which would silently drop a tolerance. */
#if !defined(_MSVC_TRADITIONAL) || _MSVC_TRADITIONAL
#error "gpucheck needs MSVC's conforming preprocessor: compile with /Zc:preprocessor"
#endif
#define GPUC_IMPL_MSVC
#define GPUC_IMPL_MAYBE_UNUSED
#define GPUC_IMPL_EXTENSION
#else
#define GPUC_IMPL_MAYBE_UNUSED __attribute__((__unused__))
#define GPUC_IMPL_EXTENSION __extension__
#endif

#ifdef __cplusplus
#define GPUC_IMPL_CAST(type, value) static_cast<type>(value)
#define GPUC_IMPL_NULL nullptr
#else
#define GPUC_IMPL_CAST(type, value) ((type)(value))
#define GPUC_IMPL_NULL NULL
#endif

/* These enclose a test's expression in `i`, so that using the 64-bit index as a real gives no warning. */
#ifdef __GNUC__
#define GPUC_IMPL_ALLOW_CONVERSIONS \
    _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wconversion\"")
#define GPUC_IMPL_END_ALLOWANCE _Pragma("GCC diagnostic pop")
#else
#define GPUC_IMPL_ALLOW_CONVERSIONS
#define GPUC_IMPL_END_ALLOWANCE
#endif

/* The bytes from a pointer to the end of its array, or SIZE_MAX if the compiler cannot tell; and whether a
 * value is a pointer. Neither evaluates its argument. */
#ifdef GPUC_IMPL_MSVC
#define GPUC_IMPL_OBJECT_SIZE(pointer) SIZE_MAX
#define GPUC_IMPL_IS_POINTER(value) _Generic((value), void * : true, default : false)
#else
#define GPUC_IMPL_OBJECT_SIZE(pointer) __builtin_object_size(pointer, 0)
#define GPUC_IMPL_IS_POINTER(value) (__builtin_classify_type(value) == __builtin_classify_type((void *)0))
#endif

/* GPUC_IMPL_AT_START opens the definition of a function that runs before main, and GPUC_IMPL_BEFORE_START of
 * one that runs before those. */
#ifdef GPUC_IMPL_MSVC
#pragma section(".CRT$XCT", read)
#pragma section(".CRT$XCU", read)
/* /GL and /Gw drop an entry that nothing refers to, and only an external one can be asked for by name. */
#define GPUC_IMPL_RUN_FROM(section, function)                                      \
    static void function(void);                                                    \
    GPUC_API void (*const function##_entry)(void);                                 \
    __declspec(allocate(section)) void (*const function##_entry)(void) = function; \
    __pragma(comment(linker, "/include:" #function "_entry")) static void function(void)
#define GPUC_IMPL_BEFORE_START(function) GPUC_IMPL_RUN_FROM(".CRT$XCT", function)
#else
#define GPUC_IMPL_BEFORE_START(function) __attribute__((__constructor__(101))) static void function(void)
#endif

/* Precedes a static pointer to a function, even inside another, and has that function run before main. */
#ifdef GPUC_IMPL_MSVC
#define GPUC_IMPL_START_TABLE __declspec(allocate(".CRT$XCU"))
#elif defined(_WIN32)
#define GPUC_IMPL_START_TABLE __attribute__((__section__(".CRT$XCU"), __used__))
#else
#define GPUC_IMPL_START_TABLE __attribute__((__section__(".init_array"), __used__))
#endif

#if defined(__cplusplus)
#define GPUC_IMPL_AT_START(function)                                        \
    static void function(void);                                             \
    [[maybe_unused]] static const bool function##_ran = (function(), true); \
    static void function(void)
#elif defined(GPUC_IMPL_MSVC)
#define GPUC_IMPL_AT_START(function) GPUC_IMPL_RUN_FROM(".CRT$XCU", function)
#elif defined(__MINGW32__) && !defined(__clang__)
/* MinGW runs constructors in reverse, which would reverse the order of the tests. */
#define GPUC_IMPL_AT_START(function)                                                                    \
    static void function(void);                                                                         \
    __attribute__((__section__(".CRT$XCU"), __used__, __no_reorder__)) static void (*function##_entry)( \
        void) = function;                                                                               \
    static void function(void)
#else
#define GPUC_IMPL_AT_START(function) __attribute__((__constructor__)) static void function(void)
#endif

#endif
