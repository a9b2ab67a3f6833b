#include "src/verify/whole.h"
#include "src/os/float_mode.h"
#include "src/verify/findings.h"
#include "src/verify/number.h"
#include "src/verify/pairing.h"

#include <stdlib.h>
#include <string.h>

/* A binade is all the doubles with one exponent field. The last holds infinity and NaN. */
enum { GPUC_BINADES = 0x7ff, GPUC_EXPONENT_BIAS = 1023 };

/* Sums of squares over the pairs that are finite, and whose expected value lies below the binade `limit`.
 * Values are scaled by 2^-scale, so that no square overflows. */
typedef struct {
    int limit, scale;
    int64_t count, not_zero;
    double signal, noise; /* the squared expected values, and the squared errors */
    double worst, hole;   /* the largest error of a result that is not zero, and of one that is */
    int64_t worst_at, hole_at;

    double top;       /* about the largest expected value, not scaled */
    int64_t near_top; /* how many are within 1/32 of it in size */
    bool both_signs;  /* among those */
    struct {
        int64_t count; /* of expected values that are not zero */
        double noise;
    } binades[GPUC_BINADES];
} gpuc_energy;

#define GPUC_SIZE_OF(value) ((value) < 0 ? -(value) : (value))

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
        const int binade = (int)(want_bits << 1 >> 53);
        if (got_bits << 1 >> 53 == GPUC_BINADES || binade >= energy->limit) continue;
        is = got[i] * unit;
        ought = want[i] * unit;
        error = is > ought ? is - ought : ought - is;
        square = ought * ought;
        signal = signal + square;
        square = error * error;
        noise = noise + square;
        energy->binades[binade].count += want_bits << 1 != 0;
        energy->binades[binade].noise += square;
        const double size = GPUC_SIZE_OF(want[i]), top = GPUC_SIZE_OF(energy->top);
        if (!energy->near_top || size - top > top / 32) {
            energy->top = want[i];
            energy->near_top = 1;
            energy->both_signs = false;
        } else if (top - size <= top / 32) {
            energy->near_top++;
            energy->both_signs |= (want[i] < 0) != (energy->top < 0);
        }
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

static void gpuc_measure_energy(gpuc_energy *energy, const gpuc_comparison_desc *desc, const char *got,
                                const char *want, int limit, int least_scale)
{
    const size_t count = (size_t)desc->count;
    memset(energy, 0, sizeof *energy);
    energy->limit = limit;
    /* The squares of narrower types fit a double as they are. */
    if (desc->want.type >= GPUC_TYPE_DOUBLE) energy->scale = GPUC_MIN(GPUC_MAX(least_scale, -1000), 1000);
    for (size_t i = 0; desc->want.type >= GPUC_TYPE_DOUBLE && i < count; i++) {
        const char *element = want + i * desc->want.size;
        uint16_t top; /* of a double: its sign and exponent */
        memcpy(&top, element + 6, sizeof top);
        if (desc->want.size == 8 && (top >> 4 & 0x7ff) - GPUC_EXPONENT_BIAS <= energy->scale) continue;
        const gpuc_exact value = gpuc_exact_from(desc->want.type, element);
        const gpuc_exact result = gpuc_exact_from(desc->got.type, got + i * desc->got.size);
        if (value.high && value.kind == GPUC_EXACT_FINITE && result.kind == GPUC_EXACT_FINITE &&
            value.exponent + GPUC_EXPONENT_BIAS < limit)
            energy->scale = GPUC_MIN(GPUC_MAX(energy->scale, value.exponent), 1000);
    }
    for (size_t at = 0; at < count; at += GPUC_MOST_CONVERTED) {
        double sides[2][GPUC_MOST_CONVERTED];
        const size_t part = GPUC_MIN(count - at, (size_t)GPUC_MOST_CONVERTED);
        gpuc_convert(GPUC_TYPE_DOUBLE, sides[0], desc->got.type, got + at * desc->got.size, part);
        gpuc_convert(GPUC_TYPE_DOUBLE, sides[1], desc->want.type, want + at * desc->want.size, part);
        gpuc_add_energy(energy, sides[0], sides[1], part, (int64_t)at);
    }
}

