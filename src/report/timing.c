#include "src/report/timing.h"
#include "src/report/escape.h"

#include <stdlib.h>

typedef struct {
    long long by_device; /* 0 if the host's clock was used */
    long long runs;
    long long median, least, most, spread; /* in nanoseconds; the spread is between the quartiles */
    long long bytes, flops;                /* of one run, or 0 */
    const char *name;
} gpuc_timing;

static gpuc_timing gpuc_read_timing(const char *text)
{
    gpuc_timing timing;
    long long *const fields[] = {&timing.by_device, &timing.runs,   &timing.median, &timing.least,
                                 &timing.most,      &timing.spread, &timing.bytes,  &timing.flops};
    for (size_t i = 0; i < GPUC_COUNT_OF(fields); i++) {
        char *end = NULL;
        *fields[i] = strtoll(text, &end, 10);
        text = end;
    }
    timing.name = text + (*text == ' ');
    return timing;
}

static void gpuc_put_measure(gpuc_text *to, const char *before, int64_t amount, int64_t per, const char *unit)
{
    gpuc_text_put(to, before);
    gpuc_text_real(to, (long double)amount / (long double)GPUC_MAX(per, 1), amount >= 9999 * per ? 6 : 4);
    gpuc_text_put(to, unit);
}

static void gpuc_put_timing(gpuc_text *to, const gpuc_timing *timing)
{
    const int64_t median = timing->median, unit = median < 1000000 ? 1000 : 1000000;
    gpuc_text_put(to, timing->name);
    gpuc_put_measure(to, ": ", median, unit, unit == 1000 ? " us" : " ms");
    if (timing->bytes && median) gpuc_put_measure(to, ", ", timing->bytes, median, " GB/s");
    if (timing->flops && median) gpuc_put_measure(to, ", ", timing->flops, median, " GFLOP/s");
    gpuc_text_printf(to, " (median of %lld runs by the %s clock", timing->runs,
                     timing->by_device ? "device's" : "host's");
    gpuc_put_measure(to, "; ", timing->least, unit, "");
    gpuc_put_measure(to, " to ", timing->most, unit, "");
    gpuc_text_printf(to, ", spread %lld%%)", 100 * timing->spread / GPUC_MAX(median, 1));
}

void gpuc_settle_timings(gpuc_test_result *result)
{
    const size_t count = result->verdict == GPUC_VERDICT_PASSED ? result->timings.count : 0;
    for (size_t i = count; i-- > 0;) {
        const gpuc_timing timing = gpuc_read_timing(result->timings.items[i]);
        gpuc_text note = GPUC_ZEROED;
        gpuc_put_timing(&note, &timing);
        gpuc_result_add(result, GPUC_VERDICT_NOT_RUN, note.data);
        gpuc_text_free(&note);
        gpuc_put_json(&result->members,
                      i + 1 == count ? ",\"timings\":[{\"name\":" : ",{\"name\":", timing.name);
        gpuc_text_printf(
            &result->members,
            ",\"clock\":\"%s\",\"runs\":%lld,\"median_ns\":%lld,\"least_ns\":%lld,\"most_ns\":%lld,"
            "\"spread_ns\":%lld,\"bytes\":%lld,\"flops\":%lld}%s",
            timing.by_device ? "device" : "host", timing.runs, timing.median, timing.least, timing.most,
            timing.spread, timing.bytes, timing.flops, i ? "" : "]");
    }
    gpuc_names_free(&result->timings);
}
