/* Contexts, queues, and the memory that they hold and move. */
#ifndef GPUC_OPENCL_CONTEXT_H
#define GPUC_OPENCL_CONTEXT_H

#include "backends/opencl/driver.h"
#include "src/os/alias.h"

typedef struct gpuc_cl_context gpuc_cl_context;

typedef struct {
    void *event;
    const char *call;
} gpuc_cl_command;

typedef struct {
    const gpuc_cl_api *api;
    gpuc_cl_context *context;
    void *native;
    void *event; /* where the next command leaves its event for gpuc_cl_queued */
    GPUC_LIST(gpuc_cl_command) pending;
    void *untimed;       /* the usual queue, while `native` is one that profiles */
    int64_t nanoseconds; /* of its finished commands */
} gpuc_cl_queue;

typedef struct {
    void *host;
    void *buffer;
    size_t bytes;
} gpuc_cl_mapping;

struct gpuc_cl_context {
    const gpuc_cl_api *api;
    const gpuc_cl_device *device;
    void *native;
    gpuc_cl_queue *own_queue;
    bool compiler_works;
    GPUC_LIST(gpuc_cl_mapping) staging;
    GPUC_LIST(gpuc_cl_mapping) addressed; /* buffers that lie in SVM */
    /* Fine-grained SVM, for kernels' lists. The first stays until the end, as drivers refuse an empty list.
     */
    GPUC_LIST(void *) shared;
    gpuc_alias fault_log; /* Oclgrind's; its path is empty on other runtimes */
};

GPUC_INTERNAL gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_context(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_queue(void *context, void **queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_queue(gpuc_cl_queue *queue, gpuc_log *log);
/* Makes `own_queue`, for the backend's own commands, unless it is there. */
GPUC_INTERNAL gpuc_status gpuc_cl_need_own_queue(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_finish(void *queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_start_clock(void *queue, bool native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log);

/* Queues a command and keeps its event, since clFinish need not report a command that failed. */
#define GPUC_CL_ENQUEUE(queue, log, name, ...)                                                        \
    gpuc_cl_queued(queue, (queue)->api->name((queue)->native, __VA_ARGS__, 0, NULL, &(queue)->event), \
                   "cl" #name, log)
GPUC_INTERNAL gpuc_status gpuc_cl_queued(gpuc_cl_queue *queue, int32_t error, const char *call,
                                         gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_allocate_addressed(void *context, size_t bytes, void **memory,
                                                     void **address, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_memory(gpuc_cl_context *context, void *buffer, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_buffer(const gpuc_cl_context *context, void *buffer, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_view(const gpuc_cl_context *context, void *view, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_shared(gpuc_cl_context *context, void *memory, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_staging(gpuc_cl_context *context, void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_view(void *context, gpuc_region region, void **view, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_write(void *queue, gpuc_region to, const void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_read(void *queue, gpuc_region from, void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_image(void *context, const gpuc_image_desc *desc, void **image,
                                               gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                                             gpuc_direction direction, gpuc_region region, gpuc_log *log);

#endif
