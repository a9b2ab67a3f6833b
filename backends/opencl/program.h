/* Programs, their variables and their kernels. Each group of functions calls only the groups before it. */
#ifndef GPUC_OPENCL_PROGRAM_H
#define GPUC_OPENCL_PROGRAM_H

#include "backends/opencl/context.h"
#include "backends/opencl_core/source.h"
#include "src/compile/spirv.h"

typedef struct gpuc_cl_program gpuc_cl_program;

typedef struct {
    gpuc_cl_program *program;
    char *name;
    void *native;
    void *wrapper; /* with GPUC_CL_PRIVATE_VARIABLES, what runs in its place if the program has variables */
    gpuc_parameter *parameters;
    gpuc_pointee *pointees;
    size_t parameter_count;
    bool knows_svm; /* it has been given a list of SVM allocations */
    bool is_stale;  /* `native` may hold arguments that the running test has not set */
    bool may_probe; /* the typedefs that its parameters point to have not been resolved yet */
} gpuc_cl_kernel;

/* A program's writable variables. OpenCL has no call that reaches them, so a program that has any is built
 * again with an accessor: a generated kernel that copies them. */
typedef struct {
    gpuc_names names;
    bool all_named; /* if not, only a new build resets them */
    uint64_t *sizes;
    gpuc_text prefix, suffix; /* the generated code around the source */
    void *accessor;
    void *wrapped; /* with GPUC_CL_PRIVATE_VARIABLES, the build that has the wrappers */
    void *state;   /* a buffer of their values, in the parts that gpuc_cl_part names */
    uint64_t part_bytes;
    uint64_t turn; /* with wrappers, a number that no other test has had */
} gpuc_cl_variables;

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

struct gpuc_cl_program {
    gpuc_cl_device *device;
    gpuc_cl_context *context;
    gpuc_cl_source source;
    bool is_as_written; /* adopted, or built under --verbatim: nothing is built or tried to learn about it */
    gpuc_code_info spirv;
    /* These two are cached, since a program that is made from a binary need not know its parameters. */
    gpuc_names kernel_names;
    gpuc_names signatures; /* four strings for each parameter: its kernel, three numbers, name, and type */
    GPUC_LIST(gpuc_cl_kernel *) kernels;
    GPUC_LIST(gpuc_parameter) types; /* typedefs and the like that have been probed */
    gpuc_cl_variables variables;
};

/* Sets `kernel_names` and `signatures` after a build from source. `ptx` is the driver's binary, or "". */
GPUC_INTERNAL gpuc_status gpuc_cl_find_kernels(gpuc_cl_program *program, const char *ptx, gpuc_log *log);
/* Gives the kernel a new cl_kernel, with no arguments. */
GPUC_INTERNAL gpuc_status gpuc_cl_renew_kernel(gpuc_cl_kernel *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_find_parameters(gpuc_cl_kernel *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_find_pointees(void *kernel, gpuc_log *log);

/* Sets the variables' `names` and `all_named`. Some names may turn out to be a function's own. */
GPUC_INTERNAL gpuc_status gpuc_cl_find_variables(gpuc_cl_program *program, const char *ptx, gpuc_log *log);

/* Builds the user's code and finds its kernels and variables, or takes all of that from the cache. */
GPUC_INTERNAL gpuc_status gpuc_cl_build_cached(gpuc_cl_program *program, gpuc_log *log);
/* As gpuc_cl_compile, with the variables' `prefix` and `suffix`, and through the cache. */
GPUC_INTERNAL gpuc_status gpuc_cl_compile_generated(const gpuc_cl_program *program, void **native,
                                                    gpuc_text *refusal, gpuc_log *log);

#define GPUC_CL_WRAPPER_PREFIX "gpuc_run_"
/* Adds GPUC_REBASE to `suffix`, which lets one variable point to another where kernels have wrappers. */
GPUC_INTERNAL void gpuc_cl_write_rebase(gpuc_cl_variables *variables);
/* Adds a wrapper for each kernel to `prefix` and `suffix`. */
GPUC_INTERNAL gpuc_status gpuc_cl_write_wrappers(gpuc_cl_program *program, gpuc_log *log);
/* Queues the kernel's wrapper, on which the user's arguments are already set. */
GPUC_INTERNAL gpuc_status gpuc_cl_run_wrapped(gpuc_cl_queue *queue, const gpuc_cl_kernel *kernel,
                                              const gpuc_launch_desc *desc, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_prepare_variables(gpuc_cl_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_variables(gpuc_cl_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
/* Takes over a cl_kernel of the program, or with NULL makes one. */
GPUC_INTERNAL gpuc_status gpuc_cl_wrap_kernel(gpuc_cl_program *program, const char *name, void *native,
                                              void **kernel, gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_set_arguments(void *kernel, const gpuc_launch_argument *arguments,
                                                size_t count, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_kernel(gpuc_cl_kernel *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

#endif
