/* Contexts, queues, and the memory that they hold and move. Most of these functions fill the slot of the same
 * name in backend.h. */
#ifndef GPUC_OPENCL_CONTEXT_H
#define GPUC_OPENCL_CONTEXT_H

#include "backends/opencl_core/driver.h"
#include "src/os/alias.h"

typedef struct gpuc_cl_context gpuc_cl_context;

typedef struct {
    void *event;
    const char *call;
    void *host; /* memory that it reads or writes, to free once it is done; or NULL */
} gpuc_cl_command;

typedef struct {
    gpuc_cl_device *device;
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

/* A fence, whole pages of memory, and another fence. */
typedef struct {
    char *start;
    size_t fence_bytes, bytes;
    void *buffer; /* that lies in it; NULL while it waits for reuse */
} gpuc_cl_fenced;

struct gpuc_cl_context {
    gpuc_cl_device *device;
    void *native;
    gpuc_cl_queue *own_queue; /* for the backend's own commands; see gpuc_cl_need_own_queue */
    GPUC_LIST(gpuc_cl_mapping) staging;
    GPUC_LIST(gpuc_cl_mapping) addressed; /* buffers that lie in SVM */
    GPUC_LIST(gpuc_cl_fenced) fenced;
    GPUC_LIST(void *) adopted; /* addresses that serve as memory handles */
    GPUC_LIST(void *) shared; /* fine-grained SVM. The first is a dummy, since drivers refuse an empty list */
    gpuc_alias fault_log;     /* a simulator's */
    long fault_log_read;      /* how many of its bytes have been judged */
};

/* As gpuc_cl_make_context, for a simulator. */
GPUC_INTERNAL gpuc_status gpuc_cl_make_logged_context(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_check_fault_log(gpuc_cl_context *context, gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_allocate_fenced(void *context, size_t bytes, gpuc_fence fence,
                                                  void **memory, void **address, gpuc_log *log);
/* Frees a released buffer's pages, if it has any, or keeps them for reuse. NULL frees all that are kept. */
GPUC_INTERNAL void gpuc_cl_release_fenced(gpuc_cl_context *context, const void *buffer);

GPUC_INTERNAL void gpuc_cl_list_drivers(void (*found)(void *listener, const char *driver), void *listener);
GPUC_INTERNAL gpuc_status gpuc_cl_create_context(void *driver, uint32_t device, bool primary, void **context,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_context(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_create_queue(void *context, void **queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_release_queue(gpuc_cl_queue *queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_need_own_queue(gpuc_cl_context *context, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_finish(void *queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_is_stalled(void *queue, int64_t nanoseconds, bool *stalled, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_start_clock(void *queue, bool native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log);

/* Queues a command and keeps its event, since clFinish need not report a command that failed. */
#define GPUC_CL_ENQUEUE(queue, log, name, ...)                                                          \
    gpuc_cl_queued(                                                                                     \
        queue,                                                                                          \
        GPUC_CL_TRAILED((queue)->device, name, (queue)->native, __VA_ARGS__, 0, NULL, &(queue)->event), \
        "cl" #name, log)
GPUC_INTERNAL gpuc_status gpuc_cl_queued(gpuc_cl_queue *queue, int32_t error, const char *call,
                                         gpuc_log *log);

GPUC_INTERNAL bool gpuc_cl_is_usm(const gpuc_cl_context *context, const void *address);
/* Whether a test's handle is SVM or USM, and no cl_mem. */
GPUC_INTERNAL bool gpuc_cl_is_address(const gpuc_cl_context *context, void *handle);
GPUC_INTERNAL gpuc_status gpuc_cl_adopt_memory(void *context, void *memory, size_t bytes, void **address,
                                               gpuc_log *log);
/* Where a handle is among the adopted addresses, or their count. */
GPUC_INTERNAL size_t gpuc_cl_adopted_index(const gpuc_cl_context *context, const void *memory);
/* Queues a copy between the host and a part of `memory`, which is SVM or USM. */
GPUC_INTERNAL gpuc_status gpuc_cl_copy_by_address(gpuc_cl_queue *queue, const void *memory, void *to,
                                                  const void *from, size_t bytes, gpuc_log *log);

/* Whether a kernel takes the argument as an address. */
GPUC_INTERNAL bool gpuc_cl_passes_address(const gpuc_cl_context *context,
                                          const gpuc_launch_argument *argument);
/* Sets `count` of a cl_kernel's arguments, from number `first` on. */
GPUC_INTERNAL gpuc_status gpuc_cl_pass(const gpuc_cl_context *context, void *kernel, size_t first,
                                       const gpuc_launch_argument *arguments, size_t count, gpuc_log *log);
/* Queues a cl_kernel whose arguments are set. */
GPUC_INTERNAL gpuc_status gpuc_cl_run(gpuc_cl_queue *queue, void *kernel, const gpuc_launch_desc *desc,
                                      gpuc_log *log);

GPUC_INTERNAL gpuc_status gpuc_cl_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_allocate_addressed(void *context, size_t bytes, void **memory,
                                                     void **address, gpuc_log *log);
/* For every kind of memory, and for views and images. */
GPUC_INTERNAL gpuc_status gpuc_cl_release_memory(gpuc_cl_context *context, gpuc_handle_kind kind,
                                                 void *handle, gpuc_log *log);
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
