/* GPUC_EXPECT_ACCURATE: checks the request, tries the inputs, and writes the report. */
#include "include/device.h"
#include "src/base/hash.h"
#include "src/os/float_mode.h"
#include "src/os/process.h"
#include "src/parts/accuracy/sweep.h"
#include "src/running/needs.h"
#include "src/verify/number.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *gpuc_flaw_in(const gpuc_accuracy *asked)
{
    const bool wide = asked->type == GPUC_TYPE_DOUBLE;
    if (asked->type != GPUC_TYPE_HALF && asked->type != GPUC_TYPE_FLOAT && !wide)
        return "the type must be gpuc_half, float or double";
    if (!asked->expression || !asked->reference.function)
        return "it needs an expression and a host reference";
    if (wide && asked->reference.type != GPUC_TYPE_LONG_DOUBLE)
        return "a reference for doubles must work in long double";
    if (asked->tolerance.kind == GPUC_WITHIN_BITS || asked->tolerance.kind > GPUC_WITHIN_CLOSE)
        return "the tolerance must be gpuc_equal, gpuc_ulp, gpuc_abs, gpuc_rel or gpuc_close";
    if (asked->device_reference && (asked->type != GPUC_TYPE_FLOAT || asked->reference.arguments != 1 ||
                                    asked->reference.type != GPUC_TYPE_DOUBLE))
        return "a device reference is for a function of one float, whose host reference works in double";
    return gpuc_tolerance_flaw(&asked->tolerance);
}

static bool gpuc_begin_sweep(gpuc_running *test, gpuc_sweep *sweep)
{
    gpuc_accuracy *asked = &sweep->asked;
    const char *flaw = gpuc_flaw_in(asked);
    if (flaw) return gpuc_stop(test, "accuracy cannot be checked: %s", flaw);
    const gpuc_format *format = gpuc_format_of(asked->type);
    gpuc_text why = GPUC_ZEROED;
    if (!gpuc_rule_make(&sweep->rule, gpuc_impl_element_of(asked->type, format->size),
                        gpuc_impl_element_of(asked->reference.type, gpuc_type_size(asked->reference.type)),
                        &asked->tolerance, &why))
        gpuc_stop(test, "%s", why.data);
    gpuc_text_free(&why);
    if (test->stopped || (format->size != 4 && !gpuc_need(test, format->size == 2 ? GPUC_FP16 : GPUC_FP64)))
        return false;
    if (format->size == 8 && LDBL_MANT_DIG == DBL_MANT_DIG)
        return gpuc_skip(test, "the host's long double is no wider than a double");

    const uint32_t has = gpuc_device_features(test->session)->capabilities;
    if (format->size == 4 && !(has & GPUC_DENORMALS)) asked->allow |= GPUC_ALLOW_FLUSH;
    const gpuc_offload offload = test->session->offload;
    if (!(has & GPUC_FP64) || offload == GPUC_OFFLOAD_NEVER ||
        (offload == GPUC_OFFLOAD_AUTO && test->session->info.kind != GPUC_DEVICE_GPU))
        asked->device_reference = NULL;
    sweep->sign = GPUC_TOP_BIT(format->size);
    sweep->normal = UINT64_C(1) << format->fraction_bits;
    sweep->infinity = gpuc_infinity_bits(format);
    sweep->seed = gpuc_mix(test->seed + test->random_fills++);
    sweep->threads = GPUC_MIN(gpuc_os_processors(), (uint32_t)GPUC_MOST_THREADS);
    return gpuc_plan_inputs(sweep, test->session->most_inputs) ||
           gpuc_stop(test, "accuracy cannot be checked: no %s lies between low and high", format->name);
}

static void gpuc_forget_findings(gpuc_sweep *sweep)
{
    memset(sweep->shares, 0, sizeof sweep->shares);
    for (size_t i = 0; i < sweep->threads; i++)
        sweep->shares[i].worst.error = -1;
    sweep->cleared = sweep->queued = 0;
}

static void gpuc_try_inputs(gpuc_sweep *sweep)
{
    const uint64_t runs = sweep->strided_runs + (sweep->drawn ? (sweep->drawn - 1) / GPUC_RUN_INPUTS + 1 : 0);
    sweep->room = (size_t)GPUC_MIN(runs, (uint64_t)GPUC_MOST_QUEUED_RUNS);
    for (size_t i = 0; i < 3; i++)
        sweep->arrays[i] = GPUC_NEW(unsigned char, sweep->room *GPUC_RUN_INPUTS * sweep->rule.got.size);
    gpuc_forget_findings(sweep);
    uint64_t run = 0;
    if (sweep->asked.device_reference && gpuc_sweep_on_device(sweep)) {
        run = sweep->strided_runs;
    } else if (sweep->asked.device_reference) {
        gpuc_impl_note(GPUC_SWEEP_AT(sweep),
                       "the device's %s failed the host's checks of it, so the host judged every input",
                       sweep->asked.device_reference);
        gpuc_forget_findings(sweep);
    }
    for (; run < runs && !gpuc_stopped(); run++)
        gpuc_queue_run(sweep, run);
    gpuc_empty_queue(sweep);
    for (size_t i = 0; i < 3; i++)
        free(sweep->arrays[i]);
}

