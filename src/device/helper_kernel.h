/* Kernels of gpucheck's own, which spare the host work on large buffers. The device is under test, so each
 * comes with a proof, and the host does the work if there is any doubt. */
#ifndef GPUC_DEVICE_HELPER_KERNEL_H
#define GPUC_DEVICE_HELPER_KERNEL_H

#include "src/device/block.h"
#include "src/device/program.h"

typedef struct {
    gpuc_built_kernel *kernel;
    gpuc_launch_argument arguments[12];
    size_t count;
    bool refused; /* by a device that has all that it needs, so the driver is at fault */
} gpuc_helper_kernel;

/* Whether this much memory is worth a kernel here. */
GPUC_INTERNAL bool gpuc_suits_helper_kernels(const gpuc_block *block, size_t bytes);

/* These two return false, with no failure kept, where the device merely cannot. */
GPUC_INTERNAL bool gpuc_start_helper_kernel(gpuc_helper_kernel *helper, gpuc_context *context,
                                            const char *name, const char *source, const char *options);
GPUC_INTERNAL bool gpuc_run_helper_kernel(gpuc_helper_kernel *helper, uint64_t groups);

/* The value is read when the errand runs. */
#define GPUC_HELPER_VALUE(helper, value) gpuc_add_helper_argument(helper, NULL, &(value), sizeof(value))
#define GPUC_HELPER_MEMORY(helper, handle) gpuc_add_helper_argument(helper, handle, NULL, 0)
GPUC_INTERNAL void gpuc_add_helper_argument(gpuc_helper_kernel *helper, void *handle, const void *value,
                                            size_t size);

/* At most eight bytes, as the low ones of a word. `gpuc_fetch_words` waits, and returns the parcels. */
GPUC_INTERNAL bool gpuc_store_word(gpuc_block *block, size_t offset, size_t bytes, uint64_t word);
GPUC_INTERNAL bool gpuc_fetch_words(gpuc_staging *const *ordered, uint64_t *words, size_t count);

#endif
