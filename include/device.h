/* The running test's device: its facts, further contexts and queues, and the vendor's own API. */
#ifndef GPUC_INCLUDE_DEVICE_H
#define GPUC_INCLUDE_DEVICE_H

#include "include/buffers.h"
#include "include/checks.h"

/* Never NULL. */
GPUC_API const gpuc_device_info *gpuc_device(void);
/* Whether it has all of these gpuc_capability bits. */
GPUC_API bool gpuc_has(uint32_t capabilities);

/* Waits for the whole device and inspects every guard. */
GPUC_API void gpuc_sync(void);

/* A queue belongs to a context. Buffers and kernels are made in the current queue's context, and launches go
 * to the current queue. Work in two queues may overlap until gpuc_sync, a fill or a check. */
typedef struct gpuc_queue gpuc_queue;

GPUC_API gpuc_queue *gpuc_current_queue(void);
/* Another queue in the current context. */
GPUC_API gpuc_queue *gpuc_new_queue(void);
/* The queue of another context on the same device. */
GPUC_API gpuc_queue *gpuc_new_context(void);
GPUC_API void gpuc_use_queue(gpuc_queue *queue);

/* The vendor's handles. Once a test has taken one, each fill is finished before it returns. */
GPUC_API void *gpuc_native_device(void);
GPUC_API void *gpuc_native_context(void);
GPUC_API void *gpuc_native_queue(void);
GPUC_API void *gpuc_native_buffer(gpuc_buffer *buffer);
GPUC_API void *gpuc_native_kernel(gpuc_kernel *kernel);
/* Never NULL: a missing function fails the test, and a stand-in that returns -1 takes its place. */
GPUC_API gpuc_function gpuc_symbol(const char *name);

GPUC_API bool gpuc_impl_check_call(const char *file, int line, bool required, int64_t got, int64_t want,
                                   const char *text);

/* Requires success, and names the vendor's error. */
#define GPUC_CALL(...)       \
    GPUC_IMPL_RETURN_UNLESS( \
        gpuc_impl_check_call(GPUC_HERE, true, GPUC_IMPL_INTEGER(__VA_ARGS__), 0, #__VA_ARGS__))
#define GPUC_EXPECT_ERROR(call, code) \
    gpuc_impl_check_call(GPUC_HERE, false, GPUC_IMPL_INTEGER(call), GPUC_IMPL_INTEGER(code), #call)

#endif
