#include "src/verify/findings.h"
#include "src/verify/number.h"
#include "src/verify/poison.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const gpuc_findings *findings;
    const gpuc_comparison_desc *desc;
    const gpuc_rule *rule;
    gpuc_text *text;
} gpuc_report_writer;

static void gpuc_tell_real(gpuc_text *text, const char *before, double value, const char *after)
{
    gpuc_text_put(text, before);
    gpuc_number_spell(text, GPUC_TYPE_DOUBLE, &value);
    gpuc_text_put(text, after);
}

static void gpuc_tell_heading(const gpuc_report_writer *writer)
{
    const gpuc_comparison_desc *desc = writer->desc;
    const gpuc_tolerance *tolerance = &desc->tolerance;
    gpuc_text *text = writer->text;
    gpuc_text_printf(text, "%s: %lld of %lld elements ", desc->got_name,
                     (long long)writer->findings->result.mismatches, (long long)desc->count);
    if (desc->want_nothing) {
        gpuc_text_put(text, "hold no result");
        return;
    }
    gpuc_text_printf(text, "differ from %s", desc->want_name);
    if (tolerance->any_order) gpuc_text_put(text, " in any order");
    if (writer->rule->in_pairs) gpuc_text_put(text, " as complex numbers");
    switch (writer->rule->kind) {
    default: break;
    case GPUC_WITHIN_BITS: gpuc_text_put(text, " (allowed: the same bits)"); break;
    case GPUC_WITHIN_ULP: gpuc_tell_real(text, " (allowed: ", tolerance->ulp, " ulp)"); break;
    case GPUC_WITHIN_ABS: gpuc_tell_real(text, " (allowed: ", tolerance->abs, " absolute)"); break;
    case GPUC_WITHIN_REL: gpuc_tell_real(text, " (allowed: ", tolerance->rel, " relative)"); break;
    case GPUC_WITHIN_CLOSE:
        gpuc_tell_real(text, " (allowed: ", tolerance->rel, " relative");
        gpuc_tell_real(text, " + ", tolerance->abs, " absolute)");
        break;
    }
}

void gpuc_put_index(gpuc_text *to, const gpuc_comparison_desc *desc, int64_t index)
{
    if (desc->layout) {
        int64_t coordinates[GPUC_MOST_AXES];
        for (size_t axis = desc->layout->rank; axis-- > 0; index /= desc->layout->sizes[axis])
            coordinates[axis] = index % desc->layout->sizes[axis];
        gpuc_put_coordinates(to, coordinates, desc->layout->rank);
    } else if (desc->columns) {
        gpuc_text_printf(to, "row %lld, column %lld", (long long)(index / desc->columns),
                         (long long)(index % desc->columns));
    } else {
        gpuc_text_printf(to, "%lld", (long long)index);
    }
}

static void gpuc_tell_place(const gpuc_report_writer *writer, const char *before, int64_t index)
{
    gpuc_text_put(writer->text, before);
    gpuc_put_index(writer->text, writer->desc, index);
}

static void gpuc_tell_run(const gpuc_report_writer *writer, const char *before, int64_t first, int64_t last)
{
    gpuc_tell_place(writer, before, first);
    if (last > first) gpuc_tell_place(writer, writer->desc->columns ? " to " : "..", last);
}

static void gpuc_tell_holes(const gpuc_report_writer *writer, int side)
{
    const gpuc_holes *holes = &writer->findings->holes[side];
    const int64_t shown = GPUC_MIN(holes->run_count, (int64_t)GPUC_COUNT_OF(holes->runs));
    if (!holes->count) return;
    const char *before = holes->count == 1 ? "\nelement " : "\nelements ";
    if (writer->desc->columns) before = holes->count == 1 ? "\nthe element at " : "\nthe elements at ";
    for (int64_t i = 0; i < shown; i++, before = writer->desc->columns ? "; " : ", ")
        gpuc_tell_run(writer, before, holes->runs[i].first, holes->runs[i].first + holes->runs[i].count - 1);
    if (holes->run_count > shown)
        gpuc_text_printf(writer->text, " and others, %lld in all,", (long long)holes->count);
    if (side) gpuc_text_printf(writer->text, " of %s", writer->desc->want_name);
    gpuc_text_printf(writer->text, " %s never written", holes->count == 1 ? "was" : "were");
}

