/* The running test's device: its facts, further contexts and queues, and the vendor's own API. */
#ifndef GPUC_INCLUDE_DEVICE_H
#define GPUC_INCLUDE_DEVICE_H

#include "include/buffers.h"
#include "include/checks.h"

/* Gives the device's names, versions and limits. It is never NULL. */
GPUC_API const gpuc_device_info *gpuc_device(void);
/* Whether the device has all of these gpuc_capability bits. */
GPUC_API bool gpuc_has(uint32_t capabilities);
/* Skips the test unless the device has at least this version of its API, such as OpenCL 2.0 or CUDA 12.4. */
#define GPUC_NEEDS_VERSION(major, minor) \
    GPUC_IMPL_RETURN_UNLESS(             \
        gpuc_impl_needs_version(GPUC_HERE, GPUC_IMPL_INTEGER(major), GPUC_IMPL_INTEGER(minor)))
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
GPUC_API void *gpuc_native_platform(void); /* NULL on CUDA and HIP, which have none */
GPUC_API void *gpuc_native_device(void);
GPUC_API void *gpuc_native_context(void);
GPUC_API void *gpuc_native_queue(void);
GPUC_API void *gpuc_native_buffer(gpuc_buffer *buffer);
GPUC_API void *gpuc_native_kernel(gpuc_kernel *kernel);
GPUC_API void *gpuc_native_program(gpuc_kernel *kernel);
/* Takes a kernel that the test made in the current context, such as a cl_kernel or a CUfunction, so that it
 * can be launched like any other. The test still releases its own handle. */
GPUC_API gpuc_kernel *gpuc_adopt_kernel(void *handle);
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
/* Checks that the driver refuses the statement's allocation, build or launch with this code, and goes on. */
#define GPUC_EXPECT_REFUSED(code, ...)                                                         \
    do {                                                                                       \
        void *gpuc_impl_refusal = gpuc_impl_begin_refusal(GPUC_HERE, GPUC_IMPL_INTEGER(code)); \
        __VA_ARGS__;                                                                           \
        gpuc_impl_end_refusal(gpuc_impl_refusal, #__VA_ARGS__);                                \
    } while (0)

/* Waits for the device, and checks that this text is part of what kernels have printed since the last such
 * check. An empty text checks that they printed nothing. */
#define GPUC_EXPECT_PRINTED(text)                                    \
    do {                                                             \
        GPUC_IMPL_ANNOUNCE_OUTPUT_CHECK;                             \
        gpuc_impl_expect_printed(GPUC_HERE, GPUC_IMPL_STRING(text)); \
    } while (0)

/* ---- What the macros above are made of. Tests need none of these names. ---- */

#define GPUC_IMPL_SYMBOL(function) gpuc_impl_symbol(GPUC_HERE, #function)
GPUC_API gpuc_function gpuc_impl_symbol(const char *file, int line, const char *name);
GPUC_API bool gpuc_impl_needs_version(const char *file, int line, int64_t major, int64_t minor);
GPUC_API bool gpuc_impl_check_call(const char *file, int line, bool required, int64_t got, int64_t want,
                                   const char *text);
GPUC_API void *gpuc_impl_begin_refusal(const char *file, int line, int64_t code);
GPUC_API void gpuc_impl_end_refusal(void *refusal, const char *statement);

GPUC_API void gpuc_impl_expect_printed(const char *file, int line, const char *text);
/* From inside a function, this macro has gpuc_impl_checks_output called before main. */
GPUC_API void gpuc_impl_checks_output(void);
#ifdef __cplusplus
extern "C++" {
template <class> const bool gpuc_impl_announced = (gpuc_impl_checks_output(), true);
}
#define GPUC_IMPL_ANNOUNCE_OUTPUT_CHECK static_cast<void>(&gpuc_impl_announced<void>)
#else
#define GPUC_IMPL_ANNOUNCE_OUTPUT_CHECK \
    GPUC_IMPL_START_TABLE static void (*gpuc_impl_announcement)(void) = gpuc_impl_checks_output
#endif

#endif
