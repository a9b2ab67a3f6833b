#include "src/os/signals.h"

#include "src/os/file.h"
#include "src/os/posix/signal_calls.h"
#include "src/os/system.h"

#include <pthread.h>
#include <string.h>

void gpuc_set_signal(int number, void (*handler)(int))
{
    gpuc_signal_action action;
    memset(&action, 0, sizeof action);
    GPUC_SIGNAL_HANDLER(action) = handler;
    sigaction(number, &action, NULL);
}

static volatile sig_atomic_t gpuc_interrupting_signal;

static void gpuc_note_interruption(int number)
{
    gpuc_interrupting_signal = number;
    if (number == SIGINT) gpuc_set_signal(number, SIG_DFL);
}

void gpuc_os_supervise(bool on)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGXFSZ, SIGCHLD};
    static gpuc_signal_action before[GPUC_COUNT_OF(numbers)];
    static sigset_t blocked_before, none;
    static bool is_on;
    if (on == is_on) return;
    is_on = on;
    for (size_t i = 0; i < GPUC_COUNT_OF(numbers); i++) {
        const int number = numbers[i];
        sigaction(number, on ? NULL : &before[i], on ? &before[i] : NULL);
        if (!on || (number == SIGHUP && GPUC_SIGNAL_HANDLER(before[i]) == SIG_IGN)) continue; /* nohup */
        if (number == SIGCHLD)
            gpuc_set_signal(number, SIG_DFL);
        else
            gpuc_set_signal(number,
                            number == SIGPIPE || number == SIGXFSZ ? SIG_IGN : gpuc_note_interruption);
    }
    /* Children inherit the empty mask. */
    sigprocmask(GPUC_SIG_SETMASK, on ? &none : &blocked_before, on ? &blocked_before : NULL);
}

int gpuc_os_interruption(void)
{
    return gpuc_interrupting_signal ? 128 + gpuc_interrupting_signal : 0;
}

/* Some CPU drivers step over any division by zero, so that kernels may do it, and the LLVM inside them
 * swallows signals that do not come again by themselves. A division is the host's if its code was loaded
 * before the driver, or if the test's thread made it outside gpucheck's calls. Inside them, such a driver may
 * run kernels on that thread. */

typedef struct {
    uintptr_t first, end;
} gpuc_code_range;

/* How siginfo_t begins. */
typedef struct {
    int number, error, cause;
    void *address;
} gpuc_fault;

typedef void (*gpuc_fault_handler)(int number, gpuc_fault *fault, void *context);

static GPUC_LIST(gpuc_code_range) gpuc_host_code;
static pthread_t gpuc_test_thread;
static const int gpuc_fault_signals[] = {SIGFPE, SIGSEGV, SIGBUS, SIGILL, SIGABRT, GPUC_TIME_OUT_SIGNAL};
static gpuc_fault_handler gpuc_driver_handlers[GPUC_COUNT_OF(gpuc_fault_signals)];

void gpuc_os_note_host_code(void)
{
    gpuc_text maps = GPUC_ZEROED;
    gpuc_test_thread = pthread_self();
    if (gpuc_os_read_file("/proc/self/maps", SIZE_MAX, &maps))
        for (char *line = maps.data; line && line[1]; line = strchr(line, '\n')) {
            gpuc_code_range range;
            range.first = (uintptr_t)strtoull(line, &line, 16);
            range.end = (uintptr_t)strtoull(line + 1, &line, 16);
            if (line[3] == 'x') *GPUC_PUSH(gpuc_code_range, gpuc_host_code) = range;
        }
    gpuc_text_free(&maps);
}

static bool gpuc_is_host_code(uintptr_t address)
{
    for (size_t i = 0; i < gpuc_host_code.count; i++)
        if (address >= gpuc_host_code.items[i].first && address < gpuc_host_code.items[i].end) return true;
    return pthread_equal(pthread_self(), gpuc_test_thread) && !gpuc_os_is_locked();
}

static void (*gpuc_explain_fault)(const void *address);
static void *gpuc_handler_caller; /* the frames up to this one are those of the handler */
static gpuc_signal_action gpuc_first_actions[GPUC_COUNT_OF(gpuc_fault_signals)];

/* A driver's handler passes a fault on to this one, which then leaves it to the program's own, or to none. */
static void gpuc_on_last_fault(int number, gpuc_fault *fault, void *context GPUC_IMPL_MAYBE_UNUSED)
{
    static pthread_mutex_t one_thread = PTHREAD_MUTEX_INITIALIZER;
    const bool was_sent = fault->cause <= 0;
    pthread_mutex_lock(&one_thread);
    gpuc_handler_caller = __builtin_return_address(0);
    if (gpuc_explain_fault) gpuc_explain_fault(number == SIGSEGV && !was_sent ? fault->address : NULL);
    gpuc_explain_fault = NULL;
    pthread_mutex_unlock(&one_thread);
    if (number == GPUC_TIME_OUT_SIGNAL) raise(SIGKILL);
    /* A signal that was sent does not come again by itself, so an earlier handler could swallow it. */
    gpuc_set_signal(number, SIG_DFL);
    if (was_sent) raise(number);
    for (size_t i = 0; !was_sent && number != SIGFPE && i < GPUC_COUNT_OF(gpuc_fault_signals); i++)
        if (gpuc_fault_signals[i] == number) sigaction(number, &gpuc_first_actions[i], NULL);
}

