/* Programs and kernels, kept from test to test so that a source is built once in each worker. */
#ifndef GPUC_DEVICE_PROGRAM_H
#define GPUC_DEVICE_PROGRAM_H

#include "src/device/device.h"

typedef struct {
    const char *name; /* for build logs */
    gpuc_language language;
    const char *code;
    size_t size;
    const char *folder; /* empty if there is none */
} gpuc_code;

typedef struct {
    gpuc_program *program;
    char *name;
    void *handle;
    gpuc_kernel_info info;
    bool has_preference;
    void *test_handle; /* what the api last gave out for it */
} gpuc_built_kernel;

struct gpuc_program {
    gpuc_context *context;
    gpuc_code code; /* these strings lie in `strings` */
    const char *options;
    gpuc_text strings;
    gpuc_status status; /* a refusal is kept too, with its log */
    char *log;
    gpuc_text notes; /* what the backend has said of it on success, and the running test has yet to hear */
    gpuc_digest headers;
    void *handle;
    GPUC_LIST(gpuc_built_kernel *) kernels;
    bool given_out;       /* a test had a native kernel, and may have left arguments or attributes on it */
    uint64_t test_number; /* of its last use */
};

GPUC_INTERNAL bool gpuc_same_code(const gpuc_code *a, const gpuc_code *b);
/* Builds it, or finds a build with the same headers and resets that. See its `status`. NULL if the driver
 * failed. */
GPUC_INTERNAL gpuc_program *gpuc_get_program(gpuc_context *context, const gpuc_code *code,
                                             const char *options);
/* Adds what the backend has just logged to the notes. */
GPUC_INTERNAL void gpuc_note_program(gpuc_program *program);
/* The build of this code, with any options, that the running test used last; or NULL. */
GPUC_INTERNAL gpuc_program *gpuc_program_in_use(gpuc_context *context, const gpuc_code *code);
GPUC_INTERNAL gpuc_built_kernel *gpuc_get_kernel(gpuc_program *program, const char *name);
GPUC_INTERNAL bool gpuc_set_cache_preference(gpuc_built_kernel *kernel, gpuc_cache_preference preference);
/* Queues a copy between a whole program-scope variable and a region. */
GPUC_INTERNAL GPUC_IMPL_MAYBE_UNUSED bool gpuc_copy_global(gpuc_program *program, const char *name, gpuc_direction direction,
                                    gpuc_region region);
GPUC_INTERNAL void gpuc_trim_programs(gpuc_context *context, size_t kept);

#endif
