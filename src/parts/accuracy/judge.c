/* The host's verdict on results: the comparator's rule, and then what the check allows. */
#include "src/parts/accuracy/sweep.h"
#include "src/verify/compare.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"

#include <string.h>

static void gpuc_call_reference(const gpuc_sweep *sweep, const void *xs, const void *ys, size_t count,
                                unsigned char *to)
{
    const gpuc_impl_reference *reference = &sweep->asked.reference;
    const gpuc_function f = reference->function;
    const bool binary = reference->arguments == 2;
    double x[GPUC_RUN_INPUTS], y[GPUC_RUN_INPUTS];
    gpuc_convert(GPUC_TYPE_DOUBLE, x, sweep->asked.type, xs, count);
    if (binary) gpuc_convert(GPUC_TYPE_DOUBLE, y, sweep->asked.type, ys, count);
    if (reference->type == GPUC_TYPE_DOUBLE) {
        for (size_t i = 0; i < count; i++)
            x[i] = binary ? ((double (*)(double, double))f)(x[i], y[i]) : ((double (*)(double))f)(x[i]);
        memcpy(to, x, count * sizeof *x);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const long double a = (long double)x[i], b = binary ? (long double)y[i] : 0;
        const long double want = binary ? ((long double (*)(long double, long double))f)(a, b)
                                        : ((long double (*)(long double))f)(a);
        memcpy(to + i * sizeof want, &want, sizeof want);
    }
}

/* An infinity may stand for the first power of two beyond the range. The type cannot hold that number, so
 * this compares half of it with half of the expected value. */
static bool gpuc_may_overflow(const gpuc_sweep *sweep, uint64_t got, const void *want)
{
    const uint64_t power = got - sweep->normal;
    gpuc_rule rule = sweep->rule;
    double wide = 0;
    long double half = 0;
    memcpy(rule.want.type == GPUC_TYPE_DOUBLE ? (void *)&wide : (void *)&half, want, rule.want.size);
    half = (half + (long double)wide) / 2;
    rule.want = GPUC_ELEMENT(long double);
    rule.abs.exponent--;
    return gpuc_rule_accepts(&rule, &power, &half);
}

static gpuc_trial_kind gpuc_kind_of_result(const gpuc_sweep *sweep, uint64_t got, const void *want)
{
    const uint32_t allow = sweep->asked.allow;
    const uint64_t size = got & ~sweep->sign;
    const gpuc_exact ought = gpuc_exact_from(sweep->rule.want.type, want);
    if (!size && !ought.high && ought.negative != (got != 0))
        return allow & GPUC_ALLOW_ANY_ZERO ? GPUC_TRIAL_OTHER_ZERO : GPUC_TRIAL_WRONG_ZERO;
    if (gpuc_rule_accepts(&sweep->rule, &got, want)) return GPUC_TRIAL_RIGHT;
    if (size == sweep->infinity && (allow & GPUC_ALLOW_OVERFLOW) && gpuc_may_overflow(sweep, got, want))
        return GPUC_TRIAL_OVERFLOWED;
    if (size || !(allow & GPUC_ALLOW_FLUSH)) return GPUC_TRIAL_WRONG;
    /* A zero may stand for any denormal that would have passed. */
    const uint64_t denormal = (ought.negative ? sweep->sign : 0) | (sweep->normal - 1);
    const bool tiny =
        (gpuc_exact_to_real(&ought, sweep->asked.type, GPUC_ROUND_TO_ZERO) & ~sweep->sign) < sweep->normal;
    return tiny || gpuc_rule_accepts(&sweep->rule, &denormal, want) ? GPUC_TRIAL_FLUSHED : GPUC_TRIAL_WRONG;
}

/* Each denormal argument may count as itself, as +0 or as -0. */
static bool gpuc_may_flush_arguments(const gpuc_sweep *sweep, const gpuc_trial *trial)
{
    for (unsigned ways = 1; ways < (sweep->asked.reference.arguments == 2 ? 9u : 3u); ways++) {
        uint64_t x[2];
        unsigned char want[16];
        for (unsigned i = 0, way = ways % 3; i < 2; i++, way = ways / 3) {
            const uint64_t size = trial->x[i] & ~sweep->sign;
            x[i] = way && size && size < sweep->normal ? (way - 1) * sweep->sign : trial->x[i];
        }
        gpuc_call_reference(sweep, x, x + 1, 1, want);
        if (gpuc_kind_of_result(sweep, trial->got, want) < GPUC_TRIAL_WRONG_ZERO) return true;
    }
    return false;
}

