/* Lets the device clear runs of floats against its own reference in double. The device is trusted only if, in
 * every run, it counts each input, agrees with the host's reference at a seeded spot, and flags the error
 * that is planted there. The host judges each run in which anything else is flagged. */
#include "include/checks.h"
#include "src/base/hash.h"
#include "src/os/float_mode.h"
#include "src/parts/accuracy/sweep.h"
#include "src/verify/filter.h"

#include <stdlib.h>
#include <string.h>

enum { GPUC_RUNS_AT_ONCE = 1 << 18, GPUC_RUNS_IN_A_GROUP = 64 };

typedef struct {
    uint64_t reference;      /* at the spot */
    uint64_t score;          /* the bits of the worst error, as a share of what is allowed */
    uint64_t seen;           /* the sum of the nonce, of each step's key, and of 2^48 for each step */
    uint32_t planted, worst; /* results */
    uint32_t worst_index, flagged, last_flagged;
    uint32_t open; /* set by the host, if it must judge the run */
} gpuc_run_record;

/* Step `spot` repeats an input, with a bit of its result flipped. A score adds slack to the distance, since
 * the device's reference may be off by 2^-44. The compiler cannot see that `one` is 1, so it cannot turn
 * floor((double)x) into the floor under test. */
/* clang-format off */
static const char gpuc_sweep_source[] =
    "typedef struct {\n"
    "    ulong reference, score, seen;\n"
    "    uint planted, worst, worst_index, flagged, last_flagged, open;\n"
    "} gpuc_record;\n"
    "typedef struct { ulong first, stride, count, nonce, one; } gpuc_inputs;\n"
    "typedef struct { ulong " GPUC_TEXT_OF(GPUC_FILTER_TERMS) "; } gpuc_terms;\n"
    "double gpuc_widen(uint f) {\n"
    "    return f & 0x7f800000 ? as_float(f) : (f >> 31 ? -0x1p-149 : 0x1p-149) * (f & 0x7fffff);\n"
    "}\n"
    "ulong gpuc_score(uint result, double reference, gpuc_terms t) {\n"
    "    const ulong got = as_ulong(gpuc_widen(result)), want = as_ulong(reference);\n"
    "    " GPUC_TEXT_OF(GPUC_MEASURE_REALS(ulong, as_double, as_ulong)) ";\n"
    "    if (size > t.infinity) return result << 1 > 0xff000000 ? 0 : t.infinity;\n"
    "    if (result << 1 >= 0xff000000)\n"
    "        return result == ((uint)(want >> 63) << 31 | 0x7f800000) && as_double(size) >= 0x1p128 ? 0 : t.infinity;\n"
    "    if (!distance || outside >> 63) return got == want ? 0 : t.infinity;\n"
    "    const double slack = as_double(size) * 0x1p-43 + 0x1p-169;\n"
    "    return as_ulong(fabs((as_double(distance) + slack) / as_double(max(allowance, t.reach))));\n"
    "}\n"
    "kernel void gpuc_sweep(global gpuc_record *records, gpuc_inputs in, gpuc_terms t) {\n"
    "    const ulong run = get_global_id(0), choice = (in.nonce + run) * " GPUC_TEXT_OF(GPUC_MIX_STEP) "L;\n"
    "    if (run * 1024 >= in.count) return;\n"
    "    const uint length = min(in.count - run * 1024, 1024UL), spot = (uint)(choice >> 24) % length;\n"
    "    gpuc_record r = {0, 0, in.nonce, 0, 0, 0, 0, 0, 0};\n"
    "    for (uint step = 0; step <= length; step++) {\n"
    "        const uint index = step - (step > spot), key = in.first + (run * 1024 + index) * in.stride;\n"
    "        const uint x = key >> 31 ? key ^ 0x80000000 : ~key;\n"
    "        const uint flip = (uint)(step == spot) << (choice >> 59);\n"
    "        const uint got = as_uint(gpuc_tested(as_float(x), 0)) ^ flip;\n"
    "        const double want = gpuc_impl_reference(gpuc_widen(x) * (double)in.one);\n"
    "        const ulong score = gpuc_score(got, want, t);\n"
    "        r.seen += key | 1UL << 48;\n"
    "        if (score >> 52 >= 1023) r.flagged++, r.last_flagged = step;\n"
    "        if (flip) r.reference = as_ulong(want), r.planted = got;\n"
    "        else if (score >= r.score) r.score = score, r.worst = got, r.worst_index = index;\n"
    "    }\n"
    "    records[run] = r;\n"
    "}\n";
/* clang-format on */

typedef struct {
    gpuc_sweep *sweep;
    gpuc_rule same_reference;
    gpuc_run_record *records;
    uint64_t first_run, nonce;
    size_t runs;
    uint64_t best_scores[GPUC_MOST_THREADS];
} gpuc_device_sweep;

static gpuc_trial gpuc_trial_at(const gpuc_sweep *sweep, uint64_t run, size_t index, uint32_t got)
{
    gpuc_trial trial = GPUC_ZEROED;
    trial.x[0] = gpuc_sweep_input(sweep, run, index, 0);
    trial.got = got;
    gpuc_judge_trial(sweep, &trial);
    return trial;
}

