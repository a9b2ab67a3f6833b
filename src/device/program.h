/* Programs and kernels, kept from test to test so that each worker builds a source only once. */
#ifndef GPUC_DEVICE_PROGRAM_H
#define GPUC_DEVICE_PROGRAM_H

#include "src/device/device.h"

#include <inttypes.h>

/* The format and the arguments that print a range or a group as "4 x 2 x 1". */
#define GPUC_TRIPLE "%" PRIu64 " x %" PRIu64 " x %" PRIu64
#define GPUC_THREE(array) (array)[0], (array)[1], (array)[2]

typedef struct {
    const char *name; /* what build logs call it */
    gpuc_language language;
    const char *code;
    size_t size;
    const char *folder; /* where its includes are; empty if there is none */
} gpuc_code;

typedef struct {
    gpuc_program *program;
    char *name;
    void *handle;
    gpuc_kernel_info info;
    bool has_preference;  /* a test set its cache preference, which must be undone for the next */
    size_t held_launches; /* in this run */
    void *test_handle;    /* the gpuc_kernel that a test last got for it */
} gpuc_built_kernel;

/* A second build of a source, for adverse runs: see src/compile/twin.h. */
typedef struct {
    bool is_examined, has_late_arrays;
    uint32_t possible, conditions; /* what a twin could bring about, and what `code` does */
    uint32_t mirrors;              /* of the last first round */
    gpuc_text text, code;
    gpuc_program *program; /* once this run has used it */
} gpuc_twin;

struct gpuc_program {
    gpuc_context *context;
    gpuc_code code; /* the program owns these strings */
    char *options;
    gpuc_digest headers; /* of the files that the code included when it was built */
    gpuc_status status;  /* a refused build is kept too, with no handle */
    char *log;
    gpuc_text notes; /* what the backend logged in calls that succeeded, until the running test is told */
    void *handle;
    GPUC_LIST(gpuc_built_kernel *) kernels;
    bool given_out;       /* a test took a native kernel and may have altered it, so the next must rebuild */
    uint64_t test_number; /* of its last use */
    gpuc_twin twin;
};

GPUC_INTERNAL bool gpuc_same_code(const gpuc_code *a, const gpuc_code *b);
/* Builds the code, or finds an earlier build with the same options and headers and resets it. The program's
 * `status` says whether it built. NULL if the driver failed. */
GPUC_INTERNAL gpuc_program *gpuc_get_program(gpuc_context *context, const gpuc_code *code,
                                             const char *options);
/* The build of this code, with any options, that the running test used last; or NULL. */
GPUC_INTERNAL gpuc_program *gpuc_program_in_use(gpuc_context *context, const gpuc_code *code);
/* Queues a copy between a whole program-scope variable and a region. */
GPUC_INTERNAL bool gpuc_copy_global(gpuc_program *program, const char *name, gpuc_direction direction,
                                    gpuc_region region);
/* Releases all but the most recently used programs. */
GPUC_INTERNAL void gpuc_trim_programs(gpuc_context *context, size_t kept);

GPUC_INTERNAL gpuc_built_kernel *gpuc_get_kernel(gpuc_program *program, const char *name);
GPUC_INTERNAL bool gpuc_set_cache_preference(gpuc_built_kernel *kernel, gpuc_cache_preference preference);
/* Takes the vendor's handle of a kernel. It lasts until the test ends, in a program that has no code. */
GPUC_INTERNAL gpuc_built_kernel *gpuc_add_native_kernel(gpuc_context *context, void *native);
/* Completes the kernel's `info.pointees`, which twins and piglit's files do without. */
GPUC_INTERNAL bool gpuc_find_pointees(const gpuc_built_kernel *kernel);
/* Queues a launch, after the transfers that it may depend on. `*reached_driver` is set if the backend was
 * called, whatever came of that. */
GPUC_INTERNAL bool gpuc_queue_launch(gpuc_device_queue *queue, const gpuc_built_kernel *kernel,
                                     const gpuc_launch_desc *desc, bool *reached_driver);
/* For a kernel that cannot be altered, or that the test launches itself: under GPUC_ADVERSE_LOCAL, queues one
 * that leaves extreme values in local memory. It records no failure unless the device is broken. */
GPUC_INTERNAL void gpuc_fill_local_memory(gpuc_device_queue *queue);

#endif
