#include "src/report/timing.h"
#include "src/base/timing.h"
#include "src/report/escape.h"

#include <inttypes.h>
#include <string.h>

static void gpuc_put_measure(gpuc_text *to, const char *before, int64_t amount, int64_t per, const char *unit)
{
    gpuc_text_put(to, before);
    gpuc_text_real(to, (long double)amount / (long double)GPUC_MAX(per, 1), amount >= 9999 * per ? 6 : 4);
    gpuc_text_put(to, unit);
}

static void gpuc_put_timing(gpuc_text *to, const gpuc_timing *timing, const char *name)
{
    const int64_t median = timing->median, unit = median < 1000000 ? 1000 : 1000000;
    gpuc_text_put(to, name);
    gpuc_put_measure(to, ": ", median, unit, unit == 1000 ? " us" : " ms");
    if (timing->bytes && median) gpuc_put_measure(to, ", ", timing->bytes, median, " GB/s");
    if (timing->flops && median) gpuc_put_measure(to, ", ", timing->flops, median, " GFLOP/s");
    gpuc_text_printf(to, " (median of %" PRId64 " runs by the %s clock", timing->runs,
                     timing->by_device ? "device's" : "host's");
    gpuc_put_measure(to, "; ", timing->least, unit, "");
    gpuc_put_measure(to, " to ", timing->most, unit, "");
    gpuc_text_printf(to, ", spread %" PRId64 "%%)", 100 * timing->spread / GPUC_MAX(median, 1));
}

void gpuc_settle_timings(gpuc_test_result *result)
{
    const size_t count = result->verdict == GPUC_VERDICT_PASSED ? result->timings.count : 0;
    for (size_t i = count; i-- > 0;) {
        gpuc_timing timing;
        memcpy(&timing, result->timings.items[i], sizeof timing);
        const char *name = result->timings.items[i] + sizeof timing;
        gpuc_text note = GPUC_ZEROED;
        gpuc_put_timing(&note, &timing, name);
        gpuc_result_add(result, GPUC_VERDICT_NOT_RUN, note.data);
        gpuc_text_free(&note);
        gpuc_put_json(&result->members, i + 1 == count ? ",\"timings\":[{\"name\":" : ",{\"name\":", name);
        gpuc_text_printf(&result->members,
                         ",\"clock\":\"%s\",\"runs\":%" PRId64 ",\"median_ns\":%" PRId64
                         ",\"least_ns\":%" PRId64 ",\"most_ns\":%" PRId64 ","
                         "\"spread_ns\":%" PRId64 ",\"bytes\":%" PRId64 ",\"flops\":%" PRId64 "}%s",
                         timing.by_device ? "device" : "host", timing.runs, timing.median, timing.least,
                         timing.most, timing.spread, timing.bytes, timing.flops, i ? "" : "]");
    }
    gpuc_names_free(&result->timings);
}
