/* Builds a source or a binary with an OpenCL driver, under a language version that suits it. */
#ifndef GPUC_OPENCL_CORE_SOURCE_H
#define GPUC_OPENCL_CORE_SOURCE_H

#include "backends/opencl_core/driver.h"
#include "src/compile/headers.h"
#include "src/compile/specialize.h"

typedef struct {
    gpuc_cl_device *device;
    void *context;             /* a cl_context */
    void *native;              /* the cl_program, once it has built */
    gpuc_program_desc desc;    /* as it was given */
    bool is_binary;            /* SPIR-V, or the driver's own */
    gpuc_text code, options;   /* as the driver gets them, without -cl-std */
    bool refuses_warnings;     /* gpucheck does the work of -Werror, which is not in `options` */
    const char *user_standard; /* the user's -cl-std, or NULL */
    const char *standard;      /* the -cl-std that it is built with, or "" */
    gpuc_spec_constants constants;
    gpuc_salt salt;
    gpuc_aliases folders; /* include paths that `options` names by an alias */
    gpuc_aliases headers; /* see gpuc_pin_headers */
    gpuc_names strings;   /* owns what the pointers above point to */
} gpuc_cl_source;

/* Prepares a zeroed source for building. Close it even after a failure. */
GPUC_INTERNAL gpuc_status gpuc_cl_open_source(gpuc_cl_source *source, gpuc_cl_device *device, void *context,
                                              const gpuc_program_desc *desc, gpuc_log *log);
/* Returns the worse of `so_far` and its own status. */
GPUC_INTERNAL gpuc_status gpuc_cl_close_source(gpuc_cl_source *source, gpuc_status so_far, gpuc_log *log);

/* These two set `native` and `standard`. The first is for OpenCL C, and may log a note when it succeeds. */
GPUC_INTERNAL gpuc_status gpuc_cl_build_text(gpuc_cl_source *source, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_build_as(gpuc_cl_source *source, const char *standard, gpuc_log *log);
/* Builds `trial` in the source's context. A compiler that cannot write its cache, or lacks its headers,
 * refuses everything in the same words, so a refusal counts only if a trial program builds. */
GPUC_INTERNAL gpuc_status gpuc_cl_build_trial(const gpuc_cl_source *source, const char *standard,
                                              const gpuc_program_desc *trial, gpuc_log *log);

/* Builds the code between two pieces of OpenCL C. A refusal replaces `refusal`, and is not logged. */
GPUC_INTERNAL gpuc_status gpuc_cl_compile(const gpuc_cl_source *source, const char *prefix,
                                          const char *suffix, void **native, gpuc_text *refusal,
                                          gpuc_log *log);
/* Calls clBuildProgram with the source's options, and returns its error. */
GPUC_INTERNAL int32_t gpuc_cl_call_build(const gpuc_cl_source *source, void *native, bool with_names);
/* Appends the driver's binary, if it has one. */
GPUC_INTERNAL gpuc_status gpuc_cl_export(const gpuc_cl_device *device, void *native, gpuc_text *binary,
                                         gpuc_log *log);
/* Appends the log of a build of `code`, with files and lines as the user knows them. */
GPUC_INTERNAL gpuc_status gpuc_cl_read_build_log(const gpuc_cl_source *source, void *native, const char *code,
                                                 gpuc_text *out, gpuc_log *log);

#endif
