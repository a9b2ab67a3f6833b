/* Device memory. Small blocks are reused, since allocating can cost more than a whole test. */
#ifndef GPUC_DEVICE_BLOCK_H
#define GPUC_DEVICE_BLOCK_H

#include "src/device/device.h"

struct gpuc_block {
    gpuc_context *context;
    void *memory;
    void *address; /* by which kernels get it, if it is shared or addressed memory */
    size_t capacity;
    bool shared;
    bool reusable; /* clear it when a test gets the vendor's handle, which it could keep or alter */
    gpuc_region viewed;
    void *view;
};

typedef enum {
    GPUC_BLOCK_ROOMY, /* it may be larger than asked */
    GPUC_BLOCK_EXACT,
    GPUC_BLOCK_SHARED,
    GPUC_BLOCK_ADDRESSED /* NULL, with no failure kept, if the device has none */
} gpuc_block_kind;

GPUC_INTERNAL gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes);
/* With the device idle. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_return_block(gpuc_block *block);
/* The same, but it leaves the block, with no memory. */
GPUC_INTERNAL void gpuc_empty_block(gpuc_block *block);
GPUC_INTERNAL void gpuc_trim_blocks(gpuc_context *context, size_t kept_bytes);

GPUC_INTERNAL gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes);
/* Whether the block has a vendor's handle from this offset on. */
GPUC_INTERNAL bool gpuc_can_view(const gpuc_block *block, size_t offset);
/* The vendor's handle for part of a block. If `*owned` is then set, release it as a view. */
GPUC_INTERNAL void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned);
/* The same, but the block keeps it, for one part at a time. */
GPUC_INTERNAL void *gpuc_main_view(gpuc_block *block, size_t offset, size_t bytes);

GPUC_INTERNAL bool gpuc_copy_region(gpuc_context *context, gpuc_region to, gpuc_region from);
/* The same for shared memory too. */
GPUC_INTERNAL bool gpuc_copy_block(gpuc_block *to, size_t to_offset, gpuc_block *from, size_t from_offset,
                                   size_t bytes);
/* False with no failure kept if the device cannot. */
GPUC_INTERNAL bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern);

#endif
