/* What the runner needs of declarative tests. With GPUCHECK_NO_FILES, no_files.c stands in for them. */
#ifndef GPUC_PARTS_FILES_H
#define GPUC_PARTS_FILES_H

#include "src/base/hash.h"

/* Adds the text of every test file, and of its program. */
GPUC_INTERNAL void gpuc_digest_test_files(gpuc_digest *digest);

#endif
