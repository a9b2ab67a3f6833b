/* Runs gpucheck's own kernels, which spare the host work on large buffers. The device is under test, so the
 * caller checks what such a kernel did, and has the host do the work if that check fails. */
#ifndef GPUC_DEVICE_HELPER_KERNEL_H
#define GPUC_DEVICE_HELPER_KERNEL_H

#include "src/device/program.h"
#include "src/device/staging.h"

typedef struct {
    gpuc_built_kernel *kernel;
    gpuc_launch_argument arguments[12];
    size_t count;
    gpuc_device_queue *queue; /* NULL for the one that transfers go to */
    bool refused;             /* the driver refused the kernel, although the device has all that it needs */
} gpuc_helper_kernel;

/* Whether this much memory is worth a helper kernel on this device. */
GPUC_INTERNAL bool gpuc_suits_helper_kernels(const gpuc_block *block, size_t bytes);

/* These build and launch it. They return false with no failure recorded, unless the device is broken. */
GPUC_INTERNAL bool gpuc_start_helper_kernel(gpuc_helper_kernel *helper, gpuc_context *context,
                                            const char *name, const char *source, const char *options);
GPUC_INTERNAL bool gpuc_run_helper_kernel(gpuc_helper_kernel *helper, uint64_t groups);

/* These add an argument. A value is read at the launch. */
#define GPUC_HELPER_VALUE(helper, value) gpuc_add_helper_argument(helper, NULL, &(value), sizeof(value))
#define GPUC_HELPER_MEMORY(helper, handle) gpuc_add_helper_argument(helper, handle, NULL, 0)
GPUC_INTERNAL void gpuc_add_helper_argument(gpuc_helper_kernel *helper, void *handle, const void *value,
                                            size_t size);

/* These move elements of up to eight bytes, held in the low bytes of words. The second waits for reads that
 * were queued, and releases their staging buffers. */
GPUC_INTERNAL bool gpuc_store_word(gpuc_block *block, size_t offset, size_t bytes, uint64_t word);
GPUC_INTERNAL bool gpuc_fetch_words(gpuc_staging *const *ordered, uint64_t *words, size_t count);

#endif
