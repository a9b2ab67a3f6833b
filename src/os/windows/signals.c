#include "src/os/signals.h"
#include "src/os/windows/win32.h"

/* The codes that a POSIX shell gives for SIGINT and SIGTERM. */
enum { GPUC_EXIT_INTERRUPTED = 130, GPUC_EXIT_TERMINATED = 143 };

static volatile LONG gpuc_interruption_code;

/* Runs on a thread of its own. */
static BOOL WINAPI gpuc_note_interruption(DWORD event)
{
    const bool by_key = event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
    const LONG code = by_key ? GPUC_EXIT_INTERRUPTED : GPUC_EXIT_TERMINATED;
    const bool is_first = InterlockedExchange(&gpuc_interruption_code, code) == 0;
    if (!by_key) Sleep(INFINITE); /* the process ends when this returns, and the report needs time */
    return is_first;
}

void gpuc_os_supervise(bool on)
{
    static bool is_on;
    if (on != is_on) SetConsoleCtrlHandler(gpuc_note_interruption, on);
    is_on = on;
}

int gpuc_os_interruption(void)
{
    return gpuc_interruption_code;
}

static void (*gpuc_explain_fault)(const void *address);
static LPTOP_LEVEL_EXCEPTION_FILTER gpuc_first_filter;

static LONG WINAPI gpuc_on_last_fault(EXCEPTION_POINTERS *fault)
{
    static volatile LONG is_taken;
    const EXCEPTION_RECORD *record = fault->ExceptionRecord;
    const bool has_address = record->ExceptionCode == EXCEPTION_ACCESS_VIOLATION;
    if (InterlockedExchange(&is_taken, 1)) Sleep(INFINITE);
    /* After an overflow, there is too little stack left for the explanation. */
    if (record->ExceptionCode != EXCEPTION_STACK_OVERFLOW)
        gpuc_explain_fault(has_address ? (const void *)record->ExceptionInformation[1] : NULL);
    return gpuc_first_filter ? gpuc_first_filter(fault) : EXCEPTION_CONTINUE_SEARCH;
}

void gpuc_os_catch_faults(void (*explain)(const void *address))
{
    gpuc_explain_fault = explain;
    gpuc_first_filter = SetUnhandledExceptionFilter(gpuc_on_last_fault);
}

void gpuc_os_print_trail(const char *text)
{
    DWORD written;
    WriteFile(GetStdHandle(STD_ERROR_HANDLE), text, (DWORD)lstrlenA(text), &written, NULL);
}

/* The drivers that swallow faults do it with POSIX signals. */
void gpuc_os_note_host_code(void) {}

void gpuc_os_expose_faults(void) {}