/* The root mean square error that is allowed, scaled. */
static double gpuc_usual_error(const gpuc_energy *energy, double allowed)
{
    const volatile double mean_square = energy->signal / (double)GPUC_MAX(energy->count, 1);
    return gpuc_root(allowed) * gpuc_root(mean_square);
}

/* A zero whose error is under the cap still fails if 64 or more other results are all far more accurate. */
static bool gpuc_has_hole(const gpuc_energy *energy, double allowed)
{
    return energy->not_zero >= 64 && energy->hole > 4 * energy->worst &&
           64 * energy->hole > gpuc_usual_error(energy, allowed);
}

/* A gap is four binades, below the largest value, that hold at most 1/16 as many values as lie under them. */
typedef struct {
    int first;            /* binade; 0 if there is no gap */
    int depth;            /* binades from the largest value to the largest one below the gap */
    int64_t above, below; /* values from `first` on, and before it, that are not zero */
    double noise;         /* of those above */
} gpuc_gap;

static gpuc_gap gpuc_highest_gap(const gpuc_energy *energy)
{
    gpuc_gap gap = GPUC_ZEROED;
    int64_t inside = 0;
    for (int at = 0; at < energy->limit; at++)
        gap.below += energy->binades[at].count;
    for (int at = energy->limit - 1; at > 0 && !(gap.first && energy->binades[at].count); at--) {
        gap.depth += gap.above > 0;
        if (gap.first) continue;
        gap.below -= energy->binades[at].count;
        gap.above += energy->binades[at].count;
        gap.noise += energy->binades[at].noise;
        inside += energy->binades[at].count - (at + 4 < GPUC_BINADES ? energy->binades[at + 4].count : 0);
        if (gap.above > inside && 16 * inside <= gap.below && gap.above < energy->count) gap.first = at;
    }
    return gap;
}

/* Values this many binades below the largest, and zeros, may be all that cancellation has left. */
enum { GPUC_RESIDUE_DEPTH = 26 };

typedef enum { GPUC_NO_MASK, GPUC_MASK_OR_PEAKS, GPUC_MASK } gpuc_masking;

/* docs/comparison.md has these cases as a table. The bounds lie just inside the usual masks: -100, -1000, 1e4
 * and the largest half. */
static gpuc_masking gpuc_find_mask(const gpuc_energy *energy, const gpuc_gap *gap, gpuc_type type)
{
    const double top = energy->top;
    const bool several = energy->near_top >= 3;
    if (4 * energy->near_top < gap->above) return GPUC_NO_MASK;
    if (GPUC_SIZE_OF(top) >= 1e8 && (several || gap->depth >= 20)) return GPUC_MASK;
    if (several && 8 * energy->near_top >= energy->count && !energy->both_signs && gpuc_type_is_real(type) &&
        (top <= -96 || top >= 9600) && gap->depth < GPUC_RESIDUE_DEPTH)
        return GPUC_MASK;
    return top <= -9600 || (several && (top <= -960 || top >= 6e4)) ? GPUC_MASK_OR_PEAKS : GPUC_NO_MASK;
}

/* Values above a gap would hide the errors of those below it, so this measures the latter alone. It returns
 * false if there is no gap that matters. A kernel only stores a mask. But other large values may have
 * cancelled to give the small ones, as in a Fourier transform. So they raise `least_error`, which the small
 * ones are always allowed, to 16 times their own error or ulp, or to less if they may be a mask. */
