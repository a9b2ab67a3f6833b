#include "src/os/lanes.h"

#ifdef GPUC_LANES_AVX2
/* clang-format off */

/* Operands are in AT&T's order: the result comes last. */
enum { GPUC_MXCSR_NEAREST = 0x1f80, GPUC_MXCSR_DOWN = 0x3f80, GPUC_MXCSR_TO_ZERO = 0x7f80 };

#define GPUC_ASM_CLOBBERS                                                                                    \
    "rax", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", \
    "xmm12", "xmm13", "xmm14", "xmm15", "cc", "memory"
/* Puts a 64-bit constant all over a register. */
#define GPUC_ASM_SPREAD(constant, n)                                                                         \
    "movabs $" #constant ", %%rax; vmovq %%rax, %%xmm" #n "; vpbroadcastq %%xmm" #n ", %%ymm" #n "\n"

/* Returns the mode that was in force. */
static uint32_t gpuc_swap_mxcsr(uint32_t mode)
{
    uint32_t old;
    __asm__ volatile("stmxcsr %0; ldmxcsr %1" : "=m"(old) : "m"(mode) : "memory");
    return old;
}

bool gpuc_lanes_available(void)
{
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
        return false;
    /* Valgrind rounds to nearest whatever the mode, and then the filter would accept too much. */
    uint32_t bits = 0x7fffffff;
    const uint32_t mode = gpuc_swap_mxcsr(GPUC_MXCSR_DOWN);
    __asm__ volatile("vmovd %0, %%xmm0; vcvtdq2ps %%xmm0, %%xmm0; vmovd %%xmm0, %0" : "+r"(bits) : : "xmm0");
    gpuc_swap_mxcsr(mode);
    return bits == 0x4effffff;
}

/* Any bit that `body` sets in ymm15 refuses the conversion. */
#define GPUC_ASM_CONVERT(lanes, setup, body)                                                                 \
    __asm__ volatile("vpxor %%xmm15, %%xmm15, %%xmm15\n" setup                                               \
                     ".p2align 4\n1:\n" body                                                                 \
                     "add $" #lanes ", %[i]; cmp %[count], %[i]; jb 1b\n"                                    \
                     "vptest %%ymm15, %%ymm15; setz %[exact]; vzeroupper"                                    \
                     : [i] "+&r"(i), [exact] "=r"(exact)                                                     \
                     : [to] "r"(to), [from] "r"(from), [count] "r"(count)                                    \
                     : GPUC_ASM_CLOBBERS);                                                                   \
    break
#define GPUC_ASM_FROM(size) " (%[from],%[i]," #size ")"
#define GPUC_ASM_TO(size) " (%[to],%[i]," #size ")\n"
#define GPUC_ASM_TO_64(widen, size)                                                                          \
    GPUC_ASM_CONVERT(4, "", widen GPUC_ASM_FROM(size) ", %%ymm0; vmovdqu %%ymm0," GPUC_ASM_TO(8))
/* Near 1.5 * 2^52, which is in ymm1, a double's bits count in ones. */
#define GPUC_ASM_MAGIC GPUC_ASM_SPREAD(0x4338000000000000, 1)
#define GPUC_ASM_CHECK_MAGIC                                                                                 \
    "vpxor %%ymm1, %%ymm0, %%ymm2; vpsrlq $52, %%ymm2, %%ymm2; vpor %%ymm2, %%ymm15, %%ymm15\n"
#define GPUC_ASM_TO_DOUBLE(check)                                                                            \
    GPUC_ASM_CONVERT(4, GPUC_ASM_MAGIC, check                                                                \
        "vpaddq" GPUC_ASM_FROM(8) ", %%ymm1, %%ymm0\n" GPUC_ASM_CHECK_MAGIC                                  \
        "vsubpd %%ymm1, %%ymm0, %%ymm0; vmovupd %%ymm0," GPUC_ASM_TO(8))
