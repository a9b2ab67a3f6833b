/* Program-scope variables, which OpenCL has no call for. A program that has any is built again with a
 * generated kernel that copies them, before any of its own kernels runs. */
#ifndef GPUC_OPENCL_VARIABLES_H
#define GPUC_OPENCL_VARIABLES_H

#include "backends/opencl/program.h"

/* What generated kernels are told to do. */
typedef enum { GPUC_CL_RUN, GPUC_CL_LOAD, GPUC_CL_STORE, GPUC_CL_MEASURE, GPUC_CL_MERGE } gpuc_cl_step;
/* The parts of `state`, each with all of the variables. Only wrappers need more than the first. */
typedef enum {
    GPUC_CL_INITIAL,
    GPUC_CL_CURRENT,
    GPUC_CL_BEFORE,
    GPUC_CL_AFTER,
    GPUC_CL_PART_COUNT
} gpuc_cl_part;

#define GPUC_CL_WRAPPER_PREFIX "gpuc_run_"

/* Sets `names` and `all_named`. Some names may turn out to be a function's own. */
GPUC_INTERNAL gpuc_status gpuc_cl_find_variables(gpuc_cl_program *program, gpuc_log *log);
/* Adds GPUC_REBASE to `suffix`, which lets one variable point to another where kernels have wrappers. */
GPUC_INTERNAL void gpuc_cl_write_rebase(gpuc_cl_variables *variables);
/* Adds a wrapper for each kernel to `prefix` and `suffix`. */
GPUC_INTERNAL gpuc_status gpuc_cl_write_wrappers(gpuc_cl_program *program, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_prepare_variables(gpuc_cl_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_variables(gpuc_cl_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);
/* Launches the kernel's wrapper, whose own arguments are set. */
/* The first makes wrappers share variables for the rest of the test, and logs a note. */
GPUC_INTERNAL void gpuc_cl_share_variables(gpuc_log *log);
GPUC_INTERNAL void gpuc_cl_end_test(void *context);
GPUC_INTERNAL gpuc_status gpuc_cl_run_wrapped(gpuc_cl_queue *queue, const gpuc_cl_kernel *kernel,
                                              const gpuc_launch_desc *desc, gpuc_log *log);

#endif
