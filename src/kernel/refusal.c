/* GPUC_EXPECT_REFUSED: takes the failure of a statement, and lets the test go on if it names the code. */
#include "include/device.h"
#include "src/buffer/storage.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    gpuc_running *test;
    gpuc_place place;
    gpuc_text heard;
    uint32_t conditions; /* the adverse ones, which would change what the driver is asked */
    size_t owned_before;
} gpuc_refusal;

static void gpuc_close_refusal(const gpuc_refusal *refusal)
{
    gpuc_running *test = refusal->test;
    test->refusal = NULL;
    test->place = refusal->place;
    test->session->expects_refusal = false;
    test->session->adversity.conditions = refusal->conditions;
}

static void gpuc_drop_refusal(void *object)
{
    gpuc_refusal *refusal = (gpuc_refusal *)object;
    if (refusal->test->refusal == &refusal->heard) {
        gpuc_close_refusal(refusal);
        if (refusal->heard.size || !refusal->test->stopped)
            gpuc_fail(refusal->test, "GPUC_EXPECT_REFUSED was left before its end\n%s",
                      gpuc_text_string(&refusal->heard));
    }
    gpuc_text_free(&refusal->heard);
    free(refusal);
}

void *gpuc_impl_begin_refusal(const char *file, int line, int64_t code)
{
    gpuc_running *test = gpuc_enter_device(file, line, "waiting for the device");
    gpuc_refusal *refusal = NULL;
    if (test && test->refusal) {
        gpuc_stop(test, "one GPUC_EXPECT_REFUSED cannot be inside another");
    } else if (test && (code == 0 || !gpuc_error_name(test->queue->context, code))) {
        gpuc_stop(test, "%" PRId64 " is not an error of the %s backend", code, test->session->info.backend);
    } else if (test && (test->native || gpuc_finish_others(test->session, NULL))) {
        gpuc_session *session = test->session;
        refusal = GPUC_NEW(gpuc_refusal, 1);
        gpuc_own(test, GPUC_OWNED_OTHER, refusal, gpuc_drop_refusal);
        refusal->test = test;
        refusal->place = test->place;
        refusal->conditions = session->adversity.conditions;
        refusal->owned_before = test->owned.count;
        test->refusal = &refusal->heard;
        session->adversity.conditions = 0;
        session->expects_refusal = true;
        session->refusal_code = code;
    }
    gpuc_leave();
    return refusal;
}

static void gpuc_judge_refusal(gpuc_running *test, const gpuc_refusal *refusal, const char *statement)
{
    const char *name = gpuc_error_name(test->queue->context, test->session->refusal_code);
    const char *heard = gpuc_text_string(&refusal->heard);
    gpuc_close_refusal(refusal);
    test->checked = true;
    if (!gpuc_mentions(heard, name) || test->session->broken) {
        if (*heard || !test->stopped)
            gpuc_fail(test, "%s was expected to be refused with %s, and %s%s", statement, name,
                      *heard ? "failed in another way\n" : "succeeded", heard);
        return;
    }
    test->stopped = false;
    /* A buffer that was refused has a handle and no memory, which only a stopped test may hold. */
    for (size_t i = refusal->owned_before; i < test->owned.count; i++) {
        gpuc_owned *owned = &test->owned.items[i];
        if (owned->kind == GPUC_OWNED_BUFFER && !((const gpuc_span *)owned->object)->storage)
            owned->kind = GPUC_OWNED_OTHER;
    }
}

void gpuc_impl_end_refusal(void *refusal, const char *statement)
{
    gpuc_running *test = gpuc_enter(NULL, 0);
    if (test && refusal) gpuc_judge_refusal(test, (const gpuc_refusal *)refusal, statement);
    gpuc_leave();
}
