/* Makes cases and judges them with MPFR, from the manual's words. It shares no code with the comparator. */
#include <stdint.h>
#include <stdio.h>

#include "tests/programs/oracle/cases.h"

#include <float.h>
#include <math.h>
#include <mpfr.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t size;
    bool is_signed;
    long precision, least_exponent, most_exponent; /* of a normal number's leading digit */
} layout;

static const layout layouts[] = {
    {0, false, 0, 0, 0},
    {1, true, 0, 0, 0},
    {1, false, 0, 0, 0},
    {2, true, 0, 0, 0},
    {2, false, 0, 0, 0},
    {4, true, 0, 0, 0},
    {4, false, 0, 0, 0},
    {8, true, 0, 0, 0},
    {8, false, 0, 0, 0},
    {2, true, 11, -14, 15},
    {2, true, 8, -126, 127},
    {1, true, 4, -6, 8},
    {1, true, 3, -14, 15},
    {4, true, 24, -126, 127},
    {8, true, 53, -1022, 1023},
    {sizeof(long double), true, LDBL_MANT_DIG, LDBL_MIN_EXP - 1, LDBL_MAX_EXP - 1},
};

static mpfr_t got_value, want_value, rounded, distance, allowed, spare;
static mpfr_t half_values[0x7c01];
static uint64_t seed = 20240607;

static uint64_t draw(void)
{
    seed ^= seed << 13;
    seed ^= seed >> 7;
    seed ^= seed << 17;
    return seed;
}

static uint64_t bits_of(const layout *type, const void *element)
{
    uint64_t bits = 0;
    memcpy(&bits, element, type->size < 8 ? type->size : 8);
    return bits;
}

/* E4M3 ends at 448. Its one NaN is also what it overflows to. */
static bool lacks_infinity(const layout *type)
{
    return type->precision == 4;
}

static void load_byte(mpfr_t value, const layout *type, unsigned bits)
{
    const unsigned steps = 1U << (type->precision - 1), field = (bits & 0x7f) / steps;
    mpfr_set_ui_2exp(value, field ? steps + bits % steps : 2 * (bits % steps),
                     (long)field + type->least_exponent - type->precision, MPFR_RNDN);
    if (!lacks_infinity(type) && field == 31) mpfr_set_inf(value, 1);
    mpfr_setsign(value, value, (int)(bits >> 7), MPFR_RNDN);
    if ((bits & 0x7f) > (lacks_infinity(type) ? 0x7e : 0x7c)) mpfr_set_nan(value);
}

static uint64_t byte_bits(const layout *type, const mpfr_t value)
{
    for (unsigned bits = 0; bits < 0x7f; bits++) {
        load_byte(spare, type, bits);
        if (!mpfr_nan_p(value) && !mpfr_nan_p(spare) && mpfr_cmpabs(spare, value) == 0)
            return bits | (mpfr_signbit(value) ? 0x80U : 0);
    }
    return mpfr_signbit(value) ? 0xff : 0x7f;
}

static void load(mpfr_t value, const layout *type, const void *element)
{
    const uint64_t bits = bits_of(type, element);
    const unsigned unused = type->size < 8 ? 64 - 8 * (unsigned)type->size : 0;
    if (!type->precision && type->is_signed) {
        mpfr_set_sj(value, (int64_t)(bits << unused) >> unused, MPFR_RNDN);
    } else if (!type->precision) {
        mpfr_set_uj(value, bits, MPFR_RNDN);
    } else if (type->size == 1) {
        load_byte(value, type, (unsigned)bits);
    } else if (type->precision == 11) {
        if ((bits & 0x7fff) > 0x7c00)
            mpfr_set_nan(value);
        else
            mpfr_setsign(value, half_values[bits & 0x7fff], (int)(bits >> 15), MPFR_RNDN);
    } else if (type->size <= 4) {
        const uint32_t wide = (uint32_t)(type->size == 2 ? bits << 16 : bits);
        float single;
        memcpy(&single, &wide, sizeof single);
        mpfr_set_flt(value, single, MPFR_RNDN);
    } else if (type->size == 8) {
        double twice;
        memcpy(&twice, element, sizeof twice);
        mpfr_set_d(value, twice, MPFR_RNDN);
    } else {
        long double extended;
        memcpy(&extended, element, sizeof extended);
        mpfr_set_ld(value, extended, MPFR_RNDN);
    }
}

