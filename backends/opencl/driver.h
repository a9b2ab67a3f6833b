/* Finding and loading OpenCL drivers, and describing their devices. */
#ifndef GPUC_OPENCL_DRIVER_H
#define GPUC_OPENCL_DRIVER_H

#include "backends/opencl/calls.h"
#include "src/base/memory.h"

/* Runtimes that do more or less than they report. */
typedef enum {
    GPUC_CL_AS_REPORTED,
    GPUC_CL_NVIDIA,   /* 580: has program-scope variables and reports none; its binaries are PTX */
    GPUC_CL_OCLGRIND, /* 21.10: reports 1.2 and builds more; only logs faults; hangs on SPIR-V */
    GPUC_CL_OLD_POCL  /* 3.1: builds variables under CL2.0 only, and gives each kernel a copy of its own */
} gpuc_cl_runtime;

typedef struct {
    const gpuc_cl_api *api;
    void *library; /* that `api` came from */
    void *platform;
    void *id;

    /* The rest is set by gpuc_cl_examine. */
    bool examined;
    gpuc_device_info info;
    gpuc_cl_runtime runtime;
    uint32_t version; /* the lower of the device's and the platform's, times ten */
    size_t max_parameter_bytes;
    bool has_compiler;
    bool is_discrete;
    bool is_pocl;
    gpuc_clCreateProgramWithIL load_spirv; /* NULL if the device runs none */
    struct {
        gpuc_clSharedMemAllocINTEL allocate; /* where NULL, shared memory is fine-grained SVM */
        gpuc_clMemBlockingFreeINTEL release;
        gpuc_clSetKernelArgMemPointerINTEL pass;
    } usm;
} gpuc_cl_device;

typedef struct gpuc_cl_driver gpuc_cl_driver;
struct gpuc_cl_driver {
    gpuc_cl_api api;
    GPUC_LIST(gpuc_cl_device) devices;
    gpuc_cl_driver *previous;
};

GPUC_INTERNAL void gpuc_cl_list_drivers(void (*found)(void *listener, const char *driver), void *listener);
GPUC_INTERNAL gpuc_status gpuc_cl_open(const gpuc_driver_desc *desc, void **driver, uint32_t *device_count,
                                       gpuc_log *log);
/* An extension function of the device's platform, or NULL. */
GPUC_INTERNAL gpuc_function gpuc_cl_extension(const gpuc_cl_device *device, const char *name);
#define GPUC_CL_EXTENSION(device, name) ((gpuc_cl##name)gpuc_cl_extension(device, "cl" #name))

/* Sets an environment variable for the length of a call. The second takes what the first returned. */
GPUC_INTERNAL char *gpuc_cl_swap_variable(const char *name, const char *value);
GPUC_INTERNAL void gpuc_cl_restore_variable(const char *name, char *saved);

GPUC_INTERNAL gpuc_status gpuc_cl_examine(gpuc_cl_device *device, gpuc_log *log);
GPUC_INTERNAL gpuc_status gpuc_cl_describe(void *driver, uint32_t device, gpuc_device_info *info,
                                           gpuc_log *log);

#endif
