/* Turns a failed comparison into an arg_out. The format rounds expected values to the buffer's type, and has
 * one tolerance for all elements. That tolerance must pass every result that the test's own passes, and still
 * fail the result that was seen. */
#include "src/os/float_mode.h"
#include "src/parts/capture/recording.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"
#include "src/verify/rule.h"
#include "src/verify/whole.h"

#include <string.h>

gpuc_type gpuc_bits_type(size_t size)
{
    return size % 2 ? GPUC_TYPE_U8 : size % 4 ? GPUC_TYPE_U16 : size % 8 ? GPUC_TYPE_U32 : GPUC_TYPE_U64;
}

static bool gpuc_is_nan_at(gpuc_type type, const void *element)
{
    return gpuc_type_is_real(type) && gpuc_exact_from(type, element).kind == GPUC_EXACT_NAN;
}

void gpuc_expect_as_left(gpuc_recorded_argument *argument)
{
    const gpuc_storage *storage = argument->span->storage;
    const size_t size = storage->element.size, pitch = (size_t)storage->pitch * size;
    const size_t row = (size_t)storage->columns * size;
    gpuc_text_truncate(&argument->want, 0);
    gpuc_text_append(&argument->want, argument->after.data, argument->after.size);
    for (size_t at = row; !storage->loose_padding && at < storage->bytes; at += pitch)
        memcpy(argument->want.data + at, argument->before.data + at, pitch - row);
    argument->lane = gpuc_bits_type(size);
    argument->tolerance = gpuc_equal();
    argument->unfilled = false;
}

static double gpuc_magnitude_of(const gpuc_exact *value)
{
    const double number = gpuc_exact_to_double(value, GPUC_ROUND_NEAREST);
    return value->negative ? -number : number;
}

static double gpuc_ulp_at(const gpuc_rule *rule, const gpuc_exact *value)
{
    const gpuc_exact ulp = gpuc_exact_scaled(false, 1, gpuc_ulp_scale(rule, value));
    return gpuc_magnitude_of(&ulp);
}

#define GPUC_NO_CODES 0x1p15

/* The most that a result which passes can be from its rounded expected value. */
typedef struct {
    double distance, steps; /* as a difference, and in ulp */
    double codes;           /* how far its bits can be, as an integer; GPUC_NO_CODES if that would not do */
} gpuc_margin;

static void gpuc_widen_margin(gpuc_margin *margin, const gpuc_rule *rule, const gpuc_rule *piglits,
                              const void *want, const void *rounded)
{
    const gpuc_exact ought = gpuc_exact_from(rule->want.type, want),
                     nearest = gpuc_exact_from(rule->got.type, rounded);
    if (nearest.kind != GPUC_EXACT_FINITE) return;
    const gpuc_exact gap = gpuc_exact_difference(&ought, &nearest);
    const double distance =
        gpuc_magnitude_of(&rule->ulp) * gpuc_ulp_at(rule, &ought) + gpuc_magnitude_of(&rule->abs) +
        gpuc_magnitude_of(&rule->rel) * gpuc_magnitude_of(&ought) + gpuc_magnitude_of(&gap);
    const double step = gpuc_ulp_at(piglits, &nearest), least = gpuc_magnitude_of(&nearest) - distance;
    const gpuc_exact lowest = gpuc_exact_from(GPUC_TYPE_DOUBLE, &least);
    /* Below the next lower power of two the steps are finer, so a result may lie between two of these. */
    const double finest = gpuc_ulp_at(piglits, &lowest);
    const double steps = distance / step + (lowest.negative || finest < step ? 0.5 : 0);
    const double codes = least > 0 ? distance / finest : GPUC_NO_CODES;
    margin->codes = GPUC_MAX(margin->codes, codes);
    margin->distance = GPUC_MAX(margin->distance, distance);
    margin->steps = GPUC_MAX(margin->steps, steps);
}

static bool gpuc_make_piglits_rule(gpuc_rule *rule, gpuc_type lane, gpuc_tolerance tolerance)
{
    const gpuc_element element = {lane, gpuc_type_size(lane)};
    tolerance.ulp_away_from_zero = true;
    return gpuc_rule_make(rule, element, element, &tolerance, NULL);
}

/* Rounds an expected value. If the result is wrong by less than half an ulp more than is allowed, it rounds
 * away from the result, which would otherwise come to pass. */
