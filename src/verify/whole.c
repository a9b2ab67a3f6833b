#include "src/verify/whole.h"
#include "src/os/float_mode.h"
#include "src/verify/findings.h"
#include "src/verify/number.h"

#include <string.h>

/* One element may be this many times further off than the root of the allowed mean. */
enum { GPUC_NMSE_CAP = 4 };

/* Over the pairs that are finite. Values are scaled by 2^-scale, so that no square overflows. */
typedef struct {
    int scale;
    int64_t count, not_zero;
    double signal, noise;
    double worst, hole; /* the largest errors among results that are not zero, and that are */
    int64_t worst_at, hole_at;
} gpuc_energy;

static double gpuc_scale_by(double value, int scale)
{
    gpuc_exact exact = gpuc_exact_from(GPUC_TYPE_DOUBLE, &value);
    exact.exponent += scale;
    return gpuc_exact_to_double(&exact, GPUC_ROUND_NEAREST);
}

static double gpuc_root(double value)
{
    const gpuc_exact exact = gpuc_exact_from(GPUC_TYPE_DOUBLE, &value), root = gpuc_exact_root(&exact);
    return gpuc_exact_to_double(&root, GPUC_ROUND_NEAREST);
}

/* The volatile steps keep a compiler from fusing or reordering, which would make the sums depend on flags. */
static void gpuc_add_energy(gpuc_energy *energy, const double *got, const double *want, size_t count,
                            int64_t first)
{
    const double unit = gpuc_scale_by(1, -energy->scale);
    volatile double is, ought, error, square, signal = 0, noise = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t got_bits, want_bits;
        memcpy(&got_bits, &got[i], 8);
        memcpy(&want_bits, &want[i], 8);
        if (got_bits << 1 >> 53 == 0x7ff || want_bits << 1 >> 53 == 0x7ff) continue;
        is = got[i] * unit;
        ought = want[i] * unit;
        error = is > ought ? is - ought : ought - is;
        square = ought * ought;
        signal = signal + square;
        square = error * error;
        noise = noise + square;
        const bool zero = got_bits << 1 == 0;
        energy->count++;
        energy->not_zero += !zero;
        if (error <= (zero ? energy->hole : energy->worst)) continue;
        *(zero ? &energy->hole : &energy->worst) = error;
        *(zero ? &energy->hole_at : &energy->worst_at) = first + (int64_t)i;
    }
    signal = signal + energy->signal;
    noise = noise + energy->noise;
    energy->signal = signal;
    energy->noise = noise;
}

static gpuc_energy gpuc_measure_energy(const gpuc_comparison_desc *desc, const char *got, const char *want)
{
    gpuc_energy energy = GPUC_ZEROED;
    const size_t count = (size_t)desc->count;
    /* The squares of narrower types fit a double as they are. */
    if (desc->want.type >= GPUC_TYPE_DOUBLE) energy.scale = -1000;
    for (size_t i = 0; desc->want.type >= GPUC_TYPE_DOUBLE && i < count; i++) {
        const char *element = want + i * desc->want.size;
        uint16_t top; /* of a double: its sign and exponent */
        memcpy(&top, element + 6, sizeof top);
        if (desc->want.size == 8 && (top >> 4 & 0x7ff) - 1023 <= energy.scale) continue;
        const gpuc_exact value = gpuc_exact_from(desc->want.type, element);
        const gpuc_exact result = gpuc_exact_from(desc->got.type, got + i * desc->got.size);
        if (value.high && value.kind == GPUC_EXACT_FINITE && result.kind == GPUC_EXACT_FINITE)
            energy.scale = GPUC_MIN(GPUC_MAX(energy.scale, value.exponent), 1000);
    }
    for (size_t at = 0; at < count; at += GPUC_MOST_CONVERTED) {
        double sides[2][GPUC_MOST_CONVERTED];
        const size_t part = GPUC_MIN(count - at, (size_t)GPUC_MOST_CONVERTED);
        gpuc_convert(GPUC_TYPE_DOUBLE, sides[0], desc->got.type, got + at * desc->got.size, part);
        gpuc_convert(GPUC_TYPE_DOUBLE, sides[1], desc->want.type, want + at * desc->want.size, part);
        gpuc_add_energy(&energy, sides[0], sides[1], part, (int64_t)at);
    }
    return energy;
}

static gpuc_comparison_result gpuc_compare_each(const gpuc_comparison_desc *desc, const void *got,
                                                const void *want, gpuc_text *report)
{
    gpuc_comparison_desc whole = *desc;
    whole.all_got = got;
    whole.all_want = want;
    gpuc_comparison *comparison = gpuc_comparison_begin(&whole, report);
    gpuc_comparison_feed(comparison, got, want, (size_t)desc->count);
    return gpuc_comparison_end(comparison, report);
}