/* Leaves in `rounded` the nearby value of a real type. */
static void round_to(const layout *type, const mpfr_t value, mpfr_rnd_t direction)
{
    const mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    mpfr_set_prec(rounded, type->precision);
    int side = mpfr_set(rounded, value, direction);
    mpfr_set_emin(type->least_exponent - type->precision + 2);
    mpfr_set_emax(type->most_exponent + 1);
    side = mpfr_check_range(rounded, side, direction);
    mpfr_subnormalize(rounded, side, direction);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
}

static uint64_t half_bits(const mpfr_t value)
{
    if (mpfr_nan_p(value)) return 0x7e00;
    unsigned low = 0;
    for (unsigned step = 0x4000; step; step /= 2)
        if (low + step <= 0x7c00 && mpfr_cmpabs(half_values[low + step], value) <= 0) low += step;
    return low | (mpfr_signbit(value) ? 0x8000U : 0);
}

/* Returns whether the type holds it: a real always does, and an integer must hold its whole part. */
static bool store(const layout *type, void *element, const mpfr_t value)
{
    uint64_t bits = 0;
    bool holds = true;
    if (!type->precision) {
        const long digits = 8 * (long)type->size - type->is_signed;
        mpfr_trunc(spare, value);
        holds = mpfr_number_p(spare) && mpfr_cmp_ui_2exp(spare, 1, digits) < 0 &&
                mpfr_cmp_si_2exp(spare, -(long)type->is_signed, digits) >= 0;
        bits = mpfr_signbit(spare) ? (uint64_t)mpfr_get_sj(spare, MPFR_RNDZ) : mpfr_get_uj(spare, MPFR_RNDZ);
    } else if (type->size > 8) {
        const long double extended = mpfr_get_ld(value, MPFR_RNDN);
        memcpy(element, &extended, sizeof extended);
        return true;
    } else {
        round_to(type, value, MPFR_RNDN);
        const float single = mpfr_get_flt(rounded, MPFR_RNDN);
        const double twice = mpfr_get_d(rounded, MPFR_RNDN);
        memcpy(&bits, type->size == 8 ? (const void *)&twice : (const void *)&single,
               type->size == 8 ? 8 : 4);
        if (type->size == 1) bits = byte_bits(type, rounded);
        if (type->size == 2) bits = type->precision == 11 ? half_bits(rounded) : bits >> 16;
    }
    memcpy(element, &bits, type->size);
    return holds;
}

/* The gap between the two finite values that enclose the expected one, or failing that are nearest it. */
static void set_ulp(mpfr_t ulp, const layout *type, bool away_from_zero)
{
    mpfr_set_ui(ulp, 1, MPFR_RNDN);
    if (!type->precision) return;
    mpfr_abs(spare, want_value, MPFR_RNDN);
    if (away_from_zero) mpfr_nextabove(spare);
    round_to(type, spare, MPFR_RNDU);
    /* `rounded` is now the upper of the two, so the gap is the one below it. */
    mpfr_set_ui_2exp(ulp, 1, type->least_exponent, MPFR_RNDN);
    if (mpfr_inf_p(rounded)) {
        mpfr_set_ui_2exp(ulp, 1, type->most_exponent, MPFR_RNDN);
    } else if (mpfr_greater_p(rounded, ulp)) {
        mpfr_nextbelow(rounded);
        mpfr_set_ui_2exp(ulp, 1, mpfr_get_exp(rounded) - 1, MPFR_RNDN);
    }
    mpfr_div_2si(ulp, ulp, type->precision - 1, MPFR_RNDN);
}

static void set_allowed(const heading *batch)
{
    const gpuc_tolerance *tolerance = &batch->tolerance;
    if (tolerance->kind == GPUC_WITHIN_ULP) {
        set_ulp(allowed, &layouts[batch->got.type], tolerance->ulp_away_from_zero);
        mpfr_mul_d(allowed, allowed, tolerance->ulp, MPFR_RNDN);
        return;
    }
    mpfr_abs(allowed, want_value, MPFR_RNDN);
    if (!mpfr_zero_p(allowed)) mpfr_mul_d(allowed, allowed, tolerance->rel, MPFR_RNDN);
    if (mpfr_add_d(allowed, allowed, tolerance->abs, MPFR_RNDN)) abort();
}

