/* What the implementation needs of a compiler, beyond what the public macros do. */
#ifndef GPUC_BASE_COMPILER_H
#define GPUC_BASE_COMPILER_H

#include "include/compiler.h"

/* Marks what the source files share. The assembled header makes it static. */
#ifndef GPUC_INTERNAL
#define GPUC_INTERNAL extern
#endif

#ifdef __cplusplus
#define GPUC_ALIGNOF(type) alignof(type)
#define GPUC_ZEROED \
    {               \
    }
#else
#define GPUC_ALIGNOF(type) _Alignof(type)
#define GPUC_ZEROED \
    {               \
        0           \
    }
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

/* GCC compiles what stands between these two at another level. nvcc passes the pragmas on, but warns. */
#define GPUC_PRAGMA(...) _Pragma(#__VA_ARGS__)
#ifdef __NVCC__
#define GPUC_NVCC_PRAGMA GPUC_PRAGMA
#else
#define GPUC_NVCC_PRAGMA(...)
#endif
/* clang-format off */
#define GPUC_PUSH_GCC_LEVEL(level)                                                         \
    GPUC_NVCC_PRAGMA(nv_diagnostic push) GPUC_NVCC_PRAGMA(nv_diag_suppress 1675)           \
    _Pragma("push_macro(\"__OPTIMIZE__\")") _Pragma("push_macro(\"__OPTIMIZE_SIZE__\")")   \
    GPUC_PRAGMA(GCC push_options) GPUC_PRAGMA(GCC optimize(level))
/* GCC 12 does not put back the macros that tell the level, and later headers rely on them. */
#define GPUC_POP_GCC_LEVEL                                                                 \
    GPUC_PRAGMA(GCC pop_options)                                                           \
    _Pragma("pop_macro(\"__OPTIMIZE__\")") _Pragma("pop_macro(\"__OPTIMIZE_SIZE__\")")     \
    GPUC_NVCC_PRAGMA(nv_diagnostic pop)
/* clang-format on */

/* Most of the implementation only waits for drivers, and optimising it would take several times as long as
 * compiling it. So the assembled header holds it at -O0 between these two, unless GPUCHECK_OPTIMIZE is
 * defined. */
#if !defined(__OPTIMIZE__) || defined(GPUCHECK_OPTIMIZE)
#define GPUC_BEGIN_UNOPTIMISED
#define GPUC_END_UNOPTIMISED
#elif defined(__clang__)
#define GPUC_BEGIN_UNOPTIMISED GPUC_PRAGMA(clang optimize off)
#define GPUC_END_UNOPTIMISED GPUC_PRAGMA(clang optimize on)
#else
#define GPUC_BEGIN_UNOPTIMISED GPUC_PUSH_GCC_LEVEL("O0")
#define GPUC_END_UNOPTIMISED GPUC_POP_GCC_LEVEL
#endif

/* The arguments as a string, after their macros have been expanded. */
#define GPUC_TEXT_OF(...) GPUC_QUOTE(__VA_ARGS__)
#define GPUC_QUOTE(...) #__VA_ARGS__

#endif
