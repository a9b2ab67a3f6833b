#include "src/buffer/nans.h"
#include "src/base/hash.h"
#include "src/os/bits.h"
#include "src/verify/exact.h"
#include "src/verify/marks.h"

#include <inttypes.h>

/* NaNs are blamed on a guard or on poison if they go, come back, go, come back and go. */
enum { GPUC_NAN_TRIALS = 5 };

void gpuc_find_nans(gpuc_nans *nans, gpuc_element element, const void *reals, int64_t index, size_t count)
{
    const gpuc_format *format = gpuc_format_of(element.type);
    const uint64_t infinity = gpuc_infinity_bits(format), magnitude = UINT64_MAX >> (65 - 8 * element.size);
    gpuc_marks marks;
    for (size_t done = 0, part; done < count; done += part) {
        const char *block = (const char *)reals + done * element.size;
        part = count - done < 64 ? count - done : GPUC_MIN((count - done) / 64 * 64, (size_t)GPUC_MOST_MARKS);
        gpuc_mark_matches(block, element.size, part, infinity, infinity, &marks);
        for (size_t word = 0; marks.count && word * 64 < part; word++) {
            for (uint64_t left = marks.words[word]; left; left &= left - 1) {
                const size_t i = word * 64 + (size_t)gpuc_lowest_bit(left);
                const uint64_t bits = gpuc_load_bits(block + i * element.size, element.size);
                if ((bits & magnitude) == infinity && !GPUC_LACKS_INFINITY(format)) continue;
                const int64_t place = index + (int64_t)(done + i);
                if (nans->found.count++ == 0) nans->found.first = place;
                nans->fingerprint += gpuc_mix((uint64_t)place + 1);
            }
        }
    }
}

void gpuc_judge_nans(gpuc_running *test, uint64_t key, const gpuc_nans *nans,
                     const gpuc_comparison_desc *desc)
{
    gpuc_recheck *recheck = NULL;
    for (int reason = GPUC_RUN_FOR_NANS; reason <= GPUC_RUN_FOR_LASTING_NANS; reason++) {
        if (test->run.reason == GPUC_RUN_AS_WRITTEN && nans->found.count) {
            gpuc_recheck *raised = gpuc_raise_recheck(test, (gpuc_run_reason)reason, key);
            raised->elements = nans->found;
            raised->fingerprint = nans->fingerprint;
        }
        if (!recheck) recheck = gpuc_find_recheck(test, (gpuc_run_reason)reason, key);
    }
    if (!recheck) return;
    recheck->trials += test->run.number_byte ? nans->found.count < recheck->elements.count
                                             : nans->fingerprint == recheck->fingerprint;
    if (recheck->trials < GPUC_NAN_TRIALS) return;
    gpuc_text report =
        gpuc_new_text("%s: NaN in %" PRId64 " of %" PRId64 " elements comes from a guard or from poison",
                      desc->got_name, recheck->elements.count - nans->found.count, desc->count);
    if (nans->found.count == 0) {
        gpuc_text_put(&report, ", first at ");
        gpuc_put_index(&report, desc, recheck->elements.first);
    }
    gpuc_text_put(&report, "\na kernel reads past a buffer or a row, or from an unfilled buffer: these NaNs "
                           "went away when the test ran with numbers there");
    gpuc_confirm_recheck(test, &report);
}