static void gpuc_tell_layout(const gpuc_report_writer *writer)
{
    const gpuc_findings *findings = writer->findings;
    const int64_t first = findings->first.index, stride = findings->stride,
                  wrong = findings->result.mismatches;
    if (wrong < 2 || wrong == writer->desc->count || findings->last - first != (wrong - 1) * stride) return;
    if (stride == 1 && wrong > findings->result.unwritten) {
        const bool tail = findings->last == writer->desc->count - 1;
        gpuc_tell_run(writer,
                      !tail           ? "\nonly one run is wrong: "
                      : first < wrong ? "\nonly a head is right; the tail is wrong: "
                                      : "\nonly the tail is wrong: ",
                      first, findings->last);
    } else if (stride > 1 && wrong > 2) {
        gpuc_text_printf(writer->text, "\nthe mismatches have a stride of %lld", (long long)stride);
        gpuc_tell_place(writer, ", from ", first);
        gpuc_tell_place(writer, " to ", findings->last);
    }
}

static void gpuc_tell_patterns(const gpuc_report_writer *writer)
{
    const gpuc_findings *findings = writer->findings;
    const int64_t written = findings->result.mismatches - findings->result.unwritten;
    if (findings->made_of_poison)
        gpuc_text_printf(writer->text, "\n%lld %s made from poison: the likely cause is an unfilled input",
                         (long long)findings->made_of_poison,
                         findings->made_of_poison == 1 ? "is a NaN" : "are NaNs");
    gpuc_tell_layout(writer);
    if (written > 1 && !findings->some_not_zero && writer->rule->got.type != GPUC_TYPE_BYTES) {
        gpuc_text_printf(writer->text, "\nthe %s are all zeros",
                         findings->result.unwritten ? "other wrong elements" : "wrong elements");
        return;
    }
    for (int side = 0; side < 2; side++)
        if (findings->neighbours[side] > 2 && findings->shifted[side] == findings->neighbours[side])
            gpuc_text_printf(writer->text,
                             "\nthe result looks shifted by one: element i holds what i %c 1 should",
                             side ? '+' : '-');
}

/* Returns whether it wrote "poison" in place of the value. */
static bool gpuc_tell_value(const gpuc_report_writer *writer, gpuc_element element,
                            const unsigned char *value, size_t offset, bool may_be_poison)
{
    const uint64_t bits = gpuc_load_bits(value, element.size);
    const gpuc_poison poison = gpuc_poison_of(element, writer->desc->flipped);
    if (element.type == GPUC_TYPE_BYTES) {
        const size_t shown = GPUC_MIN(element.size - offset, (size_t)8);
        for (size_t i = 0; i < shown; i++)
            gpuc_text_printf(writer->text, i ? " %02x" : "%02x", value[i]);
        if (may_be_poison && value[0] == (poison.bits & 0xff)) gpuc_text_put(writer->text, " (poison)");
    } else if (may_be_poison && element.size <= 8 && bits == poison.untouched) {
        gpuc_text_put(writer->text, "poison");
        return true;
    } else {
        gpuc_number_spell(writer->text, element.type, value);
    }
    return false;
}

