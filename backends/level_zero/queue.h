/* Level Zero queues, and the memory and images that they move. */
#ifndef GPUC_LEVEL_ZERO_QUEUE_H
#define GPUC_LEVEL_ZERO_QUEUE_H

#include "backends/level_zero/driver.h"

typedef struct {
    gpuc_ze_context *context;
    gpuc_ze_command_list_handle list; /* an immediate one */
    bool synchronous;
    uint64_t *stamps; /* two, in host memory that the device can write, while the clock runs */
} gpuc_ze_queue;

/* Slots of gpuc_backend. */
GPUC_INTERNAL gpuc_status gpuc_ze_create_queue(void *context, void **queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_finish(void *queue, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_start_clock(void *queue, bool native, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_stop_clock(void *queue, int64_t *nanoseconds, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_allocate(void *context, gpuc_memory_kind kind, size_t bytes, void **memory,
                                           gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_write(void *queue, gpuc_region to, const void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_read(void *queue, gpuc_region from, void *host, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_copy(void *queue, gpuc_region to, gpuc_region from, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_fill(void *queue, gpuc_region to, uint32_t pattern, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_image(void *context, const gpuc_image_desc *desc, void **image,
                                               gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_create_sampler(void *context, const gpuc_sampler_desc *desc, void **sampler,
                                                 gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_ze_copy_image(void *queue, void *image, const gpuc_image_desc *desc,
                                             gpuc_direction direction, gpuc_region region, gpuc_log *log);

#endif
