/* A regression suite for an OpenCL driver, as the driver's own repository would hold it. It needs Khronos's
 * headers, and links to nothing:
 *
 *     cc -I. examples/driver/[a-z]*.c -o driver_tests && ./driver_tests --library=opencl=build/libmine.so */
#ifndef SUITE_H
#define SUITE_H

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "gpucheck.h"

#define CL(function) GPUC_NATIVE(cl##function)
#define DEVICE ((cl_device_id)gpuc_native_device())
#define CONTEXT ((cl_context)gpuc_native_context())
#define QUEUE ((cl_command_queue)gpuc_native_queue())
#define MEMORY(buffer) ((cl_mem)gpuc_native_buffer(buffer))
#define NO_EVENTS 0, NULL, NULL

/* Declares `name` as what clFUNCTION makes, which is released when the test ends. It adds the last argument.
 */
#define CREATE(type, name, function, ...)                      \
    cl_int name##_error = CL_SUCCESS;                          \
    cl_##type name = CL(function)(__VA_ARGS__, &name##_error); \
    GPUC_CALL(name##_error);                                   \
    gpuc_defer(release_##type, name)

void release_event(void *event);
void release_mem(void *memory);
void release_program(void *program);
void release_kernel(void *kernel);

GPUC_SOURCE(increment,
            "kernel void add(global int *values, int amount) { values[get_global_id(0)] += amount; }\n");

#endif
