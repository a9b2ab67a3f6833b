/* The exact tools that --sanitize runs: how each is found and started, and what its words mean. */
#ifndef GPUC_BACKENDS_TOOLS_H
#define GPUC_BACKENDS_TOOLS_H

#include "include/backend.h"
#include "src/os/file.h"

/* A worker is told the label of its tool in this variable. */
#define GPUC_TOOL_VARIABLE "GPUCHECK_WORKER_TOOL"

typedef struct {
    const char *label, *backend;
    const char *install;   /* what to install, in words */
    bool wraps;            /* it is a command that runs a worker; otherwise it is a driver of its own */
    bool finds_only_races; /* so it has nothing to say of a test that allows them */
    bool finds_unset_memory;
} gpuc_tool;

/* NULL past the last. */
GPUC_INTERNAL const gpuc_tool *gpuc_tool_at(size_t index);
/* NULL if there is none. */
GPUC_INTERNAL const gpuc_tool *gpuc_tool_labelled(const char *label);
/* The tool that --sanitize has put this process under, or NULL. */
GPUC_INTERNAL const gpuc_tool *gpuc_tool_of_worker(void);
/* Adds the words of its command, or else its library's path. False if it is not installed. */
GPUC_INTERNAL bool gpuc_locate_tool(const gpuc_tool *tool, gpuc_names *words);

/* The name of the tool that watches this device's kernels in this process, whoever started it; or NULL.
 * Guards and pooled memory would blind it. */
GPUC_INTERNAL const char *gpuc_tool_watching(const gpuc_device_info *info);
/* Whether that tool may look for reads of memory that nobody wrote. Poison would blind it. */
GPUC_IMPL_MAYBE_UNUSED GPUC_INTERNAL bool gpuc_tool_seeks_unwritten(const gpuc_device_info *info);
GPUC_INTERNAL bool gpuc_under_compute_sanitizer(void);
/* If the user has run this program under a tool that preloads a driver, "BACKEND=FILE"; else empty. */
GPUC_INTERNAL gpuc_text gpuc_preloaded_driver(void);
/* What the user should know of a tool under which they have run this program, or NULL. */
GPUC_INTERNAL const char *gpuc_advice_on_tool(void);

/* A complaint means that the tool may have missed something. */
typedef enum { GPUC_TOOL_IS_SILENT, GPUC_TOOL_COMPLAINS, GPUC_TOOL_HAS_FINDING } gpuc_tool_report;

/* Reads what a wrapped worker has printed. Appends the tool's first finding, or else its first complaint. */
GPUC_INTERNAL gpuc_tool_report gpuc_read_tool_output(const gpuc_text *output, gpuc_text *report);
/* Whether the text of a failure holds a tool's finding. */
GPUC_INTERNAL bool gpuc_is_tool_finding(const char *failure);

/* Whether this "NAME=value" helps to choose the backend's driver or devices, or changes how it compiles. A
 * NULL backend stands for any. */
GPUC_INTERNAL bool gpuc_is_driver_setting(const char *setting, const char *backend);

#endif
