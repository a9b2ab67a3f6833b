#include "src/verify/screen.h"
#include "src/os/process.h"
#include "src/os/threads.h"
#include "src/verify/poison.h"
#include "src/verify/random.h"

#include <string.h>

enum { GPUC_MOST_SCREENING_THREADS = 8 }; /* more would only wait for memory */

/* A screen cannot take a tolerance that joins elements, or a later run, which must see its suspects. */
static bool gpuc_can_screen(const gpuc_comparison_desc *desc)
{
    return desc->tolerance.kind <= GPUC_WITHIN_CLOSE && !desc->flipped && !desc->want_nothing &&
           !desc->sees_all;
}

typedef struct {
    const gpuc_comparison_desc *desc;
    const char *got, *want;
    size_t count, share;
    bool cleared[GPUC_MOST_SCREENING_THREADS];
} gpuc_screening;

static void gpuc_screen_share(void *data, size_t index)
{
    gpuc_screening *screening = (gpuc_screening *)data;
    const size_t first = index * screening->share,
                 count = GPUC_MIN(screening->share, screening->count - first);
    const gpuc_comparison_desc *desc = screening->desc;
    screening->cleared[index] = gpuc_surely_passes(desc, screening->got + first * desc->got.size,
                                                   screening->want + first * desc->want.size, count);
}

bool gpuc_screen_on_threads(const gpuc_comparison_desc *desc, const void *got, const void *want, size_t count)
{
    if (!gpuc_can_screen(desc)) return false;
    const size_t most = GPUC_MIN(gpuc_os_processors(), (uint32_t)GPUC_MOST_SCREENING_THREADS);
    gpuc_screening screening = {desc,  (const char *)got,         (const char *)want,
                                count, (count + most - 1) / most, {false}};
    const size_t shares = (count + screening.share - 1) / screening.share;
    gpuc_os_in_parallel(shares, gpuc_screen_share, &screening);
    for (size_t i = 0; i < shares; i++)
        if (!screening.cleared[i]) return false;
    return true;
}

/* A device may flush denormals to zero, so the kernel trusts the filter only for an allowance above TINY. */
const char *gpuc_screen_source(void)
{
    /* clang-format off */
    return "typedef struct { ulong " GPUC_TEXT_OF(GPUC_FILTER_TERMS) ", poison, sides, zeros, flips[2]; } terms;\n"
           "#if WIDE\n"
           "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
           "typedef ulong bits;\n"
           "#define REAL as_double\n"
           "#define BITS as_ulong\n"
           "#define TINY 0x1p-960\n"
           "#else\n"
           "typedef uint bits;\n"
           "#define REAL as_float\n"
           "#define BITS as_uint\n"
           "#define TINY 0x1p-100f\n"
           "#endif\n"
           "#define BF16(x) ((uint)(x) << 16)\n"
           "#define HALF(x) BITS(vload_half(0, (const half *)&(x)))\n"
           "int passes(T result, T expected, terms t) {\n"
           "#ifdef LOAD\n"
           "    const bits got = LOAD(result), want = LOAD(expected);\n"
           "    " GPUC_TEXT_OF(GPUC_TEST_REALS(bits, REAL, BITS)) ";\n"
           "    const int is_near = !(apart & (bits)t.sign) & (max(allowance, (bits)t.reach) > BITS(TINY));\n"
           "    const int zeros = (T)((result | expected) << 1) == 0;\n"
           "    return !(outside & (bits)t.sign) & ((result == expected) | (!t.zeros & (zeros | is_near)));\n"
           "#else\n"
           "    const T got = result, want = expected;\n"
           "    " GPUC_TEXT_OF(GPUC_TEST_INTEGERS(T, 8 * sizeof(T) - 1)) ";\n"
           "    const int sides = (got == (T)t.poison) | (want == (T)t.poison) << 1;\n"
           "    return !((apart | outside) & (T)t.sign) & !(sides & (int)t.sides);\n"
           "#endif\n"
           "}\n"
           "kernel void screen(global const T *got, ulong got_first, global const T *want, ulong want_first,\n"
           "                   ulong count, uint chunk, terms t, uint nonce, global uint *tallies) {\n"
           "    local uint sums[7];\n"
           "    const uint item = get_local_id(0), items = get_local_size(0);\n"
           "    const ulong start = (ulong)get_group_id(0) * chunk;\n"
           "    const uint end = min((ulong)chunk, count - start);\n"
           "    uint seen = 0, flagged = 0, places = 0;\n"
           "    T greatest = 0, least = ~(T)0;\n"
           "    got += got_first + start, want += want_first + start;\n"
           "    for (uint k = item; k < 7; k += items) sums[k] = k ? 0 : nonce;\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    for (uint first = item; first < end; first += 8 * items) {\n"
           "        T g[8], w[8];\n"
           "#pragma unroll\n"
           "        for (uint k = 0; k < 8; k++) {\n"
           "            const uint i = min(first + k * items, end - 1);\n"
           "            g[k] = got[i], w[k] = want[i];\n"
           "        }\n"
           "#pragma unroll\n"
           "        for (uint k = 0; k < 8; k++) {\n"
           "            const uint i = first + k * items, open = (i < end) & !passes(g[k], w[k], t);\n"
           "            seen += i < end, flagged += open, places += open ? i : 0;\n"
           "            const T key = w[k] ^ (T)(w[k] >> (8 * sizeof(T) - 1) ? t.flips[1] : t.flips[0]);\n"
           "            greatest = max(greatest, key), least = min(least, key);\n"
           "        }\n"
           "    }\n"
           "    atomic_add(sums, seen);\n"
           "    if (flagged) atomic_add(sums + 1, flagged), atomic_add(sums + 2, places);\n"
           "    const ulong top = greatest, bottom = ~(ulong)least;\n"
           "    atomic_max(sums + 3, (uint)(top >> 32)), atomic_max(sums + 5, (uint)(bottom >> 32));\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    if (top >> 32 == sums[3]) atomic_max(sums + 4, (uint)top);\n"
           "    if (bottom >> 32 == sums[5]) atomic_max(sums + 6, (uint)bottom);\n"
           "    barrier(CLK_LOCAL_MEM_FENCE);\n"
           "    for (uint k = item; k < 7; k += items) tallies[7 * get_group_id(0) + k] = sums[k];\n"
           "}\n";
    /* clang-format on */
}

