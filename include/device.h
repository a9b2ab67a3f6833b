/* The running test's device: its facts, further contexts and queues, and the vendor's own API. */
#ifndef GPUC_INCLUDE_DEVICE_H
#define GPUC_INCLUDE_DEVICE_H

#include "include/buffers.h"
#include "include/checks.h"

/* Gives the device's names, versions and limits. It is never NULL. */
GPUC_API const gpuc_device_info *gpuc_device(void);
/* Whether the device has all of these gpuc_capability bits. */
GPUC_API bool gpuc_has(uint32_t capabilities);
/* Waits for the whole device and inspects every guard. */
GPUC_API void gpuc_sync(void);

/* A queue belongs to a context. Buffers and kernels are made in the current queue's context, and launches go
 * to the current queue. Work in two queues may overlap until gpuc_sync, a fill or a check. */
typedef struct gpuc_queue gpuc_queue;

/* Gives the current queue, so that the test can come back to it. */
GPUC_API gpuc_queue *gpuc_current_queue(void);
/* Makes another queue in the current context. */
GPUC_API gpuc_queue *gpuc_new_queue(void);
/* Makes another context on the same device, and gives its queue. */
GPUC_API gpuc_queue *gpuc_new_context(void);
/* Makes a queue, and so its context, the current one. */
GPUC_API void gpuc_use_queue(gpuc_queue *queue);

/* These give the vendor's handles, such as a cl_mem or a CUstream. Once a test has taken one, each fill is
 * finished before it returns, and each check waits for the whole device. */
GPUC_API void *gpuc_native_device(void);
GPUC_API void *gpuc_native_context(void);
GPUC_API void *gpuc_native_queue(void);
GPUC_API void *gpuc_native_buffer(gpuc_buffer *buffer);
GPUC_API void *gpuc_native_kernel(gpuc_kernel *kernel);
/* Finds a vendor's function by name. If there is none, the test fails and gets one that returns -1. */
GPUC_API gpuc_function gpuc_symbol(const char *name);
/* The same, with the type that the vendor's header gives it: GPUC_NATIVE(clFinish)(queue). If that header
 * renames the function, as CUDA's does, this finds the new name. */
#ifdef __cplusplus
#define GPUC_NATIVE(function) reinterpret_cast<decltype(&function)>(GPUC_IMPL_SYMBOL(function))
#else
#define GPUC_NATIVE(function) ((__typeof__(&function))GPUC_IMPL_SYMBOL(function))
#endif

/* Requires a vendor call to return 0. Otherwise it names the error, stops the test and returns. */
#define GPUC_CALL(...)       \
    GPUC_IMPL_RETURN_UNLESS( \
        gpuc_impl_check_call(GPUC_HERE, true, GPUC_IMPL_INTEGER(__VA_ARGS__), 0, #__VA_ARGS__))
/* Fails the test unless a vendor call returns this code, and goes on. */
#define GPUC_EXPECT_ERROR(call, code) \
    gpuc_impl_check_call(GPUC_HERE, false, GPUC_IMPL_INTEGER(call), GPUC_IMPL_INTEGER(code), #call)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

#define GPUC_IMPL_SYMBOL(function) gpuc_symbol(#function)
GPUC_API bool gpuc_impl_check_call(const char *file, int line, bool required, int64_t got, int64_t want,
                                   const char *text);

#endif