static bool passes(const heading *batch, const void *got, const void *want, bool converts)
{
    const layout *type = &layouts[batch->got.type];
    const gpuc_tolerance_kind kind = batch->tolerance.kind;
    if (!converts) return false;
    if (kind == GPUC_WITHIN_BITS && batch->got.type == batch->want.type)
        return !memcmp(got, want, type->size);
    if (lacks_infinity(type) && mpfr_nan_p(got_value) && mpfr_number_p(want_value))
        return mpfr_cmpabs_ui(want_value, 464) > 0;
    if (lacks_infinity(type) && mpfr_nan_p(got_value)) return true;
    if (mpfr_nan_p(got_value) || mpfr_nan_p(want_value))
        return mpfr_nan_p(got_value) && mpfr_nan_p(want_value);
    if (type->precision && (kind == GPUC_WITHIN_EQUAL || kind == GPUC_WITHIN_BITS || mpfr_inf_p(got_value))) {
        round_to(type, want_value, MPFR_RNDN);
        return mpfr_equal_p(got_value, rounded) &&
               (kind != GPUC_WITHIN_BITS || !mpfr_signbit(got_value) == !mpfr_signbit(rounded));
    }
    if (mpfr_inf_p(want_value)) return false;
    set_allowed(batch);
    /* Each rounding, of which there is none unless the operands are worlds apart, keeps the order. */
    mpfr_sub(distance, got_value, want_value, MPFR_RNDA);
    return mpfr_cmpabs(distance, allowed) <= 0;
}

static unsigned char gots[MOST_IN_BATCH * 8], wants[MOST_IN_BATCH * 16], converted[MOST_IN_BATCH * 8];
static unsigned char facts[MOST_IN_BATCH];

static void write_batch(const heading *batch)
{
    const layout *got_type = &layouts[batch->got.type], *want_type = &layouts[batch->want.type];
    for (size_t i = 0; i < batch->count; i++) {
        unsigned char *got = gots + i * got_type->size, *want = wants + i * want_type->size;
        load(got_value, got_type, got);
        load(want_value, want_type, want);
        /* MPFR has no payloads, so NaNs of different types are not put to gpuc_bits. */
        if (batch->tolerance.kind == GPUC_WITHIN_BITS && got_type != want_type && mpfr_nan_p(got_value)) {
            memset(got, 0, got_type->size);
            mpfr_set_zero(got_value, 1);
        }
        const bool converts = store(got_type, converted + i * got_type->size, want_value);
        facts[i] =
            (unsigned char)(converts * FACT_CONVERTS | passes(batch, got, want, converts) * FACT_PASSES);
    }
    fwrite(batch, sizeof *batch, 1, stdout);
    fwrite(gots, got_type->size, batch->count, stdout);
    fwrite(wants, want_type->size, batch->count, stdout);
    fwrite(converted, got_type->size, batch->count, stdout);
    fwrite(facts, 1, batch->count, stdout);
}

/* Moves by a few units in the last place. */
static void nudge(const layout *type, void *element, int64_t steps)
{
    uint64_t bits = bits_of(type, element);
    const uint64_t moved = bits + (uint64_t)steps;
    /* An x87 number has no meaning if its leading digit changes alone. */
    if (type->size <= 8 || (bits >> 63 && moved >> 63)) bits = moved;
    memcpy(element, &bits, type->size < 8 ? type->size : 8);
}

static int64_t small_step(void)
{
    return draw() % 2 ? 0 : (int64_t)(draw() % 5) - 2;
}