static void gpuc_round_real(const gpuc_rule *rule, const void *result, const void *want, void *to)
{
    const gpuc_exact is = gpuc_exact_from(rule->got.type, result),
                     ought = gpuc_exact_from(rule->want.type, want);
    gpuc_rounding rounding = GPUC_ROUND_NEAREST;
    if (rule->kind == GPUC_WITHIN_ULP && !gpuc_rule_accepts(rule, result, want) &&
        gpuc_rule_error(rule, result, want) < gpuc_magnitude_of(&rule->ulp) + 0.5)
        rounding = gpuc_exact_difference(&is, &ought).negative ? GPUC_ROUND_UP : GPUC_ROUND_DOWN;
    const uint64_t bits = gpuc_exact_to_real(&ought, rule->got.type, rounding);
    memcpy(to, &bits, rule->got.size);
}

/* Rounds the check's expected values into the argument's `want`, and widens the margin to suit each. */
static const char *gpuc_round_expected(gpuc_recorded_argument *argument, const gpuc_readback *readback,
                                       bool unwritten, gpuc_margin *margin)
{
    const gpuc_element got = readback->desc.got, from = readback->desc.want;
    const gpuc_poison poison = gpuc_poison_of(from, readback->desc.flipped);
    gpuc_rule rule, piglits;
    gpuc_rule_make(&rule, got, from, &readback->tolerance,
                   NULL); /* this cannot fail, since the check made it too */
    gpuc_make_piglits_rule(&piglits, got.type, gpuc_equal());
    for (int64_t i = 0; i < readback->span->count; i++) {
        const size_t at = gpuc_offset_of(readback->span->storage, readback->span->first + i);
        const char *want = readback->kept[1] + (size_t)i * from.size, *result = argument->after.data + at;
        char *to = argument->want.data + at;
        if (unwritten && readback->desc.want_was_poisoned &&
            (gpuc_load_bits(want, from.size) & poison.mask) == poison.bits)
            return "the expected values were never written";
        if (got.type == from.type) {
            memcpy(to, want, got.size);
        } else if (gpuc_type_is_real(got.type)) {
            gpuc_round_real(&rule, result, want, to);
        } else {
            const gpuc_exact value = gpuc_exact_from(from.type, want);
            uint64_t bits;
            if (!gpuc_exact_to_integer(&value, got.type, GPUC_ROUND_NEAREST, &bits))
                return "an expected value does not fit the buffer's type";
            memcpy(to, &bits, got.size);
        }
        if (gpuc_is_nan_at(got.type, to)) margin->codes = GPUC_NO_CODES;
        if (rule.kind > GPUC_WITHIN_BITS)
            gpuc_widen_margin(margin, &rule, &piglits, want, to);
        else if (got.size < sizeof(float) && gpuc_rule_accepts(&rule, result, want))
            memcpy(to, result, got.size); /* as bits, a zero of the other sign would fail */
    }
    return NULL;
}

/* An element that holds poison fails any check, so those that the test did not check start as a plain NaN. */
static void gpuc_unpoison_unchecked(gpuc_recorded_argument *argument, const gpuc_span *checked)
{
    const gpuc_element element = checked->element;
    const size_t first = gpuc_offset_of(checked->storage, checked->first);
    const size_t end = gpuc_offset_of(checked->storage, checked->first + checked->count);
    const uint64_t nan = UINT64_MAX >> (65 - 8 * element.size);
    for (size_t at = argument->start; at < argument->start + argument->bytes; at += element.size)
        if ((at < first || at >= end) && gpuc_is_nan_at(element.type, argument->before.data + at))
            memcpy(argument->before.data + at, &nan, element.size);
}

/* Whether the launch fails the arg_out under this tolerance. If so, the argument takes the tolerance. */
static bool gpuc_fails_with(gpuc_recording *recording, gpuc_recorded_argument *argument,
                            gpuc_tolerance tolerance)
{
    gpuc_rule rule;
    if (!gpuc_make_piglits_rule(&rule, argument->lane, tolerance)) return false;
    const size_t size = rule.got.size;
    const bool real = gpuc_type_is_real(argument->lane);
    const uint64_t largest = real ? gpuc_infinity_bits(gpuc_format_of(argument->lane)) - 1 : 0;
    bool fails = false, piglit_fails = false;
    for (size_t at = argument->start; !piglit_fails && at < argument->start + argument->bytes; at += size) {
        const char *want = argument->want.data + at;
        if (gpuc_rule_accepts(&rule, argument->after.data + at, want)) continue;
        fails = true;
        piglit_fails = !real || (gpuc_load_bits(want, size) & UINT64_MAX >> (65 - 8 * size)) < largest;
    }
    if (!fails) return false;
    argument->tolerance = tolerance;
    if (!piglit_fails)
        recording->beyond_piglit = "piglit accepts too much for a NaN, an infinity or the largest number";
    if (real && tolerance.kind == GPUC_WITHIN_ABS)
        recording->beyond_piglit = "piglit misreads an absolute tolerance";
    if (argument->lane == GPUC_TYPE_HALF) recording->beyond_piglit = "piglit misreads half";
    return true;
}

