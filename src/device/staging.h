/* Host memory on its way to or from a block. Transfers are queued, so that a test needs only one wait. */
#ifndef GPUC_DEVICE_STAGING_H
#define GPUC_DEVICE_STAGING_H

#include "src/device/device.h"

struct gpuc_staging {
    gpuc_context *context;
    char *data;
    size_t bytes;
    size_t capacity;
    bool staging; /* the backend's memory, not malloc's */
    bool travelling;
    uint64_t receipt; /* planted at both ends before a read, which must overwrite it */
};

GPUC_INTERNAL gpuc_staging *gpuc_acquire_staging(gpuc_context *context, size_t bytes);
/* It is not reused until its queue has finished. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_release_staging(gpuc_staging *staging);

/* Queues a write, and returns the parcel. */
GPUC_INTERNAL bool gpuc_queue_upload(gpuc_staging *staging, gpuc_block *to, size_t offset);
/* Queues a read. What a driver leaves of a parcel too small for a receipt is `filler`, repeated. */
GPUC_INTERNAL gpuc_staging *gpuc_queue_download(gpuc_block *from, size_t offset, size_t bytes,
                                                uint32_t filler);
/* Waits for it. A driver that reports success and delivers nothing is broken. */
GPUC_INTERNAL bool gpuc_finish_download(gpuc_staging *staging);
/* Queues a read and waits for it. NULL on failure. */
GPUC_INTERNAL gpuc_staging *gpuc_download(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler);

GPUC_INTERNAL void gpuc_transfers_finished(gpuc_context *context);
GPUC_INTERNAL void gpuc_trim_staging(gpuc_context *context, size_t kept_bytes);

#endif
