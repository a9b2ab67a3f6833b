/* Buffers that touch unmapped memory, so that a stray access faults. */
#ifndef GPUC_BUFFER_FENCE_H
#define GPUC_BUFFER_FENCE_H

#include "src/buffer/storage.h"

/* If the address is in some buffer's fence, appends such as "x was read or written 4 bytes past its end" and
 * returns those bytes, else 0. A signal handler calls it, so it takes no lock and leaves the device alone. */
GPUC_INTERNAL uint64_t gpuc_put_fence_hit(gpuc_text *to, const gpuc_running *test, const void *address);

#endif