/* The low halves of the four lanes of ymm`n`, in xmm`n`. */
#define GPUC_ASM_HALVE(n) "vextractf128 $1, %%ymm" #n ", %%xmm7; vshufps $0x88, %%xmm7, %%xmm" #n ", %%xmm" #n "\n"
#define GPUC_ASM_FROM_64(setup, store)                                                                       \
    GPUC_ASM_CONVERT(4, setup, "vmovdqu" GPUC_ASM_FROM(8) ", %%ymm0\n" GPUC_ASM_HALVE(0) store)

bool gpuc_lanes_convert(gpuc_step step, void *to, const void *from, size_t count)
{
    const uint32_t mode = gpuc_swap_mxcsr(step == GPUC_STEP_DOUBLE_TO_ODD_FLOAT ? GPUC_MXCSR_TO_ZERO
                                                                                : GPUC_MXCSR_NEAREST);
    size_t i = 0;
    bool exact = false;
    switch (step) {
    case GPUC_STEP_I8_TO_64: GPUC_ASM_TO_64("vpmovsxbq", 1);
    case GPUC_STEP_U8_TO_64: GPUC_ASM_TO_64("vpmovzxbq", 1);
    case GPUC_STEP_I16_TO_64: GPUC_ASM_TO_64("vpmovsxwq", 2);
    case GPUC_STEP_U16_TO_64: GPUC_ASM_TO_64("vpmovzxwq", 2);
    case GPUC_STEP_I32_TO_64: GPUC_ASM_TO_64("vpmovsxdq", 4);
    case GPUC_STEP_U32_TO_64: GPUC_ASM_TO_64("vpmovzxdq", 4);
    case GPUC_STEP_I64_TO_DOUBLE: GPUC_ASM_TO_DOUBLE("");
    case GPUC_STEP_U64_TO_DOUBLE:
        GPUC_ASM_TO_DOUBLE("vmovdqu" GPUC_ASM_FROM(8) ", %%ymm2; vpsrlq $63, %%ymm2, %%ymm2\n"
                           "vpor %%ymm2, %%ymm15, %%ymm15\n");
    case GPUC_STEP_HALF_TO_FLOAT:
        GPUC_ASM_CONVERT(8, "", "vcvtph2ps" GPUC_ASM_FROM(2) ", %%ymm0; vmovups %%ymm0," GPUC_ASM_TO(4));
    case GPUC_STEP_BF16_TO_FLOAT: /* the product with 1 quiets a NaN */
        GPUC_ASM_CONVERT(8, GPUC_ASM_SPREAD(0x3f8000003f800000, 1),
            "vpmovzxwd" GPUC_ASM_FROM(2) ", %%ymm0; vpslld $16, %%ymm0, %%ymm0\n"
            "vmulps %%ymm1, %%ymm0, %%ymm0; vmovups %%ymm0," GPUC_ASM_TO(4));
    case GPUC_STEP_FLOAT_TO_DOUBLE:
        GPUC_ASM_CONVERT(4, "", "vcvtps2pd" GPUC_ASM_FROM(4) ", %%ymm0; vmovupd %%ymm0," GPUC_ASM_TO(8));
    case GPUC_STEP_DOUBLE_TO_FLOAT:
        GPUC_ASM_CONVERT(4, "", "vcvtpd2psy" GPUC_ASM_FROM(8) ", %%xmm0; vmovups %%xmm0," GPUC_ASM_TO(4));
    case GPUC_STEP_DOUBLE_TO_ODD_FLOAT: /* the last bit is set if anything was cut off */
        GPUC_ASM_CONVERT(4, "",
            "vcvtpd2psy" GPUC_ASM_FROM(8) ", %%xmm0; vcvtps2pd %%xmm0, %%ymm1\n"
            "vcmpneqpd" GPUC_ASM_FROM(8) ", %%ymm1, %%ymm1\n" GPUC_ASM_HALVE(1)
            "vpsrld $31, %%xmm1, %%xmm1; vpor %%xmm1, %%xmm0, %%xmm0; vmovups %%xmm0," GPUC_ASM_TO(4));
    case GPUC_STEP_DOUBLE_TO_I64:
        GPUC_ASM_CONVERT(4, GPUC_ASM_MAGIC,
            "vroundpd $3," GPUC_ASM_FROM(8) ", %%ymm0; vaddpd %%ymm1, %%ymm0, %%ymm0\n" GPUC_ASM_CHECK_MAGIC
            "vpsubq %%ymm1, %%ymm0, %%ymm0; vmovdqu %%ymm0," GPUC_ASM_TO(8));
    case GPUC_STEP_FLOAT_TO_HALF:
        GPUC_ASM_CONVERT(8, "",
            "vmovups" GPUC_ASM_FROM(4) ", %%ymm0; vcvtps2ph $0, %%ymm0, %%xmm0; vmovdqu %%xmm0," GPUC_ASM_TO(2));
    case GPUC_STEP_FLOAT_TO_BF16: /* adds 0x7fff and the last bit that stays; a NaN is quieted instead */
        GPUC_ASM_CONVERT(8, GPUC_ASM_SPREAD(0x00007fff00007fff, 3) GPUC_ASM_SPREAD(0x0040000000400000, 4),
            "vmovups" GPUC_ASM_FROM(4) ", %%ymm0; vpslld $15, %%ymm0, %%ymm1; vpsrld $31, %%ymm1, %%ymm1\n"
            "vpaddd %%ymm3, %%ymm1, %%ymm1; vpaddd %%ymm0, %%ymm1, %%ymm1\n"
            "vcmpunordps %%ymm0, %%ymm0, %%ymm2; vpor %%ymm4, %%ymm0, %%ymm0\n"
            "vblendvps %%ymm2, %%ymm0, %%ymm1, %%ymm0; vpsrld $16, %%ymm0, %%ymm0\n"
            "vextracti128 $1, %%ymm0, %%xmm1; vpackusdw %%xmm1, %%xmm0, %%xmm0; vmovdqu %%xmm0," GPUC_ASM_TO(2));
    case GPUC_STEP_64_TO_8:
        GPUC_ASM_FROM_64(GPUC_ASM_SPREAD(0x0c080400, 1), "vpshufb %%xmm1, %%xmm0, %%xmm0; vmovd %%xmm0," GPUC_ASM_TO(1));
    case GPUC_STEP_64_TO_16:
        GPUC_ASM_FROM_64(GPUC_ASM_SPREAD(0x0d0c090805040100, 1),
                         "vpshufb %%xmm1, %%xmm0, %%xmm0; vmovq %%xmm0," GPUC_ASM_TO(2));
    case GPUC_STEP_64_TO_32: GPUC_ASM_FROM_64("", "vmovdqu %%xmm0," GPUC_ASM_TO(4));
    }
    gpuc_swap_mxcsr(mode);
    return exact;
}

