#include "src/buffer/recorder.h"
#include "src/verify/whole.h"

#include <string.h>

enum { GPUC_LARGEST_WHOLE_AGREEMENT = 64 << 20, GPUC_MOST_AGREEMENTS = 100000 };

/* With one device nothing is compared, and a senseless check must fail even so. */
static bool gpuc_can_agree(gpuc_running *test, const gpuc_span *span, gpuc_tolerance tolerance)
{
    gpuc_comparison_desc desc = GPUC_ZEROED;
    gpuc_suspects none = GPUC_ZEROED;
    gpuc_text why = GPUC_ZEROED;
    desc.got = desc.want = span->element;
    desc.tolerance = tolerance;
    desc.count = span->count;
    desc.suspects = &none;
    desc.got_name = desc.want_name = "the buffer";
    if (!gpuc_can_compare(&desc, &why)) gpuc_stop(test, "%s", why.data);
    gpuc_text_free(&why);
    if (GPUC_NEEDS_WHOLE(tolerance) &&
        (size_t)span->count * span->element.size > GPUC_LARGEST_WHOLE_AGREEMENT)
        gpuc_stop(test, "devices can agree on at most 64 MiB under this tolerance: check slices");
    if (test->agreements == GPUC_MOST_AGREEMENTS)
        gpuc_stop(test, "a test can make at most %d agreements", GPUC_MOST_AGREEMENTS);
    return !test->stopped;
}

static void gpuc_announce_output(const gpuc_running *test, const gpuc_look *look, uint64_t number)
{
    const gpuc_output output = {look->desc.got, look->tolerance, look->desc.count, look->desc.columns,
                                number};
    gpuc_text start = GPUC_ZEROED;
    gpuc_text_append(&start, &output, sizeof output);
    gpuc_text_printf(&start, "%s:%d: %c%s%c", test->place.file, test->place.line, 0, look->name, 0);
    gpuc_emit_data(GPUC_EVENT_OUTPUT_START, start.data, start.size);
    gpuc_text_free(&start);
}

/* It is a read, so poison fails it. The second run only takes back an output that turns out to have holes. */
static void gpuc_share_output(gpuc_running *test, gpuc_look *look, uint64_t number)
{
    const gpuc_execution *execution = test->execution;
    const bool shares = !test->is_rerun && !execution->recorder;
    const size_t size = look->span->element.size;
    if (!gpuc_start_look(test, look, look->span->element)) return;
    if (shares) gpuc_announce_output(test, look, number);
    const void *got = NULL;
    for (size_t count; (count = gpuc_reader_peek(&look->reader, &got)) != 0;
         look->reader.next += (int64_t)count) {
        count = GPUC_MIN(count, GPUC_OUTPUT_WINDOW / size + 1);
        gpuc_feed_look(look, got, NULL, count);
        if (shares) gpuc_emit_data(GPUC_EVENT_OUTPUT_VALUES, got, count * size);
    }
    if (look->reader.next < look->reader.end) return;
    const uint64_t failures = test->failures;
    test->checked = true;
    gpuc_judge_look(test, look);
    if (test->failures > failures) gpuc_emit_data(GPUC_EVENT_OUTPUT_VOID, &number, sizeof number);
}

void gpuc_impl_expect_agree(const char *file, int line, gpuc_buffer *buffer, const char *arguments,
                            gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_text name = GPUC_ZEROED;
    gpuc_put_argument(&name, arguments, 0);
    const gpuc_span *span = gpuc_find_span(test, buffer, name.data);
    gpuc_look look = gpuc_look_at(span, name.data, NULL, tolerance);
    if (span && gpuc_can_agree(test, span, tolerance)) {
        const uint64_t number = test->agreements++;
        const size_t count = (size_t)span->count;
        const gpuc_text *majority = test->execution->recorder ? &test->execution->recorder->majority : NULL;
        if (majority && majority->size == sizeof number + count * span->element.size &&
            memcmp(majority->data, &number, sizeof number) == 0) {
            look.want_text = "the majority of the devices";
            if (gpuc_start_look(test, &look, span->element) &&
                gpuc_compare_with(&look, span->element, majority->data + sizeof number, count))
                gpuc_judge_look(test, &look);
        } else {
            gpuc_share_output(test, &look, number);
        }
    }
    gpuc_close_look(&look);
    gpuc_text_free(&name);
    gpuc_leave();
}
