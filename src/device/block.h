/* Memory from a backend. Small blocks are reused, since allocating can cost more than a whole test. */
#ifndef GPUC_DEVICE_BLOCK_H
#define GPUC_DEVICE_BLOCK_H

#include "src/device/device.h"

typedef enum {
    GPUC_BLOCK_ROOMY,       /* device memory that may be larger than asked, and so can be reused */
    GPUC_BLOCK_EXACT,       /* device memory of just that size */
    GPUC_BLOCK_SHARED,      /* for both host and device */
    GPUC_BLOCK_ADDRESSED,   /* device memory that kernels get by address, at any offset */
    GPUC_BLOCK_FENCE_AFTER, /* device memory of just that size, with one end at unmapped addresses */
    GPUC_BLOCK_FENCE_BEFORE,
    GPUC_BLOCK_ADOPTED, /* device memory that the test made */
    GPUC_BLOCK_HOST,    /* host memory that the test made; it has no context */
    GPUC_BLOCK_STAGING, /* host memory that transfers are fastest with */
    GPUC_BLOCK_MALLOC   /* what is given for staging if the backend has nothing better */
} gpuc_block_kind;

struct gpuc_block {
    gpuc_context *context;
    gpuc_block_kind kind;
    void *memory;
    void *address; /* by which kernels get it, if it is shared or addressed memory */
    void *fenced;  /* where kernels see it, if it is fenced */
    size_t capacity;
    gpuc_blocks *pool; /* where it waits for reuse; NULL if it is not to be reused */
    void *view;        /* see gpuc_main_view */
    gpuc_region viewed;
};

/* False if the backend never has fenced memory. */
GPUC_INTERNAL bool gpuc_may_fence(const gpuc_session *session);
/* If the device has no addressed or fenced memory, asking for it gives NULL with no failure recorded. */
GPUC_INTERNAL gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes);
/* Device memory for optional work. NULL, with no failure recorded, if the test may need the room. */
GPUC_INTERNAL gpuc_block *gpuc_take_spare_block(gpuc_context *context, size_t bytes);
/* A block over memory that the test made, and will free. With no context it is host memory. */
GPUC_INTERNAL gpuc_block *gpuc_adopt_block(gpuc_context *context, void *memory, size_t bytes);
/* The device must have finished with the block. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_return_block(gpuc_block *block);
/* Returns only the memory, and leaves an empty block that still knows its context. */
GPUC_INTERNAL void gpuc_empty_block(gpuc_block *block);
/* Keeps the most recently returned blocks that fit these limits, and releases the others. */
GPUC_INTERNAL void gpuc_trim_blocks(gpuc_blocks *pool, size_t most_blocks, size_t most_bytes);

GPUC_INTERNAL gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes);
/* False if the handles of device memory are addresses. */
GPUC_INTERNAL bool gpuc_makes_views(const gpuc_session *session);
/* Whether the block's handle is an address, so that a view is only a sum. */
GPUC_INTERNAL bool gpuc_is_address(const gpuc_block *block);
/* A view is the vendor's handle for a part of a block. This says whether one can start at the offset. */
GPUC_INTERNAL bool gpuc_can_view(const gpuc_block *block, size_t offset);
/* If the backend had to make an object for the view, `*owned` is set to it, and the caller releases it. */
GPUC_INTERNAL void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned);
/* The same, but the block owns the view, and keeps it until another part is asked for. */
GPUC_INTERNAL void *gpuc_main_view(gpuc_block *block, size_t offset, size_t bytes);

/* Queues a fill. False, with no failure recorded, if the device cannot fill. */
GPUC_INTERNAL bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern);

#endif