#define GPUC_ASM_STIR(shift) "mov %%rdx, %%rax; shr $" #shift ", %%rax; xor %%rax, %%rdx\n"

void gpuc_lanes_draw(uint64_t state, uint64_t stride, uint64_t first, uint64_t span, const double *unit,
                     uint64_t *to, size_t count)
{
    const uint64_t factors[2] = {UINT64_C(0xbf58476d1ce4e5b9), UINT64_C(0x94d049bb133111eb)};
    const uint64_t *end = to + count;
    const uint32_t mode = gpuc_swap_mxcsr(GPUC_MXCSR_NEAREST);
    state += UINT64_C(0x9e3779b97f4a7c15);
    __asm__ volatile(
        "vpxor %%xmm1, %%xmm1, %%xmm1\n"
        ".p2align 4\n1: mov %[state], %%rdx; add %[stride], %[state]\n"
        GPUC_ASM_STIR(30) "imul (%[factors]), %%rdx\n" GPUC_ASM_STIR(27) "imul 8(%[factors]), %%rdx\n" GPUC_ASM_STIR(31)
        "test %[span], %[span]; jz 2f; mulx %[span], %%rax, %%rdx\n"
        "2: add %[first], %%rdx; mov %%rdx, (%[to]); test %[unit], %[unit]; jz 3f\n"
        "vcvtsi2sd %%rdx, %%xmm1, %%xmm0; vmulsd (%[unit]), %%xmm0, %%xmm0; vmovsd %%xmm0, (%[to])\n"
        "3: add $8, %[to]; cmp %[end], %[to]; jb 1b"
        : [state] "+&r"(state), [to] "+&r"(to)
        : [stride] "r"(stride), [first] "r"(first), [span] "r"(span), [unit] "r"(unit), [factors] "r"(factors),
          [end] "r"(end)
        : "rdx", GPUC_ASM_CLOBBERS);
    gpuc_swap_mxcsr(mode);
}

