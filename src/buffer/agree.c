/* GPUC_EXPECT_AGREE: sends a buffer to the runner, which compares the devices. */
#include "src/buffer/recorder.h"
#include "src/verify/whole.h"

#include <string.h>

enum { GPUC_LARGEST_WHOLE_AGREEMENT = 64 << 20, GPUC_MOST_AGREEMENTS = 100000 };

/* Refuses a tolerance that cannot apply, even with one device, where nothing will be compared. */
static bool gpuc_can_agree(gpuc_running *test, const gpuc_span *span, gpuc_tolerance tolerance)
{
    const gpuc_comparison_desc desc =
        gpuc_describe_comparison(span->element, span->element, tolerance, span->count);
    gpuc_text why = GPUC_ZEROED;
    if (!gpuc_can_compare(&desc, &why)) gpuc_stop(test, "%s", why.data);
    gpuc_text_free(&why);
    if (GPUC_NEEDS_WHOLE(tolerance) &&
        (size_t)span->count * span->element.size > GPUC_LARGEST_WHOLE_AGREEMENT)
        gpuc_stop(test, "devices can agree on at most 64 MiB under this tolerance: check slices");
    if (test->agreements == GPUC_MOST_AGREEMENTS)
        gpuc_stop(test, "a test can make at most %d agreements", GPUC_MOST_AGREEMENTS);
    return !test->stopped;
}

/* This is a read, so poison fails it. A rerun sends no values, but can withdraw an output that has holes. */
static void gpuc_send_output(gpuc_running *test, gpuc_readback *readback, uint64_t number)
{
    const gpuc_comparison_desc *desc = &readback->desc;
    const gpuc_output output = {desc->got, readback->tolerance, desc->count, desc->columns, number};
    const bool sends = !test->run.is_rerun && !test->execution->recorder;
    gpuc_text start = GPUC_ZEROED;
    gpuc_text_append(&start, &output, sizeof output);
    gpuc_text_printf(&start, "%s:%d: %c%s%c", test->place.file, test->place.line, 0, readback->name, 0);
    if (sends) gpuc_emit_data(GPUC_EVENT_OUTPUT_START, start.data, start.size);
    gpuc_text_free(&start);

    const size_t size = desc->got.size;
    for (size_t count; (count = gpuc_next_to_judge(readback, NULL, GPUC_OUTPUT_WINDOW / size + 1)) != 0;)
        if (sends) gpuc_emit_data(GPUC_EVENT_OUTPUT_VALUES, readback->reader.piece, count * size);
    if (readback->reader.next < readback->reader.end) return;
    const uint64_t failures = test->failures;
    test->checked = true;
    gpuc_judge_readback(test, readback);
    if (test->failures > failures && test->run.reason != GPUC_RUN_ADVERSE)
        gpuc_emit_data(GPUC_EVENT_OUTPUT_VOID, &number, sizeof number);
}

static void gpuc_agree(gpuc_running *test, gpuc_readback *readback)
{
    const uint64_t number = test->agreements++;
    const size_t count = (size_t)readback->span->count;
    /* For a capture, the device that disagreed runs again and is checked against the majority's values. */
    const gpuc_text *majority = test->execution->recorder ? &test->execution->recorder->majority : NULL;
    const bool has_majority = majority &&
                              majority->size == sizeof number + count * readback->span->element.size &&
                              memcmp(majority->data, &number, sizeof number) == 0;
    if (has_majority) readback->want_text = "the majority of the devices";
    if (!gpuc_start_readback(test, readback, readback->span->element)) return;
    if (!has_majority)
        gpuc_send_output(test, readback, number);
    else if (gpuc_compare_with(readback, majority->data + sizeof number, count))
        gpuc_judge_readback(test, readback);
}

void gpuc_impl_expect_agree(const char *file, int line, gpuc_buffer *buffer, const char *arguments,
                            gpuc_tolerance tolerance)
{
    gpuc_running *test = gpuc_enter_device(file, line, "checking a buffer");
    gpuc_text name = GPUC_ZEROED;
    gpuc_put_argument(&name, arguments, 0);
    gpuc_readback readback = gpuc_readback_of(test, buffer, name.data, NULL, tolerance);
    if (readback.span && gpuc_can_agree(test, readback.span, tolerance)) gpuc_agree(test, &readback);
    gpuc_close_readback(&readback);
    gpuc_text_free(&name);
    gpuc_leave();
}