static bool gpuc_measure_below_gap(gpuc_energy *energy, const gpuc_comparison_desc *desc, const char *got,
                                   const char *want, double *least_error)
{
    const double allowed = desc->tolerance.rel;
    const gpuc_gap gap = gpuc_highest_gap(energy);
    const gpuc_masking masking = gpuc_find_mask(energy, &gap, desc->got.type);
    const bool may_be_chance = gap.depth < 10 ? gap.below < 8 : !gap.below && masking == GPUC_NO_MASK;
    if (!gap.first || (masking != GPUC_MASK && may_be_chance)) return false;
    if (masking != GPUC_MASK) {
        gpuc_rule rule = GPUC_ZEROED;
        rule.got = desc->got;
        if (masking == GPUC_MASK_OR_PEAKS && gpuc_type_is_real(rule.got.type) && rule.got.size < 4)
            rule.got.type = GPUC_TYPE_FLOAT;
        const gpuc_exact top = gpuc_exact_from(GPUC_TYPE_DOUBLE, &energy->top);
        const double ulp = gpuc_scale_by(1, gpuc_ulp_scale(&rule, &top));
        const double error = gpuc_scale_by(gpuc_root(gap.noise / (double)gap.above), energy->scale);
        const double least = masking == GPUC_NO_MASK          ? 16 * GPUC_MAX(ulp, error)
                             : gap.depth < GPUC_RESIDUE_DEPTH ? ulp
                                                              : 16 * ulp;
        *least_error = GPUC_MAX(*least_error, least);
    }
    if (*least_error >= gpuc_scale_by(gpuc_usual_error(energy, allowed), energy->scale)) return false;
    gpuc_measure_energy(energy, desc, got, want, gap.first,
                        *least_error > 0 ? gpuc_exact_from(GPUC_TYPE_DOUBLE, least_error).exponent : -1000);
    const double least = gpuc_scale_by(*least_error, -energy->scale);
    energy->signal = GPUC_MAX(energy->signal, (double)energy->count * least * least / allowed);
    return true;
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
    gpuc_put_index(report, desc, index);
    gpuc_text_put(report, ": got ");
    gpuc_number_spell(report, desc->got.type, got + (size_t)index * desc->got.size);
    gpuc_text_put(report, ", want ");
    gpuc_number_spell(report, desc->want.type, want + (size_t)index * desc->want.size);
}

/* Whether over an eighth of a sample is far below the allowed error, as among values of every size. */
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
    const double allowed = desc->tolerance.rel, root = gpuc_root(allowed);
    double least_error = 0;
    bool over, hole;
    gpuc_energy energy;
    gpuc_measure_energy(&energy, desc, got, want, GPUC_BINADES, -1000);
    do {
        over = energy.noise > allowed * energy.signal;
        hole = gpuc_has_hole(&energy, allowed);
    } while (!over && !hole && gpuc_measure_below_gap(&energy, desc, got, want, &least_error));
    const volatile double usual_error = gpuc_usual_error(&energy, allowed);
    gpuc_comparison_desc capped = *desc;
    capped.tolerance =
        gpuc_close(gpuc_three_digits((double)GPUC_NMSE_CAP * root),
                   gpuc_three_digits(gpuc_scale_by((double)GPUC_NMSE_CAP * usual_error, energy.scale)));
    gpuc_comparison_result result = gpuc_compare_each(&capped, got, want, report);

    if (result.unwritten || result.unexpected_nans) return result;
    if (result.mismatches) {
        gpuc_text_put(report, "\nthat is gpuc_nmse's cap on each element; the mean square error is ");
    } else if (over || hole) {
        gpuc_text_printf(report, "%s: %s %s\nthe mean square error is ", desc->got_name,
                         hole ? "a result is zero, and far further than any other from"
                              : "too far in all from",
                         desc->want_name);
    } else {
        if (gpuc_many_are_dwarfed(desc, want, capped.tolerance.abs))
            result.note = "many expected values are so small beside the largest that gpuc_nmse does not "
                          "check them: add a check with gpuc_close";
        return result;
    }
    gpuc_text_real(report, energy.noise > 0 ? (long double)(energy.noise / energy.signal) : 0, 3);
    gpuc_text_put(report, " of the signal's (allowed: ");
    gpuc_text_real(report, (long double)desc->tolerance.rel, 6);
    gpuc_text_put(report, ")");
    if (energy.limit < GPUC_BINADES)
        gpuc_text_printf(report, ", among the %lld elements that a mask or other large values would hide",
                         (long long)energy.count);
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
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    gpuc_comparison_result result = GPUC_ZEROED;
    void *paired = NULL;
    if (desc->tolerance.any_order) want = paired = gpuc_pair_up(desc, (const char *)got, (const char *)want);
    if (!want) {
        gpuc_text_printf(report, "there is no host memory to sort %s and its expected values",
                         desc->got_name);
        result.mismatches = desc->count;
    } else if (desc->tolerance.kind == GPUC_WITHIN_NMSE) {
        result = gpuc_compare_nmse(desc, (const char *)got, (const char *)want, report);
    } else {
        result = gpuc_compare_each(desc, got, want, report);
    }
    free(paired);
    gpuc_os_restore_float_mode(mode);
    return result;
}
