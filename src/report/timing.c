#include "src/report/timing.h"
#include "src/base/memory.h"

#include <stdlib.h>

gpuc_timing gpuc_read_timing(const char *text)
{
    gpuc_timing timing;
    int64_t *const fields[] = {&timing.by_device, &timing.runs,   &timing.median, &timing.least,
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

void gpuc_put_timing(gpuc_text *to, const gpuc_timing *timing)
{
    const int64_t median = timing->median, unit = median < 1000000 ? 1000 : 1000000;
    gpuc_text_put(to, timing->name);
    gpuc_put_measure(to, ": ", median, unit, unit == 1000 ? " us" : " ms");
    if (timing->bytes && median) gpuc_put_measure(to, ", ", timing->bytes, median, " GB/s");
    if (timing->flops && median) gpuc_put_measure(to, ", ", timing->flops, median, " GFLOP/s");
    gpuc_text_printf(to, " (median of %lld runs by the %s clock", (long long)timing->runs,
                     timing->by_device ? "device's" : "host's");
    gpuc_put_measure(to, "; ", timing->least, unit, "");
    gpuc_put_measure(to, " to ", timing->most, unit, "");
    gpuc_text_printf(to, ", spread %lld%%)", (long long)(timing->spread / GPUC_MAX(median / 100, 1)));
}