void gpuc_judge_trial(const gpuc_sweep *sweep, gpuc_trial *trial)
{
    gpuc_call_reference(sweep, trial->x, trial->x + 1, 1, trial->want);
    trial->kind = gpuc_kind_of_result(sweep, trial->got, trial->want);
    const gpuc_poison poison = gpuc_poison_of(sweep->rule.got, false);
    if (trial->got == poison.untouched && (trial->x[0] & poison.mask) != poison.bits)
        trial->kind = GPUC_TRIAL_UNWRITTEN;
    else if (trial->kind >= GPUC_TRIAL_WRONG_ZERO && (sweep->asked.allow & GPUC_ALLOW_FLUSH) &&
             gpuc_may_flush_arguments(sweep, trial))
        trial->kind = GPUC_TRIAL_FLUSHED;
    const bool measured = trial->kind == GPUC_TRIAL_WRONG ||
                          (trial->kind == GPUC_TRIAL_RIGHT && (trial->got & ~sweep->sign) < sweep->infinity);
    trial->error = measured ? gpuc_rule_error(&sweep->rule, &trial->got, trial->want) : 0;
}

void gpuc_keep_worse(gpuc_trial *worst, const gpuc_trial *trial)
{
    if (trial->kind != GPUC_TRIAL_RIGHT && trial->kind < GPUC_TRIAL_WRONG_ZERO) return;
    if (trial->kind > worst->kind || (trial->kind == worst->kind && trial->error > worst->error))
        *worst = *trial;
}

/* A tolerance that is exceeded only by a new worst error, or by a wrong result that must still be counted. */
static gpuc_tolerance gpuc_threshold_of(const gpuc_sweep *sweep, const gpuc_sweep_share *share)
{
    const gpuc_tolerance *allowed = &sweep->asked.tolerance;
    const double limits[] = {0.5 - 0x1p-30, 0, allowed->ulp, allowed->abs, allowed->rel, 1};
    const double worst = GPUC_MIN(GPUC_MAX(share->worst.error, 0), 1e300) * (1 + 0x1p-20);
    double threshold = limits[allowed->kind];
    if (share->worst.kind == GPUC_TRIAL_RIGHT) threshold = GPUC_MIN(threshold, worst);
    if (share->worst.kind == GPUC_TRIAL_WRONG && share->stopped_counting) threshold = worst;
    switch (allowed->kind) {
    case GPUC_WITHIN_ABS: return gpuc_abs(threshold);
    case GPUC_WITHIN_REL: return gpuc_rel(threshold);
    case GPUC_WITHIN_CLOSE: return gpuc_close(threshold * allowed->rel, threshold * allowed->abs);
    default: return gpuc_ulp(threshold);
    }
}

/* Whether the run has nothing to add to the report. The comparator tells that a hundred times as fast as a
 * trial of each result, but it takes +0 for -0, so the signs are checked here. */
static bool gpuc_is_below_threshold(const gpuc_sweep *sweep, const gpuc_sweep_share *share,
                                    const unsigned char *got, const unsigned char *want, size_t count)
{
    gpuc_comparison_desc desc =
        gpuc_describe_comparison(sweep->rule.got, sweep->rule.want, gpuc_threshold_of(sweep, share), 0);
    desc.got_was_poisoned = true;
    if (!gpuc_surely_passes(&desc, got, want, count)) return false;
    if (share->stopped_counting) return true;

    unsigned char rounded[GPUC_RUN_INPUTS * sizeof(double)];
    const size_t size = desc.got.size;
    gpuc_convert(desc.got.type, rounded, desc.want.type, want, count);
    if (memcmp(rounded, got, count * size) == 0) return true;
    for (size_t top = size - 1; top < count * size; top += size)
        if ((rounded[top] ^ got[top]) == 0x80 && !(got[top] & 0x7f)) return false;
    return true;
}

void gpuc_judge_run(const gpuc_sweep *sweep, gpuc_sweep_share *share, size_t slot)
{
    const size_t size = sweep->rule.got.size, start = slot * GPUC_RUN_INPUTS * size,
                 count = gpuc_run_length(sweep, sweep->queue[slot]);
    const unsigned char *x = sweep->arrays[0] + start, *y = sweep->arrays[1] + start,
                        *got = sweep->arrays[2] + start;
    unsigned char want[GPUC_RUN_INPUTS * 16];
    const uint64_t *counts = share->counts;
    share->stopped_counting |=
        counts[GPUC_TRIAL_WRONG_ZERO] + counts[GPUC_TRIAL_WRONG] + counts[GPUC_TRIAL_UNWRITTEN] >=
        GPUC_MOST_COUNTED;
    if (share->stopped_counting && (share->worst.error > 1e300 || share->worst.kind == GPUC_TRIAL_UNWRITTEN))
        return;
    gpuc_call_reference(sweep, x, y, count, want);
    if (share->worst.error >= 0 && gpuc_is_below_threshold(sweep, share, got, want, count)) return;
    /* If every value is tried, the drawn ones come twice, and are counted once. */
    const bool repeats = sweep->stride == 1 && sweep->queue[slot] >= sweep->strided_runs;
    for (size_t at = 0; at < count * size; at += size) {
        gpuc_trial trial = GPUC_ZEROED;
        trial.x[0] = gpuc_load_bits(x + at, size);
        trial.x[1] = gpuc_load_bits(y + at, size);
        trial.got = gpuc_load_bits(got + at, size);
        gpuc_judge_trial(sweep, &trial);
        share->counts[trial.kind] += !repeats;
        gpuc_keep_worse(&share->worst, &trial);
    }
}