static void gpuc_tell_element(gpuc_text *report, const gpuc_comparison_desc *desc, const char *got,
                              const char *want, int64_t index)
{
    gpuc_put_index(report, desc->columns, index);
    gpuc_text_put(report, ": got ");
    gpuc_number_spell(report, desc->got.type, got + (size_t)index * desc->got.size);
    gpuc_text_put(report, ", want ");
    gpuc_number_spell(report, desc->want.type, want + (size_t)index * desc->want.size);
}

/* Whether over an eighth of a sample is far below the allowed error, as beside a mask of -1e9. */
static bool gpuc_many_are_dwarfed(const gpuc_comparison_desc *desc, const char *want, double allowed)
{
    const int64_t stride = desc->count / 256 | 1;
    int64_t dwarfed = 0;
    for (int64_t i = 0; i < desc->count; i += stride) {
        const gpuc_exact value = gpuc_exact_from(desc->want.type, want + (size_t)i * desc->want.size);
        if (!value.high || value.kind != GPUC_EXACT_FINITE) continue;
        const double number = gpuc_exact_to_double(&value, GPUC_ROUND_NEAREST);
        dwarfed += (value.negative ? -number : number) < allowed / 64;
    }
    return 8 * dwarfed * stride > desc->count;
}

static gpuc_comparison_result gpuc_compare_nmse(const gpuc_comparison_desc *desc, const char *got,
                                                const char *want, gpuc_text *report)
{
    const gpuc_energy energy = gpuc_measure_energy(desc, got, want);
    const double allowed = GPUC_MIN(desc->tolerance.rel, 1e200), root = gpuc_root(allowed);
    const volatile double mean_square = energy.signal / (double)GPUC_MAX(energy.count, 1);
    const volatile double usual_error = root * gpuc_root(mean_square);
    gpuc_comparison_desc capped = *desc;
    capped.tolerance =
        gpuc_close(gpuc_three_digits((double)GPUC_NMSE_CAP * root),
                   gpuc_three_digits(gpuc_scale_by((double)GPUC_NMSE_CAP * usual_error, energy.scale)));
    gpuc_comparison_result result = gpuc_compare_each(&capped, got, want, report);

    const bool over = energy.noise > allowed * energy.signal;
    /* Under the cap, a zero is still no rounding error if 64 other results are all far more accurate. */
    const bool hole =
        energy.not_zero >= 64 && energy.hole > 4 * energy.worst && 64 * energy.hole > usual_error;
    if (result.unwritten || result.unexpected_nans) return result;
    if (result.mismatches) {
        gpuc_text_put(report, "\nthat is gpuc_nmse's cap on each element; the mean square error is ");
    } else if (over || hole) {
        gpuc_text_printf(report, "%s: %s %s\nthe mean square error is ", desc->got_name,
                         hole ? "a result is zero, and far further than any other from"
                              : "too far in all from",
                         desc->want_name);
    } else {
        result.many_are_dwarfed = gpuc_many_are_dwarfed(desc, want, capped.tolerance.abs);
        return result;
    }
    gpuc_text_real(report, energy.noise > 0 ? (long double)(energy.noise / energy.signal) : 0, 3);
    gpuc_text_put(report, " of the signal's (allowed: ");
    gpuc_text_real(report, (long double)desc->tolerance.rel, 6);
    gpuc_text_put(report, ")");
    const double worst = GPUC_MAX(energy.worst, energy.hole);
    if (100 * energy.noise < energy.signal &&
        worst * worst * (double)GPUC_MAX(energy.count, 128) < 64 * energy.noise)
        gpuc_text_put(report,
                      "\nthe errors are small and spread evenly: suspect a loss of precision, or a bias");
    result.is_scrambled &= 1000 * energy.noise > energy.signal;
    if (result.mismatches) return result;
    gpuc_text_put(report, "\nworst at ");
    gpuc_tell_element(report, desc, got, want, energy.hole > energy.worst ? energy.hole_at : energy.worst_at);
    result.mismatches = 1;
    return result;
}

gpuc_comparison_result gpuc_compare_whole(const gpuc_comparison_desc *desc, const void *got, const void *want,
                                          gpuc_text *report)
{
    if (desc->tolerance.kind != GPUC_WITHIN_NMSE) return gpuc_compare_each(desc, got, want, report);
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    const gpuc_comparison_result result =
        gpuc_compare_nmse(desc, (const char *)got, (const char *)want, report);
    gpuc_os_restore_float_mode(mode);
    return result;
}
