/* Runs a parsed test through the public interface. */
#ifndef GPUC_PARTS_FILES_RUN_H
#define GPUC_PARTS_FILES_RUN_H

#include "src/parts/files/format.h"

/* A gpuc_test's body. The data is a gpuc_clf_test; given a file's defaults, it only builds the program. */
GPUC_INTERNAL void gpuc_clf_run(const void *data, void *self);

/* Every other skip applies to a whole file. piglit's protocol tells them apart by this reason. */
#define GPUC_CLF_GROUP_TOO_LARGE "local_size is above the device's limits"

#endif
