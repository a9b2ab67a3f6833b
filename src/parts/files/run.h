/* Runs a parsed test through the public interface. */
#ifndef GPUC_PARTS_FILES_RUN_H
#define GPUC_PARTS_FILES_RUN_H

#include "src/parts/files/format.h"

/* The body of a gpuc_test whose data is a gpuc_clf_test: one of a file's tests, or its defaults to build it.
 */
GPUC_INTERNAL void gpuc_clf_run(const void *data, void *self);

/* The reason of the one skip that is a test's own, and not its whole file's. */
#define GPUC_CLF_GROUP_TOO_LARGE "local_size is above the device's limits"

#endif