static void gpuc_handle_fault(int number, gpuc_signal_action action, gpuc_fault_handler handler)
{
    GPUC_SIGNAL_HANDLER(action) = (void (*)(int))(gpuc_function)handler;
    action.sa_flags |= GPUC_SA_SIGINFO;
    sigaction(number, &action, NULL);
}

void gpuc_os_catch_faults(void (*explain)(const void *address))
{
    gpuc_explain_fault = explain;
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_fault_signals); i++) {
        const int number = gpuc_fault_signals[i];
        sigaction(number, NULL, &gpuc_first_actions[i]);
        /* A driver that the program started itself may need its handler for kernels' divisions. */
        if (number != SIGFPE || GPUC_SIGNAL_HANDLER(gpuc_first_actions[i]) == SIG_DFL)
            gpuc_handle_fault(number, gpuc_first_actions[i], gpuc_on_last_fault);
    }
}

static void gpuc_route_fault(int number, gpuc_fault *fault, void *context)
{
    const bool was_sent = fault->cause <= 0;
    if (was_sent || (number == SIGFPE && gpuc_is_host_code((uintptr_t)fault->address))) {
        gpuc_on_last_fault(number, fault, context);
        return;
    }
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_fault_signals); i++)
        if (gpuc_fault_signals[i] == number) gpuc_driver_handlers[i](number, fault, context);
}

static int (*gpuc_find_frames)(void **frames, int most);
/* dladdr, whose Dl_info is the file and its start, and the symbol's name and its start. */
static int (*gpuc_locate_frame)(const void *address, const char **info);

/* musl has no backtrace. glibc loads its unwinder in the first call, which is not safe after a crash; and
 * that must come after the driver, which may bring a newer one. */
static void gpuc_prepare_backtrace(void)
{
    void *program = gpuc_os_library(NULL, NULL), *frame;
    gpuc_find_frames = (int (*)(void **, int))gpuc_os_symbol(program, "backtrace");
    gpuc_locate_frame = (int (*)(const void *, const char **))gpuc_os_symbol(program, "dladdr");
    if (gpuc_find_frames) gpuc_find_frames(&frame, 1);
}

void gpuc_os_print_trail(const char *text)
{
    void *frames[24];
    if (write(STDERR_FILENO, text, strlen(text)) < 0 || !gpuc_find_frames || !gpuc_locate_frame) return;
    int count = gpuc_find_frames(frames, (int)GPUC_COUNT_OF(frames)), at = 0;
    while (at < count && frames[at++] != gpuc_handler_caller) {
    }
    for (; at < count; at++) {
        const char *info[4] = {"?", NULL, NULL, NULL};
        char line[1024];
        gpuc_locate_frame(frames[at], info);
        snprintf(line, sizeof line, "  at %.600s+0x%jx%s%.300s\n", info[0],
                 (uintmax_t)((uintptr_t)frames[at] - (uintptr_t)info[1]), info[2] ? ", in " : "",
                 info[2] ? info[2] : "");
        if (write(STDERR_FILENO, line, strlen(line)) < 0) return;
    }
}

void gpuc_os_expose_faults(void)
{
    static const int fatal[] = {SIGQUIT, SIGXCPU, SIGXFSZ, SIGTRAP, SIGSYS};
    static bool has_run;
    gpuc_signal_action action;
    /* LLVM installs all of its handlers at once, so it is enough to check one. */
    if (has_run && sigaction(SIGQUIT, NULL, &action) == 0 && GPUC_SIGNAL_HANDLER(action) == SIG_DFL) return;
    if (!has_run) gpuc_prepare_backtrace();
    has_run = true;
    for (size_t i = 0; i < GPUC_COUNT_OF(fatal); i++)
        gpuc_set_signal(fatal[i], SIG_DFL);
    for (size_t i = 0; i < GPUC_COUNT_OF(gpuc_fault_signals); i++) {
        /* Wrap a handler only once: a later one may call ours, and the two would loop for ever. */
        if (gpuc_driver_handlers[i] || sigaction(gpuc_fault_signals[i], NULL, &action) != 0) continue;
        if (GPUC_SIGNAL_HANDLER(action) == SIG_DFL || GPUC_SIGNAL_HANDLER(action) == SIG_IGN) continue;
        const gpuc_fault_handler handler = (gpuc_fault_handler)(gpuc_function)GPUC_SIGNAL_HANDLER(action);
        if (handler == gpuc_on_last_fault) continue;
        gpuc_driver_handlers[i] = handler;
        gpuc_handle_fault(gpuc_fault_signals[i], action, gpuc_route_fault);
    }
}
