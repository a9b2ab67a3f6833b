/* If an output is checked, launched into again and checked again, the earlier result could pass for the later
 * one. So the buffers of those launches are copied first. If the launches change none but workspaces, which
 * the test never looks at, the test runs again with other values in that output: the probes. A kernel that
 * writes the output replaces them, and one that works in place gives another result. An element that keeps
 * every probe was not written. */
#ifndef GPUC_BUFFER_REUSE_H
#define GPUC_BUFFER_REUSE_H

#include "src/buffer/call.h"

/* Before a launch whose buffers are prepared. These two return false if the device failed. */
GPUC_INTERNAL bool gpuc_watch_reuse(gpuc_running *test, const gpuc_call *call,
                                    const gpuc_launch_record *launch);
/* Before a readback reads the span. */
GPUC_INTERNAL bool gpuc_judge_reuse(gpuc_running *test, const gpuc_span *span, const char *name,
                                    gpuc_tolerance tolerance);
/* Whether a storage still holds what its copy does: within twice the tolerance, or exactly for NULL. */
GPUC_INTERNAL bool gpuc_is_unchanged(const gpuc_running *test, const gpuc_storage_copy *copy,
                                     const gpuc_tolerance *tolerance);

#endif