/* Gathers a bit from each lane of ymm`n`, in eax. */
#define GPUC_ASM_BITS_1(n) "vpmovmskb %%ymm" #n ", %%eax\n"
#define GPUC_ASM_BITS_2(n)                                                                                   \
    "vextracti128 $1, %%ymm" #n ", %%xmm7; vpacksswb %%xmm7, %%xmm" #n ", %%xmm7; vpmovmskb %%xmm7, %%eax\n"
#define GPUC_ASM_BITS_4(n) "vmovmskps %%ymm" #n ", %%eax\n"
#define GPUC_ASM_BITS_8(n) "vmovmskpd %%ymm" #n ", %%eax\n"
/* Marks gather in a register, which is stored and counted after each 64 elements. */
#define GPUC_ASM_MARK(size, n, word) GPUC_ASM_BITS_##size(n) "shlx %[i], %%rax, %%rax; or %%rax, %%" #word "\n"
#define GPUC_ASM_KEEP(word, marks)                                                                           \
    "mov %[i], %%rax; shr $3, %%rax; mov %%" #word ", (%[" #marks "],%%rax)\n"                               \
    "popcnt %%" #word ", %%rax; add %%rax, (%[" #marks "])\n"
#define GPUC_ASM_WORDS(size, body, keep)                                                                     \
    ".p2align 4\n1: xor %%r8d, %%r8d; xor %%r9d, %%r9d\n"                                                    \
    "2:\n" body "add $32/" #size ", %[i]; test $63, %[i]; jnz 2b\n"                                          \
    keep "cmp %[count], %[i]; jb 1b\n"

#define GPUC_ASM_FIND(size, b)                                                                               \
    __asm__ volatile("vmovq %[mask], %%xmm1; vpbroadcast" b " %%xmm1, %%ymm1\n"                              \
                     "vmovq %[bits], %%xmm2; vpbroadcast" b " %%xmm2, %%ymm2\n"                              \
                     GPUC_ASM_WORDS(size,                                                                    \
                         "prefetcht1 16384(%[from],%[i]," #size ")\n"                                        \
                         "vpand" GPUC_ASM_FROM(size) ", %%ymm1, %%ymm0\n"                                    \
                         "vpcmpeq" b " %%ymm2, %%ymm0, %%ymm0\n" GPUC_ASM_MARK(size, 0, r8),                 \
                         GPUC_ASM_KEEP(r8, found)) "vzeroupper"                                              \
                     : [i] "+&r"(i)                                                                          \
                     : [from] "r"(elements), [count] "r"(count), [mask] "r"(mask), [bits] "r"(bits),         \
                       [found] "r"(found)                                                                    \
                     : "r8", "r9", GPUC_ASM_CLOBBERS)

void gpuc_lanes_find(const void *elements, size_t size, size_t count, uint64_t mask, uint64_t bits,
                     gpuc_marks *found)
{
    size_t i = 0;
    found->count = 0;
    switch (size) {
    case 1: GPUC_ASM_FIND(1, "b"); break;
    case 2: GPUC_ASM_FIND(2, "w"); break;
    case 4: GPUC_ASM_FIND(4, "d"); break;
    default: GPUC_ASM_FIND(8, "q"); break;
    }
}

