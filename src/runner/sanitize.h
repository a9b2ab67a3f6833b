/* --sanitize: each exact tool is a labelled device, on which only a kernel's fault fails a test. */
#ifndef GPUC_RUNNER_SANITIZE_H
#define GPUC_RUNNER_SANITIZE_H

#include "src/report/results.h"

/* Before discovery: adds the tools that are drivers of this backend. */
GPUC_INTERNAL void gpuc_add_tool_drivers(gpuc_run *run, const char *backend, size_t backend_index);
/* After it: adds a copy of each device for each tool that can wrap its workers. */
GPUC_INTERNAL void gpuc_add_wrapped_devices(gpuc_run *run);
/* Selects the tools for the devices that --device chose, unless that flag named tools itself. If there is no
 * tool, `why` says what to install. */
GPUC_INTERNAL void gpuc_choose_tools(gpuc_run *run, gpuc_text *why);

#endif