static bool gpuc_holds_only_poison(const gpuc_recorded_argument *argument, bool flipped)
{
    const char *first = argument->before.data + argument->start;
    const gpuc_element element = argument->span->element;
    return gpuc_load_bits(first, element.size) == gpuc_poison_of(element, flipped).untouched &&
           memcmp(first, first + element.size, argument->bytes - element.size) == 0;
}

static const char *gpuc_choose_tolerance(gpuc_recording *recording, gpuc_recorded_argument *argument,
                                         const gpuc_readback *readback, bool unwritten, gpuc_margin margin)
{
    const bool real = gpuc_type_is_real(argument->lane);
    /* From these counts of ulp up, the format accepts any finite result. */
    const bool countable = !real || margin.steps < (argument->lane == GPUC_TYPE_DOUBLE ? 0x1p53 : 0x1p24);
    const double whole = (double)(int64_t)GPUC_MIN(real ? margin.steps : margin.distance, 0x1p62);
    const gpuc_tolerance best = !countable  ? gpuc_abs(margin.distance)
                                : whole < 1 ? gpuc_equal()
                                : real      ? gpuc_ulp(whole)
                                            : gpuc_abs(whole);
    if (gpuc_fails_with(recording, argument, best) ||
        (best.kind == GPUC_WITHIN_ULP && gpuc_fails_with(recording, argument, gpuc_abs(margin.distance))))
        return NULL;

    const size_t end = argument->start + argument->bytes;
    const gpuc_text *before = &argument->before, *after = &argument->after;
    argument->tolerance = best;
    if (unwritten && gpuc_holds_only_poison(argument, readback->desc.flipped)) {
        argument->unfilled = true;
        recording->beyond_piglit = "piglit has no poison";
        return NULL;
    }
    size_t slices = 0;
    for (size_t i = 0; i < recording->count; i++)
        slices +=
            recording->arguments[i].span && recording->arguments[i].span->storage == argument->span->storage;
    if (slices == 1 && (memcmp(before->data, after->data, argument->start) != 0 ||
                        memcmp(before->data + end, after->data + end, after->size - end) != 0)) {
        recording->beyond_piglit = "the kernel wrote outside a slice, and piglit has no guards";
        return NULL;
    }
    return end - argument->start < after->size && readback->span->count > argument->span->count
               ? "the wrong elements may lie outside the slice that the last launch was given"
               : "no tolerance of the format fails this result and passes all right ones";
}

/* Reals narrower than float are written as bits if possible: piglit misreads half, and lacks the others. */
static const char *gpuc_choose_lane(gpuc_recording *recording, gpuc_recorded_argument *argument,
                                    const gpuc_readback *readback, bool unwritten, gpuc_margin margin)
{
    const gpuc_type type = readback->desc.got.type;
    const bool narrow = gpuc_type_is_real(type) && type < GPUC_TYPE_FLOAT;
    const bool exact = type == GPUC_TYPE_BYTES || readback->tolerance.kind == GPUC_WITHIN_BITS;
    const char *obstacle = "the format lacks this type, and its bits cannot stand for it";
    if (exact || (narrow && margin.codes < GPUC_NO_CODES)) {
        const gpuc_margin in_bits = {exact ? 0 : margin.codes, 0, 0};
        obstacle = gpuc_choose_tolerance(recording, argument, readback, unwritten, in_bits);
    }
    if (!obstacle || exact || (narrow && type != GPUC_TYPE_HALF)) return obstacle;
    argument->lane = type;
    return gpuc_choose_tolerance(recording, argument, readback, unwritten, margin);
}

const char *gpuc_expect_as_checked(gpuc_recording *recording, gpuc_recorded_argument *argument,
                                   const gpuc_readback *readback, bool unwritten)
{
    if (GPUC_NEEDS_WHOLE(readback->tolerance)) return "the format has no such tolerance";
    gpuc_expect_as_left(argument);
    gpuc_margin margin = {0, 0, 0};
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    const char *obstacle = gpuc_round_expected(argument, readback, unwritten, &margin);
    if (!obstacle) obstacle = gpuc_choose_lane(recording, argument, readback, unwritten, margin);
    if (!obstacle && gpuc_type_is_real(argument->lane)) gpuc_unpoison_unchecked(argument, readback->span);
    gpuc_os_restore_float_mode(mode);
    return obstacle;
}