/* Leaves in `want_value` an ordinary number, or one at an edge of some type. */
static void choose_value(const layout *type, bool tame)
{
    const layout *edge = draw() % 2 ? type : &layouts[1 + draw() % GPUC_TYPE_LONG_DOUBLE];
    const long digits = edge->precision ? edge->precision : 8 * (long)edge->size - edge->is_signed;
    const long top = edge->precision ? edge->most_exponent + 1 : digits;
    const long bottom = edge->precision ? edge->least_exponent - digits : 0;
    mpfr_set_uj_2exp(want_value, draw(), -64, MPFR_RNDN);
    switch (draw() % (tame ? 4 : 11)) {
    case 0: mpfr_mul_2si(want_value, want_value, (long)(draw() % 16), MPFR_RNDN); break;
    case 1: mpfr_set_ui_2exp(want_value, draw() % 1024, -(long)(draw() % 3), MPFR_RNDN); break;
    case 2: mpfr_set_ui_2exp(want_value, 1, (long)(draw() % 34), MPFR_RNDN); break;
    case 3: mpfr_set_zero(want_value, 1); break;
    case 4:
        mpfr_mul_2si(want_value, want_value, bottom + (long)(draw() % (uint64_t)(top - bottom + 2)),
                     MPFR_RNDN);
        break;
    case 5: mpfr_set_ui_2exp(want_value, draw() % 8, bottom, MPFR_RNDN); break;
    case 6: mpfr_set_ui_2exp(want_value, 1, edge->least_exponent + (long)(draw() % 3), MPFR_RNDN); break;
    case 7: /* the largest value, and the tie above it */
        mpfr_set_ui_2exp(spare, draw() % 3, top - digits - 1, MPFR_RNDN);
        mpfr_set_ui_2exp(want_value, 1, top, MPFR_RNDN);
        mpfr_sub(want_value, want_value, spare, MPFR_RNDN);
        break;
    case 8: /* halfway between two values */
        mpfr_set_uj_2exp(want_value, draw() >> (digits < 63 ? 63 - digits : 0) | 1, (long)(draw() % 40) - 30,
                         MPFR_RNDN);
        break;
    case 9: mpfr_set_inf(want_value, 1); break;
    default: mpfr_set_nan(want_value); break;
    }
    if (draw() % (type->is_signed ? 2 : 16) == 0) mpfr_neg(want_value, want_value, MPFR_RNDN);
}

/* A result at the expected value, at the very end of the tolerance, or anywhere. */
static void choose_result(const heading *batch, void *got, const void *want, bool tame)
{
    const layout *type = &layouts[batch->got.type];
    const uint64_t way = draw() % 8;
    load(want_value, &layouts[batch->want.type], want);
    if (way == 0) choose_value(type, tame);
    mpfr_set(got_value, want_value, MPFR_RNDN);
    if (way > 2 && mpfr_number_p(want_value)) {
        set_allowed(batch);
        (draw() % 2 ? mpfr_add : mpfr_sub)(got_value, want_value, allowed, MPFR_RNDN);
    }
    store(type, got, got_value);
    nudge(type, got, small_step());
}

static const gpuc_tolerance tolerances[] = {
    {.kind = GPUC_WITHIN_EQUAL},
    {.kind = GPUC_WITHIN_BITS},
    {.kind = GPUC_WITHIN_ULP, .ulp = 1},
    {.kind = GPUC_WITHIN_REL, .rel = 1e-3},
    {.kind = GPUC_WITHIN_ABS, .abs = 1},
    {.kind = GPUC_WITHIN_CLOSE, .rel = 1e-2, .abs = 1e-6},
    {.kind = GPUC_WITHIN_ULP},
    {.kind = GPUC_WITHIN_ULP, .ulp = 0.5},
    {.kind = GPUC_WITHIN_ULP, .ulp = 2.7},
    {.kind = GPUC_WITHIN_ULP, .ulp = 16777216},
    {.kind = GPUC_WITHIN_ULP, .ulp = 1e300},
    {.kind = GPUC_WITHIN_ABS},
    {.kind = GPUC_WITHIN_ABS, .abs = 0.1},
    {.kind = GPUC_WITHIN_ABS, .abs = 200},
    {.kind = GPUC_WITHIN_ABS, .abs = 0x1p63},
    {.kind = GPUC_WITHIN_ABS, .abs = 3e-45},
    {.kind = GPUC_WITHIN_ABS, .abs = 1e-323},
    {.kind = GPUC_WITHIN_ABS, .abs = 5e38},
    {.kind = GPUC_WITHIN_ABS, .abs = HUGE_VAL},
    {.kind = GPUC_WITHIN_REL, .rel = 0.25},
    {.kind = GPUC_WITHIN_REL, .rel = 2},
    {.kind = GPUC_WITHIN_REL, .rel = 1e-15},
    {.kind = GPUC_WITHIN_REL, .rel = 1e60},
    {.kind = GPUC_WITHIN_REL, .rel = HUGE_VAL},
    {.kind = GPUC_WITHIN_CLOSE, .rel = 0.5, .abs = 1},
    {.kind = GPUC_WITHIN_CLOSE, .rel = 0.7, .abs = 2e-45},
    {.kind = GPUC_WITHIN_CLOSE, .rel = 1e-300, .abs = 1},
    {.kind = GPUC_WITHIN_CLOSE, .rel = 0.125, .abs = 1e-300},
    {.kind = GPUC_WITHIN_ULP, .ulp_away_from_zero = true, .ulp = 1},
};