bool gpuc_make_device_screen(const gpuc_comparison_desc *desc, gpuc_device_screen *screen)
{
    const gpuc_type type = desc->got.type;
    memset(screen, 0, sizeof *screen);
    screen->options = type == GPUC_TYPE_HALF     ? "-DT=ushort -DLOAD=HALF"
                      : type == GPUC_TYPE_BF16   ? "-DT=ushort -DLOAD=BF16"
                      : type == GPUC_TYPE_FLOAT  ? "-DT=uint -DLOAD=BITS"
                      : type == GPUC_TYPE_DOUBLE ? "-DT=ulong -DLOAD=BITS -DWIDE"
                                                 : gpuc_integer_option(type);
    if (!gpuc_can_screen(desc) || !screen->options || type != desc->want.type ||
        !gpuc_rule_make(&screen->rule, desc->got, desc->want, &desc->tolerance, NULL))
        return false;

    /* Integers under a relative tolerance would need reals, so the kernel allows only its absolute part. */
    gpuc_rule rule = screen->rule;
    const bool real = gpuc_type_is_real(type);
    if (!real && rule.kind > GPUC_WITHIN_ABS) rule.kind = GPUC_WITHIN_ABS;
    gpuc_screen_terms *terms = &screen->terms;
    terms->filter = gpuc_make_filter(&rule).terms;
    terms->tells_zeros_apart = desc->tolerance.kind == GPUC_WITHIN_BITS;
    terms->flips[0] = gpuc_format_of(type)->is_signed ? GPUC_TOP_BIT(desc->got.size) : 0;
    terms->flips[1] = real ? UINT64_MAX : terms->flips[0];
    terms->poison = gpuc_poison_of(desc->got, false).bits;
    terms->poisoned_sides = (desc->got_was_poisoned ? 1u : 0u) | (desc->want_was_poisoned ? 2u : 0u);
    return true;
}

void gpuc_add_screened_extremes(gpuc_extremes *extremes, const gpuc_comparison_desc *desc,
                                const gpuc_device_screen *screen, const gpuc_screen_tally *tallies,
                                size_t count)
{
    for (size_t i = 0; i < 2 * count && !extremes->ruled_out; i++) {
        const uint32_t *words = tallies[i / 2].keys[i % 2];
        const uint64_t key = ((uint64_t)words[0] << 32 | words[1]) ^ (i % 2 ? UINT64_MAX : 0);
        const uint64_t bits = key ^ screen->terms.flips[!(key >> (8 * desc->want.size - 1) & 1)];
        gpuc_extremes_add(extremes, desc, &bits, 1);
    }
}

bool gpuc_plant_mismatch(const gpuc_device_screen *screen, uint64_t *got, uint64_t want)
{
    const gpuc_rule *rule = &screen->rule;
    const gpuc_poison poison = gpuc_poison_of(rule->got, false);
    if ((*got & poison.mask) == poison.bits || (want & poison.mask) == poison.bits ||
        !gpuc_rule_accepts(rule, got, &want))
        return false;
    for (size_t bit = 0; bit < 8 * rule->got.size; bit++) {
        const uint64_t changed = *got ^ UINT64_C(1) << bit;
        if (gpuc_rule_accepts(rule, &changed, &want)) continue;
        *got = changed;
        return true;
    }
    return false;
}
