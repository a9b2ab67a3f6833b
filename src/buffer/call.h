/* A kernel with the arguments that a test gave it. */
#ifndef GPUC_BUFFER_CALL_H
#define GPUC_BUFFER_CALL_H

#include "include/launch.h"
#include "src/buffer/storage.h"

typedef struct {
    const gpuc_built_kernel *kernel;
    const char *text; /* the range and the arguments as the test spelled them, or NULL */
    const gpuc_arg *arguments;
    size_t count;
} gpuc_call;

/* NULL unless the argument is one of the test's buffers. */
GPUC_INTERNAL gpuc_span *gpuc_argument_span(const gpuc_running *test, const gpuc_arg *argument);
/* Whether a transfer before the next launch would come after all earlier ones without a wait. */
GPUC_INTERNAL bool gpuc_is_in_order(const gpuc_running *test);
/* Makes the run take in another, and all between them. */
GPUC_INTERNAL void gpuc_widen(gpuc_index_run *run, gpuc_index_run other);

#endif
