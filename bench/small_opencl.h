/* The small test on bare OpenCL, on the first device of the first platform whose name holds PLATFORM. */
#ifndef SMALL_OPENCL_H
#define SMALL_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "small.h"

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
} small_device;

typedef struct {
    cl_program program;
    cl_kernel kernel;
    cl_mem x, y;
} small_objects;

static inline small_device small_open(void)
{
    cl_platform_id platforms[16];
    cl_uint count = 0;
    small_device opened = {NULL, NULL, NULL};
    const char *wanted = getenv("PLATFORM");
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16 && !opened.device; i++) {
        char name[256] = "";
        clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL);
        if (!wanted || strstr(name, wanted))
            clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, 1, &opened.device, NULL);
    }
    opened.context = clCreateContext(NULL, 1, &opened.device, NULL, NULL, NULL);
    opened.queue = clCreateCommandQueue(opened.context, opened.device, 0, NULL);
    return opened;
}

static inline small_objects small_make(const small_device *device)
{
    const char *source = SMALL_KERNEL;
    small_objects made;
    made.program = clCreateProgramWithSource(device->context, 1, &source, NULL, NULL);
    clBuildProgram(made.program, 1, &device->device, "", NULL, NULL);
    made.kernel = clCreateKernel(made.program, "scale", NULL);
    made.x = clCreateBuffer(device->context, CL_MEM_READ_WRITE, SMALL_COUNT * sizeof(float), NULL, NULL);
    made.y = clCreateBuffer(device->context, CL_MEM_READ_WRITE, SMALL_COUNT * sizeof(float), NULL, NULL);
    return made;
}

static inline int small_run(const small_device *device, const small_objects *objects)
{
    float x[SMALL_COUNT], y[SMALL_COUNT] = {0};
    const float a = 3;
    const size_t count = SMALL_COUNT;
    small_fill(x);
    clEnqueueWriteBuffer(device->queue, objects->x, CL_FALSE, 0, sizeof x, x, 0, NULL, NULL);
    clSetKernelArg(objects->kernel, 0, sizeof a, &a);
    clSetKernelArg(objects->kernel, 1, sizeof(cl_mem), &objects->x);
    clSetKernelArg(objects->kernel, 2, sizeof(cl_mem), &objects->y);
    clEnqueueNDRangeKernel(device->queue, objects->kernel, 1, NULL, &count, NULL, 0, NULL, NULL);
    clEnqueueReadBuffer(device->queue, objects->y, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL);
    return small_mismatches(y);
}

#endif
