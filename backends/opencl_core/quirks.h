/* How real runtimes differ from what they report, or from the specification. */
#ifndef GPUC_OPENCL_CORE_QUIRKS_H
#define GPUC_OPENCL_CORE_QUIRKS_H

#include "include/backend.h"
#include "src/base/compiler.h"

typedef enum {
    GPUC_CL_UNREPORTED_VARIABLES = 1 << 0,    /* it has program-scope variables, and reports none */
    GPUC_CL_PRIVATE_VARIABLES = 1 << 1,       /* each kernel has its own copy of them: see wrappers.c */
    GPUC_CL_EXPORT_SPOILS_VARIABLES = 1 << 2, /* they get no initial values once a binary is exported */
    GPUC_CL_COMPILES_ON_EXPORT = 1 << 3,      /* an export compiles every kernel again, and may crash */
    GPUC_CL_PTX_BINARIES = 1 << 4,            /* its binaries are PTX, which lists variables and parameters */
    GPUC_CL_STICKY_WARNINGS = 1 << 5,  /* -w and -Werror stay in force for all later builds of the process */
    GPUC_CL_UNREADABLE_NAMES = 1 << 6, /* -cl-kernel-arg-info fails on a kernel with no parameters */
    GPUC_CL_HOLDS_VIEWS = 1 << 7,      /* its threads may still hold a sub-buffer after clFinish */
    GPUC_CL_NO_IMAGES = 1 << 8,        /* it claims images, and aborts on a kernel that reads one */
    GPUC_CL_NO_SPIRV = 1 << 9,         /* it claims to run SPIR-V, and hangs */
    GPUC_CL_STICKY_SVM = 1 << 10,      /* a parameter that has had an SVM pointer then refuses a buffer */
    GPUC_CL_LATE_EVENTS = 1 << 11,     /* clFinish may return before it marks its commands done */
    GPUC_CL_SIMULATES = 1 << 12 /* it reports kernels' faults in a log, quoting the source: see oclgrind.c */
} gpuc_cl_quirk;

/* A string is NULL where a runtime needs nothing special. */
typedef struct {
    const char *platform;
    uint32_t quirks;
    const char *source_name;    /* what its build logs call the source, where they ignore #line */
    const char *later_standard; /* what to try after its default, where that lacks features */
    const char *data_folders;   /* of its built-in functions, relative to its library, between spaces */
} gpuc_cl_runtime;

GPUC_INTERNAL gpuc_cl_runtime gpuc_cl_runtime_of(const gpuc_device_info *info, bool reports_variables);
/* Tells drivers to keep their own caches in `folder`, or if that is NULL to keep none. */
GPUC_INTERNAL void gpuc_cl_direct_caches(const char *folder);

#endif
