/* Interruptions, and crashes that a driver would hide. */
#ifndef GPUC_OS_SIGNALS_H
#define GPUC_OS_SIGNALS_H

#include "src/base/compiler.h"

/* While on, a first Ctrl-C or request to end is only noted, a failed write is only an error, and children
 * can be waited for. Turning it off restores the program's own handlers. */
GPUC_INTERNAL void gpuc_os_supervise(bool on);
/* The exit code that suits the interruption, or 0 if there was none. */
GPUC_INTERNAL int gpuc_os_interruption(void);

/* Records which code is the host's. Call it once on the tests' thread, before a driver loads. */
GPUC_INTERNAL void gpuc_os_note_host_code(void);
/* Calls `explain` on the thread at fault, just before a fault or a time-out ends the process. It gets the
 * address that could not be reached, or NULL. Call it before a driver loads. */
GPUC_INTERNAL void gpuc_os_catch_faults(void (*explain)(const void *address));
/* For `explain`: prints the text and the thread's backtrace on standard error, and allocates nothing. */
GPUC_INTERNAL void gpuc_os_print_trail(const char *text);
/* Makes the host's faults fatal again, if a driver has put in handlers that swallow them. Cheap. */
GPUC_INTERNAL void gpuc_os_expose_faults(void);

#endif
