/* Programs, their variables and their kernels. */
#ifndef GPUC_OPENCL_PROGRAM_H
#define GPUC_OPENCL_PROGRAM_H

#include "backends/opencl/context.h"
#include "src/compile/cache.h"
#include "src/compile/headers.h"
#include "src/compile/ptx.h"
#include "src/compile/spirv.h"
#include "src/os/file.h"

typedef struct gpuc_cl_program gpuc_cl_program;

typedef struct {
    gpuc_cl_program *program;
    char *name;
    void *native;
    void *wrapper; /* with GPUC_CL_PRIVATE_VARIABLES, what runs in its place if the program has variables */
    gpuc_parameter *parameters;
    size_t parameter_count;
    gpuc_names strings; /* that the parameters point to */
    bool knows_svm;     /* it has been given a list of SVM allocations */
} gpuc_cl_kernel;

typedef struct {
    char *name;
    gpuc_parameter_kind kind;
    size_t size;
} gpuc_cl_type;

/* A program's writable variables. */
typedef struct {
    gpuc_names names;
    bool all_named; /* else only a new build resets them */
    uint64_t *sizes;
    gpuc_text prefix, suffix; /* the generated code around the source */
    void *accessor;
    void *wrapped; /* with GPUC_CL_PRIVATE_VARIABLES, the build that has the wrappers */
    void *state;   /* their values, in the parts that gpuc_cl_part names */
    uint64_t part_bytes;
    uint64_t turn; /* with wrappers, a number that no other test has had */
} gpuc_cl_variables;

struct gpuc_cl_program {
    const gpuc_cl_api *api;
    gpuc_cl_context *context;
    bool is_binary; /* SPIR-V, or the driver's own */
    gpuc_code_info spirv;
    gpuc_code_info ptx;     /* on NVIDIA, what the binary declares */
    gpuc_text code;         /* after the macros that could not go as options */
    gpuc_text options;      /* without -cl-std */
    bool quiet, strict;     /* on NVIDIA, -w and -Werror, which are not in `options` */
    char *user_standard;    /* the user's -cl-std, or NULL */
    const char *standard;   /* the -cl-std that the code was built with, or "" */
    gpuc_aliases folders;   /* include paths that the options name by an alias */
    gpuc_aliases headers;   /* see gpuc_pin_headers */
    gpuc_program_desc desc; /* as it was given, for the cache; its strings lie in `given` */
    gpuc_text given;
    gpuc_salt salt;
    char *kept_standard; /* what `standard` points to, if it came from the cache */
    gpuc_text arguments; /* of all kernels, since a program made from a binary need not know them */
    void *native;
    GPUC_LIST(gpuc_cl_kernel *) kernels;
    GPUC_LIST(gpuc_cl_type) types; /* that a probe has resolved */
    gpuc_cl_variables variables;
};

GPUC_INTERNAL gpuc_status gpuc_cl_build(void *context, const gpuc_program_desc *desc, void **program,
                                        gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_program(gpuc_cl_program *program, gpuc_log *log);
/* Builds the program's code between two pieces of OpenCL C. A refusal goes to `refusal` and not to `log`. */
GPUC_INTERNAL gpuc_status gpuc_cl_compile(const gpuc_cl_program *program, const char *prefix,
                                          const char *suffix, void **native, gpuc_text *refusal,
                                          gpuc_log *log);
/* The same through the cache, under the program's present standard. */
GPUC_INTERNAL gpuc_status gpuc_cl_compile_cached(gpuc_cl_program *program, const char *prefix,
                                                 const char *suffix, void **native, gpuc_text *refusal,
                                                 gpuc_log *log);
/* Sets `native` and `standard`. What it logs on success is a note. */
GPUC_INTERNAL gpuc_status gpuc_cl_compile_user_code(gpuc_cl_program *program, gpuc_log *log);
/* That, and gpuc_cl_find_variables, through the cache. */
GPUC_INTERNAL gpuc_status gpuc_cl_recall_user_code(gpuc_cl_program *program, gpuc_log *log);
/* Calls clBuildProgram with the program's options, and returns its error. */
GPUC_INTERNAL int32_t gpuc_cl_call_build(const gpuc_cl_program *program, void *native, bool with_names);
/* Appends the driver's binary, if it has one. */
GPUC_INTERNAL gpuc_status gpuc_cl_export(const gpuc_cl_program *program, void *native, gpuc_text *binary,
                                         gpuc_log *log);
/* Appends the log of a build of `source`, with files and lines as the user knows them. */
GPUC_INTERNAL gpuc_status gpuc_cl_read_build_log(const gpuc_cl_program *program, void *native,
                                                 const char *source, gpuc_text *out, gpuc_log *log);
/* These two take NULL, and leave it. */
GPUC_INTERNAL gpuc_status gpuc_cl_drop_program(const gpuc_cl_api *api, void **native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_drop_kernel(const gpuc_cl_api *api, void **native, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_make_kernel(const gpuc_cl_api *api, void *program, const char *name,
                                              void **native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_list_kernels(const gpuc_cl_program *program, gpuc_names *names,
                                               gpuc_log *log);
/* Questions to a kernel, its group or its arguments. */
GPUC_INTERNAL gpuc_cl_query gpuc_cl_kernel_query(const gpuc_cl_program *program, gpuc_cl_subject subject,
                                                 void *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_kernel(gpuc_cl_kernel *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_pass(const gpuc_cl_api *api, void *kernel, size_t index, size_t size,
                                       const void *value, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_run(gpuc_cl_queue *queue, void *kernel, const gpuc_launch_desc *desc,
                                      gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

/* Adds to `arguments`. */
GPUC_INTERNAL gpuc_status gpuc_cl_note_arguments(gpuc_cl_program *program, const char *kernel, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_find_parameters(gpuc_cl_kernel *kernel, gpuc_log *log);

#endif
