#include "src/os/process.h"
#include "src/os/file.h"
#include "src/os/system.h"
#include "src/os/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <signal.h>

#define GPUC_STATUS_ABORTED 0x40000015ul /* STATUS_FATAL_APP_EXIT */

struct gpuc_child {
    HANDLE process, commands, reports;
    HANDLE job;        /* its closing kills the child and all that it started */
    OVERLAPPED wakeup; /* a read of no bytes, which ends when there are some */
    bool hung_up;
};

/* How this process began. */
static struct {
    wchar_t *environment;
    wchar_t *folder;
    HANDLE commands, reports, streams[2];
    LPTOP_LEVEL_EXCEPTION_FILTER filter;
} gpuc_origin;

static HANDLE gpuc_copy_handle(HANDLE handle)
{
    HANDLE self = GetCurrentProcess(), copy;
    return DuplicateHandle(self, handle, self, &copy, 0, FALSE, DUPLICATE_SAME_ACCESS) ? copy : NULL;
}

/* Left alone, abort exits with code 3 in one C library, and opens a dialog in another. */
static void gpuc_end_by_abort(int number GPUC_IMPL_MAYBE_UNUSED)
{
    TerminateProcess(GetCurrentProcess(), GPUC_STATUS_ABORTED); // NOLINT(bugprone-signal-handler)
}

