#include "src/running/running.h"
#include "src/os/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { GPUC_MOST_FAILURES_SHOWN = 20, GPUC_LONGEST_ARGUMENT_SHOWN = 100 };

static void (*gpuc_event_listener)(gpuc_event event, const char *bytes, size_t size);
static gpuc_running *gpuc_running_now;
/* Handles count up from a value that is no address and no likely number, so that gpucheck can recognise one
 * inside a struct. */
static uintptr_t gpuc_first_handle = (uintptr_t)0x7FF6A35Bu << (sizeof(uintptr_t) * 8 - 32);
static bool gpuc_has_given_handles;

/* Between gpuc_enter_host and gpuc_leave, this keeps the place of an operation that may be under way. */
static struct {
    bool is_entered;
    gpuc_place interrupted;
} gpuc_host_entry;

void gpuc_set_listener(void (*listener)(gpuc_event event, const char *bytes, size_t size))
{
    gpuc_event_listener = listener;
}

void gpuc_emit_data(gpuc_event event, const void *bytes, size_t size)
{
    /* Before gpuc_main nobody listens, and a check made there must not be lost. */
    static gpuc_text unheard;
    if (!gpuc_event_listener) {
        if (!unheard.size) gpuc_text_append(&unheard, bytes, size);
        return;
    }
    if (unheard.size) gpuc_event_listener(GPUC_EVENT_STRAY, unheard.data, unheard.size);
    gpuc_text_free(&unheard);
    if (bytes) gpuc_event_listener(event, (const char *)bytes, size);
}

void gpuc_emit(gpuc_event event, const char *text)
{
    gpuc_emit_data(event, text, strlen(text));
}

void gpuc_emit_at(gpuc_event event, gpuc_place place, const char *text)
{
    gpuc_text message = GPUC_ZEROED;
    if (place.file) gpuc_text_printf(&message, "%s:%d: ", place.file, place.line);
    for (;;) {
        const size_t length = strcspn(text, "\n");
        gpuc_text_append(&message, text, length);
        text += length + strspn(text + length, "\n");
        if (!*text) break;
        gpuc_text_put(&message, "\n  ");
    }
    gpuc_emit(event, message.data);
    gpuc_text_free(&message);
}

GPUC_PRINTF(3, 0)
static void gpuc_vtell(gpuc_running *test, gpuc_event event, const char *format, va_list arguments)
{
    const bool fails = event == GPUC_EVENT_FAILURE || event == GPUC_EVENT_BROKEN_SETUP,
               stops = event == GPUC_EVENT_SKIP || event == GPUC_EVENT_BROKEN_SETUP;
    if ((stops && test->stopped) || (event == GPUC_EVENT_NOTE && test->run.is_rerun)) return;
    /* A check on the host is no refusal, whatever code it names. */
    if (event == GPUC_EVENT_FAILURE && test->refusal && !test->refusal->size && !gpuc_host_entry.is_entered) {
        gpuc_text_vprintf(test->refusal, format, arguments);
        test->stopped = true;
        return;
    }
    test->stopped |= stops;
    /* The test has passed as written, so a skip only ends the adverse runs. */
    const bool is_adverse = test->run.reason == GPUC_RUN_ADVERSE;
    test->skipped |= event == GPUC_EVENT_SKIP;
    if (is_adverse && event == GPUC_EVENT_SKIP) event = GPUC_EVENT_NOTE;
    test->failures += fails;
    if (fails && is_adverse && test->muted && !test->first_failure->size) {
        gpuc_text_printf(test->first_failure, "%s:%d: ", test->place.file, test->place.line);
        gpuc_text_vprintf(test->first_failure, format, arguments);
    }
    if (fails && (test->muted || ++test->reported > GPUC_MOST_FAILURES_SHOWN + 1)) return;

    const gpuc_place nowhere = {NULL, 0};
    gpuc_text text = GPUC_ZEROED;
    if (fails && test->cause && test->reported == 1) gpuc_emit_at(GPUC_EVENT_FAILURE, nowhere, test->cause);
    if (event == GPUC_EVENT_NOTE && is_adverse) gpuc_text_put(&text, "the adverse runs stopped early: ");
    if (fails && test->reported > GPUC_MOST_FAILURES_SHOWN)
        gpuc_text_put(&text, "one more failure; no later ones are shown");
    else
        gpuc_text_vprintf(&text, format, arguments);
    gpuc_emit_at(event, event == GPUC_EVENT_SKIP ? nowhere : test->place, gpuc_text_string(&text));
    gpuc_text_free(&text);
}