static void gpuc_put_real(gpuc_text *to, const char *before, const gpuc_sweep *sweep, uint64_t bits)
{
    gpuc_text_put(to, before);
    gpuc_number_spell(to, sweep->asked.type, &bits);
    gpuc_text_printf(to, " (0x%0*" PRIx64 ")", 2 * (int)sweep->rule.got.size, bits);
}

static void gpuc_put_worst(gpuc_text *to, const gpuc_sweep *sweep, const gpuc_trial *worst)
{
    static const char *const units[] = {" ulp",      "",          " ulp",
                                        " absolute", " relative", " times what is allowed"};
    gpuc_text_put(to, "worst");
    if (worst->error < DBL_MAX && (worst->kind == GPUC_TRIAL_RIGHT || worst->kind == GPUC_TRIAL_WRONG)) {
        gpuc_text_put(to, " error ");
        gpuc_text_real(to, (long double)worst->error, 6);
        gpuc_text_put(to, units[sweep->rule.kind]);
    }
    gpuc_put_real(to, " at x = ", sweep, worst->x[0]);
    if (sweep->asked.reference.arguments == 2) gpuc_put_real(to, ", y = ", sweep, worst->x[1]);
    gpuc_put_real(to, ": got ", sweep, worst->got);
    gpuc_text_put(to, ", want ");
    gpuc_number_spell(to, sweep->rule.want.type, worst->want);
}

static void gpuc_put_inputs(gpuc_text *to, const gpuc_sweep *sweep)
{
    const char *type = gpuc_type_name(sweep->asked.type);
    if (!sweep->strided)
        gpuc_text_printf(to, "\ntried %" PRIu64 " samples of %s", sweep->drawn, type);
    else if (sweep->stride == 1)
        gpuc_text_printf(to, "\ntried all %" PRIu64 " values of %s", sweep->strided, type);
    else
        gpuc_text_printf(to, "\ntried %" PRIu64 " edge values, and %" PRIu64 " values of %s, 1 in %" PRIu64,
                         sweep->drawn, sweep->strided, type, sweep->stride);
    if (sweep->high_key - sweep->low_key != 2 * sweep->sign - 1) {
        gpuc_text_put(to, ", from ");
        gpuc_number_spell(to, GPUC_TYPE_DOUBLE, &sweep->asked.low);
        gpuc_text_put(to, " to ");
        gpuc_number_spell(to, GPUC_TYPE_DOUBLE, &sweep->asked.high);
    }
    if (sweep->cleared)
        gpuc_text_printf(
            to, "; the device's reference cleared %" PRIu64 ", and agreed with the host's at %" PRIu64,
            sweep->cleared, sweep->strided_runs);
}

static void gpuc_report_sweep(gpuc_sweep *sweep)
{
    static const char *const kinds[] = {"",
                                        "allowed as flushed denormals",
                                        "allowed as overflow within the tolerance",
                                        "allowed as zeros of the other sign",
                                        "zeros of the wrong sign",
                                        "outside the tolerance",
                                        "never written"};
    gpuc_sweep_share all = sweep->shares[0];
    for (const gpuc_sweep_share *share = sweep->shares + 1; share < sweep->shares + sweep->threads; share++) {
        gpuc_keep_worse(&all.worst, &share->worst);
        all.stopped_counting |= share->stopped_counting;
        for (size_t kind = 0; kind < GPUC_TRIAL_KINDS; kind++)
            all.counts[kind] += share->counts[kind];
    }
    gpuc_text text = GPUC_ZEROED;
    gpuc_text_printf(&text, "%s: ", sweep->asked.expression);
    if (all.worst.error > 0 || all.worst.kind != GPUC_TRIAL_RIGHT)
        gpuc_put_worst(&text, sweep, &all.worst);
    else
        gpuc_text_put(&text, "no error");
    gpuc_put_inputs(&text, sweep);
    for (size_t kind = GPUC_TRIAL_KINDS - 1; kind > GPUC_TRIAL_RIGHT; kind--)
        if (all.counts[kind] || kind == (size_t)all.worst.kind)
            gpuc_text_printf(&text, "\n%s: %s%" PRIu64, kinds[kind],
                             all.stopped_counting || !all.counts[kind] ? "at least " : "",
                             GPUC_MAX(all.counts[kind], 1));
    if (all.worst.kind == GPUC_TRIAL_RIGHT) {
        gpuc_impl_note(GPUC_SWEEP_AT(sweep), "%s", text.data);
    } else {
        gpuc_impl_fail(GPUC_SWEEP_AT(sweep), "%s", text.data);
        gpuc_repeat_trial(sweep, &all.worst);
    }
    gpuc_text_free(&text);
}

void gpuc_impl_expect_accurate(const char *file, int line, gpuc_accuracy accuracy)
{
    const gpuc_float_mode mode = gpuc_os_standard_float_mode();
    gpuc_sweep *sweep = GPUC_NEW(gpuc_sweep, 1);
    gpuc_running *test = gpuc_enter_device(file, line, "checking accuracy");
    sweep->asked = accuracy;
    if (test) sweep->place = test->place;
    const bool begun = test && gpuc_begin_sweep(test, sweep);
    if (begun) test->checked = true;
    gpuc_leave();
    /* The kernels are gpucheck's own, so adverse conditions could show nothing in a second sweep. */
    if (begun && test->run.reason != GPUC_RUN_ADVERSE) {
        gpuc_try_inputs(sweep);
        if (!gpuc_stopped()) gpuc_report_sweep(sweep);
    }
    free(sweep);
    gpuc_os_restore_float_mode(mode);
}
