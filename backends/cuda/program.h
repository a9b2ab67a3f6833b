/* Programs and kernels. A program's module is loaded anew to reset its variables, and replaced to add an
 * instance of a template, so a kernel looks its function up again whenever the module has changed. */
#ifndef GPUC_CUDA_PROGRAM_H
#define GPUC_CUDA_PROGRAM_H

#include "backends/cuda/compile.h"

typedef struct {
    gpuc_text code;
    gpuc_code_info info;
    void *handle;
} gpuc_cu_module;

typedef struct gpuc_cu_kernel gpuc_cu_kernel;

typedef struct {
    gpuc_cu_context *context;
    gpuc_language language;
    gpuc_cu_module module;
    GPUC_LIST(void *) retired; /* replaced modules, to which the running test may hold pointers */
    GPUC_LIST(gpuc_cu_kernel *) kernels;
    void *adopted_module; /* the test's own, if it made the kernel; `module` is then empty */
    bool is_changed;      /* its variables may not have their initial values */

    /* See disturb.h. While the twin is in use, it and `module` have swapped their handles. */
    struct {
        void *handle, *waits;
        gpuc_cu_range range; /* swapped with the handles */
        bool is_in_use, has_barriers, is_cooperative;
    } twin;
    bool was_ever_changed;
    uint64_t runs; /* of tests, before this one */

    /* OpenCL C only */
    void *range_address; /* NULL if no kernel asks for its range */
    gpuc_cu_range range; /* the value at that address */
    const gpuc_cu_queue *last_queue;

    /* CUDA C++ only */
    char *source, *options, *folder;
    gpuc_names instances; /* the names that the module was compiled with */
    gpuc_names instance_symbols;
    void *next_part;   /* a program that holds one more instance, and shares no variable with this; or NULL */
    bool is_probed;    /* gpuc_cu_probe_all has run */
    bool is_given_out; /* the running test has a native handle into the module */
} gpuc_cu_program;

struct gpuc_cu_kernel {
    gpuc_cu_program *program;
    char *symbol;
    void *function;
    gpuc_code_kernel declared; /* a copy that outlasts the module; zeros if only the driver can read that */
    size_t static_bytes;
    size_t allowed_dynamic_bytes; /* as last set on `function` */
    gpuc_cache_preference preference;
    uint64_t wanted_before; /* the run up to which a new twin includes it */
    bool is_in_twin;
};

/* Reads the module's code and loads it. GPUC_BROKEN if the driver refuses a binary that gpucheck compiled. */
GPUC_INTERNAL gpuc_status gpuc_cu_load_module(const gpuc_cu_program *program, gpuc_cu_module *module,
                                              gpuc_log *log);
/* Does not unload the handle. */
GPUC_INTERNAL void gpuc_cu_free_module(gpuc_cu_module *module);
/* Makes the twin, or the module as written, the one that has the variables' values and that kernels run in.
 */
GPUC_INTERNAL gpuc_status gpuc_cu_use_twin(gpuc_cu_program *program, bool is_wanted, gpuc_log *log);
/* Forgets the twin. It stays loaded as long as any retired module does. */
GPUC_INTERNAL void gpuc_cu_retire_twin(gpuc_cu_program *program);
/* Copies the variables to another module, and moves the pointers among them along. */
GPUC_INTERNAL gpuc_status gpuc_cu_move_variables(const gpuc_cu_program *program, void *to, gpuc_log *log);
/* Finds the range variable and every kernel in a module that is new to the program. */
GPUC_INTERNAL gpuc_status gpuc_cu_bind_program(gpuc_cu_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_bind_kernel(gpuc_cu_kernel *kernel, gpuc_log *log);
/* Builds with no self-test. */
GPUC_INTERNAL gpuc_status gpuc_cu_build_program(gpuc_cu_context *context, const gpuc_program_desc *desc,
                                                void **program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_release_program(gpuc_cu_program *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_describe_kernel(gpuc_cu_kernel *kernel, gpuc_kernel_info *info,
                                                  gpuc_log *log);
GPUC_INTERNAL void gpuc_cu_release_kernel(gpuc_cu_kernel *kernel);

/* CUDA C++: makes sure that the module has this kernel, with its parameters known, or this variable. `symbol`
 * lasts until the next call. */
GPUC_INTERNAL gpuc_status gpuc_cu_instantiate(gpuc_cu_program *program, const char *name, bool is_kernel,
                                              const char **symbol, gpuc_log *log);
GPUC_INTERNAL void gpuc_cu_copy_parameters(gpuc_code_kernel *to, const gpuc_code_kernel *from);

/* GPUC_OK once OpenCL C has been seen to get its ids, offsets and local memory right on this device. */
GPUC_INTERNAL gpuc_status gpuc_cu_prove_route(gpuc_cu_context *context, gpuc_log *log);

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_cu_reset_program(void *queue, void *program, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_copy_global(void *queue, void *program, const char *name,
                                              gpuc_direction direction, gpuc_region region, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_create_kernel(void *program, const char *name, void **kernel,
                                                gpuc_kernel_info *info, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_set_cache_preference(void *kernel, gpuc_cache_preference preference,
                                                       gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cu_launch(void *queue, void *kernel, const gpuc_launch_desc *desc,
                                         gpuc_log *log);

/* Fills the rest of a table that has its `name` and `open`, and returns it. */
GPUC_INTERNAL const gpuc_backend *gpuc_cu_complete_backend(gpuc_backend *backend);

#endif