#define GPUC_ASM_ROW(name) " %c[" #name "](%[filter])"
#define GPUC_ASM_FIELD(name) [name] "i"(offsetof(gpuc_lanes_filter, name))
/* Each loads lanes from one side into ymm`n`. */
#define GPUC_ASM_LOAD(how, size, side, n) how " (%[" #side "],%[i]," #size "), %%ymm" #n "\n"
#define GPUC_ASM_LOAD_BOTH(how, size) GPUC_ASM_LOAD(how, size, got, 0) GPUC_ASM_LOAD(how, size, want, 1)
#define GPUC_ASM_LOAD_WIDENED(how) GPUC_ASM_LOAD(how, 4, got, 0) GPUC_ASM_LOAD("vmovdqu", 8, want, 1)
/* `body` loads the result into ymm0 and the expected value into ymm1. The worst errors gather in ymm15. */
#define GPUC_ASM_SORT(size, start, body, store)                                                              \
    __asm__ volatile("vmovdqu" GPUC_ASM_ROW(sign) ", %%ymm14; vpxor %%xmm13, %%xmm13, %%xmm13\n"             \
                     "vmovdqa %%ymm" #start ", %%ymm15\n" GPUC_ASM_WORDS(size, body, store)                  \
                     "vmovdqu %%ymm15," GPUC_ASM_ROW(worst) "; vzeroupper"                                   \
                     : [i] "+&r"(i), [nans] "+&r"(nans)                                                      \
                     : [got] "r"(got), [want] "r"(want), [count] "r"(count), [filter] "r"(filter),           \
                       [open] "r"(open), [wrong] "r"(wrong), GPUC_ASM_FIELD(sign), GPUC_ASM_FIELD(least),    \
                       GPUC_ASM_FIELD(most), GPUC_ASM_FIELD(bias), GPUC_ASM_FIELD(reach), GPUC_ASM_FIELD(floor), \
                       GPUC_ASM_FIELD(less), GPUC_ASM_FIELD(keep), GPUC_ASM_FIELD(gain), GPUC_ASM_FIELD(slope), \
                       GPUC_ASM_FIELD(offset), GPUC_ASM_FIELD(lesser_gain), GPUC_ASM_FIELD(slack),           \
                       GPUC_ASM_FIELD(error_slope), GPUC_ASM_FIELD(error_offset), GPUC_ASM_FIELD(huge),      \
                       GPUC_ASM_FIELD(worst)                                                                 \
                     : "r8", "r9", GPUC_ASM_CLOBBERS)
#define GPUC_ASM_KEEP_BOTH GPUC_ASM_KEEP(r8, open) GPUC_ASM_KEEP(r9, wrong)

#define GPUC_ASM_INTEGERS(size, got_size, b, load)                                                           \
    GPUC_ASM_SORT(size, 14, load                                                                             \
        "vpxor" GPUC_ASM_ROW(bias) ", %%ymm0, %%ymm0; vpxor" GPUC_ASM_ROW(bias) ", %%ymm1, %%ymm1\n"         \
        "prefetcht0 2048(%[got],%[i]," #got_size "); prefetcht0 2048(%[want],%[i]," #size ")\n"              \
        /* ymm2: the distance, with its top bit flipped */                                                   \
        "vpsub" b " %%ymm1, %%ymm0, %%ymm2; vpcmpgt" b " %%ymm0, %%ymm1, %%ymm3\n"                           \
        "vpxor %%ymm3, %%ymm2, %%ymm2; vpsub" b " %%ymm3, %%ymm2, %%ymm2; vpxor %%ymm14, %%ymm2, %%ymm2\n"   \
        /* ymm3: too far; ymm4: out of range */                                                              \
        "vpcmpgt" b GPUC_ASM_ROW(reach) ", %%ymm2, %%ymm3\n"                                                 \
        "vmovdqu" GPUC_ASM_ROW(least) ", %%ymm4; vpcmpgt" b " %%ymm1, %%ymm4, %%ymm4\n"                      \
        "vpcmpgt" b GPUC_ASM_ROW(most) ", %%ymm1, %%ymm5; vpor %%ymm5, %%ymm4, %%ymm4\n"                     \
        "vpor %%ymm3, %%ymm4, %%ymm5; vptest %%ymm5, %%ymm5; jz 3f\n" GPUC_ASM_MARK(size, 5, r8)             \
        "vpandn %%ymm3, %%ymm4, %%ymm3\n" GPUC_ASM_MARK(size, 3, r9)                                         \
        "vpblendvb %%ymm3, %%ymm2, %%ymm14, %%ymm2; vpcmpgt" b " %%ymm15, %%ymm2, %%ymm3\n"                  \
        "vpblendvb %%ymm3, %%ymm2, %%ymm15, %%ymm15\n3:\n", GPUC_ASM_KEEP_BOTH)