/* No debugger starts. The C library still gets to call signal handlers and std::terminate. */
static LONG WINAPI gpuc_end_by_exception(EXCEPTION_POINTERS *exception)
{
    if (!gpuc_origin.filter || gpuc_origin.filter(exception) != EXCEPTION_CONTINUE_EXECUTION)
        TerminateProcess(GetCurrentProcess(), exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_CONTINUE_EXECUTION;
}

/* A child reports through a copy of its standard output. A crash must not wait for an answer to a dialog. */
static void gpuc_become_child(HANDLE commands)
{
    gpuc_origin.commands = GetFileType(commands) == FILE_TYPE_PIPE ? commands : INVALID_HANDLE_VALUE;
    SetHandleInformation(commands, HANDLE_FLAG_INHERIT, 0);
    gpuc_origin.streams[0] = GetStdHandle(STD_OUTPUT_HANDLE);
    gpuc_origin.streams[1] = GetStdHandle(STD_ERROR_HANDLE);
    gpuc_origin.reports = gpuc_copy_handle(gpuc_origin.streams[0]);
    setvbuf(stderr, NULL, _IONBF, 0); /* into a pipe, it would be buffered */
    _set_error_mode(_OUT_TO_STDERR);
    signal(SIGABRT, gpuc_end_by_abort);
    gpuc_origin.filter = SetUnhandledExceptionFilter(gpuc_end_by_exception);
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
}

/* Runs before main and the user's constructors, which may change all this or start programs of their own. */
GPUC_IMPL_BEFORE_START(gpuc_note_origin)
{
    int commands;
    if (gpuc_claim_child_pipes(&commands, 1)) gpuc_become_child(LongToHandle(commands));
    gpuc_origin.environment = GetEnvironmentStringsW();
    gpuc_origin.folder = _wgetcwd(NULL, 0);
}

static void gpuc_add_to_block(gpuc_text *block, const char *entry)
{
    wchar_t *wide = gpuc_win_wide(entry);
    gpuc_text_append(block, wide, (wcslen(wide) + 1) * sizeof *wide);
    free(wide);
}

/* GPUC_CHILD_VARIABLE, the environment that this process began with, and the settings. Free it when done. */
static wchar_t *gpuc_child_environment(HANDLE commands, const gpuc_names *settings)
{
    gpuc_text block = GPUC_ZEROED, entry = gpuc_new_text(GPUC_CHILD_VARIABLE "=%lu", HandleToULong(commands));
    gpuc_add_to_block(&block, entry.data);
    for (const wchar_t *at = gpuc_origin.environment; at && *at; at += wcslen(at) + 1) {
        gpuc_text_truncate(&entry, 0);
        gpuc_win_put(&entry, at);
        if (!gpuc_is_overridden(entry.data, settings, 0))
            gpuc_text_append(&block, at, (wcslen(at) + 1) * sizeof *at);
    }
    for (size_t i = 0; i < settings->count; i++)
        if (!gpuc_is_overridden(settings->items[i], settings, i + 1))
            gpuc_add_to_block(&block, settings->items[i]);
    gpuc_add_to_block(&block, "");
    gpuc_text_free(&entry);
    return (wchar_t *)(void *)block.data;
}

/* PROC_THREAD_ATTRIBUTE_JOB_LIST, of Windows 10. The process is never outside its job, even for a moment. */
enum { GPUC_WIN_JOB_LIST = 0x2000d };

HANDLE gpuc_win_start(gpuc_win_launch *launch)
{
    STARTUPINFOEXW start;
    memset(&start, 0, sizeof start);
    start.StartupInfo.cb = sizeof start;
    start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
    start.StartupInfo.hStdInput = launch->inherited[0];
    start.StartupInfo.hStdOutput = launch->inherited[1];
    start.StartupInfo.hStdError = launch->inherited[2];
    size_t count = 0;
    for (; count < GPUC_WIN_MOST_INHERITED && launch->inherited[count]; count++)
        SetHandleInformation(launch->inherited[count], HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);

    SIZE_T size = 0;
    InitializeProcThreadAttributeList(NULL, 2, 0, &size);
    LPPROC_THREAD_ATTRIBUTE_LIST list = (LPPROC_THREAD_ATTRIBUTE_LIST)gpuc_allocate(size, 1);
    start.lpAttributeList = list;
    wchar_t *program = gpuc_win_path(launch->program), *line = _wcsdup(launch->line);
    const DWORD how = EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT |
                      (launch->job ? CREATE_NEW_PROCESS_GROUP : 0);
    PROCESS_INFORMATION started = GPUC_ZEROED;
    if (line && InitializeProcThreadAttributeList(list, 2, 0, &size)) {
        if (UpdateProcThreadAttribute(list, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, launch->inherited,
                                      count * sizeof(HANDLE), NULL, NULL) &&
            (!launch->job ||
             UpdateProcThreadAttribute(list, 0, GPUC_WIN_JOB_LIST, &launch->job, sizeof(HANDLE), NULL, NULL)))
            CreateProcessW(program, line, NULL, NULL, TRUE, how, launch->environment, launch->folder,
                           &start.StartupInfo, &started);
        DeleteProcThreadAttributeList(list);
    }
    gpuc_win_check(started.hProcess != NULL);
    gpuc_win_close(started.hThread);
    free(list);
    free(line);
    free(program);
    return started.hProcess;
}

/* Only a named pipe can be waited for. It has one instance, so no one else can have connected. */
static bool gpuc_open_report_pipe(HANDLE *reader, HANDLE *writer)
{
    static unsigned serial;
    char name[96];
    snprintf(name, sizeof name, "\\\\.\\pipe\\gpucheck-%lu-%u-%lld", GetCurrentProcessId(), serial++,
             (long long)gpuc_os_nanoseconds());
    *reader =
        CreateNamedPipeA(name, PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_REJECT_REMOTE_CLIENTS, 1, 0, 1 << 16, 0, NULL);
    if (*reader == INVALID_HANDLE_VALUE) return false;
    *writer = CreateFileA(name, GENERIC_WRITE | FILE_READ_ATTRIBUTES, 0, NULL, OPEN_EXISTING, 0, NULL);
    return *writer != INVALID_HANDLE_VALUE;
}

static bool gpuc_prepare_child(gpuc_child *child, HANDLE *theirs)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    memset(&limits, 0, sizeof limits);
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    return (child->job = CreateJobObjectW(NULL, NULL)) != NULL &&
           SetInformationJobObject(child->job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
           (child->wakeup.hEvent = CreateEventW(NULL, TRUE, TRUE, NULL)) != NULL &&
           (theirs[0] = gpuc_win_open("NUL", GENERIC_READ)) != NULL &&
           gpuc_open_report_pipe(&child->reports, &theirs[1]) &&
           (theirs[2] = gpuc_copy_handle(theirs[1])) != NULL &&
           CreatePipe(&theirs[3], &child->commands, NULL, 1 << 16);
}

gpuc_child *gpuc_os_start_child(const gpuc_names *settings, const gpuc_names *wrapper GPUC_IMPL_MAYBE_UNUSED,
                                gpuc_text *why)
{
    gpuc_child *child = GPUC_NEW(gpuc_child, 1);
    gpuc_win_launch launch = GPUC_ZEROED;
    gpuc_text program = GPUC_ZEROED;
    if (gpuc_os_program_path(&program) && gpuc_prepare_child(child, launch.inherited)) {
        launch.program = program.data;
        launch.line = GetCommandLineW();
        launch.folder = gpuc_origin.folder;
        launch.environment = gpuc_child_environment(launch.inherited[3], settings);
        launch.job = child->job;
        child->process = gpuc_win_start(&launch);
    }
    if (!child->process) gpuc_win_put_error(why, GetLastError());
    for (int i = 0; i < GPUC_WIN_MOST_INHERITED; i++)
        gpuc_win_close(launch.inherited[i]);
    free(launch.environment);
    gpuc_text_free(&program);
    if (child->process) return child;
    gpuc_os_free_child(child);
    return NULL;
}

void gpuc_os_tell_child(gpuc_child *child, const void *bytes, size_t size)
{
    gpuc_win_write(child->commands, bytes, size);
}

bool gpuc_os_hear_child(gpuc_child *child, gpuc_text *heard)
{
    static char bytes[1 << 16];
    DWORD size = 0;
    if (!PeekNamedPipe(child->reports, NULL, 0, NULL, &size, NULL)) child->hung_up = true;
    /* The bytes are there, so they have ended the wake-up's read, and this one ends at once. */
    if (!size || WaitForSingleObject(child->wakeup.hEvent, INFINITE) != WAIT_OBJECT_0) return false;
    if (!ReadFile(child->reports, bytes, GPUC_MIN(size, (DWORD)sizeof bytes), NULL, &child->wakeup) &&
        GetLastError() != ERROR_IO_PENDING)
        return false;
    if (!GetOverlappedResult(child->reports, &child->wakeup, &size, TRUE)) return false;
    gpuc_text_append(heard, bytes, size);
    return size > 0;
}

/* Starts the wake-up read. False if there is no need to wait. */
static bool gpuc_arm_wakeup(gpuc_child *child)
{
    static char none;
    if (WaitForSingleObject(child->wakeup.hEvent, 0) == WAIT_TIMEOUT) return true;
    if (!ReadFile(child->reports, &none, 0, NULL, &child->wakeup) && GetLastError() == ERROR_IO_PENDING)
        return true;
    SetEvent(child->wakeup.hEvent); /* a read that fails at once leaves it unset */
    return false;
}

void gpuc_os_await_children(gpuc_child *const *children, size_t count, int milliseconds)
{
    HANDLE awaited[MAXIMUM_WAIT_OBJECTS];
    if (count > MAXIMUM_WAIT_OBJECTS) milliseconds = GPUC_MIN(milliseconds, 1);
    for (size_t i = 0; i < count; i++) {
        gpuc_child *child = children[i];
        if (!child->hung_up && !gpuc_arm_wakeup(child)) return;
        if (i < MAXIMUM_WAIT_OBJECTS) awaited[i] = child->hung_up ? child->process : child->wakeup.hEvent;
    }
    if (count)
        WaitForMultipleObjects((DWORD)GPUC_MIN(count, MAXIMUM_WAIT_OBJECTS), awaited, FALSE,
                               (DWORD)milliseconds);
}

static const char *gpuc_name_exception(DWORD code)
{
    switch (code) {
    case 0xc0000005: return "an access violation (a bad address)";
    case 0xc000001d: return "an illegal instruction";
    case 0xc0000094: return "an integer division by zero";
    case 0xc00000fd: return "a stack overflow";
    case 0xc0000135: return "a missing library";
    case 0xc0000374: return "a corrupt heap";
    case 0xc0000409: return "a fast fail (an abort, or a damaged stack)";
    case 0xe06d7363: return "an uncaught C++ exception";
    case GPUC_STATUS_ABORTED: return "an abort or a failed assert";
    default: return code >> 31 && code < 0xffff0000 ? "an exception" : NULL;
    }
}

gpuc_child_state gpuc_os_child_state(gpuc_child *child, gpuc_text *how)
{
    if (WaitForSingleObject(child->process, 0) == WAIT_TIMEOUT) return GPUC_CHILD_ALIVE;
    DWORD code = 1;
    GetExitCodeProcess(child->process, &code);
    gpuc_os_kill_child(child);
    if (gpuc_name_exception(code))
        gpuc_text_printf(how, "crashed with %s, code 0x%08lx", gpuc_name_exception(code), code);
    else
        gpuc_text_printf(how, "exited with code %d", (int)code);
    return code == 0 ? GPUC_CHILD_SUCCEEDED : GPUC_CHILD_FAILED;
}

void gpuc_os_kill_child(gpuc_child *child)
{
    TerminateJobObject(child->job, 1);
}

void gpuc_os_interrupt_child(gpuc_child *child)
{
    gpuc_os_kill_child(child);
}

void gpuc_os_free_child(gpuc_child *child)
{
    /* The system writes to `wakeup` until its read has ended. */
    if (child->process && CancelIo(child->reports)) WaitForSingleObject(child->wakeup.hEvent, INFINITE);
    const HANDLE all[] = {child->job, child->process, child->commands, child->reports, child->wakeup.hEvent};
    for (size_t i = 0; i < GPUC_COUNT_OF(all); i++)
        gpuc_win_close(all[i]);
    free(child);
}

bool gpuc_os_has_parent(void)
{
    return gpuc_origin.commands != NULL;
}

bool gpuc_os_hear_parent(void *bytes, size_t size)
{
    DWORD got;
    for (size_t done = 0; done < size; done += got)
        if (!ReadFile(gpuc_origin.commands, (char *)bytes + done, (DWORD)(size - done), &got, NULL))
            return false;
    return true;
}

bool gpuc_os_tell_parent(const void *bytes, size_t size)
{
    return gpuc_win_write(gpuc_origin.reports, bytes, size);
}

void gpuc_os_reclaim_output(void)
{
    fflush(stdout);
    fflush(stderr);
    for (int i = 0; i < 2; i++) {
        /* A sound handle stays open, since a driver's own C library holds on to it. */
        const DWORD which = i ? STD_ERROR_HANDLE : STD_OUTPUT_HANDLE;
        HANDLE stream = GetStdHandle(which);
        if (stream == gpuc_origin.streams[i] && GetFileType(stream) == FILE_TYPE_PIPE) continue;
        const int copy = _open_osfhandle((intptr_t)gpuc_copy_handle(gpuc_origin.reports), _O_TEXT);
        if (copy >= 0 && copy != i + 1 && _dup2(copy, i + 1) == 0) _close(copy);
        gpuc_origin.streams[i] = GetStdHandle(which);
    }
}

uint32_t gpuc_os_processors(void)
{
    DWORD_PTR allowed = 0, all;
    uint32_t count = 0;
    for (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all); allowed; allowed &= allowed - 1)
        count++;
    return GPUC_MAX(count, 1);
}

bool gpuc_os_at_any_exit(void (*handler)(void))
{
#ifdef _UCRT
    if (at_quick_exit(handler) != 0) return false;
#endif
    return atexit(handler) == 0;
}

bool gpuc_os_has_sanitizer(void)
{
#ifdef __SANITIZE_ADDRESS__
    return true;
#else
    return false;
#endif
}