static void gpuc_tell_sample(const gpuc_report_writer *writer, const char *before, const gpuc_sample *sample)
{
    static const char *const units[] = {" ulp", " ulp", " ulp", "", " relative", " times what is allowed"};
    const gpuc_rule *rule = writer->rule;
    const gpuc_findings *findings = writer->findings;
    const bool real = gpuc_type_is_real(rule->got.type);
    bool poison[2] = {findings->holes[0].count != 0, findings->holes[1].count != 0};
    gpuc_tell_place(writer, before, sample->index);
    if (rule->got.type == GPUC_TYPE_BYTES) {
        gpuc_text_printf(writer->text, ", from byte %zu", sample->offset);
        poison[0] = writer->desc->got_was_poisoned;
    }
    gpuc_text_put(writer->text, ": got ");
    bool is_poison = gpuc_tell_value(writer, rule->got, sample->got, sample->offset, poison[0]);
    if (writer->desc->want_nothing) return;
    gpuc_text_put(writer->text, ", want ");
    is_poison |= gpuc_tell_value(writer, rule->want, sample->want, sample->offset, poison[1]);
    if (sample->error < 0 || is_poison || rule->got.type == GPUC_TYPE_BYTES) return;

    uint64_t rounded = 0;
    const gpuc_exact want = gpuc_exact_from(rule->want.type, sample->want);
    if (!real && !gpuc_exact_to_integer(&want, rule->got.type, GPUC_ROUND_TO_ZERO, &rounded)) {
        gpuc_text_printf(writer->text, ", which %s cannot hold", gpuc_type_name(rule->got.type));
        return;
    }
    if (sample->error < DBL_MAX && !rule->in_pairs) {
        gpuc_text_put(writer->text, ", off by ");
        gpuc_text_real(writer->text, (long double)sample->error, 7);
        gpuc_text_put(writer->text, real || rule->kind > GPUC_WITHIN_ABS ? units[rule->kind] : "");
    }
    rounded = 0;
    gpuc_convert(rule->got.type, &rounded, rule->want.type, sample->want, 1);
    const int digits = 2 * (int)rule->got.size;
    gpuc_text_printf(writer->text, " (bits 0x%0*llx and 0x%0*llx)", digits,
                     (unsigned long long)gpuc_load_bits(sample->got, rule->got.size), digits,
                     (unsigned long long)rounded);
}

double gpuc_three_digits(double value)
{
    char spelling[32];
    snprintf(spelling, sizeof spelling, "%.3g", value);
    return strtod(spelling, NULL);
}

/* Whether the result is off by over an eighth of the expected value, which no rounding explains. */
static bool gpuc_is_far_off(const gpuc_rule *rule, const gpuc_sample *sample)
{
    gpuc_rule relative = *rule;
    relative.kind = GPUC_WITHIN_REL;
    return rule->got.type != GPUC_TYPE_BYTES && gpuc_rule_error(&relative, sample->got, sample->want) > 0.125;
}

/* Whether rounding could explain the error: it is near what was allowed, or small beside a real value.
 * 8192 ulp is the most that OpenCL allows any function. */
static bool gpuc_may_be_rounding(const gpuc_rule *rule, const gpuc_tolerance *given, const gpuc_sample *worst)
{
    const bool real = gpuc_type_is_real(rule->got.type), in_ulp = given->kind <= GPUC_WITHIN_ULP;
    const double allowed = in_ulp                           ? given->ulp
                           : given->kind == GPUC_WITHIN_ABS ? given->abs
                           : given->kind == GPUC_WITHIN_REL ? given->rel
                                                            : 1;
    if (worst->error <= 10 * allowed) return true;
    if (worst->error <= 2 && (in_ulp || (!real && given->kind == GPUC_WITHIN_ABS))) return true;
    return real && !gpuc_is_far_off(rule, worst) && (!in_ulp || worst->error <= 8192);
}