bool gpuc_tell(gpuc_running *test, gpuc_event event, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    gpuc_vtell(test, event, format, arguments);
    va_end(arguments);
    return false;
}

void gpuc_impl_say(gpuc_impl_message kind, const char *file, int line, const char *format, ...)
{
    gpuc_running *test = gpuc_enter_host(file, line);
    gpuc_given_string(test, format, "a format");
    va_list arguments;
    va_start(arguments, format);
    if (format && test && !test->stopped) gpuc_vtell(test, (gpuc_event)kind, format, arguments);
    va_end(arguments);
    gpuc_leave();
}

const char *gpuc_given_string(gpuc_running *test, const char *string, const char *what)
{
    if (test && !string) gpuc_stop(test, "%s cannot be NULL", what);
    return string ? string : "";
}

static gpuc_running *gpuc_arrive(const char *file, int line)
{
    gpuc_running *test = gpuc_running_now;
    const gpuc_place place = {file, line};
    if (!test) {
        gpuc_emit_at(
            GPUC_EVENT_STRAY, place,
            "gpucheck was used while no test was running: before one began, or by a thread that outlived it");
        return NULL;
    }
    test->place = place;
    if (file) {
        test->last_place = place;
    } else {
        test->place.file = test->execution->test_case->test->file;
        test->place.line = test->execution->test_case->test->line;
    }
    return test;
}

gpuc_running *gpuc_enter(const char *file, int line)
{
    gpuc_os_lock();
    gpuc_running *test = gpuc_arrive(file, line);
    if (test && test->session) {
        test->session->active = NULL;
        test->session->is_locked = true;
    }
    return test;
}

gpuc_running *gpuc_enter_host(const char *file, int line)
{
    gpuc_os_acquire(GPUC_TEST_MUTEX);
    gpuc_host_entry.is_entered = true;
    if (gpuc_running_now) gpuc_host_entry.interrupted = gpuc_running_now->place;
    return gpuc_arrive(file, line);
}

bool gpuc_can_use_device(gpuc_running *test, const char *doing)
{
    if (!test->session) return gpuc_stop(test, "a host test has no device, which %s needs", doing);
    test->doing = doing;
    return !test->stopped;
}

gpuc_running *gpuc_enter_device(const char *file, int line, const char *doing)
{
    gpuc_running *test = gpuc_enter(file, line);
    return test && gpuc_can_use_device(test, doing) ? test : NULL;
}

bool gpuc_has_stalled(gpuc_running *test, int64_t milliseconds)
{
    test->doing = "waiting for the device";
    return test->has_stalled = test->native && gpuc_is_stalled(test->session, milliseconds * 1000000);
}

bool gpuc_seems_gated(gpuc_running *test)
{
    return gpuc_has_stalled(test, test->has_stalled ? 100 : 1000);
}

bool gpuc_callbacks_may_come(void)
{
    return gpuc_has_given_handles;
}

/* A driver's failure is reported even after a skip: it may be that of an earlier launch. */
static void gpuc_report_session(gpuc_running *test)
{
    gpuc_session *session = test->session;
    if (session->status == GPUC_OK) return;
    gpuc_text *log = &session->log.text;
    if (session->status == GPUC_ABSENT) {
        gpuc_skip(test, "%s", gpuc_text_string(log));
    } else {
        const uint64_t unfinished = test->last_launch.number - test->launches_waited_for;
        if (session->broken && unfinished) {
            gpuc_text_put(log, unfinished == 1 ? "\nthe device was running " : "\nthe last work queued was ");
            gpuc_put_launch(log, &test->last_launch);
        }
        gpuc_fail(test, "%s failed: %s", test->doing, gpuc_text_string(log));
    }
    test->stopped = true;
    test->outcome.spent_worker |= session->broken;
    gpuc_clear_status(session);
}

void gpuc_leave(void)
{
    gpuc_running *test = gpuc_running_now;
    if (gpuc_host_entry.is_entered) {
        gpuc_host_entry.is_entered = false;
        if (test) test->place = gpuc_host_entry.interrupted;
        gpuc_os_release(GPUC_TEST_MUTEX);
        return;
    }
    if (test && test->session) {
        if (test->session->active) gpuc_activate(test->queue->context);
        gpuc_report_session(test);
        test->session->is_locked = false;
    }
    gpuc_os_unlock();
}

