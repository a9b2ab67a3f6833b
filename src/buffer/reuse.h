/* An output that was checked, launched into again and checked again: the earlier result could pass for the
 * later one. If the launches changed no buffer but workspaces, the test runs again with other values, the
 * probes, put in that output first. A kernel that writes replaces them, and one that works in place answers
 * to them. Elements that keep every probe were not written. */
#ifndef GPUC_BUFFER_REUSE_H
#define GPUC_BUFFER_REUSE_H

#include "src/kernel/arguments.h"

/* Before a launch whose buffers are prepared. These two return false if the device failed. */
GPUC_INTERNAL bool gpuc_watch_reuse(gpuc_running *test, const gpuc_call *call,
                                    const gpuc_launch_record *launch);
/* Before a look reads the span. */
GPUC_INTERNAL bool gpuc_judge_reuse(gpuc_running *test, const gpuc_span *span, const char *name,
                                    gpuc_tolerance tolerance);
/* Ends the watch on a storage, and gives back its copies. */
GPUC_INTERNAL void gpuc_forget_reuse(gpuc_storage *storage);

#endif
