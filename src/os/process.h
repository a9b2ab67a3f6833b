/* Running this program again as a child, and both ends of the conversation with it. */
#ifndef GPUC_OS_PROCESS_H
#define GPUC_OS_PROCESS_H

#include "src/os/file.h"
#include "src/os/system.h"

typedef struct gpuc_child gpuc_child;

/* The child gets the arguments, folder and environment that this process began with, and no input. It and all
 * that it starts end when this process does, however that happens. `settings` are "NAME=value", and override
 * that environment. `wrapper` is a command that is to run the child, or is empty, as it must be on Windows.
 * NULL on failure, with the reason. */
GPUC_INTERNAL gpuc_child *gpuc_os_start_child(const gpuc_names *settings, const gpuc_names *wrapper,
                                              gpuc_text *why);
/* Up to 4 KiB never block. A failure shows later, when the child ends or times out. */
GPUC_INTERNAL void gpuc_os_tell_child(gpuc_child *child, const void *bytes, size_t size);
/* Adds some of what the child sent or printed: one stream, in order. False if nothing is waiting. */
GPUC_INTERNAL bool gpuc_os_hear_child(gpuc_child *child, gpuc_text *heard);
/* Sleeps until a child has written something, the time is up, or the run is interrupted. With no children,
 * Windows returns at once: its sleeps are too coarse. */
GPUC_INTERNAL void gpuc_os_await_children(gpuc_child *const *children, size_t count, int milliseconds);

typedef enum { GPUC_CHILD_ALIVE, GPUC_CHILD_SUCCEEDED, GPUC_CHILD_FAILED } gpuc_child_state;

/* Never waits. Once the child has ended, `how` gets "exited with code 3" or the like: do not ask again. */
GPUC_INTERNAL gpuc_child_state gpuc_os_child_state(gpuc_child *child, gpuc_text *how);
/* Also kills the processes that it started. */
GPUC_INTERNAL void gpuc_os_kill_child(gpuc_child *child);
/* Asks it to print where it is and end, where the system allows that. Kill it a moment later. */
GPUC_INTERNAL void gpuc_os_interrupt_child(gpuc_child *child);
GPUC_INTERNAL void gpuc_os_free_child(gpuc_child *child);

/* In the child. */

GPUC_INTERNAL bool gpuc_os_has_parent(void);
/* Waits for exactly that many bytes. */
GPUC_INTERNAL bool gpuc_os_hear_parent(void *bytes, size_t size);
/* Up to this many bytes arrive in one piece, whatever other threads print. */
#define GPUC_OS_WHOLE_MESSAGE 4096
GPUC_INTERNAL bool gpuc_os_tell_parent(const void *bytes, size_t size);
/* Flushes standard output and error, and points them at the parent again. */
GPUC_INTERNAL void gpuc_os_reclaim_output(void);

/* In any process. */

/* How many workers this process descends from, itself included. */
GPUC_INTERNAL long gpuc_os_worker_depth(void);
/* How many processors this process may use. */
GPUC_INTERNAL uint32_t gpuc_os_processors(void);
GPUC_INTERNAL bool gpuc_os_has_sanitizer(void);
/* Registers a handler for exit, and for quick_exit where the C library has it. */
GPUC_INTERNAL bool gpuc_os_at_any_exit(void (*handler)(void));

/* For the POSIX and Windows halves. A parent puts the numbers of the child's pipes in this variable. */
#define GPUC_CHILD_VARIABLE "GPUCHECK_WORKER_PIPES"
/* Whether a setting from number `first` on gives a value to the variable of this "NAME=value". */
GPUC_INTERNAL bool gpuc_is_overridden(const char *entry, const gpuc_names *settings, size_t first);
/* Returns whether this process is such a child, and if so fills `pipes`. */
GPUC_INTERNAL bool gpuc_claim_child_pipes(int *pipes, int count);

#endif