static heading make_heading(int got, int want, size_t tolerance, size_t count)
{
    const heading batch = {{(gpuc_type)got, layouts[got].size},
                           {(gpuc_type)want, layouts[want].size},
                           tolerances[tolerance],
                           count,
                           LDBL_MANT_DIG};
    return batch;
}

/* Lanes give up on a block that has huge integers, so some batches are tame. */
static void write_random(int got, int want, size_t tolerance, bool tame)
{
    const heading batch = make_heading(got, want, tolerance, 64 + draw() % 256);
    for (size_t i = 0; i < batch.count; i++) {
        unsigned char *expected = wants + i * batch.want.size;
        choose_value(&layouts[got], tame);
        store(&layouts[want], expected, want_value);
        if (!tame || layouts[want].precision) nudge(&layouts[want], expected, small_step());
        choose_result(&batch, gots + i * batch.got.size, expected, tame);
    }
    write_batch(&batch);
}

/* Every 8- or 16-bit value as the expected one, or as the result against a double at or beside a tie. */
static void write_every_value(int type, size_t tolerance, bool against_double)
{
    const size_t size = layouts[type].size;
    const heading batch =
        make_heading(type, against_double ? GPUC_TYPE_DOUBLE : type, tolerance, size == 1 ? 8192 : 65536);
    for (size_t i = 0; i < batch.count; i++) {
        const uint16_t bits = (uint16_t)i, other = (uint16_t)(i + draw() % 7 - 3);
        if (against_double) {
            memcpy(gots + size * i, &bits, size);
            load(got_value, &layouts[type], &bits);
            load(want_value, &layouts[type], &other);
            mpfr_add(want_value, want_value, got_value, MPFR_RNDN);
            mpfr_div_2si(want_value, want_value, 1, MPFR_RNDN);
            store(&layouts[GPUC_TYPE_DOUBLE], wants + 8 * i, want_value);
            nudge(&layouts[GPUC_TYPE_DOUBLE], wants + 8 * i, small_step());
        } else {
            memcpy(wants + size * i, &bits, size);
            choose_result(&batch, gots + size * i, &bits, false);
        }
    }
    write_batch(&batch);
}

int main(void)
{
    mpfr_inits2(128, got_value, want_value, rounded, spare, (mpfr_ptr)NULL);
    mpfr_inits2(36000, distance, allowed, (mpfr_ptr)NULL);
    for (unsigned bits = 0; bits <= 0x7c00; bits++) {
        mpfr_init2(half_values[bits], 11);
        mpfr_set_ui_2exp(half_values[bits], bits < 1024 ? 2 * bits : 1024 + bits % 1024,
                         (long)(bits / 1024) - 25, MPFR_RNDN);
    }
    mpfr_set_inf(half_values[0x7c00], 1);

    for (int got = GPUC_TYPE_I8; got <= GPUC_TYPE_DOUBLE; got++)
        for (int want = GPUC_TYPE_I8; want <= GPUC_TYPE_LONG_DOUBLE; want++)
            for (size_t tolerance = 0; tolerance < GPUC_COUNT_OF(tolerances); tolerance++)
                for (int round = 0; round < (got >= GPUC_TYPE_HALF && want >= got ? 6 : 2); round++)
                    write_random(got, want, tolerance, round == 0);
    for (int type = GPUC_TYPE_HALF; type <= GPUC_TYPE_E5M2; type++) {
        for (size_t tolerance = 0; tolerance < 6; tolerance++) {
            write_every_value(type, tolerance, false);
            write_every_value(type, tolerance, true);
        }
    }
    return fclose(stdout) != 0;
}