/* Whether the device's record of a run passes the host's checks. It also sets the record's `open`. */
static bool gpuc_record_holds(gpuc_device_sweep *self, size_t thread, size_t at)
{
    gpuc_sweep *sweep = self->sweep;
    gpuc_run_record *record = &self->records[at];
    const uint64_t run = self->first_run + at, length = gpuc_run_length(sweep, run);
    const uint64_t spot = (uint32_t)((self->nonce + at) * GPUC_MIX_STEP >> 24) % length;
    const uint64_t first = sweep->first_key + run * GPUC_RUN_INPUTS * sweep->stride;
    const uint64_t seen =
        (length + 1) * (first + (UINT64_C(1) << 48)) + (length * (length - 1) / 2 + spot) * sweep->stride;
    if (record->seen != self->nonce + seen || record->worst_index >= length) return false;

    const gpuc_trial planted = gpuc_trial_at(sweep, run, (size_t)spot, record->planted);
    const bool other_zero = gpuc_load_bits(planted.want, 8) == (record->reference ^ UINT64_C(1) << 63) &&
                            !(record->reference << 1);
    if (other_zero || !gpuc_rule_accepts(&self->same_reference, &record->reference, planted.want) ||
        (planted.kind >= GPUC_TRIAL_WRONG_ZERO && planted.kind != GPUC_TRIAL_UNWRITTEN && !record->flagged))
        return false;
    record->open = record->flagged > (record->last_flagged == spot);
    if (!record->open && record->score <= self->best_scores[thread] && sweep->shares[thread].worst.error >= 0)
        return true;

    const gpuc_trial worst = gpuc_trial_at(sweep, run, record->worst_index, record->worst);
    gpuc_keep_worse(&sweep->shares[thread].worst, &worst);
    if (!record->open) self->best_scores[thread] = record->score;
    return record->open || worst.kind < GPUC_TRIAL_WRONG_ZERO;
}

static void gpuc_check_records(void *data, size_t thread)
{
    gpuc_device_sweep *self = (gpuc_device_sweep *)data;
    gpuc_os_standard_float_mode();
    bool holds = true;
    for (size_t at = thread; holds && at < self->runs; at += self->sweep->threads)
        holds = gpuc_record_holds(self, thread, at);
    self->sweep->shares[thread].disproved = !holds;
}

static void gpuc_launch_sweep(const gpuc_device_sweep *self, gpuc_kernel *kernel, gpuc_buffer *records)
{
    const gpuc_sweep *sweep = self->sweep;
    const gpuc_rule *rule = &sweep->rule;
    const uint64_t done = self->first_run * GPUC_RUN_INPUTS;
    const uint64_t words[] = {sweep->first_key + done * sweep->stride, sweep->stride,
                              GPUC_MIN(sweep->strided - done, (uint64_t)self->runs * GPUC_RUN_INPUTS),
                              self->nonce, 1};
    gpuc_filter_terms terms = gpuc_make_filter(rule).terms;
    terms.shrink -= 1024; /* by 2^-43, since the true value may lie just below a power of two */
    const gpuc_arg arguments[] = {gpuc_arg_of(GPUC_ARG_BUFFER, rule->got, &records),
                                  gpuc_bytes(words, sizeof words), gpuc_bytes(&terms, sizeof terms)};
    const size_t groups = (self->runs + GPUC_RUNS_IN_A_GROUP - 1) / GPUC_RUNS_IN_A_GROUP;
    gpuc_launch_at(GPUC_SWEEP_AT(sweep), kernel, NULL, gpuc_1d(groups * GPUC_RUNS_IN_A_GROUP), arguments, 3);
}

static bool gpuc_sweep_some_runs(gpuc_device_sweep *self, gpuc_kernel *kernel, gpuc_buffer *records)
{
    gpuc_sweep *sweep = self->sweep;
    self->runs = (size_t)GPUC_MIN(sweep->strided_runs - self->first_run, (uint64_t)GPUC_RUNS_AT_ONCE);
    self->nonce = gpuc_mix(sweep->seed + self->first_run);
    gpuc_launch_sweep(self, kernel, records);
    if (!gpuc_read_raw(sweep, records, self->records, self->runs)) return false;
    gpuc_os_in_parallel(sweep->threads, gpuc_check_records, self);
    for (size_t i = 0; i < sweep->threads; i++)
        if (sweep->shares[i].disproved) return false;
    for (size_t at = 0; at < self->runs; at++) {
        if (!self->records[at].open)
            sweep->cleared += gpuc_run_length(sweep, self->first_run + at);
        else if (!sweep->shares[0].stopped_counting)
            gpuc_queue_run(sweep, self->first_run + at);
    }
    return true;
}

bool gpuc_sweep_on_device(gpuc_sweep *sweep)
{
    gpuc_device_sweep self = GPUC_ZEROED;
    const gpuc_tolerance nearly = gpuc_close(0x1p-44, 0x1p-170);
    const int64_t room = (int64_t)GPUC_MIN(sweep->strided_runs, (uint64_t)GPUC_RUNS_AT_ONCE);
    self.sweep = sweep;
    self.records = GPUC_NEW(gpuc_run_record, (size_t)room);
    bool proved = gpuc_rule_make(&self.same_reference, sweep->rule.want, sweep->rule.want, &nearly, NULL);
    gpuc_text text = gpuc_new_text("double gpuc_impl_reference(double x) { return %s; }\n%s",
                                   sweep->asked.device_reference, gpuc_sweep_source);
    gpuc_kernel *kernel = gpuc_sweep_kernel(sweep, "gpuc_sweep", text.data);
    gpuc_buffer *records =
        gpuc_impl_buffer(GPUC_SWEEP_AT(sweep), GPUC_ELEMENT(gpuc_run_record), room, GPUC_IMPL_GUARDED);
    for (; proved && self.first_run < sweep->strided_runs; self.first_run += GPUC_RUNS_AT_ONCE)
        proved = gpuc_sweep_some_runs(&self, kernel, records);
    free(self.records);
    gpuc_text_free(&text);
    return proved;
}
