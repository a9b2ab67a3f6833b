/* What the POSIX parts share about file descriptors. */
#ifndef GPUC_OS_POSIX_DESCRIPTORS_H
#define GPUC_OS_POSIX_DESCRIPTORS_H

#include "src/base/compiler.h"

/* Waits for room if it must, but not for long after an interruption. */
GPUC_INTERNAL bool gpuc_write_fully(int descriptor, const void *bytes, size_t size);

#endif
