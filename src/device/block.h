/* Device memory. Small blocks are reused, since allocating can cost more than a whole test. */
#ifndef GPUC_DEVICE_BLOCK_H
#define GPUC_DEVICE_BLOCK_H

#include "src/device/device.h"

struct gpuc_block {
    gpuc_context *context;
    void *memory;
    size_t capacity;
    bool shared;
    bool reusable; /* clear it when a test gets the vendor's handle, which it could keep or alter */
    gpuc_region viewed;
    void *view;
};

typedef enum {
    GPUC_BLOCK_ROOMY, /* it may be larger than asked */
    GPUC_BLOCK_EXACT,
    GPUC_BLOCK_SHARED
} gpuc_block_kind;

GPUC_INTERNAL gpuc_block *gpuc_take_block(gpuc_context *context, gpuc_block_kind kind, size_t bytes);
/* With the device idle. Does nothing with NULL. */
GPUC_INTERNAL void gpuc_return_block(gpuc_block *block);
GPUC_INTERNAL void gpuc_trim_blocks(gpuc_context *context, size_t kept_bytes);

GPUC_INTERNAL gpuc_region gpuc_region_of(const gpuc_block *block, size_t offset, size_t bytes);
/* Whether a kernel can be given the block from this offset on. */
GPUC_INTERNAL bool gpuc_can_view(const gpuc_block *block, size_t offset);
/* The vendor's handle for part of a block. If `*owned` is then set, release it as a view. */
GPUC_INTERNAL void *gpuc_new_view(gpuc_block *block, size_t offset, size_t bytes, void **owned);
/* The same, but the block keeps it, for one part at a time. */
GPUC_INTERNAL void *gpuc_main_view(gpuc_block *block, size_t offset, size_t bytes);

GPUC_INTERNAL bool gpuc_copy_region(gpuc_context *context, gpuc_region to, gpuc_region from);
/* False with no failure kept if the device cannot. */
GPUC_INTERNAL bool gpuc_fill_block(gpuc_block *block, size_t offset, size_t bytes, uint32_t pattern);

#endif