/* The worst error is only an estimate, so this raises it until the exact rule accepts the worst element. */
static void gpuc_tell_what_would_pass(const gpuc_report_writer *writer)
{
    const gpuc_sample *worst = &writer->findings->worst;
    const gpuc_rule *rule = writer->rule;
    gpuc_tolerance wider = writer->desc->tolerance;
    if (wider.kind <= GPUC_WITHIN_BITS)
        wider.kind = gpuc_type_is_real(rule->got.type) ? GPUC_WITHIN_ULP : GPUC_WITHIN_ABS;
    const bool close = wider.kind == GPUC_WITHIN_CLOSE;
    double error = worst->error;
    for (int tries = 0; tries < 32 && error < 1e30; tries++, error *= 1.001) {
        gpuc_rule trial;
        wider.ulp = gpuc_three_digits(error);
        wider.rel = close ? gpuc_three_digits(error * writer->desc->tolerance.rel) : wider.ulp;
        wider.abs = close ? gpuc_three_digits(error * writer->desc->tolerance.abs) : wider.ulp;
        /* A .cl test can give only a whole number of ulp, and only a whole tolerance for integers. */
        const bool whole =
            wider.from_a_file && (wider.kind == GPUC_WITHIN_ULP || !gpuc_type_is_real(rule->got.type));
        if (whole && wider.ulp >= 0x1p64) return;
        if (whole)
            wider.abs = wider.ulp = (double)(uint64_t)wider.ulp + (wider.ulp > (double)(uint64_t)wider.ulp);
        if (gpuc_tolerance_flaw(&wider) ||
            !gpuc_rule_make(&trial, rule->got, rule->want, &wider, writer->text))
            return;
        if (!gpuc_rule_accepts(&trial, worst->got, worst->want)) continue;
        if (wider.from_a_file) {
            if (whole) gpuc_text_printf(writer->text, "\ntolerance %llu", (unsigned long long)wider.ulp);
            if (!whole) gpuc_tell_real(writer->text, "\ntolerance ", wider.abs, "");
            gpuc_text_printf(writer->text, "%s would have passed",
                             wider.kind == GPUC_WITHIN_ULP ? " ulp" : "");
            return;
        }
        static const char *const calls[] = {"\ngpuc_ulp(", "\ngpuc_abs(", "\ngpuc_rel(", "\ngpuc_close("};
        gpuc_tell_real(writer->text, calls[wider.kind - GPUC_WITHIN_ULP], wider.rel, "");
        if (close) gpuc_tell_real(writer->text, ", ", wider.abs, "");
        gpuc_text_put(writer->text, ") would have passed");
        return;
    }
}

void gpuc_findings_report(gpuc_findings *findings, const gpuc_comparison_desc *desc, const gpuc_rule *rule,
                          gpuc_text *report)
{
    const gpuc_report_writer writer = {findings, desc, rule, report};
    const bool complete = findings->fed == desc->count && !findings->suspects_changed;
    gpuc_tell_heading(&writer);
    if (findings->fed != desc->count)
        gpuc_text_printf(report, "\n%lld elements were compared, not %lld", (long long)findings->fed,
                         (long long)desc->count);
    if (findings->suspects_changed)
        gpuc_text_put(report, "\nat least one element was never written, or else changes from run to run: "
                              "check smaller slices to find it");
    if (findings->first.index < 0) return;
    gpuc_tell_holes(&writer, 0);
    gpuc_tell_holes(&writer, 1);
    const size_t without_patterns = report->size;
    if (complete && !desc->tolerance.any_order) gpuc_tell_patterns(&writer);
    const gpuc_comparison_result *result = &findings->result;
    const bool by_the_mean = desc->all_got && !rule->in_pairs; /* then whole.c decides what is far off */
    findings->result.is_scrambled =
        complete && report->size == without_patterns && !result->unwritten && !result->unexpected_nans &&
        result->mismatches > 1 && !desc->tolerance.any_order &&
        (by_the_mean || (gpuc_is_far_off(rule, &findings->first) && gpuc_is_far_off(rule, &findings->worst)));
    gpuc_tell_sample(&writer, "\nat ", &findings->first);
    if (findings->worst.index > findings->first.index)
        gpuc_tell_sample(&writer, "\nworst at ", &findings->worst);
    if (complete && findings->worst.index >= 0 && !findings->result.unwritten && !findings->made_of_poison &&
        !desc->all_got && (findings->some_not_zero || result->mismatches == 1) &&
        gpuc_may_be_rounding(rule, &desc->tolerance, &findings->worst))
        gpuc_tell_what_would_pass(&writer);
}