bool gpuc_stopped(void)
{
    gpuc_os_acquire(GPUC_TEST_MUTEX);
    const bool stopped = !gpuc_running_now || gpuc_running_now->stopped;
    gpuc_os_release(GPUC_TEST_MUTEX);
    return stopped;
}

void gpuc_begin_running(gpuc_running *test)
{
    gpuc_os_lock();
    gpuc_emit_data(GPUC_EVENT_STRAY, NULL, 0); /* passes on a check made before gpuc_main */
    gpuc_running_now = test;
    gpuc_os_unlock();
}

void gpuc_end_running(gpuc_running *test)
{
    if (test->session) gpuc_report_session(test);
    test->doing = "releasing what the test made";
    for (size_t i = test->owned.count; i-- > 0;)
        if (test->owned.items[i].drop) test->owned.items[i].drop(test->owned.items[i].object);
    gpuc_first_handle += test->owned.count;
    gpuc_has_given_handles |= test->native;
    if (test->session) {
        gpuc_session_end_test(test->session);
        gpuc_report_session(test);
        test->session->is_locked = false;
    }
    free(test->owned.items);
    free(test->deferred.items);
    free(test->fixtures.items);
    free(test->storages.items);
    free(test->exposed.items);
    gpuc_running_now = NULL;
}

void *gpuc_own(gpuc_running *test, gpuc_owned_kind kind, void *object, void (*drop)(void *))
{
    const gpuc_owned owned = {kind, object, drop};
    *GPUC_PUSH(gpuc_owned, test->owned) = owned;
    return (void *)(gpuc_first_handle + test->owned.count - 1);
}

void *gpuc_peek_owned(const gpuc_running *test, gpuc_owned_kind kind, const void *handle)
{
    const uintptr_t index = (uintptr_t)handle - gpuc_first_handle;
    return index < test->owned.count && test->owned.items[index].kind == kind
               ? test->owned.items[index].object
               : NULL;
}

void *gpuc_find_owned(gpuc_running *test, gpuc_owned_kind kind, const void *handle, const char *text)
{
    static const char *const kinds[] = {"buffer", "kernel", "queue", "loop"};
    void *object = gpuc_peek_owned(test, kind, handle);
    if (!object)
        gpuc_stop(test,
                  handle ? "%s is not a %s of this test; what a test makes ends with it"
                         : "%s is NULL, not a %s",
                  text, kinds[kind]);
    return object;
}

void gpuc_drop_owned(gpuc_running *test, const void *handle)
{
    gpuc_owned *owned = &test->owned.items[(uintptr_t)handle - gpuc_first_handle];
    owned->drop(owned->object);
    owned->object = NULL;
    owned->drop = NULL;
    if (owned == &test->owned.items[test->owned.count - 1]) test->owned.count--;
}

void *gpuc_own_memory(gpuc_running *test, size_t bytes)
{
    void *memory = gpuc_allocate(bytes, 1);
    gpuc_own(test, GPUC_OWNED_OTHER, memory, free);
    return memory;
}

/* Like the preprocessor, it splits at commas outside parentheses and quotes. */
void gpuc_put_argument(gpuc_text *to, const char *arguments, size_t index)
{
    const size_t start = to->size;
    int depth = 0;
    char quote = 0;
    for (const char *at = arguments; *at; at++) {
        const size_t length = quote && *at == '\\' && at[1] ? 2 : 1;
        if (quote) {
            if (*at == quote) quote = 0;
        } else if (*at == '"' || *at == '\'') {
            quote = *at;
        } else if (*at == ',' && depth == 0) {
            if (index-- == 0) break;
            continue;
        } else {
            depth += (*at == '(') - (*at == ')');
        }
        if (index == 0 && (*at != ' ' || to->size > start)) gpuc_text_append(to, at, length);
        at += length - 1;
    }
    /* An argument can be very long, since it arrives expanded from inside a macro of the user's. */
    if (to->size - start <= GPUC_LONGEST_ARGUMENT_SHOWN) return;
    gpuc_text_truncate(to, start + GPUC_LONGEST_ARGUMENT_SHOWN);
    gpuc_text_put(to, "...");
}

void gpuc_put_launch(gpuc_text *to, const gpuc_launch_record *launch)
{
    gpuc_text_printf(to, "launch %" PRIu64 ", of %s at %s:%d", launch->number, launch->kernel,
                     launch->place.file, launch->place.line);
}
