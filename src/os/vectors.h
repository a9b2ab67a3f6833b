/* The vector types of GCC and Clang, for loops over large arrays. The compiler turns each into what the
 * processor has: one AVX2 register, or two of SSE2 or NEON. */
#ifndef GPUC_OS_VECTORS_H
#define GPUC_OS_VECTORS_H

#include "src/base/compiler.h"

/* 32-bit x86 is left out, since its x87 unit rounds twice. */
#if (defined(__clang__) || (defined(__GNUC__) && __GNUC__ >= 9)) && !defined(__i386__) && \
    !defined(GPUCHECK_NO_VECTORS)
#define GPUC_HAS_VECTORS

/* Defines a vector that may be loaded from any address, and from memory of any type. It takes two typedefs,
 * since nvcc reorders the attributes of one, and the alignment is then lost. */
#define GPUC_DEFINE_VECTOR(name, lanes, type)                                             \
    typedef type name##_aligned __attribute__((__vector_size__((lanes) * sizeof(type)))); \
    typedef name##_aligned name __attribute__((__aligned__(1), __may_alias__))
GPUC_DEFINE_VECTOR(gpuc_u8x32, 32, uint8_t);
GPUC_DEFINE_VECTOR(gpuc_u16x16, 16, uint16_t);
GPUC_DEFINE_VECTOR(gpuc_u32x8, 8, uint32_t);
GPUC_DEFINE_VECTOR(gpuc_u64x4, 4, uint64_t);
GPUC_DEFINE_VECTOR(gpuc_f32x8, 8, float);
GPUC_DEFINE_VECTOR(gpuc_f64x4, 4, double);

/* GCC compiles a comparison of vectors lane by lane if they are wider than the registers. So the loops keep
 * each condition in the top bit of a lane instead: if neither `a` nor `b` has that bit, `a - b` has it just
 * when a < b. This picks `yes` in the lanes where the condition holds, and `no` in the others. */
#define GPUC_CHOOSE(condition, top_bit, yes, no) ((no) ^ (((no) ^ (yes)) & (0 - ((condition) >> (top_bit)))))
/* The bits that are set in any of four lanes. */
#define GPUC_ANY_LANE(vector) ((vector)[0] | (vector)[1] | (vector)[2] | (vector)[3])

/* Marks a function that holds vector loops. It is compiled into its caller, for the caller's processor. */
#define GPUC_VECTOR_LOOP __attribute__((__always_inline__)) static inline

/* GPUC_DISPATCH defines `bool name(const job_type *)`, which runs the GPUC_VECTOR_LOOP `loop` in the widest
 * registers that this processor has. GCC for Windows gets no AVX2, since it cannot align the stack for it. */
#define GPUC_RUN_LOOP(name, loop, job_type) \
    static bool name(const job_type *job)   \
    {                                       \
        return loop(job);                   \
    }
#if defined(__x86_64__) && !defined(GPUC_NO_AVX2) && (!defined(_WIN32) || defined(__clang__))
#define GPUC_HAS_AVX2_TARGET
#define GPUC_CAN_RUN_AVX2 __builtin_cpu_supports("avx2")
/* clang-format off */
#define GPUC_DISPATCH(name, loop, job_type)                                        \
    __attribute__((__target__("avx2"))) GPUC_RUN_LOOP(name##_avx2, loop, job_type) \
    GPUC_RUN_LOOP(name##_sse2, loop, job_type)                                     \
    GPUC_RUN_LOOP(name, (GPUC_CAN_RUN_AVX2 ? name##_avx2 : name##_sse2), job_type)
/* clang-format on */
#else
#define GPUC_DISPATCH GPUC_RUN_LOOP
#endif
#endif

/* GCC optimises the code between these two even in a debug build. Clang has no such switch. */
#if defined(__GNUC__) && !defined(__clang__)
#define GPUC_BEGIN_OPTIMISED GPUC_PUSH_GCC_LEVEL("O2")
#define GPUC_END_OPTIMISED GPUC_POP_GCC_LEVEL
#else
#define GPUC_BEGIN_OPTIMISED
#define GPUC_END_OPTIMISED
#endif

#endif
