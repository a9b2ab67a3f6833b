/* Transfers to and from blocks, through staging buffers on the host. They are queued, so that a test needs
 * only one wait. */
#ifndef GPUC_DEVICE_STAGING_H
#define GPUC_DEVICE_STAGING_H

#include "src/device/block.h"

typedef struct {
    gpuc_block *block; /* which holds the data */
    char *data;
    size_t bytes;
    bool in_flight;  /* the driver has been given it, and may not have finished */
    uint64_t marker; /* written at both ends before a read, which must overwrite it */
} gpuc_staging;

GPUC_INTERNAL gpuc_staging *gpuc_acquire_staging(gpuc_context *context, size_t bytes);
/* Its memory is not reused until the driver has finished with it. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_release_staging(gpuc_staging *staging);

/* Queues a write, and releases the staging buffer. */
GPUC_INTERNAL bool gpuc_queue_upload(gpuc_staging *staging, gpuc_block *to, size_t offset);
/* Queues a read. A read of under 16 bytes has no room for markers, so it starts as `filler` repeated, and the
 * caller gets that if the driver delivers nothing. */
GPUC_INTERNAL gpuc_staging *gpuc_queue_download(gpuc_block *from, size_t offset, size_t bytes,
                                                uint32_t filler);
/* Waits for a read. A driver that reports success and leaves a marker in place is broken. */
GPUC_INTERNAL bool gpuc_finish_download(gpuc_staging *staging);
/* Queues a read and waits for it. NULL on failure. */
GPUC_INTERNAL gpuc_staging *gpuc_download(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler);

/* Queues a copy on the device. Shared memory is copied through the host. */
GPUC_INTERNAL bool gpuc_copy_block(gpuc_block *to, size_t to_offset, gpuc_block *from, size_t from_offset,
                                   size_t bytes);

#endif