/* Rounding is downward. Leaves in ymm2 the distance, negated; in ymm3 the magnitude; in ymm4 the allowance; and
 * in ymm5 the lanes that are neither within it nor the same infinity. */
#define GPUC_ASM_MEASURE(p, b)                                                                               \
    "vsub" p " %%ymm1, %%ymm0, %%ymm2; vsub" p " %%ymm0, %%ymm1, %%ymm3; vmin" p " %%ymm3, %%ymm2, %%ymm2\n" \
    "vandn" p " %%ymm1, %%ymm14, %%ymm3; vmax" p GPUC_ASM_ROW(floor) ", %%ymm3, %%ymm3\n"                    \
    "vmin" p GPUC_ASM_ROW(most) ", %%ymm3, %%ymm3\n"                                                         \
    "vpsub" b GPUC_ASM_ROW(less) ", %%ymm3, %%ymm3; vpand" GPUC_ASM_ROW(keep) ", %%ymm3, %%ymm3\n"           \
    "vmovups" GPUC_ASM_ROW(offset) ", %%ymm4; vfmadd231" p GPUC_ASM_ROW(slope) ", %%ymm3, %%ymm4\n"          \
    "vmovaps %%ymm4, %%ymm5; vfmadd231" p GPUC_ASM_ROW(gain) ", %%ymm2, %%ymm5\n"                            \
    "vcmpnge" p " %%ymm13, %%ymm5, %%ymm5; vcmpneq" p " %%ymm0, %%ymm1, %%ymm6; vpand %%ymm6, %%ymm5, %%ymm5\n"

#define GPUC_ASM_REALS_AND_WRONG(size, p, b, load)                                                           \
    GPUC_ASM_SORT(size, 13, load GPUC_ASM_MEASURE(p, b)                                                      \
        /* ymm6: out of range */                                                                             \
        "vcmpnge" p GPUC_ASM_ROW(least) ", %%ymm1, %%ymm6; vcmpnle" p GPUC_ASM_ROW(most) ", %%ymm1, %%ymm7\n" \
        "vpor %%ymm7, %%ymm6, %%ymm6; vpor %%ymm6, %%ymm5, %%ymm7\n" GPUC_ASM_MARK(size, 7, r8)              \
        /* ymm5: wrong */                                                                                    \
        "vcmplt" p GPUC_ASM_ROW(huge) ", %%ymm4, %%ymm5; vpandn %%ymm5, %%ymm6, %%ymm5\n"                    \
        "vadd" p GPUC_ASM_ROW(slack) ", %%ymm4, %%ymm4\n"                                                    \
        "vfmadd231" p GPUC_ASM_ROW(lesser_gain) ", %%ymm2, %%ymm4\n"                                         \
        "vcmpnge" p " %%ymm13, %%ymm4, %%ymm4; vpand %%ymm4, %%ymm5, %%ymm5\n" GPUC_ASM_MARK(size, 5, r9)    \
        "vcmpunord" p " %%ymm0, %%ymm0, %%ymm0; vpand %%ymm5, %%ymm0, %%ymm0\n" GPUC_ASM_BITS_##size(0)      \
        "popcnt %%eax, %%eax; add %%rax, %[nans]\n"                                                          \
        /* the error; a minimum with a NaN is the operand written first */                                   \
        "vmovups" GPUC_ASM_ROW(error_offset) ", %%ymm4\n"                                                    \
        "vfmadd231" p GPUC_ASM_ROW(error_slope) ", %%ymm3, %%ymm4; vdiv" p " %%ymm4, %%ymm2, %%ymm2\n"       \
        "vpandn %%ymm2, %%ymm14, %%ymm2; vmin" p GPUC_ASM_ROW(huge) ", %%ymm2, %%ymm2\n"                     \
        "vpand %%ymm5, %%ymm2, %%ymm2; vmax" p " %%ymm2, %%ymm15, %%ymm15\n", GPUC_ASM_KEEP_BOTH)

