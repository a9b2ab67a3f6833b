/* Running this program again as a child, and both ends of the conversation with it. */
#ifndef GPUC_OS_PROCESS_H
#define GPUC_OS_PROCESS_H

#include "src/base/text.h"

typedef struct gpuc_child gpuc_child;

/* The child gets the arguments, folder and environment that this process began with, and no input. It and all
 * that it starts end when this process does, however that happens. NULL on failure, with the reason. */
GPUC_INTERNAL gpuc_child *gpuc_os_start_child(gpuc_text *why);
/* Up to 4 KiB never block. A child that does not listen shows by ending, or by its silence. */
GPUC_INTERNAL void gpuc_os_tell_child(gpuc_child *child, const void *bytes, size_t size);
/* Adds some of what the child sent or printed: one stream, in order. False if nothing is waiting. */
GPUC_INTERNAL bool gpuc_os_hear_child(gpuc_child *child, gpuc_text *heard);
/* Returns early when one of them has something to say, or on an interruption. */
GPUC_INTERNAL void gpuc_os_await_children(gpuc_child *const *children, size_t count, int milliseconds);

typedef enum { GPUC_CHILD_ALIVE, GPUC_CHILD_SUCCEEDED, GPUC_CHILD_FAILED } gpuc_child_state;

/* Never waits. Ask no more once it has ended: `how` then reads "exited with code 3" or "crashed with ...". */
GPUC_INTERNAL gpuc_child_state gpuc_os_child_state(gpuc_child *child, gpuc_text *how);
/* With all that it started. */
GPUC_INTERNAL void gpuc_os_kill_child(gpuc_child *child);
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

GPUC_INTERNAL uint64_t gpuc_os_process_id(void);
/* How many this process may use. */
GPUC_INTERNAL uint32_t gpuc_os_processors(void);
GPUC_INTERNAL bool gpuc_os_has_sanitizer(void);
/* At exit, and at quick_exit where the C library has it. */
GPUC_INTERNAL bool gpuc_os_at_any_exit(void (*handler)(void));

#endif
