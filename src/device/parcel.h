/* Host memory on its way to or from a block. Transfers are queued, so that a test needs only one wait. */
#ifndef GPUC_DEVICE_PARCEL_H
#define GPUC_DEVICE_PARCEL_H

#include "src/device/device.h"

struct gpuc_parcel {
    gpuc_context *context;
    char *data;
    size_t bytes;
    size_t capacity;
    bool staging; /* the backend's memory, not malloc's */
    bool travelling;
    uint64_t receipt; /* planted at both ends before a read, which must overwrite it */
};

GPUC_INTERNAL gpuc_parcel *gpuc_take_parcel(gpuc_context *context, size_t bytes);
/* It is not reused until its queue has finished. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_return_parcel(gpuc_parcel *parcel);

/* Queues a write, and returns the parcel. */
GPUC_INTERNAL bool gpuc_send_parcel(gpuc_parcel *parcel, gpuc_block *to, size_t offset);
/* Queues a read. What a driver leaves of a parcel too small for a receipt is `filler`, repeated. */
GPUC_INTERNAL gpuc_parcel *gpuc_order_parcel(gpuc_block *from, size_t offset, size_t bytes, uint32_t filler);
/* Waits for it. A driver that reports success and delivers nothing is broken. */
GPUC_INTERNAL bool gpuc_receive_parcel(gpuc_parcel *parcel);

GPUC_INTERNAL void gpuc_parcels_arrived(gpuc_context *context);
GPUC_INTERNAL void gpuc_trim_parcels(gpuc_context *context, size_t kept_bytes);

#endif