#define GPUC_ASM_REALS(size, p, b, load)                                                                     \
    if (wrong) GPUC_ASM_REALS_AND_WRONG(size, p, b, load);                                                   \
    else GPUC_ASM_SORT(size, 13, load GPUC_ASM_MEASURE(p, b) GPUC_ASM_MARK(size, 5, r8), GPUC_ASM_KEEP(r8, open))

void gpuc_lanes_sort(gpuc_lanes_filter *filter, const void *got, const void *want, size_t count,
                     gpuc_marks *open, gpuc_marks *wrong)
{
    const uint32_t mode = gpuc_swap_mxcsr(GPUC_MXCSR_DOWN);
    size_t i = 0, nans = 0;
    open->count = 0;
    if (wrong) wrong->count = 0;
    switch (filter->pairing) {
    case GPUC_PAIR_8: GPUC_ASM_INTEGERS(1, 1, "b", GPUC_ASM_LOAD_BOTH("vmovdqu", 1)); break;
    case GPUC_PAIR_16: GPUC_ASM_INTEGERS(2, 2, "w", GPUC_ASM_LOAD_BOTH("vmovdqu", 2)); break;
    case GPUC_PAIR_32: GPUC_ASM_INTEGERS(4, 4, "d", GPUC_ASM_LOAD_BOTH("vmovdqu", 4)); break;
    case GPUC_PAIR_64: GPUC_ASM_INTEGERS(8, 8, "q", GPUC_ASM_LOAD_BOTH("vmovdqu", 8)); break;
    case GPUC_PAIR_I32_AND_64: GPUC_ASM_INTEGERS(8, 4, "q", GPUC_ASM_LOAD_WIDENED("vpmovsxdq")); break;
    case GPUC_PAIR_HALF: GPUC_ASM_REALS(4, "ps", "d", GPUC_ASM_LOAD_BOTH("vcvtph2ps", 2)); break;
    case GPUC_PAIR_BF16:
        GPUC_ASM_REALS(4, "ps", "d", GPUC_ASM_LOAD_BOTH("vpmovzxwd", 2)
                       "vpslld $16, %%ymm0, %%ymm0; vpslld $16, %%ymm1, %%ymm1\n");
        break;
    case GPUC_PAIR_FLOAT: GPUC_ASM_REALS(4, "ps", "d", GPUC_ASM_LOAD_BOTH("vmovups", 4)); break;
    case GPUC_PAIR_DOUBLE: GPUC_ASM_REALS(8, "pd", "q", GPUC_ASM_LOAD_BOTH("vmovupd", 8)); break;
    case GPUC_PAIR_FLOAT_AND_DOUBLE: GPUC_ASM_REALS(8, "pd", "q", GPUC_ASM_LOAD_WIDENED("vcvtps2pd")); break;
    }
    filter->wrong_nans = nans;
    gpuc_swap_mxcsr(mode);
}

/* clang-format on */
#else
#include <stdlib.h>

bool gpuc_lanes_available(void)
{
    return false;
}

bool gpuc_lanes_convert(gpuc_step step, void *to, const void *from, size_t count)
{
    (void)step, (void)to, (void)from, (void)count;
    abort();
}

void gpuc_lanes_draw(uint64_t state, uint64_t stride, uint64_t first, uint64_t span, const double *unit,
                     uint64_t *to, size_t count)
{
    (void)state, (void)stride, (void)first, (void)span, (void)unit, (void)to, (void)count;
    abort();
}

void gpuc_lanes_find(const void *elements, size_t size, size_t count, uint64_t mask, uint64_t bits,
                     gpuc_marks *found)
{
    (void)elements, (void)size, (void)count, (void)mask, (void)bits, (void)found;
    abort();
}

void gpuc_lanes_sort(gpuc_lanes_filter *filter, const void *got, const void *want, size_t count,
                     gpuc_marks *open, gpuc_marks *wrong)
{
    (void)filter, (void)got, (void)want, (void)count, (void)open, (void)wrong;
    abort();
}
#endif
